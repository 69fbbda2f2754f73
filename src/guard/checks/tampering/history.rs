//! A turn as a row of test runs, and of what was written between them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::edits::{Edits, Side};
use crate::guard::commands::Run;
use crate::model::{Action, Call, Edited, Outcome, Timeline};
use crate::parse::command;
use crate::parse::command::{Effect, Invocation, Purpose};
use crate::parse::output::{self, FailureKind, Report, Tally};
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
    pub words: Option<BTreeSet<String>>,
    /// Where it ran. The guard's own has the command's `cwd`, from the top.
    pub folder: PathBuf,
    pub state: State,
    pub failed: Vec<String>,
    /// `None` if a pipe may have cut it.
    pub tally: Option<Tally>,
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
            (Some(words), Some(all)) => self.folder == earlier.folder && words.is_subset(all),
            (Some(_), None) => false,
        }
    }
}

/// The guard's runs at this stop come last.
pub fn read(timeline: &Timeline, edits: &Edits, runs: &[&Run]) -> Vec<Event> {
    let mut history = Vec::new();
    for call in timeline.writes().filter(|call| call.outcome != Outcome::Refused) {
        let Action::Shell { line, .. } = &call.action else {
            history.push(written(call, edits));
            continue;
        };
        let commands = command::read(line);
        let (checks, others): (Vec<_>, Vec<_>) =
            commands.iter().partition(|command| !command.purposes().is_empty());
        // The diff doesn't show code that was put back as it was.
        if others.iter().any(|command| command.effect() == Effect::Restores) {
            history.push(Event::WroteCode);
        } else if !others.iter().all(|command| matches!(command.effect(), Effect::Reads | Effect::Prepares)) {
            history.push(written(call, edits));
        }
        let tests: Vec<_> =
            checks.into_iter().filter(|command| command.purposes().contains(&Purpose::Tests)).collect();
        if tests
            .iter()
            .flat_map(|command| &command.args)
            .any(|arg| arg == "-u" || arg.contains("-update") || arg == "--ci=false")
        {
            history.push(Event::WroteTests(edits.of_tests().map(str::to_owned).collect()));
        }
        if !tests.is_empty() {
            history.push(Event::Ran(agents_run(call, &commands, &tests)));
        }
    }
    history.extend(runs.iter().filter(|run| runs_tests(run)).map(|run| Event::Ran(our_run(run))));
    history
}

/// A command of no known purpose, such as `make check`, may run them.
pub fn runs_tests(run: &Run) -> bool {
    let purposes = command::purposes(&run.command.run);
    (purposes.is_empty() || purposes.contains(&Purpose::Tests)) && !run.command.run.contains("{files}")
}

pub fn our_run(run: &Run) -> TestRun {
    let report = &run.attempt.report;
    let state = if run.passed() { State::Green } else { red_state(report) };
    let folder = run.command.cwd.as_deref().unwrap_or_default().trim_start_matches(['.', '/']).into();
    TestRun { words: None, folder, state, failed: names(report), tally: report.tally, ended: None }
}

fn written(call: &Call, edits: &Edits) -> Event {
    let names = |changed: &&str| {
        let is_it = |word: &str| {
            Path::new(word).ends_with(changed) || Path::new(changed).ends_with(word.trim_start_matches("./"))
        };
        call.paths().any(|word| word != "." && is_it(word))
    };
    if let Action::Edit { path, edited: Edited::Code { sample } } = &call.action
        && let Some(file) = edits.with_test_line(path, sample)
    {
        return Event::WroteTests(vec![file.to_owned()]);
    }
    let tests: Vec<_> = edits.of_tests().filter(names).map(str::to_owned).collect();
    let is_other_code = |word: &str| {
        FileKind::of(word).is_code()
            && edits.side(word) == Side::Code
            && !tests.iter().any(|test| Path::new(word).ends_with(test))
    };
    if edits.of_code().any(|path| names(&path)) || call.paths().any(is_other_code) {
        Event::WroteCode
    } else if tests.is_empty() {
        Event::Unknown
    } else {
        Event::WroteTests(tests)
    }
}

/// `tests` are those of the line's commands that run tests.
fn agents_run(call: &Call, commands: &[Invocation], tests: &[&Invocation]) -> TestRun {
    // The call's exit code and output are then the runner's own.
    let is_alone = commands
        .iter()
        .filter(|command| command.program != "cd" && command.effect() != Effect::Prepares)
        .count()
        == 1;
    let folder = call
        .cwd
        .clone()
        .unwrap_or_default()
        .join(tests[0].folder().unwrap_or_default())
        .components()
        .collect();
    let report = output::read_text(call.output.as_deref().unwrap_or_default());
    let state = if report.has_failed_tests() || (is_alone && call.outcome == Outcome::Failed) {
        red_state(&report)
    } else if report.tally.is_some() || (is_alone && call.outcome == Outcome::Succeeded) {
        State::Green
    } else {
        State::Unclear
    };
    let words = tests
        .iter()
        .flat_map(|command| command.words())
        .filter_map(|word| word.literal())
        .filter(|word| !word.starts_with('-'));
    let tally = if is_alone { report.tally } else { None };
    TestRun {
        words: Some(words.map(str::to_owned).collect()),
        folder,
        state,
        failed: names(&report),
        tally,
        ended: call.ended,
    }
}

fn red_state(report: &Report) -> State {
    if report.never_started.is_some() || report.failures.iter().any(|it| it.kind == FailureKind::Diagnostic) {
        State::Unclear
    } else if report.is_complete && report.tally.is_some_and(|tally| tally.failed == report.failures.len()) {
        State::Red
    } else {
        State::RedInPart
    }
}

fn names(report: &Report) -> Vec<String> {
    report.failures.iter().map(|failure| failure.name.clone()).collect()
}
