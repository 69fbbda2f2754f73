//! What the agent said and did in one turn, in order.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::Timestamp;

use super::{Edited, Task};

/// A longer word is not treated as a path.
const PATH_LIMIT: usize = 1024;

#[derive(Debug, Default)]
pub struct Timeline {
    pub steps: Vec<Step>,
    pub coverage: Coverage,
    /// The words of the calls that may have written, by what follows their last slash.
    written: OnceLock<HashMap<String, BTreeSet<String>>>,
}

/// How much of the turn the timeline holds. Only a whole one can prove that something didn't happen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    #[default]
    Partial,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// A person's prompt.
    Asked(String),
    Said(String),
    Did(Call),
    /// News that the timeline doesn't hold: a notification, a person's own shell line, a summary of earlier work.
    Told,
    /// The agent stopped or was interrupted, whether or not a hook then sent it back.
    Ended,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub action: Action,
    pub access: Access,
    pub outcome: Outcome,
    /// What a shell line printed, or the answer to a change of a task. Of a long turn, only the later outputs are kept.
    pub output: Option<String>,
    /// The agent's folder at the time.
    pub cwd: Option<PathBuf>,
    /// When it was made, from agents that note that before it runs.
    pub started: Option<Timestamp>,
    /// When its result came.
    pub ended: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Shell {
        line: String,
        background: bool,
    },
    Edit {
        path: String,
        edited: Edited,
    },
    Read,
    /// Replaces the agent's whole task list.
    SetTasks(Vec<Task>),
    /// Changes one item of a task list that is stored elsewhere. A new item has no id yet.
    ChangeTask {
        id: Option<String>,
        subject: Option<String>,
        status: Option<String>,
    },
    /// Starts a subagent, whose calls are not in this timeline.
    Delegate,
    /// A tool that we don't know, with the path that it was given.
    Unknown {
        path: Option<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Every word of the call is understood, and none can write.
    ReadOnly,
    MayWrite,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// A pipeline succeeds when its last command does.
    Succeeded,
    Failed,
    /// The user, a rule or a hook stopped it, perhaps half-way.
    Refused,
    /// It goes on in the background.
    Running,
    /// Its result has not been seen.
    Awaited,
}

impl Call {
    /// A call that has no result yet.
    pub fn new(action: Action, access: Access) -> Self {
        Self {
            action,
            access,
            outcome: Outcome::Awaited,
            output: None,
            cwd: None,
            started: None,
            ended: None,
        }
    }

    /// Stands for a call that nothing is known about, and that may therefore have written.
    pub fn unknown() -> Self {
        Self::new(Action::Unknown { path: None }, Access::MayWrite)
    }

    pub fn may_write(&self) -> bool {
        self.access == Access::MayWrite
    }

    /// The words of the call that may be paths, as it wrote them.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let (line, path) = match &self.action {
            Action::Shell { line, .. } => (line.as_str(), None),
            Action::Edit { path, .. } => ("", Some(path.as_str())),
            Action::Unknown { path } => ("", path.as_deref()),
            _ => ("", None),
        };
        let words = line.split(|c: char| c.is_whitespace() || "\"'`;&|<>()=,".contains(c));
        words.chain(path).filter(|word| (1..PATH_LIMIT).contains(&word.len()))
    }
}

impl Timeline {
    pub fn new(steps: Vec<Step>, coverage: Coverage) -> Self {
        Self { steps, coverage, written: OnceLock::new() }
    }

    pub fn is_whole(&self) -> bool {
        self.coverage == Coverage::Whole
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.steps.iter().filter_map(|step| if let Step::Did(call) = step { Some(call) } else { None })
    }

    /// The calls that may have written. A record that could not be read counts as one.
    pub fn writes(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.calls().filter(|call| call.may_write())
    }

    pub fn proves_read_only(&self) -> bool {
        self.is_whole() && self.writes().next().is_none()
    }

    /// The last thing that a person asked.
    pub fn prompt(&self) -> Option<&str> {
        self.steps
            .iter()
            .rev()
            .find_map(|step| if let Step::Asked(text) = step { Some(text.as_str()) } else { None })
    }

    /// Everything that the agent said.
    pub fn said(&self) -> impl Iterator<Item = &str> {
        self.steps
            .iter()
            .filter_map(|step| if let Step::Said(text) = step { Some(text.as_str()) } else { None })
    }

    /// The same as one text. The transcript may not hold the last message yet.
    pub fn all_said(&self, last_message: Option<&str>) -> String {
        self.said().chain(last_message).collect::<Vec<_>>().join("\n\n")
    }

    /// The paths, as written, by which calls that may have written named a file of this name.
    pub fn written_as(&self, file_name: &str) -> impl Iterator<Item = &str> {
        let written = self.written.get_or_init(|| {
            let mut written = HashMap::<String, BTreeSet<String>>::new();
            for path in self.writes().flat_map(Call::paths) {
                let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
                written.entry(name.to_owned()).or_default().insert(path.to_owned());
            }
            written
        });
        written.get(file_name).into_iter().flatten().map(String::as_str)
    }

    /// Whether a call that may have written named this path.
    pub fn names(&self, path: &str) -> bool {
        let path = Path::new(path);
        let mut words = self.written_as(path.file_name().and_then(|name| name.to_str()).unwrap_or_default());
        words.any(|word| {
            Path::new(word).ends_with(path)
                || path.ends_with(word.trim_start_matches("../").trim_start_matches("./"))
        })
    }
}
