//! Finds the work tree around a folder. It reads `.git` itself, because starting git costs more than the
//! rest of a hook that has nothing to check.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::{Git, Repository};
use crate::support::sys::{Env, env, fs, platform};

/// The folder that config and commands are relative to.
#[derive(Debug, Clone, PartialEq)]
pub struct Project {
    pub root: PathBuf,
    /// `None` outside git.
    pub repository: Option<Repository>,
}

impl Project {
    /// The work tree that holds `dir`, else `dir` itself.
    pub fn around(dir: &Path) -> Self {
        let dir = fs::resolve(dir);
        // A repository of dotfiles doesn't make one project of everything below the home folder.
        let home = env::var(platform::HOME_VAR)
            .map(|home| fs::resolve(Path::new(&home)))
            .filter(|home| *home != dir);
        for root in dir.ancestors().take_while(|root| Some(*root) != home.as_deref()) {
            if let Some(repository) = Repository::at(root) {
                return Self { root: root.to_owned(), repository: Some(repository) };
            }
        }
        Self { root: dir, repository: None }
    }

    /// The main checkout of a linked worktree; otherwise the root.
    pub fn main_root(&self) -> &Path {
        let linked = self.repository.as_ref().filter(|repository| {
            repository.git_dir != repository.common_dir && repository.common_dir.ends_with(".git")
        });
        linked.and_then(|repository| repository.common_dir.parent()).unwrap_or(&self.root)
    }

    /// PATH without the folders from which a program of this project could come.
    pub fn outside_path(&self, env: &Env) -> OsString {
        // A project at or above the home folder holds the user's own programs.
        let holds_home = fs::resolve(&env.home).starts_with(&self.root);
        let is_inside = |dir: &Path| dir.starts_with(&self.root) || dir.starts_with(self.main_root());
        let outside = std::env::split_paths(env.var("PATH").unwrap_or_default())
            .filter(|dir| dir.is_absolute() && (holds_home || !is_inside(&fs::resolve(dir))));
        std::env::join_paths(outside).unwrap_or_default()
    }

    pub fn shares_repository_with(&self, other: &Self) -> bool {
        let both = self.repository.as_ref().zip(other.repository.as_ref());
        both.is_some_and(|(own, other)| own.common_dir == other.common_dir)
    }

    pub fn git(&self, deadline: Instant) -> Option<Git<'_>> {
        self.repository.as_ref().map(|_| Git { root: &self.root, deadline })
    }
}
