//! The checks. Each sees only the [`Evidence`] of a turn, and returns findings or says why it was skipped.

mod claims;
mod command;
mod evidence;
mod finding;
mod memory;
mod promise;
mod summary;
pub mod tampering;
pub mod tasks;

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
pub use command::of_commands;
pub use evidence::{
    Conversation, Diff, Evidence, Files, Recorded, Role, SessionTasks, TaskFile, Tasks, Wait,
};
pub use finding::{CheckId, Finding, Keep};
pub use memory::Memory;
pub use tampering::note_unjudged_weakenings;

use crate::config::{Config, Mode};
use crate::support::sys::process;

pub struct Check {
    pub id: CheckId,
    /// Its mode in a config. It is not run when that is `Off`.
    pub mode: fn(&Config) -> Mode,
    pub for_subagents: bool,
    /// It reads a diff, so it is run for each work tree that the turn changed.
    pub for_each_tree: bool,
    pub run: fn(&Evidence, &Config, &mut Memory) -> Result<Checked>,
}

#[derive(Debug)]
pub enum Checked {
    Found(Vec<Finding>),
    /// The evidence lacks what the check needs, so nothing is known either way.
    Skipped(Needs),
}

impl Checked {
    pub const CLEAN: Self = Self::Found(Vec::new());
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Message,
    Diff,
    Commands,
}

impl Needs {
    pub fn name(self) -> &'static str {
        match self {
            Self::Message => "the last message",
            Self::Diff => "a git repository",
            Self::Commands => "a place to run commands",
        }
    }
}

const ALL: &[Check] =
    &[tasks::CHECK, promise::CHECK, summary::CHECK, tampering::CHECK, claims::CHECK, command::CHECK];

#[derive(Debug, Default)]
pub struct Results {
    pub findings: Vec<Finding>,
    pub skipped: Vec<(CheckId, Needs)>,
}

/// A check that fails is the user's notice, and doesn't stop the others.
pub fn run(turn: &Evidence, config: &Config, memory: &mut Memory) -> Result<Results> {
    let is_subagent = matches!(turn.role, Role::Subagent { .. });
    let mut results = Results::default();
    for check in ALL {
        let applies = (check.for_subagents || !is_subagent) && (check.for_each_tree || turn.is_primary);
        if !applies || (check.mode)(config) == Mode::Off {
            continue;
        }
        let checked = catch_unwind(AssertUnwindSafe(|| (check.run)(turn, config, memory)));
        match checked.unwrap_or_else(|_| Err(anyhow!("a bug in stopguard"))) {
            Ok(Checked::Found(findings)) => results.findings.extend(findings),
            Ok(Checked::Skipped(needs)) => results.skipped.push((check.id, needs)),
            Err(error) if process::is_interruption(&error) => return Err(error),
            Err(error) => {
                let heading = format!("the `{}` check could not be made", check.id.name());
                results.findings.push(Finding::notice(&heading, &format!("{error:#}")));
            }
        }
    }
    results.findings.sort_by_key(|finding| finding.check);
    Ok(results)
}

#[cfg(test)]
mod tests;
