//! `command`: the project's own commands must pass.

use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::config::{Command, Mode};
use crate::guard::Finding;
use crate::guard::audience::DISABLE_VAR;
use crate::guard::record::Memory;
use crate::guard::turn::{Role, Turn};
use crate::state::log::CommandRun;
use crate::state::results::Results;
use crate::sys::platform;
use crate::sys::process::Job;
use crate::worktree::snapshot::Snapshot;
use crate::{mask, text};

pub const FAILED: &str = "failed";
const LINES: usize = 40;
const LINE_LENGTH: usize = 300;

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

pub fn check(turn: &Turn, memory: &mut Memory) -> Result<Vec<Finding>> {
    let due: Vec<_> = turn.config.active_commands().filter(|command| is_due(turn, command)).collect();
    if due.is_empty() {
        return Ok(Vec::new());
    }
    if !turn.trusted {
        let notice =
            Finding::notice("commands were skipped", "they are not approved here; see `stopguard trust`");
        // A subagent's notices may never reach the screen.
        let is_news = turn.role == Role::Agent && memory.first_time(&notice.key);
        return Ok(Vec::from_iter(is_news.then_some(notice)));
    }
    let mut results = Results::load(turn.env, turn.project);
    let trees: Vec<_> = turn.changes.iter().flat_map(|it| [it.key.clone(), it.now.fingerprint()]).collect();
    let at_start =
        turn.start.snapshot.as_ref().filter(|_| turn.start.at.is_some()).map(Snapshot::fingerprint);
    let mut findings = Vec::new();
    for command in due {
        if turn.role != Role::Manual
            && trees.iter().any(|tree| results.passed(&command.run, tree) == Some(true))
        {
            continue;
        }
        let was_red = at_start.as_ref().is_some_and(|tree| results.passed(&command.run, tree) == Some(false));
        let timeout = command.timeout.get().min(turn.deadline.saturating_duration_since(Instant::now()));
        let (attempt, took) = attempt(&turn.project.root, &command.run, timeout)?;
        let finding = finding(command, &attempt, timeout, was_red, memory);
        let outcome = match attempt {
            Attempt::Passed => "passed",
            Attempt::Failed { code, .. } if only_warns(command, code) => "warned",
            Attempt::Failed { .. } => FAILED,
            Attempt::TimedOut => "timed out",
            Attempt::CannotStart(_) => "could not start",
        };
        if finding.is_none() || outcome == FAILED {
            for tree in &trees {
                results.note(&command.run, tree, finding.is_none());
            }
        }
        let millis = took.as_millis().try_into().unwrap_or(u64::MAX);
        memory.runs.push(CommandRun { name: command.name.clone(), outcome: outcome.into(), millis });
        findings.extend(finding.map(|finding| finding.known_as(format!("command {}", command.name))));
    }
    if !memory.runs.is_empty() {
        results.save();
    }
    Ok(findings)
}

fn is_due(turn: &Turn, command: &Command) -> bool {
    match turn.role {
        Role::Manual => true,
        Role::Subagent { own_worktree } if !command.subagents.unwrap_or(own_worktree) => false,
        _ => match turn.changes.filter(|_| !command.paths.is_empty()) {
            Some(changes) => changes.paths().any(|path| command.paths.matches(path)),
            None => turn.changed_anything(),
        },
    }
}

fn only_warns(command: &Command, code: Option<i32>) -> bool {
    command.warn_on.iter().any(|it| Some(i32::from(*it)) == code)
}

fn finding(
    command: &Command,
    attempt: &Attempt,
    timeout: Duration,
    was_red: bool,
    memory: &mut Memory,
) -> Option<Finding> {
    let (name, run) = (&command.name, text::one_line(&mask::command(&command.run), 100));
    let found =
        |mode, heading: &str, item: &str| Finding::new("command", mode, &format!("`{name}` {heading}"), item);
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
