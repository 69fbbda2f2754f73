//! Proves that an install's Stop entry blocks once and then lets go: in the client, or else through a pipe.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::inert;
use super::rehearsal::{Rehearsal, Scenario};
use crate::agent::claude::client::Client;
use crate::agent::claude::places::{self, Owner, SettingsFile};
use crate::agent::{self, entries, hooks_file};
use crate::doctor::launch::hook_command;
use crate::guard::{self, REHEARSAL_VAR};
use crate::model::Scope;
use crate::setup::install::{Target, bundle};
use crate::support::git::Project;
use crate::support::json::Node;
use crate::support::sys::process::{self, Job};
use crate::support::sys::{Env, fs};
use crate::support::text;

#[derive(Debug)]
pub struct Proof {
    /// Why there was no rehearsal. The installed command was then only given a payload through a pipe.
    pub skipped: Option<String>,
    /// What went wrong, if anything did.
    pub failure: Option<String>,
}

impl Proof {
    /// An interruption is not a failure of the guard, and is passed on.
    fn of(skipped: Option<String>, result: Result<()>) -> Result<Self> {
        match result {
            Err(error) if process::is_interruption(&error) => Err(error),
            result => Ok(Self { skipped, failure: result.err().map(|error| format!("{error:#}")) }),
        }
    }
}

/// One attempt to prove an install, for a session started in `env.cwd`.
pub struct Prover<'a> {
    env: &'a Env,
    project: &'a Project,
    target: &'a Target,
    /// What the guard is given, which tells this proof's block from any other.
    nonce: String,
    /// What the guard must block with.
    reason: String,
}

impl<'a> Prover<'a> {
    pub fn new(env: &'a Env, project: &'a Project, target: &'a Target) -> Self {
        let nonce = text::digest(format!("{:?} {}", SystemTime::now(), std::process::id()));
        let reason = guard::rehearsal_reason(&nonce, Some(target.scope));
        Self { env, project, target, nonce, reason }
    }

    /// The proof for Claude Code.
    pub fn in_claude(&self, client: Option<&Client>) -> Result<Proof> {
        let Some(client) = client else { return self.by_pipe("`claude` was not found".to_owned()) };
        let files = places::loaded(self.env, self.project, client.version);
        if let Some(obstacle) = inert::obstacle(files.iter()) {
            return self.by_pipe(obstacle);
        }
        Proof::of(None, self.rehearse_in_a_copy(client, &files))
    }

    /// The proof for Codex and Copilot CLI.
    pub fn in_other_agent(&self) -> Result<Proof> {
        let name = self.target.agent.key();
        let Ok(program) = which::which_in(name, Some(self.project.outside_path(self.env)), &self.env.cwd)
        else {
            return self.by_pipe(format!("`{name}` was not found"));
        };
        let policy = agent::of(self.target.agent).policy_folder(self.env);
        if !fs::list(&policy).is_empty() {
            return self.by_pipe(format!("a rehearsal would obey the policy in {}", policy.display()));
        }
        Proof::of(None, self.rehearse_in_a_scratch_home(&program))
    }

    fn by_pipe(&self, why_no_rehearsal: String) -> Result<Proof> {
        Proof::of(Some(why_no_rehearsal), self.pipe())
    }

    /// The target's Stop entry, once it is known to run nothing but our own launcher or binary.
    fn trusted_entry(&self) -> Result<Node> {
        let Self { env, project, target, .. } = *self;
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
            || (target.scope == Scope::User
                && command == bundle::shared_launcher_command(env, target.scope)?);
        let is_as_written =
            is_known && entry.get("args").map(Node::to_value).as_ref() == expected.get("args");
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
        ensure!(
            !is_foreign,
            "the launcher would run {}, which stopguard did not install",
            env.short(&beside)
        );
        Ok(entry.clone())
    }

    /// Runs Claude Code in a copy of the settings, where our Stop entry is the only hook that does anything.
    fn rehearse_in_a_copy(&self, client: &Client, files: &[SettingsFile]) -> Result<()> {
        let entry = self.trusted_entry()?.to_value();
        let rehearsal = Rehearsal::new(self.env, self.project)?;
        for file in files {
            let is_target = file.owner == Owner::Scope(self.target.scope);
            let is_kept = |event: &str, handler: &Value| is_target && event == "Stop" && *handler == entry;
            rehearsal.add(file, |_| {}, is_kept)?;
        }
        if self.target.scope == Scope::Project {
            rehearsal.copy(&self.target.launcher(self.env))?;
        }
        let told = rehearsal.run_claude(client, Scenario::Prompt, &[(REHEARSAL_VAR, &self.nonce)])?;
        let was_sent_back = told.iter().any(|text| text.contains(&self.reason));
        ensure!(was_sent_back, "the client stopped without being sent back");
        ensure!(told.len() == 2, "the guard blocked, but did not release");
        Ok(())
    }

    /// Runs another agent whose only hook is a copy of our Stop entry.
    fn rehearse_in_a_scratch_home(&self, program: &Path) -> Result<()> {
        let hooks = json!({"hooks": {"Stop": [entries::STOP.group(&self.trusted_entry()?.to_value())]}});
        let rehearsal = Rehearsal::new(self.env, self.project)?;
        let vars = [(REHEARSAL_VAR, self.nonce.as_str())];
        let told = rehearsal.run_other_agent(self.target.agent, program, &hooks, &vars)?;
        match told.iter().filter(|request| request.contains(&self.reason)).count() {
            0 => bail!("the client stopped without being sent back"),
            1 => Ok(()),
            _ => bail!("the guard blocked, but did not release"),
        }
    }

    fn pipe(&self) -> Result<()> {
        let entry = self.trusted_entry()?;
        let line = entry.get("command").and_then(Node::as_str).unwrap_or_default();
        let folders = [("CLAUDE_PROJECT_DIR", self.env.cwd.to_string_lossy().into_owned())];
        let answer = |follows_a_block: bool| -> Result<String> {
            let payload = json!({"hook_event_name": "Stop", "session_id": self.nonce, "stop_hook_active": follows_a_block});
            let mut command = hook_command(line, hooks_file::exec_args(&entry).as_deref(), &folders);
            command.current_dir(&self.env.cwd);
            command.env(REHEARSAL_VAR, &self.nonce).env("PATH", self.project.outside_path(self.env));
            let output = Job::new(command, Duration::from_secs(10)).input(payload.to_string()).run()?;
            let stderr = String::from_utf8_lossy(&output.stderr);
            ensure!(output.succeeded(), "the command failed: {}", text::one_line(&stderr, 200));
            Ok(String::from_utf8_lossy(&output.stdout).into_owned())
        };
        ensure!(answer(false)?.contains(&self.reason), "the installed command did not block");
        ensure!(answer(true)?.is_empty(), "the installed command blocked, but did not release");
        Ok(())
    }
}
