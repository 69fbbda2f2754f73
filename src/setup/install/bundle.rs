//! The bundled guard: the launcher, the binary's copy, and the command that settings run.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Target;
use crate::agent;
use crate::agent::claude::protocol::Event;
use crate::agent::entries::{self, Entry, LAUNCHER_NAME, THROUGH_SH};
use crate::model::Scope;
use crate::parse::shell;
use crate::setup::transaction;
use crate::support::sys::{Env, fs, platform};

const LAUNCHER_TEMPLATE: &str = include_str!("../../../templates/stopguard.sh");
/// The release workflow sets this when it also publishes the npm package. Until then anyone could take the
/// package's name, so the launcher must not send people there.
const IS_PUBLISHED: bool = matches!(option_env!("STOPGUARD_PUBLISHED"), Some(stamp) if !stamp.is_empty());
const GET_FROM_NPM: &str = "To get it, run: npx stopguard init";
const GET_FROM_SOURCE: &str = "To get it, run install.sh from its source.";
/// The SHA-256 of the launchers of 0.1.0 and 0.2.0, with LF line ends.
const EARLIER_LAUNCHERS: &[&str] = &[
    "1ed83e2190e21add06891a8b16cc684b328db8fb034a30015ebe4aebc7ae4500",
    "9a2f750968889e983ce3e7d5ee450c101323dcc0fa4ba9c90da96347539893c5",
];
/// Every version's launcher holds this.
const LAUNCHER_MARK: &[u8] = b"# stopguard launcher:";

/// What the launcher runs when PATH has no `stopguard`.
pub fn binary_copy(env: &Env) -> PathBuf {
    env.data_dir.join("bin").join(format!("stopguard{}", std::env::consts::EXE_SUFFIX))
}

/// The launcher of the local and user scopes.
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
    launcher_with(scope, if IS_PUBLISHED { GET_FROM_NPM } else { GET_FROM_SOURCE })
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
    let scope = target.scope.to_string();
    let text = |path: PathBuf| {
        path.to_str().map(str::to_owned).with_context(|| format!("{} is not UTF-8", path.display()))
    };
    if platform::posix_shell().is_none() {
        ensure!(
            target.scope != Scope::Project,
            "the project scope needs Git Bash; use --scope local or --scope user"
        );
        let program = text(binary_copy(env))?;
        return Ok(entry.handler(&json!({"command": program, "args": ["hook", "--scope", scope]})));
    }
    let launcher = match target.scope {
        Scope::Project => format!("{THROUGH_SH}\"$CLAUDE_PROJECT_DIR/.claude/hooks/{LAUNCHER_NAME}\""),
        Scope::Local | Scope::User => shell::quote(&platform::shell_path(&text(target.launcher(env))?)),
    };
    Ok(entry.handler(&json!({"command": format!("{launcher} --scope {scope}")})))
}

/// It is the same on every machine and in every version.
fn standalone_handler(target: &Target, entry: &Entry) -> Result<Value> {
    ensure!(cfg!(unix), "stopguard can't guard {} on Windows", target.agent);
    let otherwise = if entry.event == Event::SessionStart {
        let notice = agent::of(target.agent)
            .encode_notice("stopguard is not installed here, so stops are not checked.");
        format!("echo '{notice}'")
    } else {
        "exit 0".to_owned()
    };
    Ok(entry
        .handler(&json!({"command": entries::standalone_command(target.agent, target.scope, &otherwise)})))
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
