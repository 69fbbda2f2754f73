//! stopguard: a Stop hook for Claude Code, Codex and Copilot CLI, with its installer and doctor.
//!
//! The library exists for the binary and its tests, and promises no stable interface. A module uses only
//! those in the groups below its own.

// The command line: arguments and printing.
pub mod cli;

// Commands that explain what happened.
mod audit;
pub mod doctor;

// The hook.
mod guard;

// Installing it, and finding a project's commands.
mod setup;

// What the guard works with.
pub mod agent;
mod config;

// Text in, types out.
pub mod parse;

// Shared types and plumbing.
pub mod model;
pub mod support;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(test)]
mod testing;
#[cfg(test)]
use testing::{assert_fresh, seeded};
