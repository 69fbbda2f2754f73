//! Runs the checks on each work tree of a stop.

use std::cell::OnceCell;
use std::time::Instant;

use anyhow::Result;

use super::gather::{self, ChangedTree};
use super::live::Live;
use super::transcript::Transcript;
use super::turn::Turn;
use crate::config::Config;
use crate::guard::checks::{self, CheckId, Finding, Memory, Results};
use crate::guard::commands::Run;
use crate::guard::worktree::changes::Changes;
use crate::parse::message::{self, Ending};

/// Of files that a session has changed, so many are remembered.
const CHANGED_LIMIT: usize = 2_000;

pub fn run(
    turn: &mut Turn,
    config: &Config,
    trees: &[ChangedTree],
    transcript: &Transcript,
    deadline: Instant,
) -> Result<(Results, Vec<Run>)> {
    let mut memory = std::mem::take(&mut turn.record.memory);
    let (message, runs) = (turn.stop.message.as_deref(), OnceCell::new());
    let ending = message.map_or(Ending::Done, |message| message::ending(message, &config.promise.phrases));
    let mut all = Results::default();
    // The first comes last, since the message may name a file that was changed in another.
    for (index, changed) in trees.iter().enumerate().rev() {
        let is_first_tree = index == 0;
        let has_own_diff =
            changed.tree.has_changes() && changed.tree.project.shares_repository_with(turn.project);
        if is_first_tree || has_own_diff {
            let evidence = Live {
                agent: turn.hook.request.agent,
                env: turn.hook.env,
                tree: &changed.tree,
                place: changed.place.as_deref(),
                is_first_tree,
                session: turn.hook.session(),
                role: turn.role,
                start: &turn.start,
                message,
                ending: ending.clone(),
                pending: turn.stop.pending,
                transcript,
                deadline,
                run_commands: &|| gather::run_commands(turn, trees, transcript, deadline),
                recall_runs: &|| gather::recall_runs(turn, changed),
                runs: &runs,
            };
            let results = checks::run(&evidence, config, &mut memory)?;
            all.findings.extend(results.findings.into_iter().map(|finding| placed(finding, changed)));
            all.skipped.extend(results.skipped);
        }
        note_changed(changed, &mut memory);
    }
    all.findings.sort_by_key(|finding| finding.check);
    turn.record.memory = memory;
    Ok((all, runs.into_inner().unwrap_or_default()))
}

/// A command's finding knows its work tree already.
fn placed(mut finding: Finding, changed: &ChangedTree) -> Finding {
    if finding.check == CheckId::Command {
        return finding;
    }
    if let (Some(place), Some(_)) = (&changed.place, &finding.file) {
        finding.heading = format!("{} (in {place})", finding.heading);
    }
    Finding { place: changed.place.clone(), ..finding }
}

fn note_changed(changed: &ChangedTree, memory: &mut Memory) {
    let ignored = changed.tree.unseen.iter().map(|(path, _)| path.as_str());
    let paths = changed.tree.changes.iter().flat_map(Changes::paths).chain(ignored);
    let room = CHANGED_LIMIT.saturating_sub(memory.changed.len());
    memory.changed.extend(paths.take(room).map(str::to_owned));
}
