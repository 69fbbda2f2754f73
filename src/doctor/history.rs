//! Reads what the client recorded about hooks in this project's recent sessions.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use crate::agent;
use crate::agent::claude::transcript::HookLines;
use crate::agent::transcript::{self, Entry, HookOutcome, probe};
use crate::model::AgentId;
use crate::support::git::Project;
use crate::support::sys::{Env, fs};

const PERIOD: SignedDuration = SignedDuration::from_hours(14 * 24);
/// How much is read in all, however long the history is.
const BUDGET: u64 = 64 * fs::MB;
/// How much is read from the end of one transcript, so that a long session leaves room for others.
const BUDGET_PER_FILE: u64 = 16 * fs::MB;

/// One run of one hook.
pub struct Record {
    pub at: Timestamp,
    pub run: HookOutcome,
}

/// The oldest comes first.
pub fn read(env: &Env, project: &Project) -> Vec<Record> {
    let since = Timestamp::now() - PERIOD;
    let mut records = Vec::new();
    // A resumed session may repeat the records of an earlier one.
    let mut seen = HashSet::new();
    let mut budget = BUDGET;
    for file in newest_first(env, project, since) {
        budget -= read_end(&file, budget.min(BUDGET_PER_FILE), &mut seen, &mut records).unwrap_or(0);
        if budget == 0 {
            break;
        }
    }
    records.retain(|record| record.at >= since);
    records.sort_by_key(|record| record.at);
    records
}

fn newest_first(env: &Env, project: &Project, since: Timestamp) -> Vec<PathBuf> {
    let mut files = agent::of(AgentId::Claude).transcripts(env, &[project.main_root(), &project.root]);
    files.retain(|file| fs::modified(file) >= Some(since));
    let subagents = files
        .iter()
        .flat_map(|session| fs::list_with_extension(&session.with_extension("").join("subagents"), "jsonl"));
    files.extend(subagents.collect::<Vec<_>>());
    files.sort_by_cached_key(|file| Reverse(fs::modified(file)));
    files
}

/// Adds the records in a file's last `limit` bytes. Returns how many bytes that was.
fn read_end(path: &Path, limit: u64, seen: &mut HashSet<String>, records: &mut Vec<Record>) -> Option<u64> {
    let length = path.metadata().ok()?.len().min(limit);
    transcript::read(&mut HookLines, probe::open_end(path, length)?.take(length), |entry, context| {
        let Some(at) = context.time() else { return };
        if context.uuid.is_none_or(|uuid| seen.insert(uuid.to_owned())) {
            records.extend(runs_in(entry, context.sidechain).into_iter().map(|run| Record { at, run }));
        }
    })
    .ok()?;
    Some(length)
}

fn runs_in(entry: Entry, is_subagent: bool) -> Vec<HookOutcome> {
    let stop = if is_subagent { "SubagentStop" } else { "Stop" };
    match entry {
        // The summary of a stop has the times of all its hooks, so these would count twice.
        Entry::HookOutcome(run) if run.event == stop => vec![HookOutcome { millis: None, ..run }],
        Entry::HookOutcome(run) => vec![run],
        Entry::StopHooks(runs) => runs
            .into_iter()
            .map(|run| HookOutcome {
                event: stop.to_owned(),
                command: Some(run.command),
                millis: run.duration_ms,
                ..HookOutcome::default()
            })
            .collect(),
        _ => Vec::new(),
    }
}
