//! The checks. A new one is a file here and a line in [`ALL`].

pub mod command;
mod promise;
mod summary;
mod tampering;
pub mod tasks;

use anyhow::Result;

use super::Finding;
use super::record::Memory;
use super::turn::Turn;
use crate::sys::process;

type Check = fn(&Turn, &mut Memory) -> Result<Vec<Finding>>;

/// Commands come last, because they can write to the files that the others read.
const ALL: &[Check] = &[tampering::check, tasks::check, promise::check, summary::check, command::check];

/// A check that fails is the user's notice, and doesn't stop the others.
pub fn run(turn: &Turn, memory: &mut Memory) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for check in ALL {
        match check(turn, memory) {
            Ok(found) => findings.extend(found),
            Err(error) if process::is_interruption(&error) => return Err(error),
            Err(error) => findings.push(Finding::notice("a check could not be made", &format!("{error:#}"))),
        }
    }
    findings.sort_by_key(|finding| finding.check != "command");
    Ok(findings)
}
