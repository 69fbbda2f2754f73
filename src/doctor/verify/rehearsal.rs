//! One `claude -p` in a temporary copy of the set-up, against the stub.
//!
//! The copy has the real layout (subfolder, worktree) and inert settings. The client gets its own home
//! folder and an environment built from a short list, so it reads no credential and leaves no history.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::client_run::{self, set_surroundings};
use super::inert;
use super::stub::{self, Stub};
use crate::agent::Agent;
use crate::agent::claude::Claude;
use crate::agent::claude::client::Client;
use crate::agent::claude::places::{Owner, SettingsFile};
use crate::model::Scope;
use crate::support::git::Project;
use crate::support::store;
use crate::support::sys::{Env, fs};

/// The text of the file that the model reads. If it comes back to the model, the tool call has run.
pub const PROP_TEXT: &str = "A file for the rehearsal.";

/// What the model does before it ends its turn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Play {
    Prompt,
    /// It reads a file, and then fails to read another.
    WithToolCalls,
}

pub struct Rehearsal<'a> {
    env: &'a Env,
    project: &'a Project,
    client: &'a Client,
    dir: TempDir,
}

impl<'a> Rehearsal<'a> {
    pub fn new(env: &'a Env, project: &'a Project, client: &'a Client) -> Result<Self> {
        let dir = tempfile::Builder::new().prefix("stopguard-").tempdir()?;
        let rehearsal = Self { env, project, client, dir };
        for name in ["home", "config", "tmp"] {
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

    /// Plays one prompt. Returns what the model was told each time that it was asked.
    pub fn run(&self, play: Play, vars: &[(&str, &str)]) -> Result<Vec<String>> {
        let mut reads = Vec::new();
        if play == Play::WithToolCalls {
            let [prop, missing] =
                ["prop.txt", "missing.txt"].map(|name| self.mirror(&self.env.cwd).join(name));
            store::write(&prop, PROP_TEXT.as_bytes())?;
            reads = vec![missing, prop];
        }
        let (tell, told) = mpsc::channel();
        let stub = Stub::start(move |request| {
            let _ = tell.send(stub::news(request));
            let Some(file) = reads.pop() else { return stub::text_block("Done.") };
            let (id, input) =
                (format!("toolu_{}", reads.len()), json!({"file_path": file.to_string_lossy()}));
            json!({"type": "tool_use", "id": id, "name": "Read", "input": input})
        })?;
        let mut command = Command::new(&self.client.program);
        command.current_dir(self.mirror(&self.env.cwd));
        set_surroundings(&mut command, self.env, self.project, &self.scratch("home"), &self.scratch("tmp"))?;
        Claude.stage(command.envs(vars.iter().copied()), self.env, &self.scratch("config"), &stub.url())?;
        client_run::finish(command, &stub, &told)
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
