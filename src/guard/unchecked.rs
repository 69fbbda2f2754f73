//! Work stays unchecked until it is judged. Esc, an API error, plan mode, a wait and a typed prompt settle nothing.

use std::time::Instant;

use super::record::{self, Record, Start, TreeRecord};
use super::transcript::{Expecting, Transcript};
use super::trees::{Survey, Tree};
use super::{Hook, places};
use crate::config::Since;
use crate::guard::checks::tampering::Comparison;
use crate::guard::checks::{self, Role};
use crate::guard::worktree::changes::Changes;
use crate::model::Pending;
use crate::support::git::Project;

/// Of the starts of unchecked turns, the first and the latest are kept, so many in all.
const STARTS_KEPT: usize = 4;

/// Notes what the record's turn has changed so far as unchecked. Where that can't be found out, everything is.
pub fn note_turn(hook: &Hook, record: &mut Record, deadline: Instant) {
    let Some(start) = record.start.clone() else { return };
    let transcript = Transcript::of_session(hook, start.offset, Expecting::Nothing);
    let timeline = transcript.so_far();
    let only_read = !timeline.steps.is_empty() && timeline.writes().next().is_none();
    if only_read && !record.has_delegated && record.trees.values().all(|tree| tree.unchecked.is_nothing()) {
        return;
    }
    record.has_written |= !only_read;
    let survey = Survey {
        hook,
        start: &start,
        role: Role::Agent,
        pending: Pending::Nothing,
        since: Since::Turn,
        deadline,
    };
    for project in places::worked_in(hook, &Project::around(&start.root), record, &timeline) {
        let tree = survey.look(project.clone(), record, &transcript);
        let copies = record::copies(hook.env, hook.session());
        if project.root == start.root
            && let Some(git) = project.git(deadline)
            && let Some(changes) = &tree.changes
            && let Ok(comparison) =
                Comparison::of(changes, &project.root, &|batch| Changes::texts(git, &copies, batch))
        {
            checks::note_unjudged_weakenings(&comparison, &timeline, &mut record.memory);
        }
        keep(record.trees.entry(project.root).or_default(), &start, &tree);
    }
}

/// Adds a turn's work in one tree to what is unchecked there.
pub fn keep(record: &mut TreeRecord, start: &Start, tree: &Tree) {
    record.at_end = tree.changes.as_ref().map(|changes| changes.now.clone());
    let unchecked = &mut record.unchecked;
    unchecked.files.add(tree.touched());
    if unchecked.is_nothing() {
        return;
    }
    unchecked.began = unchecked.began.or(start.at);
    unchecked.changed_by_others.extend(tree.changed_by_others());
    if let Some(at_start) = &record.at_start
        && unchecked.starts.last().is_none_or(|last| last.fingerprint() != at_start.fingerprint())
    {
        unchecked.starts.push(at_start.clone());
    }
    if unchecked.starts.len() > STARTS_KEPT {
        unchecked.starts.remove(1);
    }
}
