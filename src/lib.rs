//! stopguard: a Stop hook for Claude Code, Codex and Copilot CLI, with its installer and doctor.
//!
//! The library exists for the binary and its tests, and promises no stable interface. A module uses only
//! those in the groups below its own.

// Commands: all printing and prompting.
pub mod cli;
mod ui;

// Work that returns data.
mod audit;
mod detect;
mod doctor;
mod upgrade;
pub mod verify;

// The two halves of the product.
mod guard;
mod install;

// What is found in a turn.
mod checks;

// The project's commands, and what is remembered of them.
mod gate;

// Work trees, and changes to the user's files.
mod transaction;
mod worktree;

// Outside formats and stored state, as types.
mod agent;
pub mod claude;
mod config;
mod git;
pub mod prose;
mod runner;
mod state;
pub mod tasklist;
pub mod transcript;
mod weakening;

// Shared types and plumbing.
mod diagnostic;
pub mod json;
mod mask;
pub mod model;
mod shell;
mod sys;
mod text;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(test)]
mod testing;
#[cfg(test)]
use testing::{assert_fresh, seeded};
