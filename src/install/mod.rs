//! Putting the guard into a scope's settings, and taking it out again.
//!
//! `add` and `remove` only plan. `crate::transaction` carries a plan out, all of it or none. The order of a
//! plan's changes keeps every state in between valid, and the receipt is written first and removed last, so
//! that running the command again finishes the job after a kill.

pub mod add;
pub mod bundle;
mod exclude;
pub mod receipt;
pub mod remove;
mod settings_edit;
pub mod subfolders;
pub mod task_entry;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::receipt::Receipt;
use crate::claude::client::Version;
use crate::claude::{entries, start_folder};
use crate::git::Project;
use crate::model::{AgentId, Scope};
use crate::sys::Env;
use crate::{agent, config};

/// One place where the guard can be installed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub scope: Scope,
    /// The project's folder, or the client's for the user scope.
    pub root: PathBuf,
}

impl Target {
    pub fn new(env: &Env, scope: Scope, project: &Project) -> Self {
        let root = match scope {
            Scope::User => &agent::of(AgentId::Claude).home(env),
            Scope::Project => &project.root,
            // The client loads the main checkout's local settings in every worktree.
            Scope::Local => project.main_root(),
        };
        Self { scope, root: root.to_owned() }
    }

    /// Each scope as seen from a project, narrowest first. In the home folder the project's file is the user's.
    pub fn all(env: &Env, project: &Project) -> Vec<Self> {
        let targets = Scope::ALL.into_iter().rev().map(|scope| Self::new(env, scope, project));
        targets.filter(|target| !target.is_users_by_another_name(env)).collect()
    }

    /// The installs that the user chose, narrowest first: a project install stands for its [extension].
    ///
    /// [extension]: Self::extension
    pub fn installed(env: &Env, project: &Project) -> Vec<Self> {
        let mut targets = Self::with_entries(env, project);
        if targets.iter().any(|target| target.scope == Scope::Project) {
            targets.retain(|target| target.extends(env).is_none());
        }
        targets
    }

    /// The scopes whose settings hold the guard, narrowest first.
    pub fn with_entries(env: &Env, project: &Project) -> Vec<Self> {
        let mut targets = Self::all(env, project);
        targets.retain(|target| entries::installed_in(&target.settings_file(env)));
        targets
    }

    /// Those of them that a session started in `env.cwd` loads. The first one judges.
    pub fn loaded_here(env: &Env, project: &Project, version: Version) -> Vec<Self> {
        let files = start_folder::settings_files(env, project, version);
        let mut targets = Self::with_entries(env, project);
        targets.retain(|target| files.iter().any(|(_, file)| *file == target.settings_file(env)));
        targets
    }

    /// The local entries that `init` added to this project install, for sessions that start in a subfolder.
    /// They have no config of their own, and are removed with it.
    pub fn extension(&self, env: &Env) -> Option<Self> {
        let local = Self::new(env, Scope::Local, &Project::around(&self.root));
        (self.scope == Scope::Project && local.extends(env).as_ref() == Some(&self.root)).then_some(local)
    }

    /// The folder of the project install whose extension this is.
    pub fn extends(&self, env: &Env) -> Option<PathBuf> {
        Receipt::load(env, self)?.extends
    }

    pub fn settings_file(&self, _env: &Env) -> PathBuf {
        // A recorded install may be under another home of the agent than today's.
        agent::of(AgentId::Claude).hooks_file(self.scope, &self.root)
    }

    pub fn config_file(&self, env: &Env) -> PathBuf {
        config::file(env, self.scope, &self.root)
    }

    pub fn launcher(&self, env: &Env) -> PathBuf {
        match self.scope {
            Scope::Project => self.root.join(".claude").join("hooks").join(entries::LAUNCHER_NAME),
            Scope::Local | Scope::User => bundle::shared_launcher(env),
        }
    }

    /// The folders that an install may have to make, innermost first.
    fn folders(&self, env: &Env) -> Vec<PathBuf> {
        let claude = self.root.join(".claude");
        match self.scope {
            Scope::Project => vec![claude.join("hooks"), claude],
            Scope::Local => vec![claude],
            Scope::User => vec![env.config_dir.clone(), self.root.clone()],
        }
    }

    fn is_users_by_another_name(&self, env: &Env) -> bool {
        let resolved = crate::sys::fs::resolve;
        self.scope == Scope::Project
            && (resolved(&self.root.join(".claude")) == resolved(&env.claude_dir)
                || (self.root == resolved(&env.home) && env.claude_dir == env.home.join(".claude")))
    }
}
