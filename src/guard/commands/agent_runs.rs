//! Finds the runs of the agent's own that prove as much as ours would. In any doubt there is none.

use std::path::Path;

use jiff::Timestamp;

use super::attempt;
use super::history::{self, AgentRun, Deed, History, Proof, Verdict};
use crate::config::Command;
use crate::guard::state::results::{End, Past, RunResult, Source, is_named};
use crate::parse::command;
use crate::parse::output::Report;
use crate::parse::shell::Join;
use crate::support::git::RepoPath;
use crate::support::sys::fs;

/// Which of a turn's trees a run was made on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RanOn {
    Start,
    /// A tree that is gone.
    Between,
    Now,
}

/// `changed` are the files that differ from the turn's start, whoever changed them. The results have no tree yet.
pub fn find(
    command: &Command,
    root: &Path,
    history: &History,
    changed: &[&RepoPath],
    past: &Past,
) -> Vec<(RanOn, RunResult)> {
    let Some(words) = words_of(command).filter(|_| history.is_whole) else { return Vec::new() };
    let folder = fs::resolve(&command.folder(root));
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
    let mut found = Vec::new();
    for (at, event) in history.events.iter().enumerate() {
        let Deed::Ran(run) = &event.deed else { continue };
        let is_the_command =
            run.words == words && run.folder.as_ref().is_some_and(|own| fs::resolve(own) == folder);
        let Some((started, ended)) = run.started.zip(event.ended).filter(|_| is_the_command) else {
            continue;
        };
        let is_last = !history.events[at..].iter().any(|event| may_change_it(&event.deed));
        let is_first = !history.events[..=at].iter().any(|event| may_change_it(&event.deed));
        let ran_on = if is_last && times.iter().all(|time| *time < started) {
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

/// `None` for a command that is more than one program, apart from a pipe.
fn words_of(command: &Command) -> Option<Vec<String>> {
    let line = command::read(&command.run);
    let (first, rest) = line.split_first()?;
    let is_one_program =
        rest.iter().all(|next| next.written.join == Join::Pipe && next.effect() == command::Effect::Reads);
    (is_one_program && !command.takes_files()).then(|| history::words_of(first))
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
