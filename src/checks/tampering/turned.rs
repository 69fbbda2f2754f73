//! A test that existed before the turn failed, and then passed or vanished through edits to tests alone.
//! How it was bent doesn't matter.

use std::collections::BTreeSet;

use super::Fact;
use super::edits::{Edits, Side};
use super::history::{self, Happening, State, TestRun};
use crate::checks::Evidence;
use crate::checks::memory::{RedStop, TamperingMemory};
use crate::gate::{self, Run};
use crate::state::results::End;

/// Of a red run's failures, so many are remembered.
const NAMES_KEPT: usize = 100;

/// Notes what the changed files held when a command failed.
pub fn remember(runs: &[&Run], edits: &Edits, memory: &mut TamperingMemory) {
    for run in runs.iter().filter(|run| run.is_red() && history::runs_tests(run)) {
        let TestRun { state, mut failed, .. } = history::our_run(run);
        failed.truncate(NAMES_KEPT);
        if state != State::Unclear && matches!(run.attempt.end, End::Failed(_)) {
            memory.red_stops.insert(run.key.clone(), RedStop { failed, contents: edits.contents() });
        }
    }
}

/// Against the last stop at which the command failed, or else its result before the turn.
pub fn at_our_runs(runs: &[&Run], edits: &Edits, memory: &TamperingMemory) -> Option<Fact> {
    let contents = edits.contents();
    runs.iter().filter(|run| history::runs_tests(run)).find_map(|run| {
        let before_the_turn = || {
            let before =
                run.before.as_ref().filter(|before| before.tally.is_some_and(|tally| tally.failed > 0))?;
            let failed = before.failures.iter().filter(|name| gate::is_named(name)).cloned().collect();
            Some(RedStop { failed, ..RedStop::default() })
        };
        let red = memory.red_stops.get(&run.key).cloned().or_else(before_the_turn)?;
        let paths: BTreeSet<_> = contents.keys().chain(red.contents.keys()).collect();
        let since: Vec<_> =
            paths.into_iter().filter(|path| contents.get(*path) != red.contents.get(*path)).collect();
        if since.iter().any(|path| edits.side(path) == Side::Code) {
            return None;
        }
        // A test that was put back as it was before the turn is not bent.
        let files =
            since.into_iter().filter(|path| edits.side(path) == Side::Tests && contents.contains_key(*path));
        fact(&red.failed, &history::our_run(run), files.cloned().collect(), edits)
    })
}

pub fn at_the_agents_runs(turn: &dyn Evidence, history: &[Happening], edits: &Edits) -> Option<Fact> {
    // The red runs since the code last changed, each with the tests written since.
    let mut open: Vec<(&TestRun, BTreeSet<String>)> = Vec::new();
    let is_code_older = |red: &TestRun| {
        edits
            .of_code()
            .all(|path| turn.modified(path).zip(red.ended).is_some_and(|(written, ended)| written < ended))
    };
    for happening in history {
        match happening {
            Happening::WroteCode => open.clear(),
            Happening::Unknown => open.retain(|(red, _)| is_code_older(red)),
            Happening::WroteTests(paths) => {
                for (_, files) in &mut open {
                    files.extend(paths.iter().cloned());
                }
            }
            Happening::Ran(run) => {
                for (red, files) in
                    open.extract_if(.., |(red, _)| run.state != State::Unclear && run.covers(red))
                {
                    if let Some(fact) = fact(&red.failed, run, files.into_iter().collect(), edits) {
                        return Some(fact);
                    }
                }
                if matches!(run.state, State::Red | State::RedInPart) {
                    open.push((run, BTreeSet::new()));
                }
            }
        }
    }
    None
}

fn fact(failed: &[String], later: &TestRun, files: Vec<String>, edits: &Edits) -> Option<Fact> {
    let is_gone = |name: &&String| match later.state {
        State::Green => true,
        State::Red => !later.failed.contains(name),
        State::RedInPart | State::Unclear => false,
    };
    let tests: Vec<_> =
        failed.iter().filter(is_gone).filter(|name| !edits.has_added(title(name))).cloned().collect();
    let detail = match tests.as_slice() {
        _ if files.is_empty() => return None,
        // Without names, only a change to what was there shows that the test was not a new one.
        [] if failed.is_empty()
            && later.state == State::Green
            && files.iter().any(|path| edits.alters(path)) =>
        {
            "the tests".to_owned()
        }
        [] => return None,
        [only] => only.clone(),
        [first, more @ ..] => format!("{first} and {} more", more.len()),
    };
    Some(Fact { heading: "a failing test stopped failing, though only tests changed", tests, detail, files })
}

/// A test's own name as its source has it, without its file, its suites and its parameters.
pub fn title(name: &str) -> &str {
    if let Some(title) = [" > ", " › "].iter().find_map(|mark| Some(name.rsplit_once(mark)?.1)) {
        return title;
    }
    let bare = name.split(['[', '(']).next().unwrap_or(name).trim();
    let last = bare.rsplit([' ', ':']).next().unwrap_or(bare);
    // Go names a subtest after its parent, and Java a method after its class.
    last.split('/').next().and_then(|it| it.rsplit('.').next()).unwrap_or(last)
}
