//! Finds the runs of the agent's own that prove as much as ours would. In any doubt there is none.

use std::cell::LazyCell;
use std::path::Path;

use jiff::Timestamp;

use super::attempt;
use super::history::{self, AgentRun, Deed, History, Proof, Verdict};
use crate::config::Command;
use crate::guard::state::results::{End, Past, RunResult, Source, is_named};
use crate::parse::command::{self, Effect, Invocation, Purpose, Role};
use crate::parse::output::Report;
use crate::parse::shell::Join;
use crate::setup::detect;
use crate::support::git::{Project, RepoPath};
use crate::support::sys::fs;

/// Which of a turn's trees a run was made on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RanOn {
    Start,
    /// A tree that is gone.
    Between,
    Now,
}

/// `changed` are the files that differ from the turn's start, whoever changed them. `needs_a_build` says that a
/// build runs before the command. The results have no tree yet.
pub fn find(
    command: &Command,
    root: &Path,
    history: &History,
    changed: &[&RepoPath],
    needs_a_build: bool,
    past: &Past,
) -> Vec<(RanOn, RunResult)> {
    let line = command::read(&command.run);
    let Some(program) = only_program(&line).filter(|_| history.is_whole && !command.takes_files()) else {
        return Vec::new();
    };
    let Some(folder) = program.shell_folder() else { return Vec::new() };
    let (words, folder) = (history::words_of(program), fs::resolve(&command.folder(root).join(folder)));
    let mut times: Vec<_> = changed
        .iter()
        .filter(|path| command.paths.selects(path.as_str()))
        .map(|path| last_change(&path.under(root)))
        .collect();
    let may_change_it = |deed: &Deed| match deed {
        Deed::Wrote { paths, .. } => {
            paths.is_empty() || paths.iter().any(|path| bears_on(command, root, path))
        }
        Deed::Restored | Deed::Unknown { .. } => true,
        Deed::Ran(run) => run.updates_snapshots,
        Deed::Committed | Deed::Heard => false,
    };
    // A file that was changed and then put back is in no diff.
    for deed in history.deeds() {
        if let Deed::Wrote { paths, .. } = deed {
            times.extend(
                paths
                    .iter()
                    .filter(|path| bears_on(command, root, path))
                    .filter_map(|path| fs::changed(&root.join(path))),
            );
        }
    }
    // A script may fail after its tests have passed, and a pipe hides that.
    let ends_with_its_tests = LazyCell::new(|| {
        matches!(program.role, Role::Check(_)) || detect::ends_with_tests(&Project::around(root), command)
    });
    let mut found = Vec::new();
    for (at, event) in history.events.iter().enumerate() {
        let Deed::Ran(run) = &event.deed else { continue };
        let is_the_command =
            run.words == words && run.folder.as_ref().is_some_and(|own| fs::resolve(own) == folder);
        let Some((started, ended)) = run.started.zip(event.ended).filter(|_| is_the_command) else {
            continue;
        };
        if run.verdict == Verdict::Green && run.proof == Proof::Summary && !*ends_with_its_tests {
            continue;
        }
        let since_the_last_change =
            history.events[..at].iter().rev().take_while(|event| !may_change_it(&event.deed));
        let is_built = !needs_a_build || since_the_last_change.map(|event| &event.deed).any(is_a_build);
        let is_last = !history.events[at..].iter().any(|event| may_change_it(&event.deed));
        let is_first = !history.events[..=at].iter().any(|event| may_change_it(&event.deed));
        let ran_on = if is_last && is_built && times.iter().all(|time| *time < started) {
            RanOn::Now
        } else if is_first && times.iter().all(|time| *time > ended) {
            RanOn::Start
        } else {
            RanOn::Between
        };
        let took = ended.duration_since(started).unsigned_abs();
        found.extend(
            result_of(run, root, past)
                .map(|result| (ran_on, RunResult { at: ended, took, source: Source::Agent, ..result })),
        );
    }
    found
}

/// `None` for a line that is more than one program, apart from `cd` and a pipe.
fn only_program(line: &[Invocation]) -> Option<&Invocation> {
    let moves = line.iter().take_while(|invocation| invocation.program == "cd").count();
    let (program, rest) = line[moves..].split_first()?;
    let only_filters = |next: &Invocation| next.written.join == Join::Pipe && next.effect() == Effect::Reads;
    rest.iter().all(only_filters).then_some(program)
}

fn is_a_build(deed: &Deed) -> bool {
    matches!(deed, Deed::Ran(run) if run.purposes.contains(&Purpose::Build) && run.verdict != Verdict::Red)
}

fn bears_on(command: &Command, root: &Path, written: &str) -> bool {
    let path = root.join(written);
    path.strip_prefix(root).is_ok_and(|path| command.paths.selects(&path.to_string_lossy()))
}

/// For a file that is gone, the last change to its folder.
fn last_change(path: &Path) -> Timestamp {
    path.ancestors().find_map(fs::changed).unwrap_or(Timestamp::MAX)
}

fn result_of(run: &AgentRun, root: &Path, past: &Past) -> Option<RunResult> {
    let mut report = Report::clone(&run.report);
    report.make_relative_to(root);
    // A pipe may have cut off the summaries of earlier suites.
    let last_tally = past.results.iter().rev().find_map(|result| result.tally);
    let has_every_test = report.tally.zip(last_tally).is_some_and(|(now, last)| now.total() >= last.total());
    match (run.verdict, run.proof) {
        (Verdict::Green, Proof::ExitCode | Proof::LastLine) if !report.has_failed_tests() => {
            Some(attempt::result_of(End::Passed, report))
        }
        (Verdict::Green, Proof::Summary) if has_every_test && report.is_complete => {
            Some(attempt::result_of(End::Passed, report))
        }
        (Verdict::Red, Proof::ExitCode | Proof::Summary) if report.never_started.is_none() => {
            let has_all = report.tally.is_some()
                && (run.proof == Proof::ExitCode || has_every_test || last_tally.is_none());
            let result = attempt::result_of(End::Failed(Some(1)), report);
            // A failure without a name is known by the whole output, which the client has cut or framed.
            (has_all && result.failures.iter().all(|failure| is_named(&failure.name))).then_some(result)
        }
        _ => None,
    }
}
