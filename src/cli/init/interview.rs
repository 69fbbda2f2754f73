//! What `init` needs to know: from its flags, from the user, or from the defaults.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{offers, trial};
use crate::cli::args::Init;
use crate::cli::ui::{self, prompt};
use crate::config::starter::{Choices, NewCommand, TEST_COMMAND};
use crate::guard::manual::Trial;
use crate::model::{AgentId, Scope};
use crate::parse::tasks;
use crate::setup::install::{Target, add};
use crate::support::git::Project;
use crate::support::sys::{Env, fs, platform};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Asking {
    Questions,
    Nothing,
}

pub struct Answers {
    /// An install for each agent. The first one writes the config.
    pub targets: Vec<Target>,
    pub choices: Choices,
    pub trial: Trial,
}

pub fn conduct(
    env: &Env,
    project: &Project,
    args: &Init,
    agents: &[AgentId],
    asking: Asking,
) -> Result<Answers> {
    let scope = args.scope.map_or_else(|| scope(env, project, agents, asking), Ok)?;
    let targets: Vec<_> = agents.iter().map(|agent| Target::of(env, *agent, scope, project)).collect();
    // A refusal should come before the questions.
    for target in &targets {
        add::plan(env, target, None)?;
    }
    let given = args.test.iter().filter(|run| !run.trim().is_empty());
    let mut choices = Choices {
        commands: given.map(|run| NewCommand::typed(TEST_COMMAND, run)).collect(),
        task_files: args.tasks.iter().map(|file| task_file(env, project, file)).collect::<Result<_>>()?,
        strict: args.strict,
    };
    let mut trial = Trial::default();
    let offers = offers::find(env, project, &targets[0], args)?;
    if asking == Asking::Nothing {
        offers::take_defaults(offers, &mut choices, args);
    } else {
        let is_new = !offers.is_empty();
        offers::pick(offers, &mut choices)?;
        let question = "Run the commands once now, to learn what already fails?";
        if is_new && !choices.commands.is_empty() && prompt::confirm(question, true)? {
            trial = trial::run(env, project, &mut choices.commands)?;
        }
    }
    Ok(Answers { targets, choices, trial })
}

/// At least one, with Claude Code first. Nothing is asked of someone who has no other agent.
pub fn agents(env: &Env, project: &Project, args: &Init, asking: Asking) -> Result<Vec<AgentId>> {
    if !args.agent.is_empty() {
        return Ok(AgentId::ALL.into_iter().filter(|agent| args.agent.contains(agent)).collect());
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
    let installed: Vec<_> =
        Target::installed_for_any(env, project).iter().map(|target| target.agent).collect();
    let usual = if installed.is_empty() { &found } else { &installed };
    let items = AgentId::ALL.map(|agent| (agent.to_string(), usual.contains(&agent)));
    let picked = prompt::select_many("Which agents get the guard?", &items)?;
    ensure!(!picked.is_empty(), "no agent was picked, so nothing was written");
    Ok(picked.into_iter().map(|index| AgentId::ALL[index]).collect())
}

fn scope(env: &Env, project: &Project, agents: &[AgentId], asking: Asking) -> Result<Scope> {
    let possible = Target::of_every_agent(env, project);
    let has = |agent: &AgentId, scope: &Scope| {
        possible.iter().any(|target| target.agent == *agent && target.scope == *scope)
    };
    let mut offered = vec![Scope::Project, Scope::Local, Scope::User];
    offered.retain(|scope| agents.iter().all(|agent| has(agent, scope)));
    let fresh = match project.repository {
        Some(_) if offered.contains(&Scope::Project) && platform::posix_shell().is_some() => Scope::Project,
        Some(_) if offered.contains(&Scope::Project) => Scope::Local,
        _ => Scope::User,
    };
    let installed = Target::installed_for_any(env, project);
    let default = installed
        .iter()
        .find(|target| agents.contains(&target.agent) && offered.contains(&target.scope))
        .map_or(fresh, |target| target.scope);
    if asking == Asking::Nothing {
        return Ok(default);
    }
    let label = |scope: &Scope| match scope {
        Scope::Project => "project: everyone who clones this repository".to_owned(),
        Scope::Local => "local: only you, only here".to_owned(),
        Scope::User => "user: only you, in every project".to_owned(),
    };
    let labels: Vec<_> = offered.iter().map(label).collect();
    let preselected = offered.iter().position(|scope| *scope == default).unwrap_or(0);
    Ok(offered[prompt::select("Who gets the guard?", &labels, preselected)?])
}

/// The file's path from the project's top, whether it was given from there or from the current folder.
fn task_file(env: &Env, project: &Project, given: &Path) -> Result<String> {
    let (from_here, from_top) = (env.cwd.join(given), project.root.join(given));
    let mut path = if from_here.exists() || !from_top.exists() { from_here } else { from_top };
    if let Some((dir, name)) = path.parent().zip(path.file_name()) {
        path = fs::resolve(dir).join(name);
    }
    let relative = path.strip_prefix(&project.root).ok().and_then(Path::to_str);
    let relative = relative.with_context(|| format!("{} is outside the project", given.display()))?;
    let relative = platform::shell_path(relative);
    if let Err(error) = tasks::read(&project.root, &relative) {
        ui::note(format!("{error:#}, so it gives the agent no tasks yet."));
    }
    Ok(relative)
}
