//! Who is guarded: people, and not the scripts and nested jobs that run the same hooks.

use anyhow::Result;

use crate::claude::sessions;
use crate::state::switches::Pause;
use crate::sys::{Env, ancestry, env};

pub const DISABLE_VAR: &str = "STOPGUARD_DISABLE";
pub const DISABLE_VARS: [&str; 2] = [DISABLE_VAR, "CLAUDE_STOP_GUARD_DISABLE"];
/// Exported to a session's shell commands, so that a client started from one knows that it is nested.
pub const MARKER_VAR: &str = "STOPGUARD_SESSION";

#[derive(Debug, Clone, Copy)]
pub enum Unguarded {
    Disabled,
    Paused(Pause),
    Nested,
    Headless,
}

impl Unguarded {
    pub fn why(self) -> &'static str {
        match self {
            Self::Disabled => "switched off by STOPGUARD_DISABLE or CLAUDE_STOP_GUARD_DISABLE",
            Self::Paused(_) => "paused",
            Self::Nested => "a job started by another session",
            Self::Headless => "a scripted run, and `headless` is off",
        }
    }
}

pub fn is_disabled() -> bool {
    DISABLE_VARS.into_iter().any(env::flag)
}

pub fn entrypoint() -> Option<String> {
    env::var("CLAUDE_CODE_ENTRYPOINT")
}

/// The session that this process was started from, if any.
pub fn current_session() -> Option<String> {
    env::var("CLAUDE_CODE_SESSION_ID").or_else(|| env::var(MARKER_VAR))
}

/// Why this session isn't guarded, if it isn't. `headless` reads the config, only when that matters.
pub fn unguarded(
    env: &Env,
    session: Option<&str>,
    headless: impl FnOnce() -> Result<bool>,
) -> Result<Option<Unguarded>> {
    if is_disabled() {
        return Ok(Some(Unguarded::Disabled));
    }
    let entrypoint = entrypoint().unwrap_or_default();
    if entrypoint != "cli" {
        if env::var(MARKER_VAR).zip(session).is_some_and(|(marker, session)| marker != session) {
            return Ok(Some(Unguarded::Nested));
        }
        let unattended = env::var("CLAUDE_CODE_SESSION_ATTENDED").as_deref() == Some("0");
        // Either way the answer is no, and the config is cheaper to read than the process table.
        if (unattended || sessions::is_scripted(&entrypoint)) && !headless()? {
            return Ok(Some(Unguarded::Headless));
        }
        if has_client_above(env) {
            return Ok(Some(Unguarded::Nested));
        }
    }
    Ok(Pause::current(env).map(Unguarded::Paused))
}

/// Whether another session's client is an ancestor of ours. Names prove nothing: `--bg` runs under two
/// `claude` processes that are not sessions.
fn has_client_above(env: &Env) -> bool {
    let own = env::var("CLAUDE_PID").and_then(|pid| pid.parse::<u32>().ok());
    let is_session = |pid: u32| sessions::of_process(env, pid).is_some();
    let mut from_own =
        ancestry::ancestors().into_iter().skip_while(|pid| Some(*pid) != own && !is_session(*pid));
    from_own.next().is_some() && from_own.any(is_session)
}
