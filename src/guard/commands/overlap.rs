//! Tells whether a run had another of ours beside it in the same repository, and lets one run alone.
//!
//! Two suites can fail each other over a port or a database, also from different worktrees.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::support::git::Project;
use crate::support::store;
use crate::support::sys::process::Cancel;
use crate::support::sys::{Env, fs};

/// A run waits so long for another that wants to be alone.
const PATIENCE: Duration = Duration::from_secs(30);

/// Held while commands run. Where the state can't be written, nothing is known of other runs.
pub struct Slot {
    /// Every run holds a lock on this file, and adds a byte to it when it starts.
    file: Option<File>,
    length_at_start: u64,
    found_another: bool,
}

impl Slot {
    pub fn beside_others(env: &Env, project: &Project, is_cancelled: &Cancel) -> Self {
        let file = open(env, project);
        let found_another = file.as_ref().is_some_and(|file| file.try_lock().is_err());
        if let Some(file) = &file {
            if !found_another {
                // Nobody is counting, so the file can start again.
                let _ = file.set_len(0).and_then(|()| file.unlock());
            }
            wait_until(Instant::now() + PATIENCE, is_cancelled, || file.try_lock_shared().is_ok());
        }
        Self::start(file, found_another)
    }

    /// Waits for the other runs to end, but not past the deadline.
    pub fn alone(env: &Env, project: &Project, deadline: Instant, is_cancelled: &Cancel) -> Self {
        let file = open(env, project);
        if let Some(file) = &file {
            wait_until(deadline, is_cancelled, || file.try_lock().is_ok());
        }
        Self::start(file, false)
    }

    fn start(file: Option<File>, found_another: bool) -> Self {
        let mut slot = Self { file, length_at_start: 0, found_another };
        slot.length_at_start = slot.length() + 1;
        if let Some(mut file) = slot.file.as_ref() {
            let _ = std::io::Write::write_all(&mut file, b".");
        }
        slot
    }

    pub fn had_company(&self) -> bool {
        self.found_another || self.length() > self.length_at_start
    }

    fn length(&self) -> u64 {
        self.file.as_ref().and_then(|file| file.metadata().ok()).map_or(0, |meta| meta.len())
    }
}

fn open(env: &Env, project: &Project) -> Option<File> {
    let path: PathBuf = store::project_dir(env, project).join("runs.lock");
    store::create_parent(&path).ok()?;
    Some(fs::open_to_append(&path).ok()?.into_parts().0)
}

fn wait_until(deadline: Instant, is_cancelled: &Cancel, is_done: impl Fn() -> bool) {
    while !is_done() && Instant::now() < deadline && !is_cancelled() {
        std::thread::sleep(Duration::from_millis(10));
    }
}
