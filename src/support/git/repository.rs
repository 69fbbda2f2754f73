//! What is read straight from a repository's own folder, without starting git.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::support::sys::fs;

#[derive(Debug, Clone, PartialEq)]
pub struct Repository {
    /// This work tree's own git folder.
    pub git_dir: PathBuf,
    /// The git folder that all its worktrees share.
    pub common_dir: PathBuf,
}

impl Repository {
    pub(super) fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_dir = if dot_git.join("HEAD").exists() {
            dot_git
        } else {
            fs::resolve(&root.join(read(&dot_git)?.strip_prefix("gitdir:")?.trim()))
        };
        let common = read(&git_dir.join("commondir")).map(|path| fs::resolve(&git_dir.join(path.trim())));
        Some(Self { common_dir: common.unwrap_or_else(|| git_dir.clone()), git_dir })
    }

    /// The tops of the linked worktrees that still exist.
    pub fn linked_worktrees(&self) -> Vec<PathBuf> {
        let top = |entry: PathBuf| {
            let dot_git = entry.join(read(&entry.join("gitdir"))?.trim_end_matches(['\r', '\n']));
            if dot_git.exists() { dot_git.parent().map(fs::resolve) } else { None }
        };
        fs::list(&self.common_dir.join("worktrees")).into_iter().filter_map(top).collect()
    }

    /// The commits of a merge that has stopped half-way.
    pub fn merge_heads(&self) -> Vec<String> {
        read(&self.git_dir.join("MERGE_HEAD")).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    pub fn last_fetch_names(&self, commit: &str) -> bool {
        read(&self.git_dir.join("FETCH_HEAD")).is_some_and(|fetched| fetched.contains(commit))
    }

    /// When an object was written here, as long as it has a file of its own.
    pub fn object_written(&self, id: &str) -> Option<Timestamp> {
        let (folder, name) = id.split_at_checked(2)?;
        fs::modified(&self.common_dir.join("objects").join(folder).join(name))
    }

    /// The index's size and time.
    pub fn index_stamp(&self) -> Option<(u64, Timestamp)> {
        let index = self.git_dir.join("index");
        Some((index.metadata().ok()?.len(), fs::modified(&index)?))
    }
}

fn read(path: &Path) -> Option<String> {
    String::from_utf8(fs::read(path, 16 * fs::MB).ok()??).ok()
}
