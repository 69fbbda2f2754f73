//! The arguments of `init`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::model::{AgentId, Scope};

#[derive(Debug, Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Init {
    /// The agent to guard; may be repeated [default: claude]
    #[arg(long)]
    pub agent: Vec<AgentId>,
    /// Whose settings get the guard
    #[arg(long)]
    pub scope: Option<Scope>,
    /// Ask nothing, and take the defaults
    #[arg(long, short)]
    pub yes: bool,
    /// Show the changes, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// The one command that must pass, instead of those found; "" for none
    #[arg(long, value_name = "CMD", value_hint = ValueHint::CommandString)]
    pub test: Option<String>,
    /// A task file to hold the agent to; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub tasks: Vec<PathBuf>,
    /// Make every check block
    #[arg(long)]
    pub strict: bool,
    /// Skip the proof that it fires
    #[arg(long)]
    pub no_verify: bool,
}
