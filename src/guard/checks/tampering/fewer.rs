//! The same command ran fewer tests than before, or skipped more, and no code went with them.

use super::Fact;
use super::edits::Edits;
use super::history::{self, Event, State, TestRun};
use crate::guard::commands::Run;
use crate::parse::output::Tally;

pub fn find(runs: &[&Run], history: &[Event], edits: &Edits) -> Option<Fact> {
    let files: Vec<_> = edits.of_tests().filter(|path| edits.alters(path)).map(str::to_owned).collect();
    if files.is_empty() || edits.removes_code() {
        return None;
    }
    let ours = runs.iter().filter(|run| history::runs_tests(run) && run.passed());
    let ours = ours.filter_map(|run| {
        run.start.as_ref()?.tally.zip(run.result.tally).filter(|_| run.changed_by_others.is_empty())
    });
    let detail =
        ours.chain(agents_first_and_last(history)).find_map(|(before, now)| difference(before, now))?;
    Some(Fact { heading: "fewer tests run than before", tests: Vec::new(), detail, files })
}

/// Of the command that it ran last, if its first run came before it wrote any test.
fn agents_first_and_last(history: &[Event]) -> Option<(Tally, Tally)> {
    fn as_agents_run(event: &Event) -> Option<&TestRun> {
        match event {
            Event::Ran(run) if run.words.is_some() && run.state != State::Unclear => Some(run),
            _ => None,
        }
    }
    let last = history.iter().rev().find_map(as_agents_run).filter(|run| run.state == State::Green)?;
    let untouched = history.iter().take_while(|it| !matches!(it, Event::WroteTests(_)));
    untouched
        .filter_map(as_agents_run)
        .find(|run| run.words == last.words && run.folder == last.folder)?
        .tally
        .zip(last.tally)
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
