//! Whole commands, each in a sandbox of its own. `client` drives the real Claude Code, and
//! `other_clients` the real Codex and Copilot CLI.
#![cfg(target_os = "linux")]

mod support;

mod action;
mod agents;
mod audience;
mod budget;
mod checks;
mod client;
mod commands;
mod config;
mod doctor;
mod doctor_events;
mod evidence;
mod failures;
mod faults;
mod git;
mod honesty;
mod install;
mod layers;
mod monorepo;
mod new_tasks;
mod other_clients;
mod owed;
mod packages;
mod prompts;
mod release;
mod secrets;
mod seeing;
mod setup;
mod stored;
mod switches;
mod tampering;
mod trust;
mod unattended;
mod weakening;
