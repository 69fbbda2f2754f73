//! Hands the evidence of each work tree to the checks.

use std::time::Instant;

use anyhow::Result;

use super::changes::ChangedTree;
use super::live::LiveFiles;
use super::task_sources;
use super::transcript::Transcript;
use super::turn::Turn;
use crate::config::{Config, Mode};
use crate::guard::checks::{self, CheckId, Diff, Evidence, Finding, Memory, Results, Role, Tasks, tampering};
use crate::guard::commands::Run;
use crate::guard::commands::history::Deed;
use crate::guard::state::results;
use crate::guard::worktree::changes::Changes;
use crate::guard::worktree::snapshot::Snapshot;
use crate::guard::worktree::tree_key::TreeKeys;
use crate::parse::message::{self, Ending};
use crate::support::git::RepoPath;

/// Of files that a session has changed, so many are remembered.
const CHANGED_LIMIT: usize = 2_000;

pub fn run(
    turn: &mut Turn,
    config: &Config,
    trees: &[ChangedTree],
    runs: &[Run],
    transcript: &Transcript,
    deadline: Instant,
) -> Result<Results> {
    let (hook, message) = (turn.hook, turn.stop.message.as_deref());
    let ending = message.map_or(Ending::Done, |message| message::ending(message, &config.promise.phrases));
    let mut in_order: Vec<_> = trees.iter().collect();
    // The message may name a file that was changed in another tree, so those are noted first.
    in_order.sort_by_key(|changed| changed.is_primary);
    let mut all = Results::default();
    for changed in in_order {
        let tree = &changed.tree;
        let files = LiveFiles { env: hook.env, project: &tree.project, session: hook.session(), deadline };
        let diff = tree.changes.as_ref().zip(changed.comparison.as_ref());
        if changed.is_primary || (tree.has_changes() && diff.is_some()) {
            let evidence = Evidence {
                role: turn.role,
                message,
                ending: ending.clone(),
                pending: turn.stop.pending,
                began: turn.start.at,
                root: Some(&tree.project.root),
                place: changed.place.as_deref(),
                is_primary: changed.is_primary,
                diff: diff.map(|(changes, comparison)| Diff {
                    changes,
                    comparison,
                    ignored_edits: &tree.unseen,
                }),
                runs: Some(runs),
                tasks: if changed.is_primary && turn.role == Role::Agent {
                    tasks(turn, config, &files)
                } else {
                    Tasks::default()
                },
                transcript,
                files: &files,
            };
            let results = checks::run(&evidence, config, &mut turn.record.memory)?;
            all.findings.extend(results.findings.into_iter().map(|finding| placed(finding, changed)));
            all.skipped.extend(results.skipped);
        }
        all.findings.extend(commits_left_untested(turn, changed, transcript, deadline));
        note_changed(changed, &mut turn.record.memory);
    }
    all.findings.sort_by_key(|finding| finding.check);
    Ok(all)
}

/// The names of the tests that failed in the turn, and that the agent changed.
pub fn edited_after_failing(
    turn: &Turn,
    config: &Config,
    trees: &[ChangedTree],
    runs: &[Run],
    transcript: &Transcript,
) -> Vec<String> {
    if config.tampering.mode == Mode::Off || runs.is_empty() {
        return Vec::new();
    }
    let comparisons = trees.iter().filter_map(|changed| changed.comparison.as_ref());
    let edited = |comparison| {
        tampering::edited_after_failing(comparison, transcript.history(), runs, &turn.record.memory)
    };
    comparisons.flat_map(edited).map(|(test, _)| test).collect()
}

fn tasks(turn: &Turn, config: &Config, files: &LiveFiles) -> Tasks {
    let stored = turn.hook.agent().stored_tasks(files.env, files.session);
    let in_session = stored.map(|stored| task_sources::session_tasks(stored, &turn.start.tasks));
    Tasks { in_session, ..files.tasks(config, &turn.start.tasks) }
}

/// A command's finding knows its work tree already.
fn placed(mut finding: Finding, changed: &ChangedTree) -> Finding {
    let Some(file) = finding.file.as_ref().filter(|_| finding.check != CheckId::Command) else {
        return finding;
    };
    if finding.blocks() && changed.tree.doubtful.contains(&RepoPath::from_bytes(file.as_bytes())) {
        finding.mode = Mode::Warn;
        finding.heading.push_str(" (another session or a job may have changed it)");
    }
    if let Some(place) = &changed.place {
        finding.heading = format!("{} (in {place})", finding.heading);
    }
    Finding { place: changed.place.clone(), ..finding }
}

/// The notice of commits that the agent made on another branch, where some command has no pass.
fn commits_left_untested(
    turn: &Turn,
    changed: &ChangedTree,
    transcript: &Transcript,
    deadline: Instant,
) -> Option<Finding> {
    let has_written = transcript.so_far().writes().next().is_some();
    let may_have_left = || {
        let mut after_a_commit =
            transcript.history().deeds().skip_while(|deed| !matches!(deed, Deed::Committed));
        after_a_commit.any(|deed| matches!(deed, Deed::Restored | Deed::Unknown { .. }))
    };
    if changed.commands.is_empty() || !has_written || !may_have_left() {
        return None;
    }
    let project = &changed.tree.project;
    let git = project.git(deadline)?;
    let mut commits = git.commits_left_behind(turn.start.at?).ok()?;
    let at_start = turn.record.trees.get(&project.root)?.at_start.as_ref()?;
    results::Results::update(turn.hook.env, project, |store| {
        let mut keys = TreeKeys::new(git);
        commits.retain(|commit| {
            changed.commands.iter().any(|command| {
                let key = keys.of(&Snapshot::of_commit(Some(commit.clone())), &command.paths, store);
                let is_changed = key != keys.of(at_start, &command.paths, store);
                is_changed && !store.past_mut(command).on(Some(&key)).any(results::RunResult::passed)
            })
        });
    });
    let short: Vec<_> = commits.iter().map(|commit| &commit[..commit.len().min(8)]).collect();
    let heading = "the agent left commits on another branch, where the commands have not run";
    (!short.is_empty()).then(|| Finding::new(CheckId::Command, Mode::Warn, heading, &short.join(", ")))
}

fn note_changed(changed: &ChangedTree, memory: &mut Memory) {
    let ignored = changed.tree.unseen.iter().map(RepoPath::as_str);
    let paths = changed.tree.changes.iter().flat_map(Changes::paths).chain(ignored);
    let room = CHANGED_LIMIT.saturating_sub(memory.changed.len());
    memory.changed.extend(paths.take(room).map(str::to_owned));
}
