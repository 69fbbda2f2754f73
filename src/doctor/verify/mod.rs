//! Proof that a hook fires: a rehearsal in the user's own client, and receipts from open sessions.

pub mod client_run;
pub mod inert;
pub mod rehearsal;
pub mod reload;
mod scratch_home;
pub mod stub;
mod verdict;

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;

use self::rehearsal::{Play, Rehearsal};
pub use self::verdict::{Verification, installs_to_verify, verify, without_a_rehearsal};
use crate::agent::claude::client::Client;
use crate::agent::claude::places::{self, Owner, SettingsFile};
use crate::agent::{entries, hooks_file};
use crate::guard::{self, REHEARSAL_VAR};
use crate::model::Scope;
use crate::setup::install::{Target, bundle};
use crate::support::git::Project;
use crate::support::json::Node;
use crate::support::sys::process::Job;
use crate::support::sys::{Env, fs, platform};
use crate::support::text;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The client ran the installed command, and obeyed it.
    Rehearsal,
    /// The installed command was given a payload. Nothing is known of the client.
    Pipe,
}

#[derive(Debug)]
pub struct Proof {
    pub method: Method,
    /// Why there was no rehearsal.
    pub skipped: Option<String>,
    /// What went wrong, if anything did.
    pub failure: Option<String>,
}

impl Proof {
    /// An interruption is no failure of the guard, and is passed on.
    fn of(method: Method, skipped: Option<String>, result: Result<()>) -> Result<Self> {
        match result {
            Err(error) if crate::support::sys::process::is_interruption(&error) => Err(error),
            result => Ok(Self { method, skipped, failure: result.err().map(|error| format!("{error:#}")) }),
        }
    }
}

/// Proves `target`'s Stop entry, for a session started in `env.cwd`.
fn prove_in_a_copy(env: &Env, project: &Project, client: Option<&Client>, target: &Target) -> Result<Proof> {
    let files = client.map(|client| places::loaded(env, project, client.version)).unwrap_or_default();
    let skipped = client.map_or(Some("`claude` was not found".to_owned()), |_| inert::obstacle(files.iter()));
    let challenge = Challenge::new(target);
    let (method, result) = match (client, &skipped) {
        (Some(client), None) => {
            (Method::Rehearsal, rehearse(env, project, client, &files, target, &challenge))
        }
        _ => (Method::Pipe, pipe(env, project, target, &challenge)),
    };
    Proof::of(method, skipped, result)
}

/// Tells this proof's block from any other.
struct Challenge {
    /// What the guard is given.
    nonce: String,
    /// What it must block with.
    reason: String,
}

impl Challenge {
    fn new(target: &Target) -> Self {
        let nonce = text::digest(format!("{:?} {}", std::time::SystemTime::now(), std::process::id()));
        Self { reason: guard::rehearsal_reason(&nonce, Some(target.scope)), nonce }
    }
}

/// The target's Stop entry, once it is known to run nothing but our own launcher or binary.
fn trusted_entry(env: &Env, project: &Project, target: &Target) -> Result<Node> {
    let file = target.settings_file();
    let root =
        hooks_file::read(&file).with_context(|| format!("{} can't be read as JSON", env.short(&file)))?;
    let entry = entries::ours(&root)
        .into_iter()
        .find(|handler| handler.event == "Stop")
        .context("the Stop entry is missing")?
        .node;
    let expected = bundle::handler(env, target, &entries::STOP)?;
    // 0.1.0 starts the project's launcher directly, and up to 0.2.0 the user scope has a launcher too.
    let bare = |line: &str| line.trim_start_matches(entries::THROUGH_SH).to_owned();
    let command = entry.get("command").and_then(Node::as_str).unwrap_or_default();
    let is_known = expected["command"].as_str().map(bare) == Some(bare(command))
        || (target.scope == Scope::User && command == bundle::shared_launcher_command(env, target.scope)?);
    let is_as_written = is_known && entry.get("args").map(Node::to_value).as_ref() == expected.get("args");
    let repair = || target.repair_line(env, project);
    ensure!(is_as_written, "the Stop entry is not one that stopguard installs; run `{}`", repair());
    let launcher = fs::read(&target.launcher(env), fs::MB)?.unwrap_or_default();
    let is_earlier = bundle::is_earlier_launcher(&launcher);
    let is_ours = !command.contains(entries::LAUNCHER_NAME)
        || is_earlier
        || bundle::is_current_launcher(target.scope, &launcher);
    ensure!(is_ours, "the launcher is missing, or was changed");
    // An earlier launcher runs this when PATH has no stopguard. In a project it would be the project's program.
    let beside = target.launcher(env).with_file_name("bin").join("stopguard");
    let is_foreign = is_earlier && target.scope == Scope::Project && beside.symlink_metadata().is_ok();
    ensure!(!is_foreign, "the launcher would run {}, which stopguard did not install", env.short(&beside));
    Ok(entry.clone())
}

fn rehearse(
    env: &Env,
    project: &Project,
    client: &Client,
    files: &[SettingsFile],
    target: &Target,
    challenge: &Challenge,
) -> Result<()> {
    let entry = trusted_entry(env, project, target)?.to_value();
    let rehearsal = Rehearsal::new(env, project, client)?;
    for file in files {
        let is_target = file.owner == Owner::Scope(target.scope);
        rehearsal.add(
            file,
            |_| {},
            |event, handler| (is_target && event == "Stop" && *handler == entry).then(|| entry.clone()),
        )?;
    }
    if target.scope == Scope::Project {
        rehearsal.copy(&target.launcher(env))?;
    }
    let told = rehearsal.run(Play::Prompt, &[(REHEARSAL_VAR, &challenge.nonce)])?;
    ensure!(
        told.iter().any(|text| text.contains(&challenge.reason)),
        "the client stopped without being sent back"
    );
    ensure!(told.len() == 2, "the guard blocked, but did not release");
    Ok(())
}

fn pipe(env: &Env, project: &Project, target: &Target, challenge: &Challenge) -> Result<()> {
    let entry = trusted_entry(env, project, target)?;
    let line = entry.get("command").and_then(Node::as_str).unwrap_or_default();
    let folders = [("CLAUDE_PROJECT_DIR", env.cwd.to_string_lossy().into_owned())];
    let answer = |follows_a_block: bool| -> Result<String> {
        let payload = json!({"hook_event_name": "Stop", "session_id": challenge.nonce, "stop_hook_active": follows_a_block});
        let mut command = hook_command(line, hooks_file::exec_args(&entry).as_deref(), &folders);
        command
            .current_dir(&env.cwd)
            .env(REHEARSAL_VAR, &challenge.nonce)
            .env("PATH", project.outside_path(env));
        let output = Job::new(command, Duration::from_secs(10)).input(payload.to_string()).run()?;
        ensure!(
            output.succeeded(),
            "the command failed: {}",
            text::one_line(&String::from_utf8_lossy(&output.stderr), 200)
        );
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    };
    ensure!(answer(false)?.contains(&challenge.reason), "the installed command did not block");
    ensure!(answer(true)?.is_empty(), "the installed command blocked, but did not release");
    Ok(())
}

/// A command hook as the client starts it: through the shell, or directly when it has `args`. `folders` are
/// the client's own variables, which it also expands in exec form.
pub fn hook_command(line: &str, args: Option<&[&str]>, folders: &[(&str, String)]) -> Command {
    let expand = |word: &&str| {
        folders
            .iter()
            .fold((*word).to_owned(), |word, (name, value)| word.replace(&format!("${{{name}}}"), value))
    };
    let mut command =
        if args.is_some() { Command::new(expand(&line)) } else { platform::shell_command(line) };
    command.args(args.unwrap_or_default().iter().map(expand)).envs(folders.iter().cloned());
    command
}
