//! Whether an install fires: a rehearsal in the user's own client, receipts from open sessions, and what the
//! doctor has against it.

pub mod inert;
mod proof;
pub mod rehearsal;
pub mod reload;
pub mod stub;

use anyhow::Result;

pub use self::proof::Proof;
use self::proof::Prover;
use self::reload::Reload;
use crate::agent::Obstacle;
use crate::agent::claude::client::{Client, Version};
use crate::doctor::rules::{self, Level};
use crate::doctor::{Finding, Focus, Setup};
use crate::setup::install::{Target, remove};
use crate::support::git::Project;
use crate::support::sys::Env;

/// A rehearsal runs no check, so it can't show these.
const MISSED_BY_A_REHEARSAL: [&rules::Rule; 4] = [
    rules::own_config::CONFIG_BROKEN,
    rules::own::GUARD_OFF,
    rules::own_config::COMMAND_CANNOT_START,
    rules::own_config::COMMANDS_UNTRUSTED,
];

pub struct Verification {
    pub proof: Proof,
    /// Why the proof failed, and what it can't show.
    pub findings: Vec<Finding>,
    pub obstacles: Vec<Obstacle>,
    pub open_sessions: Vec<Reload>,
}

impl Verification {
    pub fn is_fine(&self) -> bool {
        self.proof.failure.is_none()
            && self.obstacles.is_empty()
            && self.findings.iter().all(|finding| finding.level != Level::Error)
    }
}

/// For each agent that has the guard here, the install that judges a session started in `env.cwd`.
pub fn installs_to_verify(env: &Env, project: &Project, version: Version) -> Vec<Target> {
    let mut targets = Target::loaded_here(env, project, version);
    targets.extend(Target::installed(env, project));
    targets.extend(Target::all(env, project).into_iter().filter(|target| remove::has_traces(env, target)));
    targets.extend(Target::in_other_agents(env, project));
    targets.sort_by_key(|target| target.agent);
    targets.dedup_by_key(|target| target.agent);
    targets
}

/// What is wrong with the config, for a project that has no install for Claude Code to verify.
pub fn without_a_rehearsal(env: &Env, project: &Project) -> Vec<Finding> {
    let (_, mut report) = Setup::examine(env, project, None, Focus::Stops);
    report.findings.retain(|finding| MISSED_BY_A_REHEARSAL.contains(&finding.rule));
    report.findings
}

/// For a session that starts in `env.cwd`. `client` is Claude Code's, if it was found.
pub fn verify(
    env: &Env,
    project: &Project,
    client: Option<&Client>,
    target: &Target,
) -> Result<Verification> {
    let obstacles = target.obstacles(env, project);
    let prover = Prover::new(env, project, target);
    if !target.uses_launcher() {
        let proof = prover.in_other_agent()?;
        return Ok(Verification { proof, findings: Vec::new(), obstacles, open_sessions: Vec::new() });
    }
    let mut proof = prover.in_claude(client)?;
    let (setup, mut report) = Setup::examine(env, project, client, Focus::Stops);
    if proof.failure.is_some() && !report.has_errors() {
        setup.rehearse(&mut report)?;
    }
    // A pipe says nothing about the client, so the rules decide whether it would load the entry.
    let is_loaded =
        report.hooks.iter().any(|hook| hook.is_ours() && hook.event_name() == "Stop" && hook.is_loaded());
    if proof.skipped.is_some() && !is_loaded {
        proof.failure.get_or_insert("the client would not load the entry".to_owned());
    }
    let is_reason =
        |finding: &Finding| finding.level == Level::Error || finding.rule == rules::own::INSTALL_STALE;
    report.findings.retain(|finding| {
        MISSED_BY_A_REHEARSAL.contains(&finding.rule) || (proof.failure.is_some() && is_reason(finding))
    });
    let open_sessions =
        if proof.failure.is_none() { reload::check(env, project, target)? } else { Vec::new() };
    Ok(Verification { proof, findings: report.findings, obstacles, open_sessions })
}
