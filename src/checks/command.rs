//! `command`: the project's own commands must pass.

use std::time::Duration;

use anyhow::Result;

use super::{Check, CheckId, Checked, Evidence, Finding, Memory, Needs};
use crate::config::{Command, Config, Mode};
use crate::{mask, text};

/// Each command has a mode of its own.
pub const CHECK: Check =
    Check { id: CheckId::Command, mode: |_| Mode::Block, for_subagents: true, run: check };

/// A command that was due.
#[derive(Debug)]
pub struct Run {
    pub command: Command,
    pub attempt: Attempt,
    pub timeout: Duration,
    pub took: Duration,
    /// It failed on the tree that the turn began with.
    pub was_red: bool,
}

/// How one run ended.
#[derive(Debug, PartialEq)]
pub enum Attempt {
    Passed,
    /// Without a code, a signal killed it.
    Failed {
        code: Option<i32>,
        output: String,
    },
    TimedOut,
    CannotStart(String),
}

impl Run {
    pub fn is_red(&self) -> bool {
        matches!(self.attempt, Attempt::Failed { code, .. } if !only_warns(&self.command, code))
    }
}

fn check(turn: &dyn Evidence, _: &Config, memory: &mut Memory) -> Result<Checked> {
    let Some(runs) = turn.runs()? else { return Ok(Checked::Skipped(Needs::Commands)) };
    let mut findings = Vec::new();
    for run in runs {
        findings.extend(finding(run, memory).map(|it| it.known_as(format!("command {}", run.command.name))));
    }
    Ok(Checked::Found(findings))
}

fn only_warns(command: &Command, code: Option<i32>) -> bool {
    command.warn_on.iter().any(|it| Some(i32::from(*it)) == code)
}

fn finding(run: &Run, memory: &mut Memory) -> Option<Finding> {
    let Run { command, attempt, timeout, was_red, .. } = run;
    let (timeout, was_red) = (*timeout, *was_red);
    let (name, run) = (&command.name, text::one_line(&mask::command(&command.run), 100));
    let found =
        |mode, heading: &str, item: &str| Finding::new(CHECK.id, mode, &format!("`{name}` {heading}"), item);
    let (code, output) = match attempt {
        Attempt::Passed => return None,
        Attempt::CannotStart(why) => return Some(found(Mode::Warn, "could not start", why)),
        Attempt::TimedOut => {
            let item =
                format!("`{run}` was killed after {}, so the turn is unchecked", text::duration(timeout));
            return Some(found(Mode::Warn, "timed out", &item));
        }
        Attempt::Failed { code, output } => (*code, output.clone()),
    };
    let ending =
        code.map_or_else(|| "was killed by a signal".to_owned(), |code| format!("exited with {code}"));
    let item = format!("`{run}` {ending}");
    let finding = if only_warns(command, code) {
        // A gate script explains its warning itself.
        found(Mode::Warn, "warns", if output.is_empty() { &item } else { &output })
    } else if was_red {
        let mode = if memory.first_time(&format!("red before: {name}")) { command.mode } else { Mode::Warn };
        found(mode, "failed, and was already red before this turn", &item)
            .advising("Fix it if your changes play a part or the task covers it. Otherwise tell the user that it was failing already.")
    } else {
        found(command.mode, "failed", &item)
            .advising("Fix the cause; don't skip or weaken a test. If it should fail for now, change nothing and tell the user why.")
    };
    Some(Finding { output, ..finding })
}
