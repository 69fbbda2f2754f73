//! Times the installed hook and the audit beside their baselines, as ratios within one run.
//!
//! `cargo bench` runs everything; `cargo bench -- hooks`, `scaling` or `audit` runs one part.

#[cfg(target_os = "linux")]
mod parts;
#[cfg(target_os = "linux")]
#[path = "../../tests/it/support/sandbox.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod sandbox;

fn main() {
    #[cfg(target_os = "linux")]
    parts::run();
}
