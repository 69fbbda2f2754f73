//! `verify`, which is also the last step of `init`.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Format, Status, doctor, other_agents};
use crate::agent::claude::client::{Client, Version};
use crate::cli::ui::{self, progress};
use crate::doctor::rules::{self, Level};
use crate::doctor::verify::reload::{self, Reload};
use crate::doctor::verify::{self, Method, Proof};
use crate::doctor::{Finding, Focus, Setup};
use crate::setup::install::{Target, remove};
use crate::support::git::Project;
use crate::support::sys::Env;

/// A rehearsal runs no check, so it can't show these.
const UNSEEN: [&rules::Rule; 4] =
    [rules::CONFIG_BROKEN, rules::GUARD_OFF, rules::COMMAND_CANNOT_START, rules::COMMANDS_UNTRUSTED];

/// For each agent that has the guard here.
pub fn run(env: &Env, project: &Project, format: Format) -> Result<Status> {
    let mut in_claude = Target::all(env, project);
    in_claude.retain(|target| remove::has_traces(env, target));
    let mut in_others = Target::in_other_agents(env, project);
    in_others.sort_by_key(|target| target.agent);
    in_others.dedup_by_key(|target| target.agent);
    ensure!(
        !in_claude.is_empty() || !in_others.is_empty(),
        "stopguard is not installed here; run `stopguard init`"
    );

    let mut is_fine = match in_claude.first() {
        Some(narrowest) => run_for_claude(env, project, narrowest, format)? == Status::Fine,
        None => show_unseen(env, project),
    };
    for target in &in_others {
        is_fine &= other_agents::verify(env, project, target, format)?;
    }
    Ok(Status::fine_if(is_fine))
}

/// Without Claude Code, whose proof includes them. True if none is an error.
fn show_unseen(env: &Env, project: &Project) -> bool {
    let (_, mut report) = Setup::examine(env, project, None, Focus::Stops);
    report.findings.retain(|finding| UNSEEN.contains(&finding.rule));
    for finding in &report.findings {
        ui::complain(doctor::render(env, finding));
    }
    !report.has_errors()
}

fn run_for_claude(env: &Env, project: &Project, narrowest: &Target, format: Format) -> Result<Status> {
    let client = Client::find(env);
    let version = client.as_ref().map_or(Version::NEWEST_KNOWN, |client| client.version);
    let (loaded, installed) = (Target::loaded_here(env, project, version), Target::installed(env, project));
    if loaded.is_empty()
        && let Some(target) = installed.first()
    {
        let failure = format!("it is {}", super::status::not_loaded(project, version));
        if format == Format::Json {
            ui::emit(json!({
                "ok": false, "scope": target.scope, "method": null, "client": client.map(|it| it.version.to_string()),
                "skipped": null, "failure": failure, "sessions": [], "findings": [],
            }));
        } else {
            ui::bad(format!("The guard does not fire: {failure}"));
        }
        return Ok(Status::Findings);
    }
    prove(env, project, client.as_ref(), loaded.first().unwrap_or(narrowest), format)
}

/// For a session that starts in `env.cwd`.
pub fn prove(
    env: &Env,
    project: &Project,
    client: Option<&Client>,
    target: &Target,
    format: Format,
) -> Result<Status> {
    let proof = progress::busy("Rehearsing in Claude Code", || verify::prove(env, project, client, target))?;
    let (setup, mut report) = Setup::examine(env, project, client, Focus::Stops);
    if proof.failure.is_some() && !report.has_errors() {
        progress::busy("Looking for the reason", || setup.rehearse(&mut report))?;
    }
    let is_reason = |it: &Finding| it.level == Level::Error || it.rule == rules::INSTALL_STALE;
    // Without the client's word, the rules have the last one.
    let is_dropped = proof.method == Method::Pipe
        && !report.hooks.iter().any(|it| it.is_ours() && it.event_name() == "Stop" && it.is_loaded());
    let failure = proof
        .failure
        .clone()
        .or_else(|| is_dropped.then(|| "the client would not load the entry".to_owned()));
    report.findings.retain(|it| UNSEEN.contains(&it.rule) || (failure.is_some() && is_reason(it)));

    let open = if failure.is_none() { reload::open_sessions(env, project) } else { Vec::new() };
    let reloads = progress::busy("Asking the open sessions", || reload::check(env, target, &open))?;
    let is_fine = failure.is_none() && !report.has_errors();
    if format == Format::Json {
        let session =
            |it: &Reload| json!({"session": it.session, "pid": it.pid, "cwd": it.cwd, "state": state(it)});
        ui::emit(json!({
            "ok": is_fine, "scope": target.scope, "method": proof.method, "client": client.map(|it| it.version.to_string()),
            "skipped": proof.skipped, "failure": failure, "sessions": reloads.iter().map(session).collect::<Vec<_>>(),
            "findings": report.findings.iter().map(doctor::finding_json).collect::<Vec<_>>(),
        }));
        return Ok(Status::fine_if(is_fine));
    }
    show(&Proof { failure, ..proof }, client);
    let (missing, others): (Vec<_>, Vec<_>) =
        report.findings.iter().partition(|it| it.rule == rules::COMMAND_CANNOT_START);
    show_missing_programs(&missing);
    for finding in others {
        ui::say(format!("\n{}", doctor::render(env, finding)));
    }
    for reload in &reloads {
        let line = format!(
            "Open session {} (pid {}): {}",
            crate::support::text::clip(&reload.session, 9),
            reload.pid,
            state(reload)
        );
        (if reload.reloaded { ui::good } else { ui::note })(line);
    }
    Ok(Status::fine_if(is_fine))
}

/// A monorepo has many commands, and often few causes for all.
fn show_missing_programs(findings: &[&Finding]) {
    let messages: BTreeSet<_> = findings.iter().map(|finding| finding.message.as_str()).collect();
    match messages.first() {
        None => {}
        Some(only) if messages.len() == 1 => ui::note(format!("{only}, so its commands check nothing.")),
        Some(first) => ui::note(format!(
            "{first}, so its commands check nothing. `stopguard doctor` lists {}.",
            crate::support::text::count(messages.len() - 1, "more such program")
        )),
    }
}

fn state(reload: &Reload) -> &'static str {
    if reload.reloaded { "reloaded" } else { "restart needed" }
}

fn show(proof: &Proof, client: Option<&Client>) {
    match (&proof.failure, &proof.skipped, client) {
        (Some(why), ..) => ui::bad(format!("The guard does not fire: {why}.")),
        (None, None, Some(client)) => ui::good(format!(
            "Rehearsed in Claude Code {}: the guard blocked once, then released.",
            client.version
        )),
        (None, why, _) => {
            ui::good("Given a payload, the installed command blocked once, then released.");
            ui::note(format!("That is all that was proved: {}.", why.as_deref().unwrap_or_default()));
        }
    }
}
