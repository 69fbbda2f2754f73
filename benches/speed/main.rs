//! Measures the installed hook and the audit beside their baselines, as ratios within one run.
//!
//! `cargo bench` runs everything; `cargo bench -- hooks`, `scaling`, `messages`, `audit`, `day` or `typing` runs one part.

#[cfg(target_os = "linux")]
mod day;
#[cfg(target_os = "linux")]
mod messages;
#[cfg(target_os = "linux")]
mod parts;
#[cfg(target_os = "linux")]
#[path = "../../tests/it/support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;
#[cfg(target_os = "linux")]
mod typing;

fn main() {
    #[cfg(target_os = "linux")]
    parts::run();
}
