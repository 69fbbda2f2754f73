//! The turn's history, with each write sorted into one to the tests or one to the code.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::edits::{Edits, Side};
use crate::guard::commands::Run;
use crate::guard::commands::history::{AgentRun, Deed, History, Proof, Verdict};
use crate::guard::state::results::End;
use crate::model::Edited;
use crate::parse::command::Purpose;
use crate::parse::output::{Failure, FailureKind, Tally};
use crate::parse::path::FileKind;

#[derive(Debug)]
pub enum Event {
    Ran(TestRun),
    /// A call wrote these test files, or may have, and names no code.
    WroteTests(Vec<String>),
    /// A call wrote code, or put files back.
    WroteCode,
    /// A call may have written anything.
    Unknown,
}

#[derive(Debug)]
pub struct TestRun {
    /// The words of the command, without any pipe. `None` for the guard's own, which runs every test.
    pub words: Option<Vec<String>>,
    /// Where it ran. The guard's own has the command's `cwd`, from the top.
    pub folder: PathBuf,
    pub state: State,
    pub failed: Vec<String>,
    pub ended: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Green,
    /// Tests ran and failed, and all of them are named.
    Red,
    /// The same, but some names are not known.
    RedInPart,
    /// It didn't compile or start, or its result can't be seen.
    Unclear,
}

impl TestRun {
    /// A command with fewer words selects no fewer tests.
    pub fn covers(&self, earlier: &Self) -> bool {
        match (&self.words, &earlier.words) {
            (None, _) => earlier.folder.ends_with(&self.folder),
            (Some(words), Some(all)) => {
                self.folder == earlier.folder && words.iter().all(|word| all.contains(word))
            }
            (Some(_), None) => false,
        }
    }
}

/// The guard's runs at this stop come last.
pub fn read(history: &History, edits: &Edits, runs: &[&Run]) -> Vec<Event> {
    let mut events = Vec::new();
    for event in &history.events {
        match &event.deed {
            Deed::Ran(run) if run.purposes.contains(&Purpose::Tests) => {
                if run.updates_snapshots {
                    events.push(Event::WroteTests(edits.of_tests().map(str::to_owned).collect()));
                }
                events.push(Event::Ran(agents_run(run, event.ended)));
            }
            deed if deed.wrote_only_documents() => {}
            Deed::Wrote { paths, edited } => events.extend(written(paths, edited, edits)),
            Deed::Unknown { paths } => events.extend(written(paths, &Edited::Unknown, edits)),
            // The diff doesn't show code that was put back as it was.
            Deed::Restored => events.push(Event::WroteCode),
            Deed::Ran(_) | Deed::Committed | Deed::Heard => {}
        }
    }
    events.extend(runs.iter().filter(|run| runs_tests(run)).map(|run| Event::Ran(our_run(run))));
    events
}

/// A command of no known purpose, such as `make check`, may run them.
pub fn runs_tests(run: &Run) -> bool {
    let purposes = run.command.purposes();
    (purposes.is_empty() || purposes.contains(&Purpose::Tests)) && !run.command.takes_files()
}

pub fn our_run(run: &Run) -> TestRun {
    let result = &run.result;
    let failures: Vec<_> = run.named_failures().cloned().collect();
    let state = match result.end {
        End::Passed => State::Green,
        End::CannotStart | End::Warned(_) => State::Unclear,
        End::Failed(_) | End::TimedOut => red_state(&failures, result.tally, result.is_complete),
    };
    let folder = run.command.cwd.as_deref().unwrap_or_default().trim_start_matches(['.', '/']).into();
    TestRun { words: None, folder, state, failed: names(&failures), ended: None }
}

/// `None` for a write to comments alone.
fn written(paths: &[String], edited: &Edited, edits: &Edits) -> Option<Event> {
    let names = |changed: &&str| {
        let is_it = |word: &String| {
            Path::new(word).ends_with(changed) || Path::new(changed).ends_with(word.trim_start_matches("./"))
        };
        paths.iter().any(|word| word != "." && is_it(word))
    };
    if let (Edited::Code { sample }, [path]) = (edited, paths)
        && let Some(file) = edits.with_test_line(path, sample)
    {
        return Some(Event::WroteTests(vec![file.to_owned()]));
    }
    let tests: Vec<_> = edits.of_tests().filter(names).map(str::to_owned).collect();
    let is_other_code = |word: &String| {
        FileKind::of(word).is_code()
            && edits.side(word) == Side::Code
            && !tests.iter().any(|test| Path::new(word).ends_with(test))
    };
    if *edited == Edited::Comments {
        None
    } else if edits.of_code().any(|path| names(&path)) || paths.iter().any(is_other_code) {
        Some(Event::WroteCode)
    } else if tests.is_empty() {
        Some(Event::Unknown)
    } else {
        Some(Event::WroteTests(tests))
    }
}

fn agents_run(run: &AgentRun, ended: Option<Timestamp>) -> TestRun {
    let report = &run.report;
    // A pipe may have cut off the lines that show that the tests didn't compile.
    let names_a_test = report.failures.iter().any(|failure| failure.title != failure.name);
    let has_run_tests = run.proof == Proof::ExitCode || report.tally.is_some() || names_a_test;
    let state = match run.verdict {
        Verdict::Green => State::Green,
        Verdict::Red if has_run_tests && report.never_started.is_none() => {
            red_state(&report.failures, report.tally, report.is_complete)
        }
        _ => State::Unclear,
    };
    let folder = run.folder.clone().unwrap_or_default();
    TestRun { words: Some(run.selection.clone()), folder, state, failed: names(&report.failures), ended }
}

fn red_state(failures: &[Failure], tally: Option<Tally>, is_complete: bool) -> State {
    if failures.iter().any(|failure| failure.kind != FailureKind::Test) {
        State::Unclear
    } else if is_complete && tally.is_some_and(|tally| tally.failed == failures.len()) {
        State::Red
    } else {
        State::RedInPart
    }
}

fn names(failures: &[Failure]) -> Vec<String> {
    failures.iter().map(|failure| failure.name.clone()).collect()
}
