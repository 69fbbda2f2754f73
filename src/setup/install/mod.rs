//! Putting the guard into a scope's settings, and taking it out again.
//!
//! `add` and `remove` only plan. `crate::setup::transaction` carries a plan out, all of it or none. The order of a
//! plan's changes keeps every state in between valid, and the receipt is written first and removed last, so
//! that running the command again finishes the job after a kill.

pub mod add;
pub mod bundle;
mod exclude;
mod readiness;
pub mod receipt;
pub mod remove;
mod settings_edit;
pub mod subfolders;
pub mod task_entry;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::readiness::ensure_guards_a_run;
use self::receipt::Receipt;
use crate::agent::claude::client::Version;
use crate::agent::claude::start_folder;
use crate::agent::{self, Cause, Obstacle, entries};
use crate::config;
use crate::model::{AgentId, Scope};
use crate::support::git::Project;
use crate::support::sys::{Env, fs};

/// One place where the guard can be installed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Target {
    #[serde(default, skip_serializing_if = "AgentId::is_claude")]
    pub agent: AgentId,
    pub scope: Scope,
    /// The project's folder, or the client's for the user scope.
    pub root: PathBuf,
}

impl Target {
    /// The target for Claude Code.
    pub fn new(env: &Env, scope: Scope, project: &Project) -> Self {
        Self::of(env, AgentId::Claude, scope, project)
    }

    pub fn of(env: &Env, agent: AgentId, scope: Scope, project: &Project) -> Self {
        let root = match scope {
            Scope::User => &agent::of(agent).home(env),
            Scope::Project => agent::of(agent).project_root(project),
            // The client loads the main checkout's local settings in every worktree.
            Scope::Local => project.main_root(),
        };
        Self { agent, scope, root: root.to_owned() }
    }

    /// Claude Code's scopes as seen from a project, narrowest first.
    pub fn all(env: &Env, project: &Project) -> Vec<Self> {
        let targets = Scope::ALL.into_iter().rev().map(|scope| Self::new(env, scope, project));
        targets.filter(|target| !target.is_users_by_another_name(env)).collect()
    }

    /// Every agent's scopes as seen from a project, narrowest first.
    pub fn of_every_agent(env: &Env, project: &Project) -> Vec<Self> {
        let places = Scope::ALL.into_iter().rev().flat_map(|scope| AgentId::ALL.map(|agent| (agent, scope)));
        let targets = places
            .filter(|(agent, scope)| agent::of(*agent).scopes().contains(scope))
            .map(|(agent, scope)| Self::of(env, agent, scope, project));
        targets.filter(|target| !target.is_users_by_another_name(env)).collect()
    }

    /// The installs for agents other than Claude Code, narrowest first.
    pub fn in_other_agents(env: &Env, project: &Project) -> Vec<Self> {
        let mut targets = Self::of_every_agent(env, project);
        targets.retain(|target| !target.agent.is_claude() && entries::may_be_in(&target.settings_file()));
        targets
    }

    /// The installs that the user chose for any agent, narrowest first.
    pub fn installed_for_any(env: &Env, project: &Project) -> Vec<Self> {
        let mut targets = [Self::installed(env, project), Self::in_other_agents(env, project)].concat();
        targets.sort_by_key(|target| std::cmp::Reverse(target.scope));
        targets
    }

    /// The other agents' installs that have the same config.
    fn siblings(&self, env: &Env) -> Vec<Self> {
        let mut targets = Self::installed_for_any(env, &Project::around(&self.root));
        targets.retain(|other| other.agent != self.agent && other.config_file(env) == self.config_file(env));
        targets
    }

    /// As in "the project scope", or "Codex's project scope".
    pub fn scope_name(&self) -> String {
        if self.agent.is_claude() {
            format!("the {} scope", self.scope)
        } else {
            format!("{}'s {} scope", self.agent, self.scope)
        }
    }

    /// The command that writes this install's entries again. Without flags `init` might pick another install.
    pub fn repair_line(&self, env: &Env, project: &Project) -> String {
        let extends_a_project = self.extends(env).is_some();
        let is_alone = Self::installed_for_any(env, project) == std::slice::from_ref(self);
        if self.agent.is_claude() && is_alone && !extends_a_project {
            return "stopguard init".to_owned();
        }
        let scope = if extends_a_project { Scope::Project } else { self.scope };
        format!("stopguard init --agent {} --scope {scope}", self.agent.key())
    }

    /// Why its entries would not fire in this project. For Claude Code, the doctor's rules find that out instead.
    pub fn obstacles(&self, env: &Env, project: &Project) -> Vec<Obstacle> {
        let file = self.settings_file();
        let mut obstacles = agent::of(self.agent).obstacles(env, project, self.scope, &file);
        for missing in obstacles.iter_mut().filter(|obstacle| obstacle.cause == Cause::StopEntryMissing) {
            missing.message = format!("{}; run `{}`", missing.message, self.repair_line(env, project));
        }
        obstacles
    }

    /// The sentence that tells the user about an obstacle.
    pub fn never_fires(&self, env: &Env, obstacle: &Obstacle) -> String {
        let file = env.short(&obstacle.file);
        format!("The guard does not fire in {}: {} ({file}).", self.agent, obstacle.message)
    }

    /// Whether it is installed in the project, and yet a session that starts in `env.cwd` loads no install.
    pub fn is_out_of_reach(&self, env: &Env, project: &Project, version: Version) -> bool {
        Self::with_entries(env, project).contains(self) && Self::loaded_here(env, project, version).is_empty()
    }

    /// The installs that the user chose for Claude Code, narrowest first: a project install stands for its [extension].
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
        targets.retain(|target| entries::installed_in(&target.settings_file()));
        targets
    }

    /// The installs for Claude Code that a session started in `env.cwd` loads. The first one checks the stops.
    pub fn loaded_here(env: &Env, project: &Project, version: Version) -> Vec<Self> {
        let files = start_folder::settings_files(env, project, version);
        let mut targets = Self::with_entries(env, project);
        targets.retain(|target| files.iter().any(|(_, file)| *file == target.settings_file()));
        targets
    }

    /// Whether `init` installed it, and its entries have gone without an `uninstall`.
    pub fn is_wiped(&self, env: &Env) -> bool {
        // A committed install is rightly absent on a branch that doesn't have it.
        let is_on_this_branch =
            self.scope != Scope::Project || (self.has_own_launcher() && self.launcher(env).exists());
        is_on_this_branch && Receipt::file(env, self).exists() && !entries::may_be_in(&self.settings_file())
    }

    /// The local entries that `init` added to this project install, for sessions that start in a subfolder.
    /// They have no config of their own, and are removed with it.
    pub fn extension(&self, env: &Env) -> Option<Self> {
        let local = Self::new(env, Scope::Local, &Project::around(&self.root));
        (self.has_own_launcher() && local.extends(env).as_ref() == Some(&self.root)).then_some(local)
    }

    /// The folder of the project install whose extension this is.
    pub fn extends(&self, env: &Env) -> Option<PathBuf> {
        Receipt::load(env, self)?.extends
    }

    pub fn settings_file(&self) -> PathBuf {
        // A recorded install may be under another home of the agent than today's.
        agent::of(self.agent).hooks_file(self.scope, &self.root)
    }

    pub fn config_file(&self, env: &Env) -> PathBuf {
        let file = config::file(env, self.scope, &self.root);
        let is_without_claude = self.scope == Scope::Project
            && !self.agent.is_claude()
            && !entries::installed_in(&self.scope.settings_file(env, &self.root));
        if is_without_claude && !file.exists() { config::neutral_file(&self.root) } else { file }
    }

    pub fn launcher(&self, env: &Env) -> PathBuf {
        match self.scope {
            Scope::Project => self.root.join(".claude").join("hooks").join(entries::LAUNCHER_NAME),
            Scope::Local | Scope::User => bundle::shared_launcher(env),
        }
    }

    fn has_own_launcher(&self) -> bool {
        self.uses_launcher() && self.scope == Scope::Project
    }

    /// Whether its entries may run our launcher. Those of the other agents find the binary by themselves.
    pub fn uses_launcher(&self) -> bool {
        self.agent.is_claude()
    }

    /// The folders that an install may have to make, innermost first.
    fn folders(&self, env: &Env) -> Vec<PathBuf> {
        let file = self.settings_file();
        let around_the_file = file.ancestors().skip(1).take_while(|folder| *folder != self.root);
        let mut folders: Vec<_> = around_the_file.map(Path::to_owned).collect();
        match self.scope {
            Scope::User => folders.extend([env.config_dir.clone(), self.root.clone()]),
            Scope::Project if self.uses_launcher() => {
                folders.insert(0, self.root.join(".claude").join("hooks"));
            }
            // The config that the agents share may be there.
            Scope::Project => folders.push(self.root.join(".claude")),
            Scope::Local => {}
        }
        folders
    }

    /// Whether this is a project scope whose settings file is really the user's, as it is in the home folder.
    fn is_users_by_another_name(&self, env: &Env) -> bool {
        if self.scope != Scope::Project {
            return false;
        }
        if !self.uses_launcher() {
            let users = Self::of(env, self.agent, Scope::User, &Project::around(&self.root));
            return fs::resolve(&self.settings_file()) == fs::resolve(&users.settings_file());
        }
        fs::resolve(&self.root.join(".claude")) == fs::resolve(&env.claude_dir)
            || (self.root == fs::resolve(&env.home) && env.claude_dir == env.home.join(".claude"))
    }
}
