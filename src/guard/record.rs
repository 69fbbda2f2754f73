//! What is kept of a session, or of one subagent, from one hook event to the next. No message text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::lifecycle::Stage;
use super::task_sources::TaskDigests;
use crate::checks::{Memory, TurnMemory};
use crate::config::Layers;
use crate::model::Scope;
use crate::state;
use crate::sys::{Env, fs};
use crate::worktree::snapshot::{Copies, Snapshot};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// When each scope's prompt hook last ran.
    pub seen: BTreeMap<Scope, Timestamp>,
    pub start: Option<Start>,
    pub phase: Phase,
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
    pub root: PathBuf,
    /// The transcript's length.
    pub offset: Option<u64>,
    pub snapshot: Option<Snapshot>,
    pub layers: Layers,
    pub tasks: TaskDigests,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    Running,
    /// The agent stopped to wait for background work, and has not been judged. `has_work` says that
    /// files have changed, or that an agent may still change some.
    Deferred { has_work: bool },
    /// The work tree and the transcript's length as they were left.
    Ended { snapshot: Option<Snapshot>, offset: u64 },
}

impl Record {
    /// A corrupt record is as good as none.
    pub fn load(env: &Env, session: &str, agent: Option<&str>) -> Option<Self> {
        fs::read_json(&file(env, session, agent))
    }

    pub fn stage(&self) -> Stage {
        if self.start.as_ref().is_none_or(|start| start.at.is_none()) {
            return Stage::NoTurn;
        }
        match self.phase {
            Phase::Running => Stage::Running,
            Phase::Deferred { has_work: true } => Stage::Waiting,
            Phase::Deferred { has_work: false } => Stage::Idle,
            Phase::Ended { .. } => Stage::Ended,
        }
    }

    /// Forgets what only holds within a turn.
    pub fn forget_turn(&mut self) {
        (self.memory.turn, self.budget, self.shown) =
            (TurnMemory::default(), Budget::default(), BTreeSet::new());
    }

    pub fn save(&self, env: &Env, session: &str, agent: Option<&str>) -> Result<()> {
        state::save(&file(env, session, agent), self)
    }
}

pub fn copies(env: &Env, session: &str) -> Copies {
    Copies(state::session_dir(env, session).join("copies"))
}

fn file(env: &Env, session: &str, agent: Option<&str>) -> PathBuf {
    let name = agent
        .map_or_else(|| "turn.json".to_owned(), |agent| format!("agent-{}.json", state::safe_name(agent)));
    state::session_dir(env, session).join(name)
}
