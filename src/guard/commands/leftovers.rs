//! Reports and caches that a command leaves in the work tree. They are no change of the agent's, even when
//! its own test run writes them again.

use std::collections::BTreeSet;

use crate::guard::state::results::Results;
use crate::guard::worktree::changes::Changes;
use crate::guard::worktree::snapshot::Snapshot;
use crate::model::Timeline;
use crate::parse::path::FileKind;
use crate::parse::scripts::Format;
use crate::support::git::{Project, RepoPath};
use crate::support::sys::{Env, fs};

const KEPT: usize = 1_000;

/// Notes the untracked files that were written during our last run. The user may have been writing code
/// meanwhile, so source files are never among them.
pub fn learn(env: &Env, results: &mut Results, project: &Project, snapshot: &Snapshot) {
    let Some((from, to)) = results.ran else { return };
    let untracked = snapshot.files.iter().filter(|(_, file)| !file.tracked).map(|(path, _)| path);
    let is_leftover = |path: &&RepoPath| {
        let is_written_by_run =
            || fs::modified(&path.under(&project.root)).is_some_and(|time| from <= time && time <= to);
        results.leftovers.contains(*path) || (may_be_output(path.as_str()) && is_written_by_run())
    };
    let leftovers: BTreeSet<_> = untracked.filter(is_leftover).take(KEPT).cloned().collect();
    if leftovers != results.leftovers {
        results.leftovers = leftovers;
        results.save(env, project);
    }
}

/// One that a call of the agent names, or that it adds to git, counts after all.
pub fn disregard(results: &Results, changes: &mut Changes, timeline: &Timeline) {
    let is_untracked = |path| changes.now.files.get(path).is_some_and(|file| !file.tracked);
    let unwanted: BTreeSet<_> = results
        .leftovers
        .iter()
        .filter(|path| is_untracked(*path) && !timeline.names(path.as_str()))
        .collect();
    if !unwanted.is_empty() {
        changes.disregard(|path| unwanted.contains(path));
    }
}

fn may_be_output(path: &str) -> bool {
    !FileKind::of(path).is_code() && FileKind::of(path) != FileKind::TestConfig && Format::of(path).is_none()
}
