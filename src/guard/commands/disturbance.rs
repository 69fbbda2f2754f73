//! Whether someone changed the files that a command reads while it ran. If git can't tell, they may have.

use jiff::Timestamp;

use super::leftovers;
use crate::config::Globs;
use crate::guard::worktree::changes::Changes;
use crate::guard::worktree::snapshot::Snapshot;
use crate::parse::path::FileKind;
use crate::support::git::{Git, RepoPath};
use crate::support::sys::fs;

/// By what the files hold.
pub fn has_changed(git: Git, before: &Snapshot, paths: &Globs) -> bool {
    let Ok(changes) = Changes::find(git, before, None) else { return true };
    let is_input = |path: &RepoPath| {
        let is_output = leftovers::may_be_one(&changes.now, path) || leftovers::may_be_one(before, path);
        paths.selects(path.as_str()) && !is_output
    };
    changes.files.iter().any(|change| is_input(&change.path))
}

/// By the files' times, which also show a change that was undone, as by `git stash` and `git stash pop`.
/// A command may write its own generated files again, so those don't count.
pub fn was_written(git: Git, before: &Snapshot, paths: &Globs, since: Timestamp) -> bool {
    let Ok(tracked) = git.tracked_files() else { return true };
    let uncommitted = before.files.keys().filter(|path| !leftovers::may_be_one(before, path));
    let mut files = tracked.iter().map(String::as_str).chain(uncommitted.map(RepoPath::as_str));
    files.any(|file| {
        let is_written = || fs::changed(&git.root.join(file)).is_some_and(|time| time > since);
        paths.selects(file) && is_written() && FileKind::of(file) != FileKind::Generated
    })
}
