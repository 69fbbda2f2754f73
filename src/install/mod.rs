//! Putting the guard into a scope's settings, and taking it out again.
//!
//! `add` and `remove` only plan. `crate::transaction` carries a plan out, all of it or none. The order of a
//! plan's changes keeps every state in between valid, and the receipt is written first and removed last, so
//! that running the command again finishes the job after a kill.

pub mod add;
pub mod bundle;
pub mod detect;
mod exclude;
pub mod receipt;
pub mod remove;
mod settings_edit;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::claude::entries;
use crate::config;
use crate::git::Project;
use crate::model::Scope;
use crate::sys::Env;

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
            Scope::User => &env.claude_dir,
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

    /// The scopes whose settings hold the guard, narrowest first.
    pub fn installed(env: &Env, project: &Project) -> Vec<Self> {
        Self::all(env, project)
            .into_iter()
            .filter(|target| entries::installed_in(&target.settings_file(env)))
            .collect()
    }

    pub fn settings_file(&self, env: &Env) -> PathBuf {
        match self.scope {
            // A recorded install may be under another CLAUDE_CONFIG_DIR than today's.
            Scope::User => self.root.join("settings.json"),
            scope => scope.settings_file(env, &self.root),
        }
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
