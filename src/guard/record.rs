//! What is kept of a session, or of one subagent, from one hook event to the next. No message text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::budget::Budget;
use crate::config::Layers;
use crate::model::Scope;
use crate::state;
use crate::state::log::CommandRun;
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
    /// A digest of each task source: the files by path, and the session's list under the empty name.
    pub task_digests: BTreeMap<String, String>,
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

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// What is said or done only once per session, and has been.
    pub told: BTreeSet<String>,
    /// Files that this session has changed in any turn.
    pub changed: BTreeSet<String>,
    pub turn: TurnMemory,
    /// The commands of this stop, for the log.
    #[serde(skip)]
    pub runs: Vec<CommandRun>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnMemory {
    pub budget: Budget,
    /// Keys of the findings that the user has been shown.
    pub shown: BTreeSet<String>,
    /// Changed files that a message has named, and weakenings that one has admitted to.
    pub disclosed: BTreeSet<String>,
    /// Task files that hold this turn.
    pub held_to: BTreeSet<String>,
    /// How much work had been done at the last promise.
    pub promised_at: Option<(usize, String)>,
    /// A command failed at an earlier stop.
    pub was_red: bool,
}

impl Record {
    /// A corrupt record is as good as none.
    pub fn load(env: &Env, session: &str, agent: Option<&str>) -> Option<Self> {
        fs::read_json(&file(env, session, agent))
    }

    pub fn save(&self, env: &Env, session: &str, agent: Option<&str>) -> Result<()> {
        state::save(&file(env, session, agent), self)
    }
}

impl Memory {
    /// True the first time in a session.
    pub fn first_time(&mut self, key: &str) -> bool {
        self.told.insert(key.to_owned())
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
