//! Reports and caches that a command leaves in the work tree. They are no change of the agent's, even when
//! its own test run writes them again.

use crate::guard::state::results::Results;
use crate::guard::worktree::snapshot::Snapshot;
use crate::parse::path::FileKind;
use crate::parse::scripts::Format;
use crate::support::git::{Project, RepoPath};
use crate::support::sys::fs;

const KEPT: usize = 1_000;

/// Notes the untracked files that were written during our last run.
pub fn learn(results: &mut Results, project: &Project, snapshot: &Snapshot) {
    let Some((from, to)) = results.ran else { return };
    let is_written_by_run = |path: &RepoPath| {
        fs::modified(&path.under(&project.root)).is_some_and(|time| from <= time && time <= to)
    };
    let is_leftover = |path: &&RepoPath| may_be_one(snapshot, path) && is_written_by_run(path);
    results.leftovers.retain(|path| snapshot.files.get(path).is_none_or(|file| !file.tracked));
    if results.leftovers.len() >= KEPT {
        results.leftovers.retain(|path| snapshot.files.contains_key(path));
    }
    let room = KEPT.saturating_sub(results.leftovers.len());
    results.leftovers.extend(snapshot.files.keys().filter(is_leftover).take(room).cloned());
}

/// The user may be writing code during a run, so code and scripts are never taken for its output.
pub fn may_be_one(snapshot: &Snapshot, path: &RepoPath) -> bool {
    let kind = FileKind::of(path.as_str());
    let is_untracked = snapshot.files.get(path).is_some_and(|file| !file.tracked);
    is_untracked && !kind.is_code() && kind != FileKind::TestConfig && Format::of(path.as_str()).is_none()
}
