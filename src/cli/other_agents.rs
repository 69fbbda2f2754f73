//! What `init`, `verify`, `status` and `run` do for Codex and Copilot CLI.

use std::ffi::OsString;

use anyhow::{Result, bail};
use serde_json::json;

use super::args::Init;
use super::{Format, Status};
use crate::agent::{Cause, Obstacle};
use crate::cli::ui::{self, RED, paint, progress};
use crate::config::{Layers, trust};
use crate::doctor::verify::{self, Proof};
use crate::model::{AgentId, Scope};
use crate::setup::install::Target;
use crate::support::git::Project;
use crate::support::sys::Env;

/// Consent can't have been given before the install, so its lack is the next step here, and no failure.
pub fn after_install(env: &Env, project: &Project, target: &Target, args: &Init) -> Result<Status> {
    let mut is_fine = true;
    if !args.no_verify {
        let proof = prove(env, project, target)?;
        show(target, &proof);
        is_fine = proof.failure.is_none();
    }
    for obstacle in target.obstacles(env, project) {
        if obstacle.cause == Cause::AwaitsConsent {
            ui::note(format!("One step is left for you in {}: {}.", target.agent, obstacle.message));
        } else {
            ui::bad(never_fires(env, target, &obstacle));
            is_fine = false;
        }
    }
    Ok(Status::fine_if(is_fine))
}

/// `verify` for one of their installs. True if it fires.
pub fn verify(env: &Env, project: &Project, target: &Target, format: Format) -> Result<bool> {
    let proof = prove(env, project, target)?;
    let obstacles: Vec<_> =
        target.obstacles(env, project).iter().map(|it| never_fires(env, target, it)).collect();
    let fires = proof.failure.is_none() && obstacles.is_empty();
    if format == Format::Json {
        ui::emit(json!({
            "ok": fires, "agent": target.agent, "scope": target.scope, "method": proof.method,
            "skipped": proof.skipped, "failure": proof.failure, "obstacles": obstacles,
        }));
    } else {
        show(target, &proof);
        obstacles.iter().for_each(ui::bad);
    }
    Ok(fires)
}

/// The rows of `status` for these installs. True if all of them fire.
pub fn show_installs(env: &Env, project: &Project, targets: &[Target]) -> bool {
    let mut all_fire = true;
    for target in targets {
        ui::row("installed", format!("{}, {}", target.scope_name(), env.short(&target.settings_file())));
        for obstacle in target.obstacles(env, project) {
            ui::row("", paint(RED, format!("never fires: {}", obstacle.message)));
            all_fire = false;
        }
    }
    all_fire
}

/// These agents take no hooks for one run, so `run` relies on the installed ones.
pub fn ensure_guarded(env: &Env, project: &Project, agent: AgentId, line: &[OsString]) -> Result<()> {
    let needs_consent = line.iter().all(|word| word != "--dangerously-bypass-hook-trust");
    let is_in_the_way = |it: &&Obstacle| needs_consent || it.cause != Cause::AwaitsConsent;
    let mut reason = None;
    for target in Target::in_other_agents(env, project).iter().filter(|target| target.agent == agent) {
        if let Some(obstacle) = target.obstacles(env, project).iter().find(is_in_the_way) {
            reason.get_or_insert(never_fires(env, target, obstacle));
        } else if target.scope == Scope::User
            && !trust::is_approved(env, project, &Layers::read(env, project)?)
        {
            reason.get_or_insert(
                "the config is not approved in this repository; run `stopguard trust`".to_owned(),
            );
        } else {
            return Ok(());
        }
    }
    match reason {
        Some(reason) => bail!(reason),
        None => {
            bail!("a run of {agent} needs the guard installed; run `stopguard init --agent {}`", agent.key())
        }
    }
}

fn prove(env: &Env, project: &Project, target: &Target) -> Result<Proof> {
    progress::busy(&format!("Rehearsing in {}", target.agent), || {
        verify::other_agents::prove(env, project, target)
    })
}

fn never_fires(env: &Env, target: &Target, obstacle: &Obstacle) -> String {
    format!(
        "The guard does not fire in {}: {} ({}).",
        target.agent,
        obstacle.message,
        env.short(&obstacle.file)
    )
}

fn show(target: &Target, proof: &Proof) {
    let agent = target.agent;
    match (&proof.failure, &proof.skipped) {
        (Some(why), _) => ui::bad(format!("The guard does not fire in {agent}: {why}.")),
        (None, None) => ui::good(format!(
            "Rehearsed in {agent}, with a copy of the entry: it blocked once, then released."
        )),
        (None, Some(why)) => {
            ui::good(format!("Given a payload, the command for {agent} blocked once, then released."));
            ui::note(format!("That is all that was proved: {why}."));
        }
    }
}
