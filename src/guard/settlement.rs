//! What a ruling leaves in the record.

use anyhow::Result;

use super::authorship;
use super::case::Case;
use super::gather::Subject;
use super::record::Phase;
use super::transcript::Transcript;
use super::trees::Survey;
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
    case: &mut Case,
    survey: &Survey,
    subjects: &[Subject],
    runs: &[Run],
    transcript: &Transcript,
) -> Result<()> {
    let mut keys = Vec::new();
    for subject in subjects {
        let (tree, old_keys) = (&subject.tree, subject.tree.keys());
        let runs_here = || runs.iter().filter(|run| run.place == subject.place);
        // Even if the work is undone, the command must run again: its red result would pass for an old failure.
        if runs_here().any(Run::has_new_failure) {
            case.record.trees.entry(tree.project.root.clone()).or_default().owed.add(subject.touched.clone());
        }
        let has_run = runs_here().any(|run| run.attempt.took.is_some());
        // If git fails now, what the commands wrote is only taken for a change.
        let after = if has_run {
            authorship::disown_command_output(case, survey, tree, transcript).unwrap_or(None)
        } else {
            None
        };
        if let (Some(after), Some(old)) = (&after, old_keys.first()) {
            let mut results = Results::load(case.hook.env, &tree.project);
            results.rename_tree(old, &after.keys());
            results.save(case.hook.env, &tree.project);
        }
        keys.push(after.map_or(old_keys, |after| after.keys()));
    }
    case.record.budget.last_tree = joint_key(&keys, transcript);
    case.record.phase = Phase::Running;
    case.save()
}

/// The verdict settles all work, but for a failure that this turn was not asked to answer for.
pub fn settle(case: &mut Case, subjects: Vec<Subject>, runs: &[Run]) {
    for subject in subjects {
        let Some(tree) = case.record.trees.get_mut(&subject.tree.project.root) else { continue };
        let failing: Vec<_> =
            runs.iter().filter(|run| run.place == subject.place && run.has_new_failure()).collect();
        if !failing.iter().any(|run| run.is_only_owed) {
            tree.owed = Touched::default();
        }
        if let (Some(start), false) = (&tree.at_start, failing.is_empty()) {
            let mut results = Results::load(case.hook.env, &subject.tree.project);
            for run in failing {
                results.note_way_back(&run.key, start.fingerprint(), run.before.clone());
            }
            results.save(case.hook.env, &subject.tree.project);
        }
        tree.at_end = subject.tree.changes.map(|changes| changes.now);
    }
}
