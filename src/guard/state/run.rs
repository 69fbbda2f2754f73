//! What `stopguard run` and the hooks of its client tell each other, through a folder that lasts for the run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::model::AgentId;
use crate::support::store;
use crate::support::sys::{Env, fs};

/// Names the run's folder to the client's hooks.
pub const VAR: &str = "STOPGUARD_RUN";
const ORDERS: &str = "orders.json";
const STANDING: &str = "standing.json";

/// One run that nobody attends.
#[derive(Debug, Serialize, Deserialize)]
pub struct GuardedRun {
    #[serde(skip)]
    folder: PathBuf,
    #[serde(default)]
    pub agent: AgentId,
    /// The task files to work through, from the top of the work tree.
    pub tasks: Vec<String>,
}

/// How the run stands after the last hook.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Standing {
    /// Why the last thing that the agent did has no verdict, if it has none.
    pub unjudged: Option<String>,
    /// What the last verdict left open, apart from commands.
    pub unresolved: Vec<String>,
    /// How each command ended whose last run did not pass. A later stop may not run it again.
    pub failing: BTreeMap<String, String>,
    /// What the last verdict only mentioned. A client in a script shows no notices.
    pub notices: Vec<String>,
}

impl Standing {
    /// The guard judged the run's end, and nothing is left.
    pub fn is_finished(&self) -> bool {
        self.unjudged.is_none() && self.unresolved.is_empty() && self.failing.is_empty()
    }
}

impl GuardedRun {
    pub fn begin(folder: &Path, agent: AgentId, tasks: Vec<String>) -> Result<Self> {
        let run = Self { folder: folder.to_owned(), agent, tasks };
        store::save(&folder.join(ORDERS), &run)?;
        Ok(run)
    }

    /// The run that this process is part of. A process that outlives its run is part of none.
    pub fn current(env: &Env) -> Option<Self> {
        let folder = PathBuf::from(env.var(VAR)?);
        fs::read_json(&folder.join(ORDERS)).map(|run| Self { folder, ..run })
    }

    /// `None` when no hook has run.
    pub fn standing(&self) -> Option<Standing> {
        fs::read_json(&self.folder.join(STANDING))
    }

    pub fn update(&self, change: impl FnOnce(&mut Standing)) -> Result<()> {
        let file = self.folder.join(STANDING);
        let mut standing = self.standing().unwrap_or_default();
        change(&mut standing);
        // An earlier pass must not stand for a verdict that could not be saved.
        store::save(&file, &standing).inspect_err(|_| drop(fs::remove(&file)))
    }
}
