//! The exceptions that `init` wrote into a command's `paths` spare the command only while they still hold.

use crate::config::{Command, Globs};
use crate::guard::checks::Finding;
use crate::guard::commands::Touched;
use crate::guard::commands::plan::Planner;
use crate::guard::state::results::Results;
use crate::setup::detect;
use crate::support::git::Project;
use crate::support::sys::Env;

/// The commands without the exceptions that the project has outgrown, and a notice for each of those.
pub fn without_outgrown(
    env: &Env,
    project: &Project,
    commands: &[Command],
    touched: &Touched,
    planner: &mut Planner,
) -> (Vec<Command>, Vec<Finding>) {
    if !commands.iter().any(detect::has_generated_exceptions) {
        return (commands.to_vec(), Vec::new());
    }
    // Examining them reads the whole project. The answer holds until the files that the command does read change.
    let unexamined: Vec<_> = Results::update(env, project, |store| {
        let is_spared = |command: &&Command| !touched.is_nothing() && !touched.matches(&command.paths);
        let mut unexamined = Vec::new();
        for command in
            commands.iter().filter(|command| detect::has_generated_exceptions(command)).filter(is_spared)
        {
            let key = planner.key_now(command, store);
            if store.past_mut(command).exceptions_examined_on != key {
                unexamined.push((command, key));
            }
        }
        unexamined
    });
    let stale = detect::stale_exceptions(project, unexamined.iter().map(|(command, _)| *command));
    let mut notices = Vec::new();
    let commands = Results::update(env, project, |store| {
        for (command, key) in unexamined {
            let past = store.past_mut(command);
            (past.outgrown, past.exceptions_examined_on) = match &stale {
                Ok(stale) => (
                    stale
                        .iter()
                        .filter(|stale| stale.command == command)
                        .flat_map(detect::Stale::outgrown)
                        .collect(),
                    key,
                ),
                // An exception that can't be examined spares nothing.
                Err(_) => (Vec::from(command.paths.clone()), None),
            };
        }
        commands.iter().map(|command| without(command, &store.past_mut(command).outgrown)).collect()
    });
    for stale in stale.iter().flatten() {
        notices.push(Finding::notice(
            "an exception in the config no longer holds, and is ignored",
            &stale.describe(),
        ));
    }
    (commands, notices)
}

pub fn without(command: &Command, outgrown: &[String]) -> Command {
    let mut patterns = Vec::from(command.paths.clone());
    patterns.retain(|pattern| !outgrown.contains(pattern));
    Command { paths: Globs::try_from(patterns).unwrap_or_default(), ..command.clone() }
}
