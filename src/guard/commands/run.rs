//! A command that was due, with how it ended and what is known of its past.

use std::collections::HashMap;

use super::Attempt;
use crate::config::Command;
use crate::guard::state::log::CommandRun;
use crate::guard::state::results::{End, LastRun};
use crate::support::text;

#[derive(Debug)]
pub struct Run {
    pub command: Command,
    /// What its results are stored under.
    pub key: String,
    pub attempt: Attempt,
    /// Its last run before the work that is being judged.
    pub before: Option<LastRun>,
    /// It has got as far as a test in this work tree before.
    pub has_worked: bool,
    /// The work tree that it ran in, unless the agent is in that.
    pub place: Option<String>,
    /// It is due for an earlier turn's work, and this turn wrote nothing and claims nothing.
    pub is_only_owed: bool,
}

impl Run {
    pub(super) fn new(command: &Command, attempt: Attempt) -> Self {
        let (key, command) = (key(command), command.clone());
        Self { command, key, attempt, before: None, has_worked: false, place: None, is_only_owed: false }
    }

    pub fn passed(&self) -> bool {
        self.attempt.end == End::Passed
    }

    pub fn only_warns(&self) -> bool {
        self.command.warn_on.iter().any(|code| self.attempt.end == End::Failed(Some(i32::from(*code))))
    }

    /// Whether the work tree fails the command. One that has never worked here says nothing about it.
    pub fn is_red(&self) -> bool {
        match self.attempt.end {
            _ if self.only_warns() => false,
            End::Passed => false,
            End::Failed(_) => true,
            End::CannotStart => self.has_worked,
            End::TimedOut => {
                (self.has_worked && !self.attempt.was_cut_short) || !self.attempt.report.failures.is_empty()
            }
        }
    }

    pub fn has_new_failure(&self) -> bool {
        self.is_red()
            && self.before.as_ref().is_none_or(|before| !self.new_and_old(&before.failures).0.is_empty())
    }

    /// Its failures that `earlier` does not hold, and those that it does.
    pub fn new_and_old<'a>(&'a self, earlier: &[String]) -> (Vec<&'a str>, Vec<&'a str>) {
        let mut left = HashMap::<&str, usize>::new();
        for name in earlier {
            *left.entry(name).or_default() += 1;
        }
        self.attempt.failures.iter().map(String::as_str).partition(|name| match left.get_mut(name) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        })
    }

    /// `None` for a result from memory.
    pub fn for_log(&self) -> Option<CommandRun> {
        let outcome = match self.attempt.end {
            _ if self.only_warns() => "warned",
            End::Passed => "passed",
            End::Failed(_) => "failed",
            End::TimedOut => "timed out",
            End::CannotStart => "could not start",
        };
        let millis = self.attempt.took?.as_millis().try_into().unwrap_or(u64::MAX);
        Some(CommandRun { name: self.command.name.clone(), outcome: outcome.into(), millis })
    }
}

/// Results follow what a command does, and not its name.
pub(super) fn key(command: &Command) -> String {
    text::digest(format!("{}\0{}", command.run, command.cwd.as_deref().unwrap_or_default()))
}
