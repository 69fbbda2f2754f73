//! What is kept of a session, or of one subagent, from one hook event to the next. No message text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::lifecycle::Stage;
use super::task_sources::TaskDigests;
use crate::config::Layers;
use crate::guard::checks::Memory;
use crate::guard::commands::Touched;
use crate::guard::worktree::copies::Copies;
use crate::guard::worktree::provenance::WorkingTimes;
use crate::guard::worktree::snapshot::Snapshot;
use crate::model::Scope;
use crate::support::git::RepoPath;
use crate::support::store;
use crate::support::sys::{Env, fs};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// When each scope's prompt hook last ran.
    pub seen: BTreeMap<Scope, Timestamp>,
    pub start: Option<Start>,
    pub phase: Phase,
    /// By their tops: the work trees of this turn, and any with unchecked work.
    pub trees: BTreeMap<PathBuf, TreeRecord>,
    pub times: WorkingTimes,
    /// Some call of this session may have written, so a job that it started may write too.
    pub has_written: bool,
    /// Another agent that may write has been at work since the last verdict. Its calls can't be seen.
    pub has_delegated: bool,
    /// When our own commands ran in this turn, while the agent waited.
    pub our_runs: Vec<(Timestamp, Timestamp)>,
    /// A commit of unchecked work has been refused in this turn.
    pub has_refused_a_commit: bool,
    pub memory: Memory,
    pub budget: Budget,
    /// Keys of the findings that the user has been shown in this turn.
    pub shown: BTreeSet<String>,
}

/// Where a turn began.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    /// `None` when no prompt was seen.
    pub at: Option<Timestamp>,
    pub prompt_id: Option<String>,
    /// Background work began the turn, and no person.
    pub is_wake: bool,
    pub root: PathBuf,
    /// The transcript's length.
    pub offset: Option<u64>,
    pub layers: Layers,
    pub tasks: TaskDigests,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TreeRecord {
    pub at_start: Option<Snapshot>,
    /// As the last verdict left it.
    pub at_end: Option<Snapshot>,
    /// The files that an earlier stop of this turn found to be the agent's.
    pub agents_files: BTreeSet<RepoPath>,
    pub unchecked: Unchecked,
}

/// The work of earlier turns that got no verdict, as after Esc.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Unchecked {
    pub files: Touched,
    /// The tree at the start of those turns, oldest first.
    pub starts: Vec<Snapshot>,
    /// When the first of them began.
    pub began: Option<Timestamp>,
    /// The files that someone else has changed since then.
    pub changed_by_others: BTreeSet<RepoPath>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    Running,
    Suspended,
    /// With the transcript's length as it was left.
    Ended {
        offset: u64,
        at: Timestamp,
    },
}

impl Unchecked {
    pub fn is_nothing(&self) -> bool {
        self.files.is_nothing()
    }
}

impl Record {
    /// A corrupt record is as good as none.
    pub fn load(env: &Env, session: &str, agent: Option<&str>) -> Option<Self> {
        fs::read_json(&file(env, session, agent))
    }

    pub fn save(&self, env: &Env, session: &str, agent: Option<&str>) -> Result<()> {
        store::save(&file(env, session, agent), self)
    }

    pub fn began(&self) -> Option<Timestamp> {
        self.start.as_ref()?.at
    }

    pub fn stage(&self) -> Stage {
        match self.phase {
            _ if self.began().is_none() => Stage::NoTurn,
            Phase::Running => Stage::Running,
            Phase::Suspended => Stage::Suspended,
            Phase::Ended { .. } => Stage::Ended,
        }
    }

    /// Forgets what only holds within a turn.
    pub fn forget_turn(&mut self) {
        self.memory.forget_turn();
        self.our_runs.clear();
        self.has_refused_a_commit = false;
        (self.budget, self.shown) = (Budget::default(), BTreeSet::new());
    }
}

pub fn copies(env: &Env, session: &str) -> Copies {
    Copies(store::session_dir(env, session).join("copies"))
}

fn file(env: &Env, session: &str, agent: Option<&str>) -> PathBuf {
    let name = agent
        .map_or_else(|| "turn.json".to_owned(), |agent| format!("agent-{}.json", store::safe_name(agent)));
    store::session_dir(env, session).join(name)
}
