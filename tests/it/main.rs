//! Whole commands, each in a sandbox of its own. `client` drives the real Claude Code, and
//! `other_clients` the real Codex and Copilot CLI.

mod support;

mod action;
// stopguard guards Codex and Copilot CLI on Unix only.
#[cfg(unix)]
mod agents;
mod audience;
mod budget;
mod checks;
#[cfg(target_os = "linux")]
mod client;
mod commands;
mod config;
mod doctor;
mod doctor_events;
mod evidence;
mod failures;
mod faults;
mod following;
mod git;
mod honesty;
mod install;
mod layers;
mod monorepo;
mod new_tasks;
mod old_failures;
#[cfg(target_os = "linux")]
mod other_clients;
mod owed;
#[cfg(unix)]
mod packages;
#[cfg(unix)]
mod prompts;
mod questions;
#[cfg(unix)]
mod release;
mod secrets;
mod seeing;
mod setup;
mod stale;
mod stored;
mod switches;
mod tampering;
mod told;
mod trust;
mod unattended;
mod unseen;
mod weakening;
