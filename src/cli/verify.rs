//! `verify`, which is also the last step of `init`.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Status, doctor};
use crate::agent::Cause;
use crate::agent::claude::client::{Client, Version};
use crate::agent::claude::sessions::Session;
use crate::cli::ui::{self, progress};
use crate::doctor::Finding;
use crate::doctor::rules::{self, Level};
use crate::doctor::verify::reload::Reload;
use crate::doctor::verify::{self, Proof, Verification};
use crate::setup::install::{Target, remove};
use crate::support::git::Project;
use crate::support::sys::Env;
use crate::support::text;

/// Verifies each agent that has the guard here.
pub fn run(env: &Env, project: &Project, as_json: bool) -> Result<Status> {
    let has_claude = Target::all(env, project).iter().any(|target| remove::has_traces(env, target));
    let client = if has_claude { Client::find(env) } else { None };
    let client = client.as_ref();
    let version = Version::of(client);
    let targets = verify::installs_to_verify(env, project, version);
    ensure!(!targets.is_empty(), "stopguard is not installed here; run `stopguard init`");
    let mut is_fine = true;
    if !has_claude {
        for finding in verify::without_a_rehearsal(env, project) {
            ui::complain(doctor::render(env, &finding));
            is_fine &= finding.level != Level::Error;
        }
    }
    for target in &targets {
        if target.is_out_of_reach(env, project, version) {
            show_out_of_reach(project, client, target, as_json);
            is_fine = false;
            continue;
        }
        let verification = rehearse(env, project, client, target)?;
        if as_json {
            ui::emit(to_json(env, client, target, &verification));
        } else {
            show(env, client, target, &verification);
        }
        is_fine &= verification.is_fine();
    }
    Ok(Status::fine_if(is_fine))
}

/// Whether a new install works. The user can't have consented yet, so that is shown as the next step.
pub fn after_install(
    env: &Env,
    project: &Project,
    client: Option<&Client>,
    target: &Target,
    rehearses: bool,
) -> Result<bool> {
    let (awaited, obstacles): (Vec<_>, Vec<_>) = target
        .obstacles(env, project)
        .into_iter()
        .partition(|obstacle| obstacle.cause == Cause::AwaitsConsent);
    let is_fine = if rehearses {
        let verification = Verification { obstacles, ..rehearse(env, project, client, target)? };
        show(env, client, target, &verification);
        verification.is_fine()
    } else {
        for obstacle in &obstacles {
            ui::bad(target.never_fires(env, obstacle));
        }
        obstacles.is_empty()
    };
    for obstacle in awaited {
        ui::note(format!("One step is left for you in {}: {}.", target.agent, obstacle.message));
    }
    Ok(is_fine)
}

fn rehearse(env: &Env, project: &Project, client: Option<&Client>, target: &Target) -> Result<Verification> {
    progress::busy(&format!("Rehearsing in {}", target.agent), || {
        verify::verify(env, project, client, target)
    })
}

fn show_out_of_reach(project: &Project, client: Option<&Client>, target: &Target, as_json: bool) {
    let version = client.map(|client| client.version);
    let failure = format!("it is {}", super::status::not_loaded(project, Version::of(client)));
    if as_json {
        ui::emit(json!({
            "ok": false, "scope": target.scope, "method": null, "client": version.map(|version| version.to_string()),
            "skipped": null, "failure": failure, "sessions": [], "findings": [],
        }));
    } else {
        ui::bad(format!("The guard does not fire: {failure}"));
    }
}

fn to_json(env: &Env, client: Option<&Client>, target: &Target, verification: &Verification) -> Value {
    let Verification { proof, findings, obstacles, open_sessions } = verification;
    let session = |reload: &Reload| {
        let Session { session_id, pid, cwd, .. } = &reload.session;
        json!({"session": session_id, "pid": pid, "cwd": cwd.to_string_lossy(), "state": state(reload)})
    };
    let method = if proof.skipped.is_some() { "pipe" } else { "rehearsal" };
    json!({
        "ok": verification.is_fine(), "agent": target.agent, "scope": target.scope, "method": method,
        "client": version_of(client, target).map(|version| version.to_string()),
        "skipped": proof.skipped, "failure": proof.failure,
        "sessions": open_sessions.iter().map(session).collect::<Vec<_>>(),
        "findings": findings.iter().map(doctor::finding_json).collect::<Vec<_>>(),
        "obstacles": obstacles.iter().map(|obstacle| target.never_fires(env, obstacle)).collect::<Vec<_>>(),
    })
}

fn show(env: &Env, client: Option<&Client>, target: &Target, verification: &Verification) {
    show_proof(&verification.proof, client, target);
    let (missing, others): (Vec<_>, Vec<_>) = verification
        .findings
        .iter()
        .partition(|finding| finding.rule == rules::own_config::COMMAND_CANNOT_START);
    show_missing_programs(&missing);
    for finding in others {
        ui::say(format!("\n{}", doctor::render(env, finding)));
    }
    for obstacle in &verification.obstacles {
        ui::bad(target.never_fires(env, obstacle));
    }
    for reload in &verification.open_sessions {
        let session = text::clip(&reload.session.session_id, 9);
        let line = format!("Open session {session} (pid {}): {}", reload.session.pid, state(reload));
        if reload.reloaded {
            ui::good(line);
        } else {
            ui::note(line);
        }
    }
}

fn version_of(client: Option<&Client>, target: &Target) -> Option<Version> {
    client.filter(|_| target.uses_launcher()).map(|client| client.version)
}

/// Names only the first program, since a monorepo's many commands often lack the same few.
fn show_missing_programs(findings: &[&Finding]) {
    let messages: BTreeSet<_> = findings.iter().map(|finding| finding.message.as_str()).collect();
    match messages.first() {
        None => {}
        Some(only) if messages.len() == 1 => ui::note(format!("{only}, so its commands check nothing.")),
        Some(first) => ui::note(format!(
            "{first}, so its commands check nothing. `stopguard doctor` lists {}.",
            text::count(messages.len() - 1, "more such program")
        )),
    }
}

fn state(reload: &Reload) -> &'static str {
    if reload.reloaded { "reloaded" } else { "restart needed" }
}

fn show_proof(proof: &Proof, client: Option<&Client>, target: &Target) {
    let agent = target.agent;
    match (&proof.failure, &proof.skipped, version_of(client, target)) {
        (Some(why), ..) => ui::bad(format!("The guard does not fire in {agent}: {why}.")),
        (None, None, Some(version)) => {
            ui::good(format!("Rehearsed in {agent} {version}: the guard blocked once, then released."));
        }
        (None, None, None) => ui::good(format!(
            "Rehearsed in {agent}, with a copy of the entry: it blocked once, then released."
        )),
        (None, Some(why), _) => {
            let command = if target.uses_launcher() {
                "installed command".to_owned()
            } else {
                format!("command for {agent}")
            };
            ui::good(format!("In a test without the agent, the {command} blocked once, then released."));
            ui::note(format!("It was not tried in the agent itself: {why}."));
        }
    }
}
