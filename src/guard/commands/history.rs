//! What the agent ran and wrote, in order. The store of results and every check read its calls through this.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;

use crate::model::{Action, Call, Edited, Outcome, Step, Timeline};
use crate::parse::command::{self, Effect, Invocation, Purpose};
use crate::parse::message;
use crate::parse::output::{self, Report, Tally};
use crate::parse::path::is_markup;
use crate::parse::shell::{Join, Word};
use crate::support::text;

/// Of the words of an unknown call that may be paths, so many are kept.
const PATHS_KEPT: usize = 64;

#[derive(Debug, Default)]
pub struct History {
    pub events: Vec<Event>,
    /// No call is missing from it.
    pub is_whole: bool,
}

#[derive(Debug)]
pub struct Event {
    pub deed: Deed,
    /// When the call's result came.
    pub ended: Option<Timestamp>,
}

#[derive(Debug)]
pub enum Deed {
    Ran(AgentRun),
    /// Paths are as the call wrote them. A formatter names none.
    Wrote {
        paths: Vec<String>,
        edited: Edited,
    },
    /// It may have put files back as they once were.
    Restored,
    /// It made a commit or pushed, which runs the repository's hooks.
    Committed,
    /// It may have written anything, and it may have been any check. These words of it may be paths.
    Unknown {
        paths: Vec<String>,
    },
    /// News of a run may have come from the user, a notification or a summary.
    Heard,
}

/// A check that the agent ran itself.
#[derive(Debug)]
pub struct AgentRun {
    pub purposes: Vec<Purpose>,
    /// The command with its variables and wrappers, apart from `timeout`.
    pub words: Vec<String>,
    /// The program, those of its arguments that are no options, and what it is told to leave out.
    pub selection: Vec<String>,
    /// `None` if it can't be told.
    pub folder: Option<PathBuf>,
    pub verdict: Verdict,
    pub proof: Proof,
    /// What the output of the whole line shows.
    pub report: Rc<Report>,
    /// It was told to rewrite the tests' snapshots.
    pub updates_snapshots: bool,
    pub started: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Green,
    Red,
    /// It is still running, or its result can't be seen.
    Unclear,
}

/// How far a run can stand in for one of ours.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    /// The line's exit code is its own.
    ExitCode,
    /// The output ends with the runner's summary, and nothing contradicts that.
    Summary,
    /// The runner counts nothing, but would have ended its output with a line that says it failed.
    LastLine,
    None,
}

impl History {
    pub fn of(timeline: &Timeline) -> Self {
        Self::of_steps(&timeline.steps, timeline.is_whole())
    }

    /// For a turn whose last call is about to run.
    pub fn of_finished_calls(timeline: &Timeline) -> Self {
        Self::of_steps(timeline.steps.split_last().map_or(&[], |(_, earlier)| earlier), timeline.is_whole())
    }

    fn of_steps(steps: &[Step], is_whole: bool) -> Self {
        let mut events = Vec::new();
        for step in steps {
            let (deeds, ended) = match step {
                Step::Did(call) => (deeds_of(call), call.ended),
                Step::Told => (vec![Deed::Heard], None),
                Step::Asked(prompt) if !message::success_claims(prompt).is_empty() => {
                    (vec![Deed::Heard], None)
                }
                _ => continue,
            };
            events.extend(deeds.into_iter().map(|deed| Event { deed, ended }));
        }
        Self { events, is_whole }
    }

    pub fn deeds(&self) -> impl DoubleEndedIterator<Item = &Deed> {
        self.events.iter().map(|event| &event.deed)
    }

    pub fn has_committed(&self) -> bool {
        self.deeds().any(|deed| matches!(deed, Deed::Committed))
    }
}

impl Deed {
    /// Prose neither breaks a check nor fixes one.
    pub fn wrote_only_documents(&self) -> bool {
        matches!(self, Self::Wrote { paths, .. } if !paths.is_empty() && paths.iter().all(|path| is_markup(path)))
    }
}

impl AgentRun {
    /// Whether it selects no fewer tests than an earlier run did, as a command with fewer words does.
    pub fn covers(&self, earlier: &Self) -> bool {
        self.folder == earlier.folder && self.selection.iter().all(|word| earlier.selection.contains(word))
    }

    pub fn is_within(&self, root: &Path) -> bool {
        self.folder.as_ref().is_none_or(|folder| folder.is_relative() || folder.starts_with(root))
    }

    pub fn line(&self) -> String {
        text::one_line(&self.words.join(" "), 80)
    }
}

fn deeds_of(call: &Call) -> Vec<Deed> {
    match (&call.action, call.outcome) {
        _ if !call.may_write() => Vec::new(),
        (Action::Shell { .. }, Outcome::Refused)
        | (Action::Edit { .. }, Outcome::Failed | Outcome::Refused) => Vec::new(),
        (Action::Edit { path, edited }, _) => {
            vec![Deed::Wrote { paths: vec![path.clone()], edited: edited.clone() }]
        }
        (Action::Shell { line, .. }, _) => deeds_of_line(call, &command::read(line)),
        _ => vec![unknown(call)],
    }
}

fn unknown(call: &Call) -> Deed {
    let paths = call.paths().filter(|word| word.contains(['.', '/']) || word.ends_with("file"));
    Deed::Unknown { paths: paths.take(PATHS_KEPT).map(str::to_owned).collect() }
}

fn deeds_of_line(call: &Call, line: &[Invocation]) -> Vec<Deed> {
    let purposes: Vec<_> = line.iter().map(Invocation::purposes).collect();
    let has_checks = purposes.iter().any(|purposes| !purposes.is_empty());
    let report =
        Rc::new(output::read_text(call.output.as_deref().filter(|_| has_checks).unwrap_or_default()));
    let mut deeds = Vec::new();
    for (at, invocation) in line.iter().enumerate() {
        if !purposes[at].is_empty() {
            if invocation.rewrites_files() && !purposes[at].contains(&Purpose::Tests) {
                deeds.push(Deed::Wrote { paths: Vec::new(), edited: Edited::Unknown });
            }
            let in_line = InLine { call, line, purposes: &purposes, at, report: &report };
            deeds.extend(in_line.run().map(Deed::Ran));
            continue;
        }
        match invocation.effect() {
            Effect::Reads | Effect::Prepares | Effect::Checks => {}
            Effect::Writes => {
                let paths = written_paths(call, invocation);
                deeds.push(Deed::Wrote { edited: appended(invocation, &paths), paths });
            }
            Effect::Restores => deeds.push(Deed::Restored),
            Effect::Commits | Effect::Pushes => deeds.push(Deed::Committed),
            Effect::Unknown => deeds.push(unknown(call)),
        }
    }
    deeds
}

/// In a line that failed, the write may never have happened. A new mode changes no text.
fn written_paths(call: &Call, invocation: &Invocation) -> Vec<String> {
    let files = invocation.written_files().into_iter().map(Word::text);
    match invocation.folder() {
        Some(folder) if call.outcome != Outcome::Failed && invocation.program != "chmod" => {
            files.map(|file| resolve(&folder, &file).to_string_lossy().into_owned()).collect()
        }
        _ => Vec::new(),
    }
}

/// What `echo … >> file` adds. Of other writes, the line doesn't tell.
fn appended(invocation: &Invocation, paths: &[String]) -> Edited {
    match (invocation.program.as_str(), invocation.written.redirects.as_slice(), paths) {
        ("echo" | "printf", [(operator, _)], [path]) if operator == ">>" => {
            Edited::between(path, "", &invocation.args.join(" ").replace("\\n", "\n"))
        }
        _ => Edited::Unknown,
    }
}

/// Without `.` and, as far as the words alone tell, without `..`.
fn resolve(folder: impl AsRef<Path>, path: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in folder.as_ref().join(crate::support::sys::platform::path_from_shell(path)).components() {
        match part {
            std::path::Component::CurDir => {}
            std::path::Component::ParentDir if resolved.file_name().is_some() => drop(resolved.pop()),
            part => resolved.push(part),
        }
    }
    resolved
}

/// One check among the commands of a line, which share one exit code and one output.
struct InLine<'a> {
    call: &'a Call,
    line: &'a [Invocation],
    purposes: &'a [Vec<Purpose>],
    at: usize,
    report: &'a Rc<Report>,
}

impl InLine<'_> {
    /// `None` if it never got as far as a test, which says nothing about the code.
    fn run(&self) -> Option<AgentRun> {
        let (invocation, report) = (&self.line[self.at], self.report);
        let (verdict, proof) = self.verdict();
        let is_only_tests = self.purposes.iter().flatten().all(|purpose| *purpose == Purpose::Tests);
        let never_started =
            report.never_started.is_some() && report.failures.is_empty() && verdict != Verdict::Green;
        if (never_started && (is_only_tests || verdict == Verdict::Red))
            || (is_only_tests && report.tally == Some(Tally::default()))
        {
            return None;
        }

        Some(AgentRun {
            purposes: self.purposes[self.at].clone(),
            words: words_of(invocation),
            selection: selection_of(invocation),
            folder: invocation
                .shell_folder()
                .map(|folder| resolve(self.call.cwd.as_deref().unwrap_or(Path::new("")), &folder)),
            verdict,
            proof: if self.has_plain_surroundings() { proof } else { Proof::None },
            report: report.clone(),
            updates_snapshots: invocation.rewrites_files()
                || invocation.args.iter().any(|arg| arg == "-u" || arg == "--ci=false"),
            started: self.call.started,
        })
    }

    fn verdict(&self) -> (Verdict, Proof) {
        let (invocation, after) = (&self.line[self.at], &self.line[self.at + 1..]);
        let is_sure_to_run = invocation.written.join != Join::Or
            && !invocation.written.is_conditional
            && !invocation.is_nested;
        let decides =
            is_sure_to_run && after.iter().all(|next| next.written.join == Join::And || next.is_nested);
        let is_idle = |other: &Invocation| other.program == "cd" || other.effect() == Effect::Prepares;
        let is_alone = self.line.iter().filter(|other| !is_idle(other)).count() == 1;
        match self.call.outcome {
            Outcome::Succeeded if decides => (Verdict::Green, Proof::ExitCode),
            Outcome::Failed if is_alone && invocation.excuse.is_none() => (Verdict::Red, Proof::ExitCode),
            Outcome::Succeeded | Outcome::Failed => self.verdict_by_output(),
            _ => (Verdict::Unclear, Proof::None),
        }
    }

    /// Among other commands the exit code is no guide: `| tail` hides a failure, and `| grep FAIL` makes one up.
    fn verdict_by_output(&self) -> (Verdict, Proof) {
        let report = self.report;
        let runs_tests = |purposes: &&Vec<Purpose>| purposes.contains(&Purpose::Tests);
        let is_only_check = self.purposes.iter().filter(|purposes| !purposes.is_empty()).count() == 1;
        let is_only_test_run =
            runs_tests(&&self.purposes[self.at]) && self.purposes.iter().filter(runs_tests).count() == 1;
        let shows_a_failure =
            report.says_it_failed || !report.failures.is_empty() || report.has_failed_tests();
        if (is_only_check && shows_a_failure) || (is_only_test_run && report.has_failed_tests()) {
            (Verdict::Red, if is_only_check { Proof::Summary } else { Proof::None })
        } else if is_only_check && self.ends_as_passing_go_tests_do() {
            (Verdict::Green, Proof::LastLine)
        } else if is_only_test_run && report.tally.is_some() {
            (
                Verdict::Green,
                if !shows_a_failure && self.shows_all_of_the_end() { Proof::Summary } else { Proof::None },
            )
        } else {
            (Verdict::Unclear, Proof::None)
        }
    }

    /// `go test` prints `FAIL` last if any package failed, unless `timeout` has cut it short.
    fn ends_as_passing_go_tests_do(&self) -> bool {
        let invocation = &self.line[self.at];
        let is_plain_go =
            invocation.written.program() == Some("go") && invocation.subcommand() == Some("test");
        let shows_the_end = |next: &Invocation| next.written.join == Join::Pipe && keeps_the_end(next);
        let last_line =
            self.call.output.as_deref().and_then(|output| output.lines().last()).unwrap_or_default();
        is_plain_go
            && self.line[self.at + 1..].iter().all(shows_the_end)
            && (last_line.starts_with("ok  \t") || last_line.starts_with("?   \t"))
    }

    /// A script may fail after its tests have passed, and a filter may hide that.
    fn shows_all_of_the_end(&self) -> bool {
        let mut pipe = self.line[self.at + 1..].iter().take_while(|next| next.written.join == Join::Pipe);
        let is_the_runner_itself = self.line[self.at].effect() == Effect::Checks;
        let output = self.call.output.as_deref().unwrap_or_default();
        (is_the_runner_itself || pipe.all(keeps_the_end)) && !output.lines().any(speaks_of_a_failure)
    }

    /// Nothing before it in the line sets a variable or switches the environment.
    fn has_plain_surroundings(&self) -> bool {
        let changes_the_shell = |before: &Invocation| {
            before.effect() == Effect::Unknown && before.purposes().is_empty()
                || matches!(before.program.as_str(), "" | "export" | "unset" | "source" | ".")
        };
        let invocation = &self.line[self.at];
        !invocation.is_nested
            && !invocation.written.words.iter().any(Word::is_unknown)
            && !self.line[..self.at].iter().any(changes_the_shell)
    }
}

fn keeps_the_end(filter: &Invocation) -> bool {
    matches!(filter.program.as_str(), "tail" | "tee" | "cat")
}

/// Whether a line has a word such as "failed" or "error", other than in a count of none.
fn speaks_of_a_failure(line: &str) -> bool {
    let line = text::plain(line).to_lowercase();
    let words: Vec<_> =
        line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let is_bad =
        |word: &str| text::is_listed("fail failed failure failures failing error errors err threshold", word);
    (0..words.len())
        .any(|at| is_bad(words[at]) && words[..at].last() != Some(&"0") && words.get(at + 1) != Some(&"0"))
}

fn selection_of(invocation: &Invocation) -> Vec<String> {
    let left_out = command::left_out(&invocation.args);
    let operands =
        invocation.args.iter().filter(|word| !word.starts_with('-') && !left_out.contains(&word.as_str()));
    let mut words = vec![invocation.program.clone()];
    words.extend(operands.cloned().chain(left_out.iter().map(|value| format!("--without={value}"))));
    words
}

/// The command with its variables and wrappers, apart from `timeout`.
pub fn words_of(invocation: &Invocation) -> Vec<String> {
    let words = invocation.layers().find(|words| words[0].literal() != Some("timeout")).unwrap_or_default();
    invocation.written.assignments.iter().chain(words).map(Word::text).collect()
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::model::{Access, Coverage};

    /// A turn of shell lines, each with its outcome and output.
    pub fn timeline(calls: &[(&str, Outcome, &str)]) -> Timeline {
        let step = |(line, outcome, output): &(&str, Outcome, &str)| {
            let call = Call::new(Action::Shell { line: (*line).into(), background: false }, Access::MayWrite);
            Step::Did(Call {
                outcome: *outcome,
                output: Some((*output).into()),
                cwd: Some("/repo".into()),
                ..call
            })
        };
        Timeline::new(calls.iter().map(step).collect(), Coverage::Whole)
    }

    fn deeds(line: &str, outcome: Outcome, output: &str) -> String {
        let describe = |deed: &Deed| match deed {
            Deed::Ran(run) => format!("{:?}/{:?}", run.verdict, run.proof),
            Deed::Wrote { paths, .. } => format!("Wrote({})", paths.join(" ")),
            Deed::Unknown { .. } => "Unknown".to_owned(),
            other => format!("{other:?}"),
        };
        History::of(&timeline(&[(line, outcome, output)])).deeds().map(describe).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_run_is_green_or_red_only_when_its_own_result_shows() {
        use Outcome::{Failed, Refused, Running, Succeeded};
        let (red, green) = ("FAILED a.py::test_a\n1 failed, 2 passed in 0.1s", "3 passed in 0.1s");
        for (line, outcome, output, expected) in [
            ("cd api && timeout 9 pytest 2>&1", Succeeded, "", "Green/ExitCode"),
            ("cd api && pytest", Failed, "", "Red/ExitCode"),
            (
                "ruff check && pytest && git commit -am a",
                Succeeded,
                "",
                "Green/ExitCode Green/ExitCode Committed",
            ),
            ("pytest && ruff check", Failed, "a.py:1:1: F401 unused", "Unclear/None Unclear/None"),
            ("pytest | tail", Succeeded, red, "Red/Summary"),
            ("pytest | tail", Succeeded, green, "Green/Summary"),
            ("make test | grep passed", Succeeded, green, "Green/None"),
            ("make test | tail", Succeeded, "3 passed in 0.1s\nlint error in a.py", "Green/None"),
            (
                "go test ./... 2>&1 | tail -2",
                Succeeded,
                "ok  \tshop/a\t0.1s\n?   \tshop/b\t[no test files]",
                "Green/LastLine",
            ),
            ("go test ./... 2>&1 | tail -2", Succeeded, "ok  \tshop/b\t0.1s\nFAIL", "Red/Summary"),
            ("go test ./... | head -1", Succeeded, "ok  \tshop/a\t0.1s", "Unclear/None"),
            ("timeout 9 go test ./... | tail", Succeeded, "ok  \tshop/a\t0.1s", "Unclear/None"),
            ("pytest | grep FAIL", Failed, "", "Unclear/None"),
            ("pytest >/dev/null || true", Succeeded, "", "Unclear/None"),
            ("export ONLY=a; make test", Succeeded, "", "Green/None"),
            ("git stash; pytest; git stash pop", Succeeded, red, "Restored Red/Summary Restored"),
            ("pytest", Running, "", "Unclear/None"),
            ("pytest", Refused, "", ""),
            ("jest | tail", Succeeded, "sh: 1: jest: not found", ""),
            ("pytest -k nope | tail", Succeeded, "2 deselected in 0.01s", ""),
            ("cd src && sed -i s/a/b/ a.py; black .; frob", Succeeded, "", "Wrote(src/a.py) Wrote() Unknown"),
        ] {
            assert_eq!(deeds(line, outcome, output), expected, "{line}");
        }
    }
}
