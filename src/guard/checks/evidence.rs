//! All that a check gets to look at.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use jiff::Timestamp;

use super::tampering::Comparison;
use crate::guard::commands::Run;
use crate::guard::commands::history::History;
use crate::guard::worktree::changes::{Change, Changes, Texts};
use crate::model::{Pending, Task, Timeline};
use crate::parse::message::Ending;
use crate::parse::tasks::TaskList;
use crate::support::git::RepoPath;

/// One turn, live or from a transcript. What is `None` is not known.
pub struct Evidence<'a> {
    pub role: Role,
    /// The last message.
    pub message: Option<&'a str>,
    pub ending: Ending,
    pub pending: Pending,
    /// When the prompt came.
    pub began: Option<Timestamp>,
    /// The top of the work tree.
    pub root: Option<&'a Path>,
    /// The work tree's path, unless the agent is in it.
    pub place: Option<&'a str>,
    /// Of the work trees that a turn changed, one is also judged on all that is in no diff.
    pub is_primary: bool,
    pub diff: Option<Diff<'a>>,
    /// The results of the commands, in all work trees.
    pub runs: Option<&'a [Run]>,
    pub tasks: Tasks,
    pub transcript: &'a dyn Conversation,
    pub files: &'a dyn Files,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Agent,
    Subagent {
        own_worktree: bool,
    },
    /// `stopguard check`: no session, and everything counts.
    Manual,
}

/// What the agent changed.
#[derive(Clone, Copy)]
pub struct Diff<'a> {
    pub changes: &'a Changes,
    pub comparison: &'a Comparison,
    /// Files that its edit tools wrote, and that git ignores.
    pub ignored_edits: &'a [RepoPath],
}

#[derive(Default)]
pub struct Tasks {
    /// The list that the client stores for the session.
    pub in_session: Option<SessionTasks>,
    /// The files that `stopguard run` was given to work through. `None` outside such a run.
    pub assigned: Option<Vec<String>>,
    pub files: Vec<TaskFile>,
    /// The text of `questions_file`.
    pub questions: Option<String>,
}

#[derive(Debug, Clone)]
pub struct SessionTasks {
    pub tasks: Vec<Task>,
    /// The list differs from the turn's start, and no other session writes to it.
    pub changed: bool,
}

pub struct TaskFile {
    /// As the config has it.
    pub name: String,
    pub list: Result<TaskList>,
    /// Its bytes differ from the turn's start.
    pub differs: bool,
}

/// The client writes its transcript a moment late, and waiting for it costs up to 0.3 s.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wait {
    No,
    /// Only when there are signs that a call is missing.
    ForCalls,
    /// For the whole turn. Ask for this last, when a finding depends on it.
    ForReply,
}

/// The transcript, which is read only as far as a finding depends on it.
pub trait Conversation {
    fn timeline(&self, wait: Wait) -> Rc<Timeline>;

    fn history(&self) -> &History;

    /// The session before this turn.
    fn earlier(&self) -> Rc<Timeline>;

    fn earlier_history(&self) -> &History;
}

/// Questions about the work tree that few stops need answered. The defaults are for a turn that has none.
pub trait Files {
    /// Both sides of some changes. Ask for a batch at a time.
    fn texts<'a>(&self, _changes: &[&'a Change]) -> Result<Vec<Texts<'a>>> {
        Ok(Vec::new())
    }

    /// The first bytes of a file.
    fn head_of(&self, _path: &str, _bytes: u64) -> Option<Vec<u8>> {
        None
    }

    /// When the file was last written that a path means, from the top or from the agent's folder.
    fn modified(&self, _path: &str) -> Option<Timestamp> {
        None
    }

    /// Those of the paths that git ignores.
    fn ignored(&self, _paths: &[&str]) -> Result<HashSet<String>> {
        Ok(HashSet::new())
    }

    /// The files that hold this text.
    fn containing(&self, _text: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Whether a commit or a push may run a check.
    fn may_have_git_hooks(&self) -> bool {
        true
    }
}

struct NoFiles;

impl Files for NoFiles {}

/// A turn that is over, with nothing left to wait for.
pub struct Recorded<'a> {
    pub timeline: Rc<Timeline>,
    pub history: History,
    pub earlier_history: &'a History,
}

impl Conversation for Recorded<'_> {
    fn timeline(&self, _: Wait) -> Rc<Timeline> {
        self.timeline.clone()
    }

    fn history(&self) -> &History {
        &self.history
    }

    fn earlier(&self) -> Rc<Timeline> {
        Rc::default()
    }

    fn earlier_history(&self) -> &History {
        self.earlier_history
    }
}

impl<'a> Evidence<'a> {
    /// For a turn of which only the transcript is known.
    pub fn of_transcript(transcript: &'a dyn Conversation, message: Option<&'a str>, ending: Ending) -> Self {
        Self {
            role: Role::Agent,
            message,
            ending,
            pending: Pending::Unknown,
            began: None,
            root: None,
            place: None,
            is_primary: true,
            diff: None,
            runs: None,
            tasks: Tasks::default(),
            transcript,
            files: &NoFiles,
        }
    }

    pub fn timeline(&self, wait: Wait) -> Rc<Timeline> {
        self.transcript.timeline(wait)
    }

    pub fn changes(&self) -> Option<&'a Changes> {
        self.diff.map(|diff| diff.changes)
    }

    /// The whole turn is there, and nothing in it can have written.
    pub fn proves_read_only(&self) -> bool {
        self.timeline(Wait::No).writes().next().is_none() && self.timeline(Wait::ForReply).proves_read_only()
    }

    /// Outside git, whether it may have.
    pub fn changed_anything(&self) -> bool {
        self.changes().map_or_else(|| !self.proves_read_only(), |changes| !changes.files.is_empty())
    }

    /// Stays the same as long as the agent changes nothing.
    pub fn tree_key(&self) -> String {
        self.changes()
            .map_or_else(|| self.timeline(Wait::ForReply).writes().count().to_string(), Changes::key)
    }

    /// Everything that the agent said in this turn.
    pub fn all_messages(&self) -> String {
        self.timeline(Wait::ForReply).all_said(self.message)
    }
}
