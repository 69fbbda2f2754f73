//! The client's register of running sessions.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::support::sys::{Env, ancestry, fs};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Session {
    pub pid: u32,
    pub session_id: String,
    pub cwd: PathBuf,
    pub entrypoint: String,
    /// `idle` between turns, if the client reports it.
    pub status: Option<String>,
}

/// The process of the client that runs this hook. Old clients don't report it.
pub fn own_client(env: &Env) -> Option<u32> {
    env.var("CLAUDE_PID")?.parse().ok()
}

/// The folder that the session was started in.
pub fn project_dir(env: &Env) -> PathBuf {
    env.var("CLAUDE_PROJECT_DIR").map_or_else(|| env.cwd.clone(), PathBuf::from)
}

/// The session's folder, which `/cd` may have changed. A user's hook still gets the old folder then, but the
/// transcript goes to a folder that is named after the new one.
pub fn current_project_dir(env: &Env, transcript: Option<&Path>) -> PathBuf {
    let given = project_dir(env);
    let folder = transcript.and_then(|path| path.parent()?.file_name()?.to_str());
    let is_named = |dir: &&Path| Some(transcripts_folder_name(dir).as_str()) == folder;
    match env.cwd.ancestors().find(is_named) {
        Some(moved) if !moved.starts_with(fs::resolve(&given)) => moved.to_owned(),
        _ => given,
    }
}

/// The name of the folder with a project's transcripts. The client replaces each UTF-16 unit that is not an ASCII
/// letter or digit.
pub fn transcripts_folder_name(project: &Path) -> String {
    let plain = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    project.to_string_lossy().encode_utf16().map(plain).collect()
}

/// An id as the client names a folder after it.
pub fn folder_name(id: &str) -> String {
    id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}

pub fn of_process(env: &Env, pid: u32) -> Option<Session> {
    fs::read_json(&env.claude_dir.join(format!("sessions/{pid}.json")))
}

/// Running sessions that a person may be looking at.
pub fn open(env: &Env) -> Vec<Session> {
    let mut sessions: Vec<Session> = fs::read_json_files(&env.claude_dir.join("sessions"));
    sessions.retain(|session| !is_scripted(&session.entrypoint) && ancestry::is_running(session.pid));
    sessions
}

/// Whether the entry point is that of `claude -p` or of an Agent SDK.
pub fn is_scripted(entrypoint: &str) -> bool {
    entrypoint.starts_with("sdk-")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_session_is_followed_into_a_folder_with_an_emoji_in_its_name() {
        let vars = [("CLAUDE_PROJECT_DIR".to_owned(), "/old".to_owned())].into();
        let env = Env { vars, ..Env::at(Path::new("/new_🚀/src")).unwrap() };
        let transcript = Path::new("/projects/-new---/session.jsonl");
        assert_eq!(current_project_dir(&env, Some(transcript)), Path::new("/new_🚀"));
    }
}
