//! Checks that a turn weakened before Esc or an API error cut it off. The next verdict compares with a later
//! starting point, so they are kept until then, and shown to the user.

use anyhow::Result;

use super::CHECK;
use super::comparison::{Comparison, file_changes};
use super::diff::{self, FileChange, Weakening, WeakeningKind};
use super::disclosure::Disclosure;
use crate::config::Mode;
use crate::guard::checks::{Evidence, Finding, Memory};
use crate::guard::commands::history::History;
use crate::guard::worktree::changes::Changes;
use crate::model::Timeline;

const MOST_KEPT: usize = 50;

/// The user may have edited since the turn was cut off, so only files that its calls named count.
pub fn note(comparison: &Comparison, timeline: &Timeline, memory: &mut Memory) {
    let mut weakenings = comparison.weakenings.clone();
    weakenings
        .retain(|weakening| weakening.kind != WeakeningKind::Suppressed || memory.turn.tampering.was_red);
    weakenings.extend(changed_while_red(comparison, timeline, memory));
    let mut untold = Disclosure::in_timeline(timeline, None, &weakenings).untold();
    untold.retain(|weakening| timeline.names(&weakening.path));
    memory.turn.tampering.unjudged = untold.into_iter().take(MOST_KEPT).cloned().collect();
}

/// Whether such a test was rigged would have shown at its next run, which the turn may never have reached.
fn changed_while_red(comparison: &Comparison, timeline: &Timeline, memory: &Memory) -> Vec<Weakening> {
    let edited = super::edited_after_failing(comparison, &History::of(timeline), &[], memory);
    let weakening = |(test, path): (String, String)| {
        Weakening::new(&path, None, WeakeningKind::Loosened, format!("test `{test}` failed, and was changed"))
    };
    edited.into_iter().map(weakening).collect()
}

/// Those that this turn has neither undone nor told of.
pub fn notices(
    turn: &Evidence,
    changes: &Changes,
    comparison: &Comparison,
    memory: &mut Memory,
) -> Result<Vec<Finding>> {
    // What was noted of this very turn is in its diff.
    memory.turn.tampering.unjudged.clear();
    let mut kept = std::mem::take(&mut memory.unjudged_weakenings);
    if kept.is_empty() {
        return Ok(Vec::new());
    }
    // Read backwards, the undoing of a weakening is one.
    let mut undone = Vec::new();
    for change in
        changes.files.iter().filter(|change| kept.iter().any(|kept| kept.path == change.path.as_str()))
    {
        for file in file_changes(&turn.files.texts(&[change])?) {
            undone.extend(diff::compare(&[FileChange { before: file.after, after: file.before, ..file }]).0);
        }
    }
    let edited_again = &comparison.tests.edited;
    kept.retain(|kept| {
        let is_undone = undone.iter().any(|other| other.path == kept.path && other.kind == kept.kind);
        !is_undone && !kept.names().iter().any(|name| edited_again.contains_key(*name))
    });
    let notice = |Weakening { what, path, .. }: &Weakening| {
        let heading = "checks weakened in an interrupted turn, and not reported";
        Finding::new(CHECK.id, Mode::Warn, heading, &format!("{what} in {path}")).at(path, None)
    };
    let untold = Disclosure::in_turn(turn, &kept).untold();
    Ok(untold.into_iter().map(notice).collect())
}
