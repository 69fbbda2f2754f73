//! Runs the commands that are due.

use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::audience::DISABLE_VAR;
use super::live::Live;
use crate::checks::Role;
use crate::checks::command::{Attempt, Run};
use crate::config::Command;
use crate::state::log::CommandRun;
use crate::state::results::Results;
use crate::sys::platform;
use crate::sys::process::Job;
use crate::text;
use crate::worktree::snapshot::Snapshot;

const LINES: usize = 40;
const LINE_LENGTH: usize = 300;

pub fn run_due(turn: &Live) -> Result<Vec<Run>> {
    let due: Vec<_> = turn.config.active_commands().filter(|command| is_due(turn, command)).collect();
    if due.is_empty() {
        return Ok(Vec::new());
    }
    let mut results = Results::load(turn.env, turn.project);
    let trees: Vec<_> = turn.changes.iter().flat_map(|it| [it.key.clone(), it.now.fingerprint()]).collect();
    let at_start =
        turn.start.snapshot.as_ref().filter(|_| turn.start.at.is_some()).map(Snapshot::fingerprint);
    let mut runs = Vec::new();
    for command in due {
        let timeout = command.timeout.get().min(turn.deadline.saturating_duration_since(Instant::now()));
        let was_red = at_start.as_ref().is_some_and(|tree| results.passed(&command.run, tree) == Some(false));
        if turn.role != Role::Manual
            && trees.iter().any(|tree| results.passed(&command.run, tree) == Some(true))
        {
            continue;
        }
        let (attempt, took) = attempt(&turn.project.root, &command.run, timeout)?;
        let passed = attempt == Attempt::Passed;
        let run = Run { command: command.clone(), attempt, timeout, took, was_red };
        if passed || run.is_red() {
            for tree in &trees {
                results.note(&command.run, tree, passed);
            }
        }
        runs.push(run);
    }
    if !runs.is_empty() {
        results.save();
    }
    Ok(runs)
}

pub fn for_log(run: &Run) -> CommandRun {
    let outcome = match run.attempt {
        Attempt::Passed => "passed",
        Attempt::Failed { .. } if run.is_red() => "failed",
        Attempt::Failed { .. } => "warned",
        Attempt::TimedOut => "timed out",
        Attempt::CannotStart(_) => "could not start",
    };
    let millis = run.took.as_millis().try_into().unwrap_or(u64::MAX);
    CommandRun { name: run.command.name.clone(), outcome: outcome.into(), millis }
}

fn is_due(turn: &Live, command: &Command) -> bool {
    match turn.role {
        Role::Manual => true,
        Role::Subagent { own_worktree } if !command.subagents.unwrap_or(own_worktree) => false,
        _ => match turn.changes.filter(|_| !command.paths.is_empty()) {
            Some(changes) => changes.paths().any(|path| command.paths.matches(path)),
            None => turn.evidence().changed_anything(),
        },
    }
}

/// Runs a shell line at `root`, unguarded itself, and says how it ended and how long it took.
pub fn attempt(root: &Path, run: &str, timeout: Duration) -> Result<(Attempt, Duration)> {
    let mut command = platform::shell_command(run);
    command.current_dir(root).env(DISABLE_VAR, "1");
    let output = match Job::new(command, timeout).merged().keep(64 << 10).run() {
        Err(error) if error.kind() != ErrorKind::Interrupted => {
            return Ok((Attempt::CannotStart(error.to_string()), Duration::ZERO));
        }
        output => output?,
    };
    let tail = last_lines(&String::from_utf8_lossy(&output.stdout));
    let attempt = match output.code() {
        _ if output.status.is_none() => Attempt::TimedOut,
        Some(0) => Attempt::Passed,
        // The shell's codes for "not executable" and "not found".
        Some(code @ (126 | 127)) => Attempt::CannotStart(
            tail.lines().last().map_or_else(|| format!("exit code {code}"), str::to_owned),
        ),
        code => Attempt::Failed { code, output: tail },
    };
    Ok((attempt, output.took))
}

/// As a terminal would leave them: no colour codes, and of a redrawn line only its last state.
fn last_lines(output: &str) -> String {
    let shown = |line: &str| {
        text::clip(text::plain(line.trim_end().rsplit('\r').next().unwrap_or(line)).trim_end(), LINE_LENGTH)
    };
    let mut lines: Vec<_> =
        output.lines().rev().map(shown).skip_while(String::is_empty).take(LINES).collect();
    lines.reverse();
    lines.join("\n").trim_start_matches('\n').to_owned()
}
