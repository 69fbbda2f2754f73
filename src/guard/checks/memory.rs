//! What the checks remember from one stop to the next. It is stored, so it holds no message text.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::guard::checks::tampering::diff::Weakening;

/// For a session.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// What is said or done only once per session, and has been.
    told: BTreeSet<String>,
    /// Files that this session has changed in any turn.
    pub changed: BTreeSet<String>,
    /// Whether each item of the session's list, by its digest, was only to be noted.
    pub tasks_for_later: BTreeMap<String, bool>,
    /// Of turns that ended without a verdict.
    pub unjudged_weakenings: Vec<Weakening>,
    pub turn: TurnMemory,
}

/// Forgotten when a turn begins.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnMemory {
    /// Digests of the failures of unknown cause that have sent the agent back.
    pub blocked_once: BTreeSet<String>,
    pub promise: PromiseMemory,
    pub summary: SummaryMemory,
    pub tampering: TamperingMemory,
    pub tasks: TasksMemory,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PromiseMemory {
    /// The number of calls, and the tree, at the last promise.
    pub made_at: Option<(usize, String)>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SummaryMemory {
    /// Changed files that a message has named.
    pub named: BTreeSet<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TamperingMemory {
    /// Keys of the weakenings that a message has admitted to.
    pub admitted: BTreeSet<String>,
    /// A command had a new failure at an earlier stop.
    pub was_red: bool,
    /// The last stop at which each command's tests failed, by its key and its work tree.
    pub red_stops: BTreeMap<String, RedStop>,
    /// What the diff showed when the turn was last left without a verdict.
    pub unjudged: Vec<Weakening>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RedStop {
    pub failed: Vec<String>,
    /// A digest of each file that the turn had changed by then.
    pub contents: BTreeMap<String, String>,
    /// Of those that hold both code and tests, a digest of the code alone.
    #[serde(default)]
    pub code: BTreeMap<String, String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TasksMemory {
    /// Task files that hold this turn.
    pub held_to: BTreeSet<String>,
    /// The titles that were open in each task file at the turn's last stop.
    pub open_at_last_stop: BTreeMap<String, Vec<String>>,
    /// A digest of the turn's other changes at that stop.
    pub work_at_last_stop: Option<String>,
    /// The titles that were ticked while nothing else changed.
    pub ticked_alone: BTreeSet<String>,
}

impl Memory {
    pub fn forget_turn(&mut self) {
        self.unjudged_weakenings.extend(std::mem::take(&mut self.turn).tampering.unjudged);
    }

    /// True the first time in a session.
    pub fn first_time(&mut self, key: &str) -> bool {
        self.told.insert(key.to_owned())
    }
}
