//! What `init` needs to know: from its flags, from the user, or from the defaults.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::args::Init;
use crate::config::starter::Choices;
use crate::config::{Layers, MAX_COMMAND_TIMEOUT};
use crate::git::Project;
use crate::guard::manual::{self, Trial};
use crate::install::{Target, add, detect};
use crate::model::Scope;
use crate::state::results::End;
use crate::sys::{Env, fs, platform};
use crate::ui::{self, DIM, paint, prompt};
use crate::{tasklist, text};

pub struct Answers {
    pub target: Target,
    pub choices: Choices,
    pub trial: Option<Trial>,
}

pub fn conduct(env: &Env, project: &Project, args: &Init, asks: bool) -> Result<Answers> {
    let scope = args.scope.map_or_else(|| scope(env, project, asks), Ok)?;
    let target = Target::new(env, scope, project);
    // A refusal should come before the questions.
    add::plan(env, &target, None)?;
    let mut choices = Choices {
        test: args.test.clone().filter(|run| !run.trim().is_empty()),
        timeout: None,
        task_files: args.tasks.iter().map(|file| task_file(env, project, file)).collect::<Result<_>>()?,
        strict: args.strict,
    };
    let mut trial = None;
    let is_new = !target.config_file(env).exists();
    // What one repository has doesn't belong in the config of all.
    if is_new && scope != Scope::User {
        let has_commands = Layers::read(env, project)?
            .0
            .iter()
            .any(|it| it.scope != Scope::User && it.table().is_ok_and(|table| table.contains_key("command")));
        if args.test.is_none() && !has_commands {
            let detected = detect::test_command(&project.root);
            choices.timeout = detected.as_ref().and_then(|it| it.timeout);
            choices.test = detected.map(|it| it.run);
            if asks {
                trial = ask_for_test(project, &mut choices)?;
            }
        }
        if args.tasks.is_empty() {
            choices.task_files = offer_task_files(project, asks)?;
        }
    }
    if asks && is_new && !args.strict {
        choices.strict =
            prompt::confirm("Block on unmentioned changes and weakened tests too? (else warn)", false)?;
    }
    if asks {
        ui::say("");
    }
    Ok(Answers { target, choices, trial })
}

fn scope(env: &Env, project: &Project, asks: bool) -> Result<Scope> {
    let mut offered: Vec<_> = Target::all(env, project).into_iter().map(|target| target.scope).collect();
    offered
        .sort_by_key(|scope| [Scope::Project, Scope::Local, Scope::User].iter().position(|it| it == scope));
    let fresh = match project.repository {
        Some(_) if offered.contains(&Scope::Project) && platform::posix_shell().is_some() => Scope::Project,
        Some(_) if offered.contains(&Scope::Project) => Scope::Local,
        _ => Scope::User,
    };
    let default = Target::installed(env, project).first().map_or(fresh, |target| target.scope);
    if !asks {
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

fn ask_for_test(project: &Project, choices: &mut Choices) -> Result<Option<Trial>> {
    loop {
        let run =
            prompt::input("Test command (empty for none)", choices.test.as_deref().unwrap_or_default())?;
        choices.test = Some(run.trim().to_owned()).filter(|run| !run.is_empty());
        if choices.test.is_none() || !prompt::confirm("Run it once now, to size its timeout?", true)? {
            return Ok(None);
        }
        let limit = Duration::from_secs(MAX_COMMAND_TIMEOUT);
        let command = toml::Table::from_iter(["name", "run"].map(|key| (key.to_owned(), run.clone().into())))
            .try_into()?;
        let trial = ui::busy(&format!("Running {run}"), || manual::try_command(project, &command, limit))?;
        let (attempt, took) = (&trial.run.attempt, trial.run.attempt.took.unwrap_or_default());
        let output = &attempt.report.last_lines;
        match attempt.end {
            End::Passed => ui::good(format!("It passes, in {}.", text::duration(took))),
            End::Failed(_) => {
                let lines: Vec<_> = output.lines().collect();
                lines[lines.len().saturating_sub(5)..]
                    .iter()
                    .for_each(|line| ui::say(paint(DIM, format!("  | {line}"))));
                ui::note(
                    "It fails today. The agent will be told once per session; after that you get a warning.",
                );
            }
            End::TimedOut => ui::bad(format!("It didn't end within {}.", text::duration(limit))),
            End::CannotStart => {
                ui::bad(format!("It can't start: {}", output.lines().last().unwrap_or_default()));
            }
        }
        if matches!(attempt.end, End::Passed | End::Failed(_)) {
            // Room for a busy machine and a growing suite, in whole minutes.
            let seconds = (took.as_secs() * 4).next_multiple_of(60).clamp(120, MAX_COMMAND_TIMEOUT);
            choices.timeout = choices.timeout.max(seconds.try_into().ok());
            return Ok(Some(trial));
        }
    }
}

/// A task file is used only when the user picks it.
fn offer_task_files(project: &Project, asks: bool) -> Result<Vec<String>> {
    let found = detect::task_files(&project.root);
    let labels: Vec<_> = found.iter().map(|(file, open)| format!("{file} ({open} open)")).collect();
    if found.is_empty() {
        return Ok(Vec::new());
    }
    if !asks {
        ui::note(format!("Task files that --tasks FILE would hold the agent to: {}", labels.join(", ")));
        ui::say("");
        return Ok(Vec::new());
    }
    let picked = prompt::select_many("Hold the agent to a task file? (space picks, enter goes on)", &labels)?;
    Ok(picked.into_iter().map(|index| found[index].0.clone()).collect())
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
