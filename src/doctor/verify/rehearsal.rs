//! One scripted run of an agent in a temporary folder, against the stub.
//!
//! Claude Code gets a copy of the set-up, with the real layout (subfolder, worktree) and inert settings. Each client
//! gets its own home folder and an environment built from a short list, so it reads no credential and leaves no history.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::inert;
use super::stub::{self, Stub};
use crate::agent;
use crate::agent::claude::client::Client;
use crate::agent::claude::places::{Owner, SettingsFile};
use crate::model::{AgentId, Scope};
use crate::support::git::Project;
use crate::support::sys::process::Job;
use crate::support::sys::{Env, fs};
use crate::support::{store, text};

/// The text of the file that the model reads. If it comes back to the model, the tool call has run.
pub const SAMPLE_TEXT: &str = "A file for the rehearsal.";
const TIME_LIMIT: Duration = Duration::from_secs(30);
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

/// What the model does before it ends its turn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scenario {
    Prompt,
    /// It reads a file, and then fails to read another.
    WithToolCalls,
}

pub struct Rehearsal<'a> {
    env: &'a Env,
    project: &'a Project,
    dir: TempDir,
}

impl<'a> Rehearsal<'a> {
    pub fn new(env: &'a Env, project: &'a Project) -> Result<Self> {
        let dir = tempfile::Builder::new().prefix("stopguard-").tempdir()?;
        let rehearsal = Self { env, project, dir };
        for name in ["home", "config", "tmp", "work"] {
            fs_err::create_dir_all(rehearsal.scratch(name))?;
        }
        fs_err::create_dir_all(rehearsal.mirror(&env.cwd))?;
        if project.repository.is_some() {
            rehearsal.lay_out_git()?;
        }
        Ok(rehearsal)
    }

    /// A place for files of the rehearsal's own.
    pub fn scratch(&self, name: &str) -> PathBuf {
        fs::resolve(self.dir.path()).join(name)
    }

    /// Adds an inert copy of a file, after `edit`. The handlers that `keep` accepts stay as they are.
    pub fn add(
        &self,
        file: &SettingsFile,
        edit: impl FnOnce(&mut Value),
        keep: impl Fn(&str, &Value) -> bool,
    ) -> Result<()> {
        let copy = match file.owner {
            Owner::Scope(Scope::User) => self.scratch("config").join("settings.json"),
            Owner::Scope(_) => self.mirror(&file.path),
            Owner::Managed | Owner::Plugin(_) | Owner::FrontMatter(_) => return Ok(()),
        };
        // What can't be parsed can't be made inert, and the client drops it too.
        let (Ok(content), Some(root)) = (&file.content, file.parse()) else { return Ok(()) };
        let mut settings = root.to_value();
        edit(&mut settings);
        inert::disarm(&mut settings, keep);
        store::write(&copy, &content.encoding.encode(&settings.to_string()))
    }

    /// Copies a file of the project as it is, with its mode.
    pub fn copy(&self, path: &Path) -> Result<()> {
        let copy = self.mirror(path);
        store::create_parent(&copy)?;
        fs_err::copy(path, copy)?;
        Ok(())
    }

    /// Plays one prompt in the copy. Returns what the model was told each time that it was asked.
    pub fn run_claude(
        &self,
        client: &Client,
        scenario: Scenario,
        vars: &[(&str, &str)],
    ) -> Result<Vec<String>> {
        let mut reads = Vec::new();
        if scenario == Scenario::WithToolCalls {
            let [sample, missing] =
                ["sample.txt", "missing.txt"].map(|name| self.mirror(&self.env.cwd).join(name));
            store::write(&sample, SAMPLE_TEXT.as_bytes())?;
            reads = vec![missing, sample];
        }
        let (tell, told) = mpsc::channel();
        let stub = Stub::start(move |request| {
            let _ = tell.send(stub::news(request));
            let Some(file) = reads.pop() else { return stub::text_block("Done.") };
            let (id, input) =
                (format!("toolu_{}", reads.len()), json!({"file_path": file.to_string_lossy()}));
            json!({"type": "tool_use", "id": id, "name": "Read", "input": input})
        })?;
        let mut command = self.command(&client.program, vars)?;
        command.current_dir(self.mirror(&self.env.cwd));
        self.run_to_end(AgentId::Claude, command, &stub, &told)
    }

    /// The same for another agent, in an empty folder and with only these hooks. That needs no account, and
    /// leaves the user's approvals alone.
    pub fn run_other_agent(
        &self,
        id: AgentId,
        program: &Path,
        hooks: &Value,
        vars: &[(&str, &str)],
    ) -> Result<Vec<String>> {
        store::save(&agent::of(id).hooks_file(Scope::User, &self.scratch("config")), hooks)?;
        let (tell, told) = mpsc::channel();
        let stub = Stub::serve(move |request, number| {
            let body = stub::body(request);
            if body["model"].is_string() {
                let _ = tell.send(body.to_string());
            }
            stub::event_stream(&agent::of(id).model_says(number, "Done."))
        })?;
        let mut command = self.command(program, vars)?;
        command.current_dir(self.scratch("work"));
        self.run_to_end(id, command, &stub, &told)
    }

    /// A client's command, whose environment is built from the short list and from `vars`.
    fn command(&self, program: &Path, vars: &[(&str, &str)]) -> Result<Command> {
        let (env, home) = (self.env, self.scratch("home"));
        if let Ok(Some(versions)) = fs::read(&env.home.join(TOOL_VERSIONS), fs::MB) {
            store::write(&home.join(TOOL_VERSIONS), &versions)?;
        }
        let mut command = Command::new(program);
        command.env_clear().env("PATH", self.project.outside_path(env));
        let names = INHERITED.split_whitespace().chain(inert::switches(env));
        command.envs(names.filter_map(|name| Some((name, env.var(name)?))));
        for (name, usual) in VERSION_MANAGERS {
            let folder = env.var(name).map_or_else(|| env.home.join(usual), PathBuf::from);
            command.envs(folder.is_dir().then_some((name, folder)));
        }
        // The launcher finds the binary's copy by this.
        command.envs(env.data_dir.parent().map(|folder| ("XDG_DATA_HOME", folder)));
        command.envs(["HOME", "USERPROFILE", "APPDATA"].map(|name| (name, &home)));
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, self.scratch("tmp"))));
        command.envs(vars.iter().copied());
        Ok(command)
    }

    /// Returns what `told` has received from the stub by the end of the run.
    fn run_to_end(
        &self,
        id: AgentId,
        mut command: Command,
        stub: &Stub,
        told: &mpsc::Receiver<String>,
    ) -> Result<Vec<String>> {
        agent::of(id).stage(&mut command, self.env, &self.scratch("config"), &stub.url())?;
        // Whatever else a client would fetch goes to the stub too.
        command.env("HTTPS_PROXY", stub.url()).env("NO_PROXY", "127.0.0.1");
        let output = Job::new(command, TIME_LIMIT).merged().run().context("the client can't be started")?;
        ensure!(output.status.is_some(), "the client didn't finish within {}", text::duration(TIME_LIMIT));
        let told: Vec<_> = told.try_iter().collect();
        let said = String::from_utf8_lossy(&output.stdout);
        ensure!(!told.is_empty(), "the client gave up: {}", text::one_line(&said, 300));
        Ok(told)
    }

    /// Where a path of the project stands in the copy.
    fn mirror(&self, path: &Path) -> PathBuf {
        let (root, main) = (&self.project.root, self.project.main_root());
        match path.strip_prefix(main) {
            Ok(rest) => self.scratch("project").join(rest),
            Err(_) => self.scratch("worktree").join(path.strip_prefix(root).unwrap_or(Path::new(""))),
        }
    }

    /// Just enough for the client to find the repository's top, and the main checkout from a worktree.
    fn lay_out_git(&self) -> Result<()> {
        let git = self.mirror(self.project.main_root()).join(".git");
        let head = b"ref: refs/heads/main\n";
        store::write(&git.join("HEAD"), head)?;
        ["objects", "refs"].iter().try_for_each(|name| fs_err::create_dir_all(git.join(name)))?;
        if self.project.root != self.project.main_root() {
            let own = git.join("worktrees").join("linked");
            let link = self.mirror(&self.project.root).join(".git");
            store::write(&own.join("HEAD"), head)?;
            store::write(&own.join("commondir"), b"../..\n")?;
            store::write(&own.join("gitdir"), format!("{}\n", link.display()).as_bytes())?;
            store::write(&link, format!("gitdir: {}\n", own.display()).as_bytes())?;
        }
        Ok(())
    }
}
