//! What the user switches by hand: the pause, one-stop passes, and trust in a repository's commands.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::git::Project;
use crate::sys::{Env, fs};
use crate::text;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Pause {
    pub since: Timestamp,
    pub until: Timestamp,
}

impl Pause {
    fn file(env: &Env) -> PathBuf {
        env.state_dir.join("pause.json")
    }

    pub fn current(env: &Env) -> Option<Self> {
        fs::read_json(&Self::file(env)).filter(|pause: &Self| pause.until > Timestamp::now())
    }

    pub fn begin(self, env: &Env) -> Result<()> {
        super::save(&Self::file(env), &self)
    }

    pub fn end(env: &Env) -> Result<()> {
        Ok(fs::remove(&Self::file(env))?)
    }

    pub fn describe(self) -> String {
        let left = self.until.duration_since(Timestamp::now()).unsigned_abs();
        format!("paused for another {}; `stopguard resume` ends the pause", text::duration(left))
    }
}

fn pass_file(env: &Env, project: &Project, session: Option<&str>) -> PathBuf {
    session
        .map_or_else(|| super::project_dir(env, project), |session| super::session_dir(env, session))
        .join("pass")
}

/// Lets one stop through: the given session's, or anyone's in this project.
pub fn grant_pass(env: &Env, project: &Project, session: Option<&str>, reason: &str) -> Result<()> {
    super::write(&pass_file(env, project, session), reason.as_bytes())
}

/// Uses up a pass that holds for this stop, and gives its reason, which may be empty.
pub fn take_pass(env: &Env, project: &Project, session: &str) -> Option<String> {
    let take = |path: &Path| {
        let bytes = fs::read(path, fs::MB).unwrap_or(Some(Vec::new()))?;
        // Of sessions that stop together, only one succeeds in removing it.
        std::fs::remove_file(path).ok()?;
        Some(text::one_line(&encoding_rs::UTF_8.decode(&bytes).0, 300))
    };
    let files = [
        pass_file(env, project, Some(session)),
        pass_file(env, project, None),
        env.claude_dir.join("allow-stop"),
    ];
    files.iter().find_map(|path| take(path))
}

fn trust_file(env: &Env, project: &Project) -> PathBuf {
    super::project_dir(env, project).join("trusted.json")
}

/// What trust is given to: each active command's name and line.
fn command_set(config: &Config) -> Vec<(String, String)> {
    let mut set: Vec<_> =
        config.active_commands().map(|it| (it.name.clone(), text::sha256(&it.run))).collect();
    set.sort();
    set
}

pub fn trust(env: &Env, project: &Project, config: &Config) -> Result<()> {
    if is_trusted(env, project, config) {
        return Ok(());
    }
    super::save(&trust_file(env, project), &command_set(config))
}

pub fn is_trusted(env: &Env, project: &Project, config: &Config) -> bool {
    let set = command_set(config);
    set.is_empty() || fs::read_json(&trust_file(env, project)) == Some(set)
}
