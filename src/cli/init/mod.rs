//! `init`: detect, ask, show the plan, install, verify.

mod interview;
mod offers;
mod report;
mod trial;

use std::iter::once;

use anyhow::{Result, ensure};

use self::interview::{Answers, Asking};
use super::Status;
use super::args::Init;
use crate::agent::claude::client::{Client, Version};
use crate::cli::ui::diff::Detail;
use crate::cli::ui::{self, prompt};
use crate::config::trust::TrustRequest;
use crate::config::{Layer, Layers};
use crate::model::{AgentId, Scope};
use crate::setup::detect;
use crate::setup::install::{Target, add, bundle, subfolders};
use crate::setup::transaction::{self, Plan};
use crate::support::git::Project;
use crate::support::sys::{Env, platform};
use crate::support::text;

pub fn run(env: &Env, project: &Project, args: &Init) -> Result<Status> {
    ui::fold_long_lines();
    let asking = if args.yes || args.dry_run { Asking::Nothing } else { Asking::Questions };
    if asking == Asking::Questions {
        prompt::require_terminal("pass --yes to take the defaults, or --dry-run to see them")?;
    }
    let agents = interview::agents(env, project, args, asking)?;
    let client = if agents.contains(&AgentId::Claude) { Client::find(env) } else { None };
    let version = Version::of(client.as_ref());
    let oldest =
        if platform::posix_shell().is_some() { Version::OLDEST_SUPPORTED } else { Version::EXEC_FORM };
    ensure!(
        version >= oldest,
        "Claude Code {version} is too old: stopguard needs {oldest} or later; run `claude update`"
    );
    // A config that leads out of the repository is refused before anything can quote it.
    let has_own_config = Layers::read(env, project)?.0.iter().any(|layer| layer.scope != Scope::User);
    // Paths are shown from the top, wherever this was started.
    let top = &Env { cwd: project.root.clone(), ..env.clone() };
    report::surroundings(top, project, &agents, client.as_ref());

    let Answers { targets, choices, trial } = interview::conduct(env, project, args, &agents, asking)?;
    let target = &targets[0];
    let is_extended = needs_extension(env, project, target, version);
    let make_plan = || {
        let plan = add::plan_for_all(env, target, &targets[1..], &choices)?;
        if is_extended { subfolders::extend(env, project, plan) } else { Ok(plan) }
    };
    let plan = make_plan()?;
    let request = TrustRequest::of(project, &layers_after(env, project, target, &plan)?)?;
    let is_approved = request.are_approved(env, project);
    let detail = if args.dry_run { Detail::Whole } else { Detail::Names };
    report::plan(top, &plan, detail);
    report::commands(env, project, target, &request.commands);
    report::files(&request);
    if has_own_config {
        report::stale_exceptions(project, &request.commands);
    }
    let approves_their_config = has_own_config && !is_approved;
    if approves_their_config {
        report::configs(top, &request);
    }
    if args.dry_run {
        ui::say("\nDry run: nothing was written.");
        return Ok(Status::Fine);
    }
    let needs_approval = plan.needed().next().is_some() || !is_approved;
    if asking == Asking::Questions && needs_approval && !prompt::confirm("Install?", true)? {
        ui::say("Nothing was written.");
        return Ok(Status::Findings);
    }

    let done = transaction::run(env, make_plan)?;
    request.approve(env, project)?;
    super::config::align_task_entry(env, project)?;
    trial.remember(env, project)?;
    report::written(&targets, &done);
    if approves_their_config {
        ui::good("Approved everything that is listed above, for this repository.");
    }
    let mut is_fine = true;
    for target in &targets {
        is_fine &= prove(env, project, client.as_ref(), target, args)?;
    }
    if which::which("stopguard").is_err() {
        let copy = env.short(&bundle::binary_copy(env));
        ui::note(format!(
            "`stopguard` is not on PATH. The guard works anyway. To use it yourself, run {copy}."
        ));
    }
    report::next_steps(env, project, target, &done);
    Ok(Status::fine_if(is_fine))
}

/// Whether the install works. It is tried from the current folder if a session here loads it, and
/// otherwise from the project's top.
fn prove(
    env: &Env,
    project: &Project,
    client: Option<&Client>,
    target: &Target,
    args: &Init,
) -> Result<bool> {
    let top = &Env { cwd: project.root.clone(), ..env.clone() };
    let version = Version::of(client);
    let loaded = Target::loaded_here(env, project, version);
    let here = once(target.clone()).chain(target.extension(env)).find(|target| loaded.contains(target));
    let is_fine = match &here {
        Some(here) => super::verify::after_install(env, project, client, here, !args.no_verify)?,
        None => super::verify::after_install(top, project, client, target, !args.no_verify)?,
    };
    if target.is_out_of_reach(env, project, version) {
        ui::note(
            "Start Claude Code in the project's top folder. In this folder it would not load the guard.",
        );
    }
    Ok(is_fine)
}

/// Whether a project install gets local entries too, because sessions are likely to start in subfolders.
fn needs_extension(env: &Env, project: &Project, target: &Target, version: Version) -> bool {
    if !target.uses_launcher()
        || target.scope != Scope::Project
        || (env.cwd == project.root && !detect::is_monorepo(project))
    {
        return false;
    }
    let possible = subfolders::can_extend(env, project, version);
    if let Err(why) = &possible {
        ui::note(format!("Sessions that start in a subfolder need `--scope user`: {why:#}."));
    }
    possible.is_ok()
}

/// The config as it will be after the install, so that a broken one is refused before anything is written.
fn layers_after(env: &Env, project: &Project, target: &Target, plan: &Plan) -> Result<Layers> {
    let layers = Layers::read(env, project)?;
    let path = target.config_file(env);
    let change = plan.needed().find(|change| change.path == path);
    let Some(bytes) = change.and_then(|change| change.after.as_ref()) else { return Ok(layers) };
    Ok(layers.with(Layer { scope: target.scope, text: text::decode(&path, bytes)?, path }))
}
