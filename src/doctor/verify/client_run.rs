//! How any agent's client is run in a rehearsal: apart from the user's home and credentials, and not for long.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::inert;
use super::stub::Stub;
use crate::support::git::Project;
use crate::support::sys::process::Job;
use crate::support::sys::{Env, fs};
use crate::support::{store, text};

const PATIENCE: Duration = Duration::from_secs(30);
/// What a program needs in order to start.
const INHERITED: &str = "USER LOGNAME SHELL LANG LOCALAPPDATA SYSTEMROOT SYSTEMDRIVE COMSPEC PATHEXT PROGRAMFILES \
    CLAUDE_CODE_GIT_BASH_PATH ASDF_DIR";
/// A client from npm may start through a version manager, which looks in these folders of the real home.
const VERSION_MANAGERS: &[(&str, &str)] = &[
    ("VOLTA_HOME", ".volta"),
    ("NVM_DIR", ".nvm"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("MISE_CONFIG_DIR", ".config/mise"),
];
/// Where asdf and mise keep the user's choice of versions.
const TOOL_VERSIONS: &str = ".tool-versions";

/// Runs the client to its end. Returns what its model was told each time that it was asked, which `told` gets.
pub(super) fn finish(mut command: Command, stub: &Stub, told: &Receiver<String>) -> Result<Vec<String>> {
    // Whatever else a client would fetch goes to the stub too.
    command.env("HTTPS_PROXY", stub.url()).env("NO_PROXY", "127.0.0.1");
    let output = Job::new(command, PATIENCE).merged().run().context("the client can't be started")?;
    ensure!(output.status.is_some(), "the client didn't finish within {}", text::duration(PATIENCE));
    let told: Vec<_> = told.try_iter().collect();
    let said = String::from_utf8_lossy(&output.stdout);
    ensure!(!told.is_empty(), "the client gave up: {}", text::one_line(&said, 300));
    Ok(told)
}

/// The variables of this process that may decide whether hooks run.
pub fn switches(env: &Env) -> impl Iterator<Item = &str> {
    env.vars.iter().filter(|(name, value)| inert::is_switch(name, value)).map(|(name, _)| name.as_str())
}

/// Gives a client an environment built from a short list, with a home and a temporary folder of its own.
pub(super) fn set_surroundings(
    command: &mut Command,
    env: &Env,
    project: &Project,
    home: &Path,
    tmp: &Path,
) -> Result<()> {
    if let Ok(Some(versions)) = fs::read(&env.home.join(TOOL_VERSIONS), fs::MB) {
        store::write(&home.join(TOOL_VERSIONS), &versions)?;
    }
    command.env_clear().env("PATH", project.outside_path(env));
    let names = INHERITED.split_whitespace().chain(switches(env));
    command.envs(names.filter_map(|name| Some((name, env.var(name)?))));
    for (name, usual) in VERSION_MANAGERS {
        let folder = env.var(name).map_or_else(|| env.home.join(usual), PathBuf::from);
        command.envs(folder.is_dir().then_some((name, folder)));
    }
    // The launcher finds the binary's copy by this.
    command.envs(env.data_dir.parent().map(|folder| ("XDG_DATA_HOME", folder)));
    command.envs(["HOME", "USERPROFILE", "APPDATA"].map(|name| (name, home)));
    command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, tmp)));
    Ok(())
}
