//! Whether sessions that are already open have loaded the guard.
//!
//! Touching a settings file makes each session run its `ConfigChange` hooks, with no model call. A session
//! that runs ours has loaded the file.

use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use jiff::Timestamp;

use crate::agent::claude::sessions::{self, Session};
use crate::setup::install::Target;
use crate::support::git::Project;
use crate::support::store;
use crate::support::sys::{Env, fs};

/// The client takes a change in about 1.1 s after the last write, and runs the hooks from before it.
const DEBOUNCE: Duration = Duration::from_millis(1_600);
const TIME_LIMIT: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub struct Reload {
    pub session: Session,
    pub reloaded: bool,
}

pub fn open_sessions(env: &Env, project: &Project) -> Vec<Session> {
    let is_here = |session: &Session| {
        let theirs = Project::around(&session.cwd);
        theirs.root == project.root || theirs.shares_repository_with(project)
    };
    sessions::open(env).into_iter().filter(is_here).collect()
}

pub fn check(env: &Env, project: &Project, target: &Target) -> Result<Vec<Reload>> {
    let sessions = open_sessions(env, project);
    if sessions.is_empty() {
        return Ok(Vec::new());
    }
    let file = target.settings_file();
    let age = fs_err::metadata(&file)?.modified()?.elapsed().unwrap_or_default();
    std::thread::sleep(DEBOUNCE.saturating_sub(age));
    let touched = Timestamp::now();
    fs_err::File::options().append(true).open(&file)?.file().set_modified(SystemTime::now())?;

    let has_answered = |session: &Session| {
        let receipt = store::reload_receipt(env, &session.session_id, target.scope);
        fs::read_json(&receipt).is_some_and(|at: Timestamp| at >= touched)
    };
    let deadline = Instant::now() + TIME_LIMIT;
    while !sessions.iter().all(has_answered) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(25));
    }
    Ok(sessions.into_iter().map(|session| Reload { reloaded: has_answered(&session), session }).collect())
}
