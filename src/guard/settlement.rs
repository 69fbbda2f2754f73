//! What a ruling leaves in the record.

use anyhow::Result;

use super::authorship;
use super::gather::ChangedTree;
use super::record::Phase;
use super::transcript::Transcript;
use super::trees::Survey;
use super::turn::Turn;
use crate::guard::commands::{Run, Touched};
use crate::guard::state::results::Results;
use crate::support::text;

/// Stays the same as long as the agent changes nothing. Without git, any call that may write is a change.
pub fn joint_key(keys: &[Vec<String>], transcript: &Transcript) -> String {
    let key = |keys: &Vec<String>| {
        keys.first().cloned().unwrap_or_else(|| transcript.wait_for_reply().writes().count().to_string())
    };
    text::digest(keys.iter().map(key).collect::<Vec<_>>().join(" "))
}

/// After a block.
pub fn keep_turn_open(
    turn: &mut Turn,
    survey: &Survey,
    trees: &[ChangedTree],
    runs: &[Run],
    transcript: &Transcript,
) -> Result<()> {
    let mut keys = Vec::new();
    for changed in trees {
        let (tree, old_keys) = (&changed.tree, changed.tree.keys());
        let runs_here = || runs.iter().filter(|run| run.place == changed.place);
        // Even if the work is undone, the command must run again: its red result would pass for an old failure.
        if runs_here().any(Run::has_new_failure) {
            turn.record.trees.entry(tree.project.root.clone()).or_default().owed.add(changed.touched.clone());
        }
        let has_run = runs_here().any(|run| run.attempt.took.is_some());
        // If git fails now, what the commands wrote is only taken for a change.
        let after = if has_run {
            authorship::disown_command_output(turn, survey, tree, transcript).unwrap_or(None)
        } else {
            None
        };
        if let (Some(after), Some(old)) = (&after, old_keys.first()) {
            let mut results = Results::load(turn.hook.env, &tree.project);
            results.rename_tree(old, &after.keys());
            results.save(turn.hook.env, &tree.project);
        }
        keys.push(after.map_or(old_keys, |after| after.keys()));
    }
    turn.record.budget.last_tree = joint_key(&keys, transcript);
    turn.record.phase = Phase::Running;
    turn.save()
}

/// The verdict settles all work, but for a failure that this turn was not asked to answer for.
pub fn settle(turn: &mut Turn, trees: Vec<ChangedTree>, runs: &[Run]) {
    for changed in trees {
        let Some(tree) = turn.record.trees.get_mut(&changed.tree.project.root) else { continue };
        let failing: Vec<_> =
            runs.iter().filter(|run| run.place == changed.place && run.has_new_failure()).collect();
        if !failing.iter().any(|run| run.is_only_owed) {
            tree.owed = Touched::default();
        }
        if let (Some(start), false) = (&tree.at_start, failing.is_empty()) {
            let mut results = Results::load(turn.hook.env, &changed.tree.project);
            for run in failing {
                results.note_way_back(&run.key, start.fingerprint(), run.before.clone());
            }
            results.save(turn.hook.env, &changed.tree.project);
        }
        tree.at_end = changed.tree.changes.map(|changes| changes.now);
    }
}
