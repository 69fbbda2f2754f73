//! What the agent said and did in this turn, from the transcript's end alone.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::io::{BufReader, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use crate::claude::tasks::Task;
use crate::claude::transcript::{self, Entry};
use crate::sys::{env, fs};

/// Without a record of where the turn began, it is looked for in this much of the end.
const TAIL: u64 = fs::MB;
/// The client writes about 0.1 s late.
const LAG: Duration = Duration::from_millis(300);
const TEXT_LIMIT: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct Activity {
    /// Everything that the agent said.
    pub said: String,
    pub calls: usize,
    /// How many calls could have written.
    pub writes: usize,
    /// The list of the last `TodoWrite`.
    pub todos: Option<Vec<Task>>,
    pub used_task_tools: bool,
    /// The paths in calls that could have written, by file name.
    written: HashMap<String, BTreeSet<String>>,
    saw_prompt: bool,
    last: Last,
}

#[derive(Debug, Default, PartialEq)]
enum Last {
    #[default]
    Nothing,
    Call,
    Result,
    Reply(String),
    Other,
}

impl Activity {
    /// The paths, as written, by which calls that can write named a file of this name.
    pub fn written_as(&self, file_name: &str) -> impl Iterator<Item = &str> {
        self.written.get(file_name).into_iter().flatten().map(String::as_str)
    }

    /// Whether a call that can write named this path.
    pub fn names(&self, path: &str) -> bool {
        let path = Path::new(path);
        let mut words = self.written_as(path.file_name().and_then(|name| name.to_str()).unwrap_or_default());
        words.any(|word| {
            Path::new(word).ends_with(path)
                || path.ends_with(word.trim_start_matches("../").trim_start_matches("./"))
        })
    }

    pub fn is_between_tool_calls(&self) -> bool {
        matches!(self.last, Last::Call | Last::Result)
    }

    fn add(&mut self, entry: Entry) {
        self.last = match entry {
            Entry::Assistant { text, calls } if calls.is_empty() && text.is_empty() => return,
            Entry::Assistant { text, calls } => {
                if self.said.len() < TEXT_LIMIT {
                    self.said.extend([&text, "\n\n"]);
                }
                let last = if calls.is_empty() { Last::Reply(text) } else { Last::Call };
                for mut call in calls {
                    self.calls += 1;
                    self.used_task_tools |= matches!(call.name.as_str(), "TaskCreate" | "TaskUpdate");
                    if call.name == "TodoWrite" {
                        self.todos = call.input.todos.take();
                    }
                    if call.can_write() {
                        self.writes += 1;
                        for path in call.paths().filter(|path| path.len() < 1024) {
                            let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
                            self.written.entry(name.to_owned()).or_default().insert(path.to_owned());
                        }
                    }
                }
                last
            }
            Entry::ToolResult => Last::Result,
            // It may have been a call that wrote.
            Entry::Unreadable if self.last != Last::Nothing => {
                self.writes += 1;
                return;
            }
            Entry::Other | Entry::Unreadable | Entry::HookOutcome { .. } => return,
            _ => Last::Other,
        };
    }
}

/// Reads the turn's part of a transcript when it is first needed, and waits for the client only when
/// the caller needs what may still be on its way.
#[derive(Debug, Default)]
pub struct Transcript<'a> {
    path: Option<&'a Path>,
    /// Where the turn began, if that was recorded.
    offset: Option<u64>,
    /// The reply that the turn ends with.
    reply: Option<&'a str>,
    latest: RefCell<Option<Rc<Activity>>>,
    length: Cell<u64>,
    wait_until: OnceCell<Instant>,
}

impl<'a> Transcript<'a> {
    pub fn new(path: Option<&'a Path>, offset: Option<u64>, reply: Option<&'a str>) -> Self {
        Self { path, offset, reply, ..Self::default() }
    }

    /// What is there now.
    pub fn so_far(&self) -> Rc<Activity> {
        self.latest.borrow_mut().get_or_insert_with(|| Rc::new(self.read().unwrap_or_default())).clone()
    }

    /// With every tool call. A model takes longer over its last reply than the client lags, so this waits
    /// only on signs that the client is behind.
    pub fn with_calls(&self, turn_began: Timestamp) -> Rc<Activity> {
        let written = self.path.and_then(fs::modified).unwrap_or_default().max(turn_began);
        let is_fresh =
            Timestamp::now().duration_since(written) < SignedDuration::try_from(LAG).unwrap_or_default();
        if is_fresh || self.so_far().last == Last::Call { self.settled() } else { self.so_far() }
    }

    /// With the whole turn, if the client delivers it soon.
    pub fn settled(&self) -> Rc<Activity> {
        let is_live =
            self.path.is_some() && (self.so_far().last != Last::Nothing || env::var("CLAUDE_PID").is_some());
        let deadline = *self.wait_until.get_or_init(|| Instant::now() + LAG);
        while is_live && !self.is_whole() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
            if length(self.path) != self.length.get() {
                self.latest.take();
            }
        }
        self.so_far()
    }

    /// The whole turn is there, and nothing in it can have written.
    pub fn proves_read_only(&self) -> bool {
        self.so_far().writes == 0 && self.settled().writes == 0 && self.is_whole()
    }

    fn is_whole(&self) -> bool {
        let activity = self.so_far();
        let ends = matches!(&activity.last, Last::Reply(last) if self.reply.is_none_or(|it| it.trim().ends_with(last.trim())));
        ends && (self.offset.is_some() || activity.saw_prompt)
    }

    fn read(&self) -> Option<Activity> {
        let length = length(self.path);
        self.length.set(length);
        let mut file = std::fs::File::open(self.path.filter(|_| length > 0)?).ok()?;
        file.seek(SeekFrom::Start(self.offset.unwrap_or(length.saturating_sub(TAIL)))).ok()?;
        let mut activity = Activity::default();
        let result = transcript::read(BufReader::with_capacity(1 << 16, file), |entry, _| {
            if self.offset.is_none() && matches!(entry, Entry::Prompt | Entry::ShellInput) {
                activity = Activity { saw_prompt: true, ..Activity::default() };
            }
            activity.add(entry);
        });
        result.ok().map(|()| activity)
    }
}

/// Where the next record will be written.
pub fn length(transcript: Option<&Path>) -> u64 {
    transcript
        .and_then(|path| path.metadata().ok())
        .filter(std::fs::Metadata::is_file)
        .map_or(0, |meta| meta.len())
}
