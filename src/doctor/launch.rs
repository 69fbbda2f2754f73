//! Starts one hook as the client would: with the same variables, kind of stdin and time limit.

use std::io;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::report::Hook;
use super::{FOLDER_VARS, Setup, payload};
use crate::agent::claude::places::Owner;
use crate::guard::REHEARSAL_VAR;
use crate::support::sys::platform;
use crate::support::sys::process::{Job, Output};

/// The kind of session that the hook believes it is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Session {
    Interactive,
    Scripted,
}

pub fn run(
    setup: &Setup,
    hook: &Hook,
    payload: &Value,
    session: Session,
    scratch: &Path,
) -> io::Result<Output> {
    if let Owner::Plugin(plugin) = &hook.owner {
        // The client creates it too. If that fails, the hook will say so.
        let _ = fs_err::create_dir_all(&plugin.data);
    }
    let (entrypoint, attended) = if session == Session::Scripted { ("sdk-cli", "0") } else { ("cli", "1") };
    let mut command = command(setup, hook);
    command.current_dir(&setup.env.cwd).env_remove("CLAUDE_ENV_FILE");
    command.envs(setup.setting_vars().map(|(_, name, value)| (name, value))).envs([
        ("CLAUDECODE", "1"),
        ("CLAUDE_CODE_ENTRYPOINT", entrypoint),
        ("CLAUDE_CODE_SESSION_ATTENDED", attended),
        ("CLAUDE_CODE_SESSION_ID", payload::SESSION),
    ]);
    if hook.event.has_env_file() {
        command.env("CLAUDE_ENV_FILE", scratch.join("env.sh"));
    }
    // Our own guard blocks only when it finds something, so it is asked to rehearse a stop.
    let mut payload = payload.clone();
    if hook.is_ours() {
        command.env(REHEARSAL_VAR, payload::SESSION);
        payload["hook_event_name"] = "Stop".into();
        payload["session_id"] = payload::SESSION.into();
    }
    Job::new(command, setup.time_limit(hook)).like_a_hook().input(format!("{payload}\n")).run()
}

fn command(setup: &Setup, hook: &Hook) -> Command {
    let folders: Vec<_> =
        FOLDER_VARS.into_iter().filter_map(|name| Some((name, setup.var_of(hook, name)?))).collect();
    let line = hook.command().unwrap_or_default();
    match setup.powershell() {
        Some(program) if hook.is_powershell() => {
            hook_command(program, Some(&["-NoProfile", "-NonInteractive", "-Command", line]), &folders)
        }
        _ => hook_command(line, setup.exec_args(hook).as_deref(), &folders),
    }
}

/// A command hook as the client starts it: through the shell, or directly when it has `args`. `folders` are
/// the client's own variables, which it also expands in exec form.
pub fn hook_command(line: &str, args: Option<&[&str]>, folders: &[(&str, String)]) -> Command {
    let expand = |word: &str| {
        let mut word = word.to_owned();
        for (name, value) in folders {
            word = word.replace(&format!("${{{name}}}"), value);
        }
        word
    };
    let mut command = if args.is_some() { Command::new(expand(line)) } else { platform::shell_command(line) };
    command.args(args.unwrap_or_default().iter().copied().map(expand)).envs(folders.iter().cloned());
    command
}
