//! What the user has approved in a repository. Only digests are stored.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::support::git::Project;
use crate::support::store;
use crate::support::sys::{Env, fs};

/// A name, and the SHA-256 of what it stands for.
pub type Digests = BTreeSet<(String, String)>;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Approval {
    /// Format 1 names the commands alone, and stands for the rest of their config as well.
    CommandsOnly(Digests),
    Whole {
        version: u32,
        commands: Digests,
        files: Digests,
    },
}

impl Approval {
    pub fn new(commands: Digests, files: Digests) -> Self {
        Self::Whole { version: 2, commands, files }
    }

    pub fn load(env: &Env, project: &Project) -> Option<Self> {
        fs::read_json(&file(env, project))
    }

    pub fn save(&self, env: &Env, project: &Project) -> Result<()> {
        store::save(&file(env, project), self)
    }

    pub fn has_command(&self, digest: &(String, String)) -> bool {
        let (Self::CommandsOnly(commands) | Self::Whole { commands, .. }) = self;
        commands.contains(digest)
    }

    pub fn has_file(&self, digest: &(String, String)) -> bool {
        match self {
            Self::CommandsOnly(_) => true,
            Self::Whole { files, .. } => files.contains(digest),
        }
    }
}

fn file(env: &Env, project: &Project) -> PathBuf {
    store::project_dir(env, project).join("trusted.json")
}
