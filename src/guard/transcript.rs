//! Reads the turn's part of a transcript when it is first needed. The client writes that file late, so a
//! caller says how much it must see.

use std::cell::{Cell, OnceCell, RefCell};
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::Hook;
use crate::agent;
use crate::agent::transcript::Format;
use crate::agent::transcript::timeline::{self, Beginning};
use crate::guard::checks::{self, Wait};
use crate::guard::commands::history::History;
use crate::model::{AgentId, Coverage, Outcome, Step, Subagent, Timeline};
use crate::support::sys::fs;

/// Without a record of where the turn began, it is looked for in this much of the end.
const TAIL: u64 = fs::MB;
/// So much of the earlier turns is read.
const EARLIER: u64 = 4 * fs::MB;
/// The client writes about 0.1 s late.
const LAG: Duration = Duration::from_millis(300);

/// What the transcript ends with once the client has caught up.
#[derive(Debug, Clone, Copy, Default)]
pub enum Expecting<'a> {
    /// The agent's last message, if its text is known.
    Reply(Option<&'a str>),
    /// A call that has no result yet.
    Call,
    /// The turn is over, and the client has had its time.
    #[default]
    Nothing,
}

#[derive(Debug, Default)]
pub struct Transcript<'a> {
    agent: AgentId,
    path: Option<&'a Path>,
    subagent: Option<&'a str>,
    /// Where the turn began, if that was recorded.
    offset: Option<u64>,
    expecting: Expecting<'a>,
    /// A client is known to be running, so even an empty transcript may only be late.
    has_client: bool,
    latest: RefCell<Option<Rc<Timeline>>>,
    earlier: OnceCell<Rc<Timeline>>,
    history: OnceCell<History>,
    earlier_history: OnceCell<History>,
    /// When the turn began, if that is known.
    began: Timestamp,
    length: Cell<u64>,
    wait_until: OnceCell<Instant>,
}

impl<'a> Transcript<'a> {
    pub fn of_session(hook: &Hook<'a>, offset: Option<u64>, expecting: Expecting<'a>) -> Self {
        let (agent, path) = (hook.request.agent, hook.request.transcript.as_deref());
        let has_client = hook.agent().client_process(hook.env).is_some();
        Self { agent, path, offset, expecting, has_client, ..Self::default() }
    }

    pub fn of_subagent(hook: &Hook<'a>, subagent: &'a Subagent, expecting: Expecting<'a>) -> Self {
        let path = subagent.transcript.as_deref();
        Self { path, subagent: Some(&subagent.id), ..Self::of_session(hook, Some(0), expecting) }
    }

    #[must_use]
    pub fn begun_at(self, began: Option<Timestamp>) -> Self {
        Self { began: began.unwrap_or_default(), ..self }
    }

    /// What is there now.
    pub fn so_far(&self) -> Rc<Timeline> {
        self.latest.borrow_mut().get_or_insert_with(|| Rc::new(self.read().unwrap_or_default())).clone()
    }

    /// The calls of the whole turn.
    pub fn history(&self) -> &History {
        self.history.get_or_init(|| History::of(&self.wait_for_reply()))
    }

    /// Says whether the user has typed a prompt that is waiting for this hook to end.
    pub fn queue_watcher(&self) -> impl Fn() -> bool + Sync + use<'a> {
        let (agent, path, offset) = (agent::of(self.agent), self.path, self.offset.unwrap_or(0));
        let last_look = Mutex::new((0, false));
        move || {
            let Some((path, mut last_look)) = path.zip(last_look.lock().ok()) else { return false };
            let length = length(Some(path));
            if last_look.0 != length {
                *last_look = (length, agent.has_queued_prompt(path, offset));
            }
            last_look.1
        }
    }

    /// With every tool call. A model takes longer over its last reply than the client lags, so this waits
    /// only on signs that the client is behind.
    pub fn with_calls(&self) -> Rc<Timeline> {
        let written = self.path.and_then(fs::modified).unwrap_or_default().max(self.began);
        let is_fresh = Timestamp::now().duration_since(written).unsigned_abs() < LAG;
        let awaits_result =
            matches!(self.so_far().steps.last(), Some(Step::Did(call)) if call.outcome == Outcome::Awaited);
        if is_fresh || awaits_result { self.wait_for_reply() } else { self.so_far() }
    }

    /// With the whole turn, if the client delivers it soon.
    pub fn wait_for_reply(&self) -> Rc<Timeline> {
        let has_writer = self.path.is_some() && (!self.so_far().steps.is_empty() || self.has_client);
        let deadline = *self.wait_until.get_or_init(|| Instant::now() + LAG);
        while has_writer && !self.has_caught_up(&self.so_far()) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
            if length(self.path) != self.length.get() {
                self.latest.take();
            }
        }
        self.so_far()
    }

    /// The turns before this one.
    pub fn earlier(&self) -> Rc<Timeline> {
        self.earlier.get_or_init(|| Rc::new(self.read_earlier().unwrap_or_default())).clone()
    }

    /// The whole turn is there, and nothing in it can have written.
    pub fn proves_read_only(&self) -> bool {
        self.so_far().writes().next().is_none() && self.wait_for_reply().proves_read_only()
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        Some(agent::of(self.agent).format(self.path?, self.subagent))
    }

    fn has_caught_up(&self, timeline: &Timeline) -> bool {
        match (self.expecting, timeline.steps.last()) {
            (Expecting::Reply(reply), Some(Step::Said(last))) => {
                reply.is_none_or(|reply| reply.trim().ends_with(last.trim()))
            }
            (Expecting::Call, Some(Step::Did(call))) => call.outcome == Outcome::Awaited,
            (Expecting::Nothing, Some(_)) => true,
            _ => false,
        }
    }

    fn read_earlier(&self) -> Option<Timeline> {
        let end = self.offset?.min(length(self.path));
        if end == 0 {
            return Some(Timeline::new(Vec::new(), Coverage::Whole));
        }
        let from = end.saturating_sub(EARLIER);
        let mut file = std::fs::File::open(self.path?).ok()?;
        file.seek(SeekFrom::Start(from)).ok()?;
        let input = BufReader::with_capacity(1 << 16, file.take(end - from));
        let mut timeline = timeline::read(&mut *self.format()?, input, Beginning::AtTheStart).ok()?;
        if from > 0 {
            timeline.coverage = Coverage::Partial;
        }
        Some(timeline)
    }

    fn read(&self) -> Option<Timeline> {
        let length = length(self.path);
        self.length.set(length);
        if length == 0 {
            return None;
        }
        let (from, beginning) = match self.offset {
            Some(offset) => (offset, Beginning::AtTheStart),
            None => (length.saturating_sub(TAIL), Beginning::AtTheLastPrompt),
        };
        let mut file = std::fs::File::open(self.path?).ok()?;
        file.seek(SeekFrom::Start(from)).ok()?;
        let mut timeline =
            timeline::read(&mut *self.format()?, BufReader::with_capacity(1 << 16, file), beginning).ok()?;
        if !self.has_caught_up(&timeline) {
            timeline.coverage = Coverage::Partial;
        }
        Some(timeline)
    }
}

impl checks::Conversation for Transcript<'_> {
    fn timeline(&self, wait: Wait) -> Rc<Timeline> {
        match wait {
            Wait::No => self.so_far(),
            Wait::ForCalls => self.with_calls(),
            Wait::ForReply => self.wait_for_reply(),
        }
    }

    fn history(&self) -> &History {
        self.history()
    }

    fn earlier(&self) -> Rc<Timeline> {
        self.earlier()
    }

    fn earlier_history(&self) -> &History {
        self.earlier_history.get_or_init(|| History::of(&self.earlier()))
    }
}

/// Where the next record will be written.
pub fn length(transcript: Option<&Path>) -> u64 {
    transcript
        .and_then(|path| path.metadata().ok())
        .filter(std::fs::Metadata::is_file)
        .map_or(0, |meta| meta.len())
}
