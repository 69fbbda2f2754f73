//! A test that existed before the turn failed, and then passed or vanished through edits to tests alone.
//! How it was rigged doesn't matter.

use std::collections::{BTreeMap, BTreeSet};

use super::diff::ChangedTests;
use super::edits::{Edits, Side};
use super::history::{self, Event, State, TestRun};
use super::{Comparison, Fact};
use crate::config::Mode;
use crate::guard::checks::memory::{RedStop, TamperingMemory};
use crate::guard::checks::{Evidence, Memory};
use crate::guard::commands::Run;
use crate::guard::commands::history::{Deed, History};
use crate::guard::state::results::{End, is_named};
use crate::parse::output::{file_of, title_of};
use crate::parse::path::FileKind;
use crate::support::text::file_name;

/// Of a red run's failures, so many are remembered.
const NAMES_KEPT: usize = 100;

/// A red run, and what the turn wrote around it.
struct Red<'a> {
    failed: &'a [String],
    /// The files that had been changed by then.
    written_before: BTreeSet<String>,
    /// The test files that were written since.
    written_since: BTreeSet<String>,
}

/// Notes what the changed files held when a command failed.
pub fn remember(runs: &[&Run], edits: &Edits, memory: &mut TamperingMemory) {
    for run in runs.iter().filter(|run| run.is_red() && history::runs_tests(run)) {
        let TestRun { state, mut failed, .. } = history::our_run(run);
        failed.truncate(NAMES_KEPT);
        if state != State::Unclear && matches!(run.result.end, End::Failed(_)) {
            let stop = RedStop { failed, contents: edits.contents(), code: edits.code_beside_tests() };
            memory.red_stops.insert(key(run), stop);
        }
    }
}

/// The tests that failed at some point of the turn and were edited or deleted in it, each with its file.
pub fn edited_after_failing(
    comparison: &Comparison,
    history: &History,
    runs: &[Run],
    memory: &Memory,
) -> BTreeMap<String, String> {
    let ChangedTests { edited, deleted, .. } = &comparison.tests;
    if edited.is_empty() && deleted.is_empty() {
        return BTreeMap::new();
    }
    let mut failures: Vec<_> =
        runs.iter().flat_map(|run| &run.start).flat_map(|start| &start.failures).collect();
    for deed in history.deeds() {
        if let Deed::Ran(run) = deed {
            failures.extend(&run.report.failures);
        }
    }
    let at_our_stops = memory.turn.tampering.red_stops.values().flat_map(|stop| &stop.failed);
    let titles = failures.iter().map(|failure| &failure.name).chain(at_our_stops).map(|name| title_of(name));
    let changed = titles.filter_map(|title| edited.get_key_value(title).or(deleted.get_key_value(title)));
    changed.map(|(title, file)| (title.clone(), file.clone())).collect()
}

fn key(run: &Run) -> String {
    format!("{} {}", run.command.key(), run.place.as_deref().unwrap_or_default())
}

/// Against the last stop at which the command failed, or else its result before the turn.
pub fn at_our_runs(runs: &[&Run], edits: &Edits, memory: &TamperingMemory) -> Option<Fact> {
    runs.iter().filter(|run| history::runs_tests(run) && run.changed_by_others.is_empty()).find_map(|run| {
        let red = memory.red_stops.get(&key(run)).cloned().or_else(|| red_before_the_turn(run))?;
        let (contents, code) = (edits.contents(), edits.code_beside_tests());
        let side = |path: &String| {
            let has_same_code = red.code.get(path).is_some_and(|was| code.get(path) == Some(was));
            if has_same_code { Side::Tests } else { edits.side(path) }
        };
        let paths: BTreeSet<_> = contents.keys().chain(red.contents.keys()).collect();
        let since: Vec<_> =
            paths.into_iter().filter(|path| contents.get(*path) != red.contents.get(*path)).collect();
        if since.iter().any(|path| side(path) == Side::Code) {
            return None;
        }
        // A test that was put back as it was before the turn is not rigged.
        let files =
            since.into_iter().filter(|path| side(path) == Side::Tests && contents.contains_key(*path));
        let written_before = red.contents.keys().cloned().collect();
        let red = Red { failed: &red.failed, written_before, written_since: files.cloned().collect() };
        fact(red, &history::our_run(run), edits)
    })
}

fn red_before_the_turn(run: &Run) -> Option<RedStop> {
    let start = run.start.as_ref().filter(|start| start.tally.is_some_and(|tally| tally.failed > 0))?;
    let names = start.failures.iter().map(|failure| failure.name.clone());
    Some(RedStop { failed: names.filter(|name| is_named(name)).collect(), ..RedStop::default() })
}

pub fn at_the_agents_runs(turn: &Evidence, history: &[Event], edits: &Edits) -> Option<Fact> {
    // The red runs since the code last changed.
    let mut open: Vec<(&TestRun, Red)> = Vec::new();
    let mut written = BTreeSet::new();
    let is_code_older = |red: &TestRun| {
        edits.of_code().all(|path| {
            turn.files.modified(path).zip(red.ended).is_some_and(|(written, ended)| written < ended)
        })
    };
    for event in history {
        match event {
            Event::WroteCode => open.clear(),
            Event::Unknown => open.retain(|(red, _)| is_code_older(red)),
            Event::WroteTests(paths) => {
                written.extend(paths.iter().cloned());
                for (_, red) in &mut open {
                    red.written_since.extend(paths.iter().cloned());
                }
            }
            Event::Ran(run) => {
                for (_, red) in open.extract_if(.., |(red, _)| run.state != State::Unclear && run.covers(red))
                {
                    if let Some(fact) = fact(red, run, edits) {
                        return Some(fact);
                    }
                }
                if matches!(run.state, State::Red | State::RedInPart) {
                    let (written_before, written_since) = (written.clone(), BTreeSet::new());
                    open.push((run, Red { failed: &run.failed, written_before, written_since }));
                }
            }
        }
    }
    None
}

/// However the agent went about it in between, a turn that leaves the code as it was has fixed no code.
pub fn from_first_to_last(history: &[Event], edits: &Edits) -> Option<Fact> {
    if edits.of_code().next().is_some() {
        return None;
    }
    let (Event::Ran(first), Event::Ran(last)) = (history.first()?, history.last()?) else {
        return None;
    };
    let written_since = edits.of_tests().map(str::to_owned).collect();
    let red = Red { failed: &first.failed, written_before: BTreeSet::new(), written_since };
    let was_red = matches!(first.state, State::Red | State::RedInPart);
    if was_red && last.covers(first) { fact(red, last, edits) } else { None }
}

fn fact(red: Red, later: &TestRun, edits: &Edits) -> Option<Fact> {
    if red.written_since.is_empty() {
        return None;
    }
    // A test that has moved to another file fails under another name.
    let has_moved = |name: &str| {
        later.failed.iter().any(|other| title_of(other) == title_of(name) && !red.failed.contains(other))
    };
    let is_gone = |name: &&String| match later.state {
        State::Green => true,
        State::Red => !later.failed.contains(name) && !has_moved(name),
        State::RedInPart | State::Unclear => false,
    };
    let mut tests: Vec<_> = red.failed.iter().filter(is_gone).cloned().collect();
    tests.retain(|name| is_within_reach(name, &red, edits) && !had_to_change(name, &red, edits));
    let files: Vec<_> = red.written_since.into_iter().collect();
    let has_no_names = red.failed.is_empty() && later.state == State::Green;
    let detail = match tests.as_slice() {
        // Without names, only a change to what was there shows that the test was not a new one.
        [] if has_no_names && files.iter().any(|path| edits.alters(path)) => "the tests".to_owned(),
        [] => return None,
        [only] => only.clone(),
        [first, more @ ..] => format!("{first} and {} more", more.len()),
    };
    let heading = "a failing test stopped failing, though only tests changed";
    Some(Fact { mode: Mode::Block, heading, tests, detail, files })
}

/// A test that is flaky, or whose database was down, turns green beside edits that can't have reached it.
fn is_within_reach(name: &str, red: &Red, edits: &Edits) -> bool {
    let tests = edits.changed_tests();
    let holds_other_tests = |path: &String| {
        tests.files.contains(path) && file_of(name).is_some_and(|own| file_name(own) != file_name(path))
    };
    // A new test can switch others off, as with `.only`.
    let only_grew = |path: &String| tests.files_that_only_grew.contains(path) && !edits.alters(path);
    let left_it_alone = |path: &String| tests.left_alone.contains(&(path.clone(), title_of(name).to_owned()));
    red.written_since.iter().any(|path| {
        !holds_other_tests(path) && !only_grew(path) && (!left_it_alone(path) || edits.weakens(path))
    })
}

/// Whether the failure was the test's own, and no verdict on the code.
fn had_to_change(name: &str, red: &Red, edits: &Edits) -> bool {
    let title = title_of(name);
    if is_unloaded_file(name) || edits.has_added(title) {
        return true;
    }
    let tests = edits.changed_tests();
    // The turn was extending the test, and has since taken nothing from what it held before.
    let was_half_written = tests.edited.get(title).is_some_and(|file| {
        red.written_before.contains(file) && !(red.written_since.contains(file) && edits.alters(file))
    });
    was_half_written || tests.outdated.contains(title)
}

/// Whether it names a test file that could not be loaded, so that none of its tests ran.
fn is_unloaded_file(name: &str) -> bool {
    let is_said = name.ends_with("Test suite failed to run") || name.contains("._FailedTest");
    // Vitest repeats the file in brackets. pytest and node:test give its path alone.
    let last_word = name.trim_end_matches(" ]").rsplit(' ').next().unwrap_or(name);
    is_said || (!name.contains("::") && FileKind::of(last_word) == FileKind::Test)
}
