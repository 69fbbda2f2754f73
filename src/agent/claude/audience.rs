//! Tells a session that a person attends from the scripts and nested jobs that run the same hooks.

use std::io::Write;

use anyhow::Result;

use super::sessions;
use crate::model::Audience;
use crate::parse::shell;
use crate::support::sys::{Env, ancestry};

/// The switch that hand-made guards for this client use.
pub const DISABLE_VAR: &str = "CLAUDE_STOP_GUARD_DISABLE";
/// Set for every hook that the client runs.
pub const ENTRYPOINT_VAR: &str = "CLAUDE_CODE_ENTRYPOINT";
/// Exported to a session's shell commands, so that a client started from one knows that it is nested.
pub const MARKER_VAR: &str = "STOPGUARD_SESSION";

/// The session that this process was started from, if any.
pub fn current_session(env: &Env) -> Option<&str> {
    env.var("CLAUDE_CODE_SESSION_ID").or(env.var(MARKER_VAR))
}

/// Leaves the marker for the session's shell commands. Only a `SessionStart` hook can.
pub fn mark_children(env: &Env, session: &str) -> Result<()> {
    let Some(path) = env.var("CLAUDE_ENV_FILE") else { return Ok(()) };
    let line = format!("export {MARKER_VAR}={}\n", shell::quote(session));
    Ok(fs_err::File::options().create(true).append(true).open(path)?.write_all(line.as_bytes())?)
}

/// Whom the session works for. `guards_scripts` reads the config, so it is only called when that matters.
pub fn of(env: &Env, session: Option<&str>, guards_scripts: &dyn Fn() -> Result<bool>) -> Result<Audience> {
    if is_marked_nested(env, session) {
        return Ok(Audience::Session);
    }
    // A script is unguarded whether or not it is nested, and the config is cheaper to read than the process table.
    if is_headless(env) && !guards_scripts()? {
        return Ok(Audience::Script);
    }
    Ok(if has_client_above(env) { Audience::Session } else { Audience::Guarded })
}

fn is_terminal(env: &Env) -> bool {
    env.var(ENTRYPOINT_VAR) == Some("cli")
}

/// Whether this process has inherited the marker of another session.
fn is_marked_nested(env: &Env, session: Option<&str>) -> bool {
    !is_terminal(env) && env.var(MARKER_VAR).zip(session).is_some_and(|(marker, session)| marker != session)
}

/// Whether nobody is watching the session.
fn is_headless(env: &Env) -> bool {
    is_scripted(env) || (!is_terminal(env) && env.var("CLAUDE_CODE_SESSION_ATTENDED") == Some("0"))
}

/// Whether this is `claude -p` or one of the SDKs.
pub fn is_scripted(env: &Env) -> bool {
    env.var(ENTRYPOINT_VAR).is_some_and(sessions::is_scripted)
}

/// Whether another session's client is an ancestor of ours. Names prove nothing: `--bg` runs under two
/// `claude` processes that are not sessions.
fn has_client_above(env: &Env) -> bool {
    if is_terminal(env) {
        return false;
    }
    let own = sessions::own_client(env);
    let is_session = |pid: u32| sessions::of_process(env, pid).is_some();
    let mut from_own =
        ancestry::ancestors().into_iter().skip_while(|pid| Some(*pid) != own && !is_session(*pid));
    from_own.next().is_some() && from_own.any(is_session)
}
