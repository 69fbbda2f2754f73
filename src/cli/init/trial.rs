//! The trial run of `init`: it sizes each command's timeout, and gives the guard a first result.

use std::time::Duration;

use anyhow::Result;

use crate::cli::ui::{self, DIM, paint, progress, prompt};
use crate::config::MAX_COMMAND_TIMEOUT;
use crate::config::starter::NewCommand;
use crate::guard::manual::Trial;
use crate::guard::state::results::End;
use crate::support::git::Project;
use crate::support::sys::Env;
use crate::support::{mask, text};

/// How many lines of the first failure's output are shown.
const LINES_SHOWN: usize = 3;
/// If more commands than this pass, they are counted and not named.
const MOST_NAMED: usize = 6;

/// Returns the results, to be remembered once the guard is installed. A command that doesn't get to a result
/// stays only if the user says so.
pub fn run(env: &Env, project: &Project, commands: &mut Vec<NewCommand>) -> Result<Trial> {
    let limit = Duration::from_secs(MAX_COMMAND_TIMEOUT);
    let with_longest_timeout =
        |command: &NewCommand| NewCommand { timeout: MAX_COMMAND_TIMEOUT, ..command.clone() }.configured();
    let configured = commands.iter().map(with_longest_timeout).collect::<Result<_>>()?;
    let names: Vec<_> = commands.iter().map(|command| command.name.as_str()).collect();
    let trial =
        progress::busy(&format!("Trying {}", names.join(", ")), || Trial::run(env, project, configured))?;
    let (mut passed, mut failed) = (Vec::new(), Vec::new());
    for (index, (mut command, run)) in std::mem::take(commands).into_iter().zip(&trial.runs).enumerate() {
        let (name, attempt, took) = (&command.name, &run.result, run.result.took);
        match attempt.end {
            End::Passed | End::Warned(_) => passed.push(format!("{name} ({})", text::duration(took))),
            End::Failed(_) => {
                if failed.is_empty() {
                    ui::note(format!("{name} already fails. Only new failures will send the agent back."));
                }
                failed.push(name.clone());
            }
            End::TimedOut => ui::bad(format!("{name} didn't finish within {}.", text::duration(limit))),
            End::CannotStart => ui::bad(format!("{name} can't start.")),
        }
        let is_first_failure = attempt.end != End::Passed && passed.len() == index;
        if is_first_failure || attempt.end == End::CannotStart {
            show_end(&attempt.last_lines);
        }
        if matches!(attempt.end, End::TimedOut | End::CannotStart)
            && !prompt::confirm("Keep it anyway?", true)?
        {
            continue;
        }
        // This leaves room for a busy machine and a growing suite, in whole minutes.
        command.timeout =
            command.timeout.max((took.as_secs() * 4).next_multiple_of(60)).min(MAX_COMMAND_TIMEOUT);
        commands.push(command);
    }
    if failed.len() > 1 {
        ui::note(format!("These already fail too: {}.", failed[1..].join(", ")));
    }
    if passed.len() > MOST_NAMED {
        ui::good(format!("Passed: {} commands.", passed.len()));
    } else if !passed.is_empty() {
        ui::good(format!("Passed: {}.", passed.join(", ")));
    }
    Ok(trial)
}

fn show_end(output: &str) {
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    for line in &lines[lines.len().saturating_sub(LINES_SHOWN)..] {
        ui::say(paint(DIM, format!("  | {}", text::one_line(&mask::text(line), 74))));
    }
}
