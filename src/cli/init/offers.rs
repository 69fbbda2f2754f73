//! The checks, task files and options that `init` offers in one list.

use anyhow::Result;

use crate::agent::{entries, hooks_file};
use crate::cli::args::Init;
use crate::cli::ui::{self, progress, prompt};
use crate::config::Layers;
use crate::config::starter::{Choices, NewCommand, TEST_COMMAND};
use crate::model::Scope;
use crate::parse::command::Purpose;
use crate::setup::detect::{self, Check, Survey};
use crate::setup::install::Target;
use crate::support::git::Project;
use crate::support::lists::groups;
use crate::support::sys::Env;
use crate::support::text;

/// How many commands are named for each reason why they are off. `--dry-run` names them all.
const MOST_NAMED: usize = 3;
/// The events whose hooks people run their checks in.
const CHECKING_EVENTS: [&str; 2] = ["Stop", "PostToolUse"];

/// A line of the one list to pick from.
pub enum Offer {
    Check(Check),
    TypedCommand,
    TaskFile { file: String, open: usize },
    Strict,
}

/// The choices that the flags leave open. There are none if the config exists already.
pub fn find(env: &Env, project: &Project, target: &Target, args: &Init) -> Result<Vec<Offer>> {
    let mut offers = Vec::new();
    if target.config_file(env).exists() {
        return Ok(offers);
    }
    // One repository's commands and task files don't belong in the user's config.
    if target.scope != Scope::User {
        let has_commands = Layers::read(env, project)?.0.iter().any(|layer| {
            layer.scope != Scope::User && layer.table().is_ok_and(|table| table.contains_key("command"))
        });
        if args.test.is_none() && !has_commands {
            offers.extend(checks(env, project).into_iter().map(Offer::Check).chain([Offer::TypedCommand]));
        }
        if args.tasks.is_empty() {
            let found = detect::task_files(&project.root).into_iter();
            offers.extend(found.map(|(file, open)| Offer::TaskFile { file, open }));
        }
    }
    if !args.strict {
        offers.push(Offer::Strict);
    }
    Ok(offers)
}

fn checks(env: &Env, project: &Project) -> Vec<Check> {
    let hooks = own_hooks(env, project);
    let Survey { checks, notes } =
        progress::busy("Looking for the project's checks", || detect::survey(project, &hooks))
            .unwrap_or_else(|error| Survey {
                checks: Vec::new(),
                notes: vec![format!("stopguard could not look for the project's checks: {error:#}")],
            });
    for note in notes {
        ui::note(format!("{note}."));
    }
    let twice: Vec<_> =
        checks.iter().filter(|check| check.is_in_a_hook).map(|check| check.command.name.as_str()).collect();
    if !twice.is_empty() {
        ui::note(format!(
            "One of your hooks already runs {}. You can remove it once the guard is installed.",
            text::clip(&twice.join(", "), 60)
        ));
    }
    checks
}

fn own_hooks(env: &Env, project: &Project) -> Vec<String> {
    let files =
        Target::all(env, project).into_iter().filter_map(|target| hooks_file::read(&target.settings_file()));
    let mut lines = Vec::new();
    for root in files {
        let handlers = hooks_file::handlers(&root).into_iter();
        let own = handlers.filter(|handler| {
            CHECKING_EVENTS.contains(&handler.event) && entries::arguments(handler.node).is_none()
        });
        lines.extend(own.filter_map(|handler| handler.command().map(str::to_owned)));
    }
    lines
}

/// A task file is used only when the user picks it.
pub fn take_defaults(offers: Vec<Offer>, choices: &mut Choices, args: &Init) {
    let mut files = Vec::new();
    let mut left_off = Vec::new();
    for offer in offers {
        match offer {
            Offer::Check(Check { command, left_off: Some(reason), .. }) => left_off.push((reason, command)),
            Offer::Check(check) => choices.commands.push(check.command),
            Offer::TaskFile { file, open } => files.push(format!("{file} ({open} open)")),
            Offer::TypedCommand | Offer::Strict => {}
        }
    }
    for (reason, commands) in groups(left_off) {
        let by_line = groups(commands.into_iter().map(|command| (command.run, command.cwd)));
        let mut lines: Vec<_> = by_line.iter().map(|(line, folders)| describe(line, folders)).collect();
        if lines.len() > MOST_NAMED + 1 && !args.dry_run {
            let more = lines.split_off(MOST_NAMED).len();
            lines.push(format!("and {more} more that --dry-run lists"));
        }
        ui::note(format!("Left off {}: {}.", lines.join(", "), text::one_line(&reason.to_string(), 90)));
    }
    if !files.is_empty() {
        ui::note(format!("To use a task file, pass it to --tasks: {}", text::clip(&files.join(", "), 120)));
    }
}

fn describe(line: &str, folders: &[Option<String>]) -> String {
    let line = text::one_line(line, 90);
    match folders {
        [None] => format!("`{line}`"),
        [Some(folder)] => format!("`{line}` in {folder}"),
        _ => format!("`{line}` in {} folders", folders.len()),
    }
}

pub fn pick(offers: Vec<Offer>, choices: &mut Choices) -> Result<()> {
    if offers.is_empty() {
        return Ok(());
    }
    let checks =
        || offers.iter().filter_map(|offer| if let Offer::Check(check) = offer { Some(check) } else { None });
    let has_tests = checks().any(|check| check.purpose == Purpose::Tests && check.left_off.is_none());
    let width = checks().map(|check| check.command.name.chars().count()).max().unwrap_or(0).clamp(6, 20);
    let line = |offer: &Offer| {
        let (name, what, is_picked) = match offer {
            Offer::Check(check) => {
                let reason = match &check.left_off {
                    Some(reason) => format!("  ({})", text::one_line(&reason.to_string(), 70)),
                    None => String::new(),
                };
                let what = ui::verbatim(&check.command.run) + &reason;
                (check.command.name.as_str(), what, check.left_off.is_none())
            }
            Offer::TypedCommand if has_tests => ("other", "a command that you type next".to_owned(), false),
            Offer::TypedCommand => (TEST_COMMAND, "none were found; type the command next".to_owned(), true),
            Offer::TaskFile { file, open } => ("tasks", format!("finish {file} ({open} open)"), false),
            Offer::Strict => {
                ("strict", "also block on unmentioned changes and weakened tests".to_owned(), false)
            }
        };
        (format!("{name:<width$}  {what}"), is_picked)
    };
    let lines: Vec<_> = offers.iter().map(line).collect();
    let picked = prompt::select_many("What should the guard check? (Space picks, Enter continues)", &lines)?;
    for (_, offer) in offers.into_iter().enumerate().filter(|(index, _)| picked.contains(index)) {
        match offer {
            Offer::Check(check) => choices.commands.push(check.command),
            Offer::TypedCommand => {
                let run = prompt::input("Command (empty for none)")?;
                let is_taken = choices.commands.iter().any(|command| command.name == TEST_COMMAND);
                let name = if is_taken { "other" } else { TEST_COMMAND };
                if !run.trim().is_empty() {
                    choices.commands.push(NewCommand::typed(name, run.trim()));
                }
            }
            Offer::TaskFile { file, .. } => choices.task_files.push(file),
            Offer::Strict => choices.strict = true,
        }
    }
    Ok(())
}
