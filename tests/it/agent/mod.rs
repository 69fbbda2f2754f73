//! The agents. `client` drives the real Claude Code, and `other_clients` the real Codex and Copilot CLI.

#[cfg(target_os = "linux")]
mod client;
// stopguard guards Codex and Copilot CLI on Unix only.
#[cfg(unix)]
mod codex_and_copilot;
#[cfg(target_os = "linux")]
mod other_clients;
