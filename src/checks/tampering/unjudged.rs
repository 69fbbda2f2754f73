//! Checks that a turn weakened before Esc or an API error cut it off. The next verdict compares with a later
//! starting point, so they are kept until then, and shown to the user.

use super::told::Told;
use super::{CHECK, file_changes};
use crate::checks::{Evidence, Finding, Memory, Wait};
use crate::config::Mode;
use crate::model::Timeline;
use crate::weakening::{self, FileChange, Weakening};
use crate::worktree::changes::Texts;

const MOST_KEPT: usize = 50;

/// The user may have edited since the turn was cut off, so only files that its calls named count.
pub fn note(texts: &[Texts], timeline: &Timeline, memory: &mut Memory) {
    let weakenings = weakening::find(&file_changes(texts));
    let told = Told::new(timeline, None, &weakenings);
    let untold =
        told.of_weakenings().filter(|(weakening, is_told)| !is_told && timeline.names(&weakening.path));
    memory.turn.tampering.unjudged = untold.map(|(weakening, _)| weakening.clone()).take(MOST_KEPT).collect();
}

/// Those that this turn, whose changes are `files`, has neither undone nor told of.
pub fn notices(turn: &dyn Evidence, files: &[FileChange], memory: &mut Memory) -> Vec<Finding> {
    // What was noted of this very turn is in its diff.
    memory.turn.tampering.unjudged.clear();
    let mut kept = std::mem::take(&mut memory.unjudged_weakenings);
    if kept.is_empty() {
        return Vec::new();
    }
    // Read backwards, the undoing of a weakening is one.
    let backwards: Vec<_> =
        files.iter().map(|it| FileChange { before: it.after, after: it.before, ..*it }).collect();
    let undone = weakening::find(&backwards);
    kept.retain(|kept| !undone.iter().any(|it| it.path == kept.path && it.kind == kept.kind));
    let notice = |Weakening { what, path, .. }: &Weakening| {
        let heading = "checks weakened in an interrupted turn, and not reported";
        Finding::new(CHECK.id, Mode::Warn, heading, &format!("{what} in {path}")).at(path, None)
    };
    let timeline = turn.timeline(Wait::ForReply);
    let told = Told::new(&timeline, turn.message(), &kept);
    told.of_weakenings().filter(|(_, is_told)| !is_told).map(|(weakening, _)| notice(weakening)).collect()
}
