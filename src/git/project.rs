//! Finds the work tree around a folder. It reads `.git` itself, because starting git costs more than the
//! rest of a hook that stands down.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Git;
use crate::sys::{env, fs, platform};

/// The folder that config and commands are relative to.
#[derive(Debug, Clone, PartialEq)]
pub struct Project {
    pub root: PathBuf,
    /// `None` outside git.
    pub repository: Option<Repository>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Repository {
    /// This work tree's own git folder.
    pub git_dir: PathBuf,
    /// The git folder that all its worktrees share.
    pub common_dir: PathBuf,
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

impl Repository {
    fn at(root: &Path) -> Option<Self> {
        let read = |path: &Path| String::from_utf8(fs::read(path, fs::MB).ok()??).ok();
        let dot_git = root.join(".git");
        let git_dir = if dot_git.join("HEAD").exists() {
            dot_git
        } else {
            fs::resolve(&root.join(read(&dot_git)?.strip_prefix("gitdir:")?.trim()))
        };
        let common = read(&git_dir.join("commondir")).map(|path| fs::resolve(&git_dir.join(path.trim())));
        Some(Self { common_dir: common.unwrap_or_else(|| git_dir.clone()), git_dir })
    }

    /// A merge has stopped half-way, so the index holds other people's changes.
    pub fn is_merging(&self) -> bool {
        ["MERGE_HEAD", "REBASE_HEAD"].iter().any(|name| self.git_dir.join(name).exists())
    }
}
