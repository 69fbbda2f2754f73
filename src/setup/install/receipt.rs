//! The record of an install: where it is, and what was there before.
//!
//! Uninstall works without a receipt, but then it also removes containers and folders that were empty before.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Target;
use super::settings_edit::Before;
use crate::setup::transaction::{Change, Kind};
use crate::support::store;
use crate::support::sys::{Env, fs};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub version: u32,
    pub target: Target,
    pub installed_at: Timestamp,
    #[serde(default)]
    pub settings: Before,
    /// Folders that were there, and empty.
    #[serde(default)]
    pub empty_folders: Vec<PathBuf>,
    #[serde(default)]
    pub config: ConfigOrigin,
    /// Set for local entries that only carry the project install in this folder into its subfolders.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extends: Option<PathBuf>,
    /// The repositories whose `tasks.require` is served by these user-scope entries.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub task_entry_for: Vec<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ConfigOrigin {
    /// `init` wrote content with this digest.
    Written(String),
    /// It was there before.
    Users,
    /// It came with someone else's install.
    #[default]
    Unknown,
}

impl Receipt {
    pub fn file(env: &Env, target: &Target) -> PathBuf {
        let agent = if target.agent.is_claude() { String::new() } else { format!("{}-", target.agent.key()) };
        folder(env).join(format!("{agent}{}-{}.json", target.scope, store::path_name(&target.root)))
    }

    pub fn load(env: &Env, target: &Target) -> Option<Self> {
        fs::read_json(&Self::file(env, target))
    }

    pub fn all(env: &Env) -> Vec<Self> {
        fs::read_json_files(&folder(env))
    }

    /// The change that makes this the receipt of an install.
    pub fn as_change(&self, env: &Env, target: &Target) -> Result<Change> {
        Ok(Change::of(Self::file(env, target), Kind::Receipt)?.to(Some(serde_json::to_vec_pretty(self)?)))
    }
}

fn folder(env: &Env) -> PathBuf {
    env.state_dir.join("installs")
}
