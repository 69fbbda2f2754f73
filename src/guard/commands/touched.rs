//! The files that a verdict is due for.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::config::Globs;
use crate::support::git::RepoPath;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Touched {
    Files(BTreeSet<RepoPath>),
    /// Something may have changed, and there is no telling what.
    Everything,
}

impl Touched {
    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Files(files) if files.is_empty())
    }

    pub fn add(&mut self, more: Self) {
        match (&mut *self, more) {
            (Self::Files(files), Self::Files(more)) => files.extend(more),
            _ => *self = Self::Everything,
        }
    }

    /// An empty list matches any file.
    pub fn matches(&self, paths: &Globs) -> bool {
        match self {
            Self::Files(files) => files.iter().any(|file| paths.selects(file.as_str())),
            Self::Everything => true,
        }
    }
}

impl Default for Touched {
    fn default() -> Self {
        Self::Files(BTreeSet::new())
    }
}
