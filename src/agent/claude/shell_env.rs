//! What a session's hooks have exported for the agent's shell.

use std::path::PathBuf;

use super::audience::MARKER_VAR;
use super::sessions;
use crate::support::sys::{Env, fs};

/// The events whose hooks get a file to export to, in the order in which the client reads those files.
const EVENTS: [&str; 4] = ["setup", "sessionstart", "cwdchanged", "filechanged"];

/// The scripts that the agent's shell runs before each command, except those that hold only our own marker.
pub fn scripts(env: &Env, session: &str) -> Vec<PathBuf> {
    let marker = format!("export {MARKER_VAR}=");
    let exports_more = |path: &PathBuf| {
        let bytes = fs::read_or_empty(path, fs::MB);
        String::from_utf8_lossy(&bytes).lines().any(|line| !line.is_empty() && !line.starts_with(&marker))
    };
    let folder = env.claude_dir.join("session-env").join(sessions::folder_name(session));
    let mut scripts = fs::list_with_extension(&folder, "sh");
    scripts.sort_by_cached_key(|path| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let (event, number) = name.split_once("-hook-").unwrap_or_default();
        (EVENTS.iter().position(|known| *known == event), number.parse::<u32>().ok())
    });
    // The user may have given the client a file as well.
    let given = env.var("CLAUDE_ENV_FILE").map(PathBuf::from);
    given.into_iter().chain(scripts).filter(exports_more).collect()
}
