//! Which changes are this agent's, and not the user's, another session's or our own commands'.

use std::collections::BTreeSet;

use anyhow::Result;

use super::record::TreeRecord;
use super::transcript::Transcript;
use super::trees::{Survey, Tree};
use super::turn::Turn;
use crate::config::{Mode, Since};
use crate::guard::checks::{CheckId, Finding, Role};
use crate::guard::commands::Touched;
use crate::guard::state::presence;
use crate::guard::worktree::changes::Changes;
use crate::guard::worktree::snapshot::Snapshot;

/// Takes out of the tree's changes what the transcript proves to be someone else's, and says what the
/// agent's own work touched.
pub fn narrow(turn: &mut Turn, since: Since, tree: &mut Tree, transcript: &Transcript) -> Touched {
    let touched = tree.touched();
    if touched.is_nothing() {
        return touched;
    }
    if let (Role::Subagent { own_worktree: false }, Some(changes)) = (turn.role, &mut tree.changes) {
        let timeline = transcript.wait_for_reply();
        changes.files.retain(|change| timeline.names(change.path.as_str()));
        changes.brought_in.clear();
        return tree.touched();
    }
    let counts_all = since == Since::Head && tree.changes.is_some();
    if counts_all || turn.record.has_delegated || !transcript.proves_read_only() {
        return touched;
    }
    if let Some(changes) = &mut tree.changes {
        changes.files.clear();
        // Either the user wrote these, or the job that woke the agent did.
        if turn.start.is_wake && turn.record.has_written {
            turn.record.trees.entry(tree.project.root.clone()).or_default().owed.add(touched);
        }
    }
    Touched::default()
}

/// Files that our own commands wrote are not the agent's changes, and are no answer to a block. Returns
/// the tree as the next stop will find it if the agent changes nothing, when that is not as it was.
pub fn disown_command_output(
    turn: &mut Turn,
    survey: &Survey,
    tree: &Tree,
    transcript: &Transcript,
) -> Result<Option<Tree>> {
    let (Some(git), Some(before)) = (tree.project.git(survey.deadline), &tree.changes) else {
        return Ok(None);
    };
    let (after, _) = Snapshot::take(git, Some(&before.now))?;
    if after.fingerprint() == before.now.fingerprint() {
        return Ok(None);
    }
    if let Some(TreeRecord { at_start: Some(base), .. }) = turn.record.trees.get_mut(&tree.project.root) {
        let agents: BTreeSet<_> = before.files.iter().map(|change| &change.path).collect();
        base.files.extend(after.files.into_iter().filter(|(path, _)| !agents.contains(path)));
    }
    Ok(Some(survey.look(tree.project.clone(), &mut turn.record, &transcript.so_far())))
}

/// While another session works in the same tree, the diff alone doesn't say who wrote what.
/// `findings` are those about this tree.
pub fn excuse_others_work<'a>(
    turn: &Turn,
    tree: &Tree,
    transcript: &Transcript,
    findings: impl Iterator<Item = &'a mut Finding>,
) {
    let rests_on_diff = |finding: &&mut Finding| {
        finding.blocks() && (finding.check == CheckId::Command || finding.file.is_some())
    };
    let findings: Vec<_> = findings.filter(rests_on_diff).collect();
    let paths: BTreeSet<_> = tree.changes.iter().flat_map(Changes::paths).collect();
    if findings.is_empty() || paths.is_empty() {
        return;
    }
    let since = turn.start.at.unwrap_or(turn.hook.began_at);
    if !presence::is_shared(turn.hook.env, &tree.project, turn.hook.session(), since) {
        return;
    }
    let timeline = transcript.wait_for_reply();
    let took_part = paths.iter().any(|path| timeline.names(path));
    for finding in findings {
        let changed_file = finding.file.as_deref().filter(|file| paths.contains(file));
        if !changed_file.map_or(took_part, |file| timeline.names(file)) {
            finding.mode = Mode::Warn;
            finding.heading.push_str(" (another session also works here)");
        } else if finding.check == CheckId::Command {
            finding.advice.push_str(" Another session also works in this tree: leave its files alone.");
        }
    }
}
