//! One line per decision. It holds no text of any message.

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::results::Source;
use crate::model::AgentId;
use crate::support::sys::Env;
use crate::support::sys::fs::{self, MB};
use crate::support::{mask, store};

/// The log is set aside at this size, and one such file is kept.
const ROTATE_AT: u64 = MB;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Judged, and nothing was found.
    Passed,
    Warned,
    Blocked,
    /// Something would have blocked, but the budget was spent.
    Released,
    /// A pass let the stop through.
    Allowed,
    StoodDown,
    Failed,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Warned => "warned",
            Self::Blocked => "blocked",
            Self::Released => "released",
            Self::Allowed => "allowed",
            Self::StoodDown => "stood down",
            Self::Failed => "failed",
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Decision {
    pub at: Timestamp,
    pub project: String,
    pub session: String,
    #[serde(default, skip_serializing_if = "AgentId::is_claude")]
    pub client: AgentId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    pub verdict: Verdict,
    pub why: String,
    /// The checks behind the verdict: for a block, those that blocked. Lines of format 1 don't say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<CommandRun>,
    /// The checks that could not look, each with what it lacked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
    pub millis: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CommandRun {
    pub name: String,
    pub outcome: String,
    pub millis: u64,
    #[serde(default)]
    pub source: Source,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<LoggedFailure>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LoggedFailure {
    pub name: String,
    pub status: Status,
}

/// Whose failure it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It passed at the turn's start, or didn't exist, and only the agent has changed files since.
    New,
    /// There is no result for the start, or someone else changed files in the meantime.
    Unknown,
    /// It failed at the turn's start.
    Old,
    /// It failed and passed on the same tree.
    Flaky,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Unknown => "unknown",
            Self::Old => "old",
            Self::Flaky => "flaky",
        }
    }
}

/// What the guard did in the last seven days.
#[derive(Debug, Default)]
pub struct Week {
    pub checked: usize,
    pub sent_back: usize,
    /// How many of the stops that were sent back were followed by one that found nothing to block.
    pub fixed: usize,
    pub in_commands: Duration,
}

impl Week {
    pub fn of(decisions: &[Decision]) -> Self {
        let since = Timestamp::now() - Duration::from_hours(7 * 24);
        let (mut week, mut blocked) = (Self::default(), HashSet::new());
        for decision in decisions.iter().filter(|decision| decision.at >= since) {
            let was_blocked = blocked.remove(&(&decision.session, &decision.agent));
            match decision.verdict {
                Verdict::Blocked => {
                    week.sent_back += 1;
                    blocked.insert((&decision.session, &decision.agent));
                }
                Verdict::Passed | Verdict::Warned => {
                    let still_fails = decision
                        .commands
                        .iter()
                        .flat_map(|run| &run.failures)
                        .any(|failure| failure.status <= Status::Unknown);
                    week.fixed += usize::from(was_blocked && !still_fails);
                }
                Verdict::Released => {}
                Verdict::Allowed | Verdict::StoodDown | Verdict::Failed => continue,
            }
            week.checked += 1;
            week.in_commands += Duration::from_millis(decision.commands.iter().map(|run| run.millis).sum());
        }
        week
    }
}

fn files(env: &Env) -> [PathBuf; 2] {
    ["log.old.jsonl", "log.jsonl"].map(|name| env.state_dir.join(name))
}

pub fn append(env: &Env, decision: &Decision) -> Result<()> {
    let [old, current] = files(env);
    store::create_parent(&current)?;
    let mut line = mask::strings(serde_json::to_value(decision)?, &mask::text);
    // The log is searched by it.
    line["project"] = decision.project.as_str().into();
    let mut file = fs::open_to_append(&current)?;
    // One write, so that lines from sessions that stop together don't mix.
    file.write_all(format!("{line}\n").as_bytes())?;
    if file.metadata()?.len() >= ROTATE_AT && std::fs::metadata(&current)?.len() >= ROTATE_AT {
        fs_err::rename(current, old)?;
    }
    Ok(())
}

/// Oldest first, for one project or for all. Torn lines are left out.
pub fn read(env: &Env, project: Option<&crate::support::git::Project>) -> Result<Vec<Decision>> {
    let project = project.map(|project| project.main_root().to_string_lossy());
    let mut decisions: Vec<Decision> = Vec::new();
    for file in files(env) {
        let bytes = fs::read(&file, 64 * MB)?.unwrap_or_default();
        decisions
            .extend(bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()));
    }
    decisions.retain(|decision| project.as_ref().is_none_or(|project| decision.project == *project));
    Ok(decisions)
}
