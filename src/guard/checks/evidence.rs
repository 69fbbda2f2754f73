//! All that a check gets to look at.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use jiff::Timestamp;

use crate::guard::commands::Run;
use crate::guard::worktree::changes::{Change, Changes, Texts};
use crate::model::{Pending, Task, Timeline};
use crate::parse::message::Ending;
use crate::parse::tasks::TaskList;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Agent,
    Subagent {
        own_worktree: bool,
    },
    /// `stopguard check`: no session, and everything counts.
    Manual,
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

#[derive(Debug)]
pub struct SessionTasks {
    pub tasks: Vec<Task>,
    /// The list differs from the turn's start, and no other session writes to it.
    pub changed: bool,
}

/// One turn, live or from a record. A method with a body needs the machine that the turn ran on, and that
/// body is the answer without it.
pub trait Evidence {
    fn role(&self) -> Role;

    /// The last message.
    fn message(&self) -> Option<&str>;

    fn ending(&self) -> &Ending;

    fn timeline(&self, wait: Wait) -> Rc<Timeline>;

    /// The session before this turn. It is long, so ask only when a finding depends on it.
    fn earlier(&self) -> Rc<Timeline>;

    fn pending(&self) -> Pending {
        Pending::Unknown
    }

    /// When the prompt came, if it was seen.
    fn began(&self) -> Option<Timestamp> {
        None
    }

    /// The top of the work tree.
    fn root(&self) -> Option<&Path> {
        None
    }

    /// The work tree's path, unless the agent is in it.
    fn place(&self) -> Option<&str> {
        None
    }

    /// Of the work trees that a turn changed, the first is also judged on all that is not in a diff.
    fn is_first_tree(&self) -> bool {
        true
    }

    /// Files that the agent's edit tools wrote, and that git ignores.
    fn ignored_edits(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The files that the agent changed. `None` outside git.
    fn changes(&self) -> Option<&Changes> {
        None
    }

    /// Both sides of some changes. Ask for a batch at a time.
    fn texts<'a>(&self, _changes: &[&'a Change]) -> Result<Vec<Texts<'a>>> {
        Ok(Vec::new())
    }

    /// The first bytes of a file in the work tree.
    fn head_of(&self, _path: &str, _bytes: u64) -> Option<Vec<u8>> {
        None
    }

    /// When the file was last written that a path means, from the top or from the agent's folder.
    fn modified(&self, _path: &str) -> Option<Timestamp> {
        None
    }

    /// Those of the paths that git ignores, from one git process.
    fn ignored(&self, _paths: &[&str]) -> Result<HashSet<String>> {
        Ok(HashSet::new())
    }

    /// The files of the work tree that hold this text.
    fn files_with(&self, _text: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The task list that the client stores for the session.
    fn session_tasks(&self) -> Option<SessionTasks> {
        None
    }

    /// The files that `stopguard run` was given to work through. `None` outside such a run.
    fn assigned_task_files(&self) -> Option<Vec<String>> {
        None
    }

    fn task_file(&self, _file: &str) -> Result<Option<TaskList>> {
        Ok(None)
    }

    /// Whether a task file's bytes differ from the turn's start.
    fn task_file_differs(&self, _file: &str) -> bool {
        false
    }

    /// The configured commands that were due, with how they ended. The first call runs them.
    fn runs(&self) -> Result<Option<&[Run]>> {
        Ok(None)
    }

    /// What is known without a run of the commands that were not due: a result on this very tree, or a pass
    /// earlier in this session.
    fn remembered_runs(&self) -> Vec<Run> {
        Vec::new()
    }
}

impl dyn Evidence + '_ {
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
        match self.changes() {
            Some(changes) => changes.key.clone(),
            None => self.timeline(Wait::ForReply).writes().count().to_string(),
        }
    }

    /// Everything that the agent said in this turn.
    pub fn all_messages(&self) -> String {
        self.timeline(Wait::ForReply).all_said(self.message())
    }
}
