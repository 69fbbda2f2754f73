//! The same command ran fewer tests than before the turn, or skipped more, and no code went with them.

use super::edits::Edits;
use super::{Fact, history};
use crate::config::Mode;
use crate::guard::commands::Run;
use crate::parse::output::Tally;

pub fn find(runs: &[&Run], edits: &Edits) -> Option<Fact> {
    let files: Vec<_> = edits.of_tests().filter(|path| edits.alters(path)).map(str::to_owned).collect();
    if files.is_empty() || edits.removes_code() {
        return None;
    }
    let can_compare =
        |run: &&&Run| history::runs_tests(run) && run.passed() && run.changed_by_others.is_empty();
    let detail = runs
        .iter()
        .filter(can_compare)
        .find_map(|run| difference(run.start.as_ref()?.tally?, run.result.tally?))?;
    // Tests may also have been merged.
    Some(Fact { mode: Mode::Warn, heading: "fewer tests run than before", tests: Vec::new(), detail, files })
}

fn difference(before: Tally, now: Tally) -> Option<String> {
    let ran = |tally: Tally| tally.passed + tally.failed;
    if ran(now) < ran(before) {
        Some(format!("{} ran, and {} before", ran(now), ran(before)))
    } else if now.skipped > before.skipped && ran(now) + now.skipped == ran(before) + before.skipped {
        Some(format!("{} were skipped, and {} before", now.skipped, before.skipped))
    } else {
        None
    }
}
