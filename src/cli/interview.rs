//! What `init` needs to know: from its flags, from the user, or from the defaults.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::args::Init;
use super::trial;
use crate::claude::{entries, settings};
use crate::config::Layers;
use crate::config::starter::{Choices, NewCommand, TEST_COMMAND};
use crate::detect::{self, Check, Survey};
use crate::git::Project;
use crate::guard::manual::Trial;
use crate::install::{Target, add};
use crate::model::{AgentId, Scope};
use crate::runner::Purpose;
use crate::sys::{Env, fs, platform};
use crate::ui::{self, progress, prompt};
use crate::{tasklist, text};

const MOST_NOTES: usize = 3;
/// With more checks, their list needs the room of all notes but one.
const FEW_CHECKS: usize = 8;
/// The events whose hooks people run their checks in.
const CHECKING_EVENTS: [&str; 2] = ["Stop", "PostToolUse"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Asking {
    Questions,
    Nothing,
}

pub struct Answers {
    /// The first agent's install, which writes the config.
    pub target: Target,
    pub more_targets: Vec<Target>,
    pub choices: Choices,
    pub trials: Vec<Trial>,
}

/// A line of the one list to pick from.
enum Offer {
    Check(Check),
    TypedCommand,
    TaskFile { file: String, open: usize },
    Strict,
}

pub fn conduct(
    env: &Env,
    project: &Project,
    args: &Init,
    agents: &[AgentId],
    asking: Asking,
) -> Result<Answers> {
    let scope = args.scope.map_or_else(|| scope(env, project, agents, asking), Ok)?;
    let mut more_targets: Vec<_> =
        agents.iter().map(|agent| Target::of(env, *agent, scope, project)).collect();
    // A refusal should come before the questions.
    for target in &more_targets {
        add::plan(env, target, None)?;
    }
    let target = more_targets.remove(0);
    let given = args.test.iter().filter(|run| !run.trim().is_empty());
    let mut choices = Choices {
        commands: given.map(|run| NewCommand::typed(TEST_COMMAND, run)).collect(),
        task_files: args.tasks.iter().map(|file| task_file(env, project, file)).collect::<Result<_>>()?,
        strict: args.strict,
    };
    let mut trials = Vec::new();
    let offers = offers(env, project, &target, args)?;
    if asking == Asking::Nothing {
        take_defaults(offers, &mut choices);
    } else {
        let is_new = !offers.is_empty();
        pick(offers, &mut choices)?;
        let question = "Run the commands once now, to learn what already fails?";
        if is_new && !choices.commands.is_empty() && prompt::confirm(question, true)? {
            trials = trial::run(project, &mut choices.commands)?;
        }
    }
    Ok(Answers { target, more_targets, choices, trials })
}

/// At least one, with Claude Code first. Nothing is asked of someone who has no other agent.
pub fn agents(env: &Env, project: &Project, args: &Init, asking: Asking) -> Result<Vec<AgentId>> {
    let in_order = |named: &[AgentId]| AgentId::ALL.into_iter().filter(|it| named.contains(it)).collect();
    if !args.agent.is_empty() {
        return Ok(in_order(&args.agent));
    }
    let is_on_path = |agent: &AgentId| which::which_in(agent.key(), env.var("PATH"), &env.cwd).is_ok();
    let found: Vec<_> = AgentId::ALL.into_iter().filter(is_on_path).collect();
    if asking == Asking::Nothing
        || !cfg!(unix)
        || args.scope == Some(Scope::Local)
        || found.iter().all(AgentId::is_claude)
    {
        return Ok(vec![AgentId::Claude]);
    }
    let installed: Vec<_> = Target::installed_for_any(env, project).iter().map(|it| it.agent).collect();
    let usual = if installed.is_empty() { &found } else { &installed };
    let items = AgentId::ALL.map(|agent| (agent.to_string(), usual.contains(&agent)));
    let picked = prompt::select_many("Which agents get the guard?", &items)?;
    ensure!(!picked.is_empty(), "no agent was picked, so nothing was written");
    Ok(picked.into_iter().map(|index| AgentId::ALL[index]).collect())
}

fn scope(env: &Env, project: &Project, agents: &[AgentId], asking: Asking) -> Result<Scope> {
    let possible = Target::of_every_agent(env, project);
    let has =
        |agent: &AgentId, scope: &Scope| possible.iter().any(|it| it.agent == *agent && it.scope == *scope);
    let mut offered: Vec<_> =
        Scope::ALL.into_iter().filter(|scope| agents.iter().all(|it| has(it, scope))).collect();
    offered
        .sort_by_key(|scope| [Scope::Project, Scope::Local, Scope::User].iter().position(|it| it == scope));
    let fresh = match project.repository {
        Some(_) if offered.contains(&Scope::Project) && platform::posix_shell().is_some() => Scope::Project,
        Some(_) if offered.contains(&Scope::Project) => Scope::Local,
        _ => Scope::User,
    };
    let installed = Target::installed_for_any(env, project);
    let default = installed
        .iter()
        .find(|it| agents.contains(&it.agent) && offered.contains(&it.scope))
        .map_or(fresh, |it| it.scope);
    if asking == Asking::Nothing {
        return Ok(default);
    }
    let label = |scope: &Scope| match scope {
        Scope::Project => "project: everyone who clones this repository".to_owned(),
        Scope::Local => "local: only you, only here".to_owned(),
        Scope::User => "user: only you, in every project".to_owned(),
    };
    let labels: Vec<_> = offered.iter().map(label).collect();
    Ok(offered[prompt::select(
        "Who gets the guard?",
        &labels,
        offered.iter().position(|it| *it == default).unwrap_or(0),
    )?])
}

/// What the flags leave open. A config that is there already has answered it all.
fn offers(env: &Env, project: &Project, target: &Target, args: &Init) -> Result<Vec<Offer>> {
    let mut offers = Vec::new();
    if target.config_file(env).exists() {
        return Ok(offers);
    }
    // What one repository has doesn't belong in the config of all.
    if target.scope != Scope::User {
        let has_commands = Layers::read(env, project)?
            .0
            .iter()
            .any(|it| it.scope != Scope::User && it.table().is_ok_and(|table| table.contains_key("command")));
        if args.test.is_none() && !has_commands {
            offers.extend(
                checks(env, project, args).into_iter().map(Offer::Check).chain([Offer::TypedCommand]),
            );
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

fn checks(env: &Env, project: &Project, args: &Init) -> Vec<Check> {
    let hooks = own_hooks(env, project);
    let Survey { checks, notes } =
        progress::busy("Looking for the project's checks", || detect::survey(project, &hooks))
            .unwrap_or_else(|error| Survey {
                checks: Vec::new(),
                notes: vec![format!("No checks were looked for: {error:#}")],
            });
    let room = match checks.len() {
        _ if args.dry_run => usize::MAX,
        ..=FEW_CHECKS => MOST_NOTES,
        _ => 1,
    };
    for (index, note) in notes.iter().enumerate().take(room) {
        if index + 1 == room && notes.len() > room {
            ui::note(format!("{note} (--dry-run lists {} more).", notes.len() - room));
        } else {
            ui::note(format!("{note}."));
        }
    }
    let twice: Vec<_> =
        checks.iter().filter(|it| it.is_in_a_hook).map(|it| it.command.name.as_str()).collect();
    if !twice.is_empty() {
        ui::note(format!(
            "A hook of yours already runs {}; the guard can take that over.",
            text::clip(&twice.join(", "), 60)
        ));
    }
    checks
}

fn own_hooks(env: &Env, project: &Project) -> Vec<String> {
    let files = Target::all(env, project).into_iter().filter_map(|it| settings::read(&it.settings_file()));
    let mut lines = Vec::new();
    for root in files {
        let handlers = settings::handlers(&root).into_iter();
        let own = handlers
            .filter(|it| CHECKING_EVENTS.contains(&it.event) && entries::arguments(it.node).is_none());
        lines.extend(own.filter_map(|handler| handler.command().map(str::to_owned)));
    }
    lines
}

/// A task file is used only when the user picks it.
fn take_defaults(offers: Vec<Offer>, choices: &mut Choices) {
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for offer in offers {
        match offer {
            Offer::Check(check) if check.is_default => choices.commands.push(check.command),
            Offer::Check(check) => others.push(format!("`{}`", check.command.run)),
            Offer::TaskFile { file, open } => files.push(format!("{file} ({open} open)")),
            Offer::TypedCommand | Offer::Strict => {}
        }
    }
    others.dedup();
    for (what, list) in [("Also found, and left off", others), ("For --tasks FILE", files)] {
        if !list.is_empty() {
            ui::note(format!("{what}: {}", text::clip(&list.join(", "), 120)));
        }
    }
}

fn pick(offers: Vec<Offer>, choices: &mut Choices) -> Result<()> {
    if offers.is_empty() {
        return Ok(());
    }
    let checks =
        || offers.iter().filter_map(|offer| if let Offer::Check(check) = offer { Some(check) } else { None });
    let has_tests = checks().any(|check| check.purpose == Purpose::Tests);
    let width = checks().map(|check| check.command.name.chars().count()).max().unwrap_or(0).clamp(6, 20);
    let line = |offer: &Offer| {
        let (name, what, is_picked) = match offer {
            Offer::Check(it) => (it.command.name.as_str(), ui::verbatim(&it.command.run), it.is_default),
            Offer::TypedCommand if has_tests => ("other", "a command that you type next".to_owned(), false),
            Offer::TypedCommand => (TEST_COMMAND, "none were found; type the command next".to_owned(), true),
            Offer::TaskFile { file, open } => ("tasks", format!("finish {file} ({open} open)"), false),
            Offer::Strict => {
                ("strict", "block, not warn, on unmentioned changes and weakened tests".to_owned(), false)
            }
        };
        (format!("{name:<width$}  {what}"), is_picked)
    };
    let lines: Vec<_> = offers.iter().map(line).collect();
    let picked = prompt::select_many("What is the agent held to? (space picks, enter goes on)", &lines)?;
    for (_, offer) in offers.into_iter().enumerate().filter(|(index, _)| picked.contains(index)) {
        match offer {
            Offer::Check(check) => choices.commands.push(check.command),
            Offer::TypedCommand => {
                let run = prompt::input("Command (empty for none)")?;
                let is_taken = choices.commands.iter().any(|command| command.name == TEST_COMMAND);
                if !run.trim().is_empty() {
                    choices
                        .commands
                        .push(NewCommand::typed(if is_taken { "other" } else { TEST_COMMAND }, run.trim()));
                }
            }
            Offer::TaskFile { file, .. } => choices.task_files.push(file),
            Offer::Strict => choices.strict = true,
        }
    }
    Ok(())
}

/// The file's path from the project's top, whether it was given from there or from the current folder.
fn task_file(env: &Env, project: &Project, given: &Path) -> Result<String> {
    let from_here = env.cwd.join(given);
    let path = if from_here.exists() || !project.root.join(given).exists() {
        from_here
    } else {
        project.root.join(given)
    };
    let path = path
        .parent()
        .zip(path.file_name())
        .map_or_else(|| path.clone(), |(dir, name)| fs::resolve(dir).join(name));
    let relative = path.strip_prefix(&project.root).ok().and_then(Path::to_str);
    let relative = platform::shell_path(
        relative.with_context(|| format!("{} is outside the project", given.display()))?,
    );
    if let Err(error) = tasklist::read(&project.root, &relative) {
        ui::note(format!("{error:#}, so it holds the agent to nothing yet."));
    }
    Ok(relative)
}
