//! Runs the checks on each work tree of a stop.

use std::cell::OnceCell;
use std::time::Instant;

use anyhow::Result;

use super::case::Case;
use super::gather::{self, Subject};
use super::live::Live;
use super::transcript::Transcript;
use crate::config::Config;
use crate::guard::checks::{self, CheckId, Finding, Memory, Results};
use crate::guard::commands::Run;
use crate::guard::worktree::changes::Changes;
use crate::parse::message::{self, Ending};

/// Of files that a session has changed, so many are remembered.
const CHANGED_LIMIT: usize = 2_000;

pub fn run(
    case: &mut Case,
    config: &Config,
    subjects: &[Subject],
    transcript: &Transcript,
    deadline: Instant,
) -> Result<(Results, Vec<Run>)> {
    let mut memory = std::mem::take(&mut case.record.memory);
    let (message, runs) = (case.stop.message.as_deref(), OnceCell::new());
    let ending = message.map_or(Ending::Done, |message| message::ending(message, &config.promise.phrases));
    let mut all = Results::default();
    // The first comes last, since the message may name a file that was changed in another.
    for (index, subject) in subjects.iter().enumerate().rev() {
        let is_first_tree = index == 0;
        let has_own_diff =
            subject.tree.has_changes() && subject.tree.project.shares_repository_with(case.project);
        if is_first_tree || has_own_diff {
            let turn = Live {
                agent: case.hook.request.agent,
                env: case.hook.env,
                tree: &subject.tree,
                place: subject.place.as_deref(),
                is_first_tree,
                session: case.hook.session(),
                role: case.role,
                start: &case.start,
                message,
                ending: ending.clone(),
                pending: case.stop.pending,
                transcript,
                deadline,
                run_commands: &|| gather::run_commands(case, subjects, transcript, deadline),
                recall_runs: &|| gather::recall_runs(case, subject),
                runs: &runs,
            };
            let results = checks::run(&turn, config, &mut memory)?;
            all.findings.extend(results.findings.into_iter().map(|finding| placed(finding, subject)));
            all.skipped.extend(results.skipped);
        }
        note_changed(subject, &mut memory);
    }
    all.findings.sort_by_key(|finding| finding.check);
    case.record.memory = memory;
    Ok((all, runs.into_inner().unwrap_or_default()))
}

/// A command's finding knows its work tree already.
fn placed(mut finding: Finding, subject: &Subject) -> Finding {
    if finding.check == CheckId::Command {
        return finding;
    }
    if let (Some(place), Some(_)) = (&subject.place, &finding.file) {
        finding.heading = format!("{} (in {place})", finding.heading);
    }
    Finding { place: subject.place.clone(), ..finding }
}

fn note_changed(subject: &Subject, memory: &mut Memory) {
    let ignored = subject.tree.unseen.iter().map(|(path, _)| path.as_str());
    let paths = subject.tree.changes.iter().flat_map(Changes::paths).chain(ignored);
    let room = CHANGED_LIMIT.saturating_sub(memory.changed.len());
    memory.changed.extend(paths.take(room).map(str::to_owned));
}
