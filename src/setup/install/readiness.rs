//! Whether an install can be relied on for a run that nobody attends.

use std::ffi::OsString;

use anyhow::{Result, bail};

use super::Target;
use crate::agent::{Cause, Obstacle};
use crate::config::{Layers, trust};
use crate::model::{AgentId, Scope};
use crate::support::git::Project;
use crate::support::sys::Env;

/// Fails unless an install would guard the run that `line` starts. It is for agents that can't be given hooks
/// for a single run.
pub fn ensure_guards_a_run(env: &Env, project: &Project, agent: AgentId, line: &[OsString]) -> Result<()> {
    let needs_consent = line.iter().all(|word| word != "--dangerously-bypass-hook-trust");
    let is_in_the_way = |obstacle: &&Obstacle| needs_consent || obstacle.cause != Cause::AwaitsConsent;
    let mut reason = None;
    for target in Target::installed_for_any(env, project).iter().filter(|target| target.agent == agent) {
        if let Some(obstacle) = target.obstacles(env, project).iter().find(is_in_the_way) {
            reason.get_or_insert(target.never_fires(env, obstacle));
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
    if let Some(reason) = reason {
        bail!(reason);
    }
    bail!("a run of {agent} needs the guard installed; run `stopguard init --agent {}`", agent.key())
}
