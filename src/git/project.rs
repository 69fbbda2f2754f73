//! Finds the work tree around a folder. It reads `.git` itself, because starting git costs more than the
//! rest of a hook that stands down.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::{Git, Repository};
use crate::sys::{env, fs, platform};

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
        let found = dir
            .ancestors()
            .take_while(|root| Some(*root) != home.as_deref())
            .find_map(|root| Some((root.to_owned(), Repository::at(root)?)));
        match found {
            Some((root, repository)) => Self { root, repository: Some(repository) },
            None => Self { root: dir, repository: None },
        }
    }

    /// The main checkout of a linked worktree; otherwise the root.
    pub fn main_root(&self) -> &Path {
        let linked = self
            .repository
            .as_ref()
            .filter(|it| it.git_dir != it.common_dir && it.common_dir.ends_with(".git"));
        linked.and_then(|it| it.common_dir.parent()).unwrap_or(&self.root)
    }

    pub fn shares_repository_with(&self, other: &Self) -> bool {
        self.repository
            .as_ref()
            .zip(other.repository.as_ref())
            .is_some_and(|(a, b)| a.common_dir == b.common_dir)
    }

    pub fn git(&self, deadline: Instant) -> Option<Git<'_>> {
        self.repository.as_ref().map(|_| Git { root: &self.root, deadline })
    }
}
