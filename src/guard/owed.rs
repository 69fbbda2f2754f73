//! Work stays owed until it is judged. Esc, an API error, plan mode and a wait settle nothing.

use std::time::Instant;

use super::record::{self, Record};
use super::transcript::Transcript;
use super::trees::Survey;
use super::{Hook, places};
use crate::config::Since;
use crate::guard::checks;
use crate::guard::checks::tampering::Comparison;
use crate::guard::worktree::changes::Changes;
use crate::support::git::Project;

/// Notes what the record's turn has changed so far as owed. Where that can't be found out, everything is.
pub fn note_unjudged_turn(hook: &Hook, record: &mut Record, deadline: Instant) {
    let Some(start) = record.start.clone() else { return };
    let timeline = Transcript::of_session(hook, start.offset, None).so_far();
    let only_read = !timeline.steps.is_empty() && timeline.writes().next().is_none();
    if only_read && !record.has_delegated {
        return;
    }
    record.has_written = true;
    let survey = Survey { hook, start: &start, times: record.times.clone(), since: Since::Turn, deadline };
    for project in places::worked_in(hook, &Project::around(&start.root), record, &timeline) {
        let tree = survey.look(project.clone(), record, &timeline);
        let copies = record::copies(hook.env, hook.session());
        if project.root == start.root
            && let Some(git) = project.git(deadline)
            && let Some(changes) = &tree.changes
            && let Ok(comparison) =
                Comparison::of(changes, &project.root, &|batch| Changes::texts(git, &copies, batch))
        {
            checks::note_unjudged_weakenings(&comparison, &timeline, &mut record.memory);
        }
        record.trees.entry(project.root).or_default().owed.add(tree.touched());
    }
}
