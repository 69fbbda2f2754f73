//! The user's private state folder, where stopguard keeps what it remembers. It is never in a repository.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::model::Scope;
use crate::support::git::Project;
use crate::support::sys::fs::{self, Lock};
use crate::support::sys::{Env, platform};
use crate::support::text;

/// Sessions and work trees that nothing touched for this long are forgotten.
pub const RETENTION: SignedDuration = SignedDuration::from_hours(14 * 24);

pub fn session_dir(env: &Env, session: &str) -> PathBuf {
    env.state_dir.join("sessions").join(safe_name(session))
}

/// For what all worktrees of a repository share.
pub fn project_dir(env: &Env, project: &Project) -> PathBuf {
    env.state_dir.join("projects").join(path_name(project.main_root()))
}

/// For what belongs to one work tree.
pub fn tree_dir(env: &Env, project: &Project) -> PathBuf {
    env.state_dir.join("trees").join(path_name(&project.root))
}

/// Written when a session's `ConfigChange` hook runs, which proves that the session has loaded the guard.
pub fn reload_receipt(env: &Env, session: &str, scope: Scope) -> PathBuf {
    session_dir(env, session).join(format!("reloaded-{scope}.json"))
}

pub fn path_name(path: &Path) -> String {
    text::digest(path.as_os_str().as_encoded_bytes())
}

/// An id from a payload as a file name that stays in its folder.
pub fn safe_name(id: &str) -> String {
    let is_plain =
        (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if is_plain { id.to_owned() } else { text::digest(id) }
}

pub fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, &serde_json::to_vec(value)?)
}

/// Replaces a state file in one step. It isn't synced: every reader copes with a lost one.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

pub fn write_with(path: &Path, fill: impl FnOnce(&mut std::fs::File) -> std::io::Result<()>) -> Result<()> {
    let beside = path.with_extension(format!("{}.tmp", std::process::id()));
    create_parent(path)?;
    let written = platform::create_private_file(&beside).and_then(|mut file| fill(&mut file));
    let renamed = written.and_then(|()| std::fs::rename(&beside, path));
    renamed
        .inspect_err(|_| drop(fs::remove(&beside)))
        .with_context(|| format!("can't write {}", path.display()))
}

pub fn lock(path: &Path, patience: Duration) -> Result<Lock> {
    create_parent(path)?;
    Ok(Lock::acquire(path, patience)?)
}

pub fn create_parent(path: &Path) -> Result<()> {
    let Some(dir) = path.parent() else { return Ok(()) };
    platform::create_private_dir(dir).with_context(|| format!("can't create {}", dir.display()))
}

/// Best effort: what can't be removed now is tried again at the next session's start.
pub fn prune(env: &Env) {
    let is_old = |path: &PathBuf| {
        fs::modified(path).is_some_and(|time| Timestamp::now().duration_since(time) > RETENTION)
    };
    for name in ["sessions", "trees", "runs"] {
        for dir in fs::list(&env.state_dir.join(name)).into_iter().filter(is_old) {
            let _ = std::fs::remove_dir_all(dir);
        }
    }
}
