//! The bundled guard: the launcher, the binary's copy, and the command that settings run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Target;
use crate::agent;
use crate::agent::claude::protocol::Event;
use crate::agent::entries::{self, Entry, LAUNCHER_NAME, THROUGH_SH};
use crate::agent::hooks_file::{self, Handler};
use crate::model::Scope;
use crate::parse::shell;
use crate::setup::transaction;
use crate::setup::upgrade::manager::Registry;
use crate::support::sys::{Env, fs, platform};

const LAUNCHER_TEMPLATE: &str = include_str!("../../../templates/stopguard.sh");
const GET_FROM_NPM: &str = "To get it, run: npx stopguard init";
const GET_FROM_SOURCE: &str = "To get it, run install.sh from its source.";
/// The SHA-256 of the launchers of 0.1.0 and 0.2.0, with LF line ends.
const EARLIER_LAUNCHERS: &[&str] = &[
    "1ed83e2190e21add06891a8b16cc684b328db8fb034a30015ebe4aebc7ae4500",
    "9a2f750968889e983ce3e7d5ee450c101323dcc0fa4ba9c90da96347539893c5",
];
/// The end of a user-scope command, for Git Bash. Where there is no binary it ends in silence.
const RUN_WINDOWS_COPY: &str = concat!(
    r#"copy="${LOCALAPPDATA:-$HOME}/stopguard/data/bin/stopguard.exe"; "#,
    r#"test -x "$copy" && exec "$copy" hook --scope user; exit 0"#,
);
/// Every version's launcher holds this.
const LAUNCHER_MARK: &[u8] = b"# stopguard launcher:";

/// What the launcher runs when PATH has no `stopguard`.
pub fn binary_copy(env: &Env) -> PathBuf {
    env.data_dir.join("bin").join(format!("stopguard{}", std::env::consts::EXE_SUFFIX))
}

/// The local scope's launcher. The user-scope entries of 0.1.0 and 0.2.0 run it too.
pub fn shared_launcher(env: &Env) -> PathBuf {
    env.data_dir.join(LAUNCHER_NAME)
}

pub fn running_binary() -> Result<Vec<u8>> {
    let path = std::env::current_exe()?;
    fs::read(&path, transaction::BINARY_LIMIT)?.with_context(|| format!("{} is gone", path.display()))
}

pub fn is_a_launcher(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, LAUNCHER_MARK).is_some()
}

/// The launcher that this build writes for a scope.
pub fn launcher(scope: Scope) -> String {
    launcher_with(scope, if Registry::Npm.has_this_build() { GET_FROM_NPM } else { GET_FROM_SOURCE })
}

fn launcher_with(scope: Scope, how_to_get_it: &str) -> String {
    let text = LAUNCHER_TEMPLATE.replace("{{how to get it}}", how_to_get_it);
    match scope {
        // What lies beside this launcher belongs to the repository, and must not be run.
        Scope::Project => text,
        // This one lies beside the binary's copy, and finds it even if the hook gets other variables than `init` did.
        Scope::Local | Scope::User => text.replace("for copy in ", r#"for copy in "${0%/*}/bin/stopguard" "#),
    }
}

/// A checkout may have changed the line ends, and a teammate may have another build of this version.
pub fn is_current_launcher(scope: Scope, bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    [GET_FROM_NPM, GET_FROM_SOURCE].iter().any(|advice| text.lines().eq(launcher_with(scope, advice).lines()))
}

/// Whether an earlier release wrote it. Those launchers also run a `bin/stopguard` that lies beside them.
pub fn is_earlier_launcher(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    EARLIER_LAUNCHERS.contains(&crate::support::text::sha256(text).as_str())
}

/// The settings entry that runs the guard.
pub fn handler(env: &Env, target: &Target, entry: &Entry) -> Result<Value> {
    if !target.uses_launcher() {
        return standalone_handler(target, entry);
    }
    if platform::posix_shell().is_none() {
        ensure!(
            target.scope != Scope::Project,
            "the project scope needs Git Bash; use --scope local or --scope user"
        );
        let (program, scope) = (utf8(&binary_copy(env))?, target.scope.to_string());
        return Ok(entry.handler(&json!({"command": program, "args": ["hook", "--scope", scope]})));
    }
    let command = match target.scope {
        Scope::Project => {
            format!("{THROUGH_SH}\"$CLAUDE_PROJECT_DIR/.claude/hooks/{LAUNCHER_NAME}\" --scope project")
        }
        Scope::Local => shared_launcher_command(env, target.scope)?,
        // People sync these settings between machines, so the command names no folder of this one.
        Scope::User => entries::standalone_command(target.agent, target.scope, RUN_WINDOWS_COPY),
    };
    Ok(entry.handler(&json!({"command": command})))
}

pub fn shared_launcher_command(env: &Env, scope: Scope) -> Result<String> {
    let launcher = shell::quote(&platform::shell_path(&utf8(&shared_launcher(env))?));
    Ok(format!("{launcher} --scope {scope}"))
}

fn utf8(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).with_context(|| format!("{} is not UTF-8", path.display()))
}

/// Whether the entries that are in the install's settings now start a launcher.
pub fn runs_launcher(target: &Target) -> bool {
    let Some(root) = hooks_file::read(&target.settings_file()) else { return false };
    entries::ours(&root).iter().filter_map(Handler::command).any(|command| command.contains(LAUNCHER_NAME))
}

/// Whether the install's entries would get as far as the binary, with this PATH.
pub fn finds_binary(env: &Env, target: &Target) -> bool {
    let is_on_path = platform::shell_finds("stopguard", env.var("PATH"), &env.cwd);
    let lacks_launcher = runs_launcher(target) && !target.launcher(env).exists();
    !lacks_launcher
        && (is_on_path || binary_copy(env).metadata().is_ok_and(|copy| platform::is_executable(&copy)))
}

/// The handler for Codex and Copilot CLI, which is the same on every machine and in every version.
fn standalone_handler(target: &Target, entry: &Entry) -> Result<Value> {
    ensure!(cfg!(unix), "stopguard can't guard {} on Windows", target.agent);
    let otherwise = if entry.event == Event::SessionStart {
        let notice = agent::of(target.agent)
            .encode_notice("stopguard is not installed here, so stops are not checked.");
        format!("echo '{notice}'")
    } else {
        "exit 0".to_owned()
    };
    let command = entries::standalone_command(target.agent, target.scope, &otherwise);
    Ok(entry.handler(&json!({"command": command})))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_launcher_of_a_published_build_is_current_too() {
        let published = launcher_with(Scope::Project, GET_FROM_NPM);
        assert!(published.contains("npx stopguard init"));
        assert!(is_current_launcher(Scope::Project, published.as_bytes()));
        assert!(!is_current_launcher(Scope::Project, launcher(Scope::User).as_bytes()));
    }
}
