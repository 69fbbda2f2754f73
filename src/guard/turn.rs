//! What a check gets to look at.

use std::time::Instant;

use super::record::Start;
use super::transcript::Transcript;
use crate::config::Config;
use crate::git::{Git, Project};
use crate::prose::Ending;
use crate::sys::Env;
use crate::worktree::changes::Changes;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Agent,
    Subagent {
        own_worktree: bool,
    },
    /// `stopguard check`: no session, and everything counts.
    Manual,
}

pub struct Turn<'a> {
    pub env: &'a Env,
    pub config: &'a Config,
    pub project: &'a Project,
    pub session: &'a str,
    pub role: Role,
    pub start: &'a Start,
    /// The last message.
    pub message: Option<&'a str>,
    pub ending: Ending,
    /// `None` outside git.
    pub changes: Option<&'a Changes>,
    pub transcript: &'a Transcript<'a>,
    /// The repository's commands may be run.
    pub trusted: bool,
    pub deadline: Instant,
}

impl Turn<'_> {
    pub fn git(&self) -> Option<(Git<'_>, &Changes)> {
        self.project.git(self.deadline).zip(self.changes)
    }

    /// Outside git, whether it may have.
    pub fn changed_anything(&self) -> bool {
        self.changes.map_or_else(|| !self.transcript.proves_read_only(), |changes| !changes.files.is_empty())
    }

    /// Stays the same as long as the agent changes nothing.
    pub fn tree_key(&self) -> String {
        self.changes.map_or_else(
            || self.transcript.wait_for_reply().writes().count().to_string(),
            |changes| changes.key.clone(),
        )
    }

    /// Everything that the agent said in this turn.
    pub fn all_messages(&self) -> String {
        self.transcript.wait_for_reply().said().chain(self.message).collect::<Vec<_>>().join("\n\n")
    }
}
