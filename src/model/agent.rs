//! The coding agents that the guard serves.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum AgentId {
    /// Claude Code
    #[default]
    Claude,
    /// Codex CLI
    Codex,
    /// GitHub Copilot CLI
    Copilot,
}

impl AgentId {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Copilot];

    /// Its name in flags and files, which is also the name of its program.
    pub fn key(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Copilot => "copilot",
        }
    }

    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.key() == key)
    }

    /// Stored files leave Claude Code unnamed, as format 1 did.
    pub fn is_claude(&self) -> bool {
        *self == Self::Claude
    }
}

impl fmt::Display for AgentId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Copilot => "Copilot CLI",
        })
    }
}
