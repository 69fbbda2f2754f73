//! Who a scripted run of Codex or Copilot CLI works for.

use anyhow::Result;

use crate::agent::claude::audience::MARKER_VAR;
use crate::model::{Audience, Request};
use crate::support::sys::Env;

/// Each agent's shell commands get its session's id in one of these.
pub const SESSION_VARS: [&str; 3] = ["CODEX_THREAD_ID", "COPILOT_AGENT_SESSION_ID", MARKER_VAR];

pub fn audience(env: &Env, request: &Request, guards_scripts: &dyn Fn() -> Result<bool>) -> Result<Audience> {
    if SESSION_VARS.iter().any(|name| env.var(name).is_some_and(|session| session != request.session)) {
        return Ok(Audience::Session);
    }
    Ok(if guards_scripts()? { Audience::Guarded } else { Audience::Script })
}
