//! What the user switches by hand: the pause, and one-stop passes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::git::Project;
use crate::support::sys::{Env, fs};
use crate::support::{store, text};

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Pause {
    pub since: Timestamp,
    pub until: Timestamp,
}

impl Pause {
    /// For one repository, or for all.
    fn file(env: &Env, only_in: Option<&Project>) -> PathBuf {
        only_in
            .map_or_else(|| env.state_dir.clone(), |project| store::project_dir(env, project))
            .join("pause.json")
    }

    /// Of those that hold in this project, the one that ends last.
    pub fn current(env: &Env, project: &Project) -> Option<Self> {
        let pauses = [None, Some(project)].map(|only_in| fs::read_json::<Self>(&Self::file(env, only_in)));
        pauses
            .into_iter()
            .flatten()
            .filter(|pause| pause.until > Timestamp::now())
            .max_by_key(|pause| pause.until)
    }

    pub fn begin(self, env: &Env, only_in: Option<&Project>) -> Result<()> {
        store::save(&Self::file(env, only_in), &self)
    }

    /// Ends those that hold in this project.
    pub fn end(env: &Env, project: &Project) -> Result<()> {
        Ok([None, Some(project)].into_iter().try_for_each(|only_in| fs::remove(&Self::file(env, only_in)))?)
    }

    pub fn describe(self) -> String {
        let left = self.until.duration_since(Timestamp::now()).unsigned_abs();
        format!("paused for another {}; `stopguard resume` ends the pause", text::duration(left))
    }
}

fn pass_file(env: &Env, project: &Project, session: Option<&str>) -> PathBuf {
    session
        .map_or_else(|| store::project_dir(env, project), |session| store::session_dir(env, session))
        .join("pass")
}

/// Lets one stop through: the given session's, or anyone's in this project.
pub fn grant_pass(env: &Env, project: &Project, session: Option<&str>, reason: &str) -> Result<()> {
    let file = pass_file(env, project, session);
    // A full disk may still have room for an empty file.
    store::write(&file, reason.as_bytes()).or_else(|_| store::write(&file, b""))
}

/// The passes that hold for any session in this project.
fn shared_pass_files(env: &Env, project: &Project) -> [PathBuf; 2] {
    [pass_file(env, project, None), env.claude_dir.join("allow-stop")]
}

/// Whether the next stop of any session in this project goes through.
pub fn has_pass(env: &Env, project: &Project) -> bool {
    shared_pass_files(env, project).iter().any(|file| file.exists())
}

/// Uses up a pass that holds for this stop, and gives its reason, which may be empty.
pub fn take_pass(env: &Env, project: &Project, session: &str) -> Option<String> {
    let take = |path: &Path| {
        let bytes = fs::read(path, fs::MB).unwrap_or(Some(Vec::new()))?;
        // Of sessions that stop together, only one succeeds in removing it.
        std::fs::remove_file(path).ok()?;
        Some(text::one_line(&encoding_rs::UTF_8.decode(&bytes).0, 300))
    };
    take(&pass_file(env, project, Some(session)))
        .or_else(|| shared_pass_files(env, project).iter().find_map(|path| take(path)))
}
