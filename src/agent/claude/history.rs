//! Where the client keeps the transcripts of past sessions.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use super::sessions;
use super::transcript::Lines;
use crate::agent::{is_below_any, transcript};
use crate::support::sys::{Env, fs};

/// The client shortens a longer folder name, and adds a hash.
const NAME_LIMIT: usize = 200;

pub fn transcripts(env: &Env, roots: &[&Path]) -> Vec<PathBuf> {
    let projects = env.claude_dir.join("projects");
    if roots.is_empty() {
        return transcript::files_in(&projects);
    }
    let mut files = Vec::new();
    for folder in fs::list(&projects) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        if roots.iter().any(|root| name == folder_name(root)) {
            files.extend(transcript::files_in(&folder));
        } else if roots.iter().any(|root| name.starts_with(&folder_name(root))) {
            // The name is lossy: `a-b` and `a/b` get the same one.
            let belongs = |file: &PathBuf| first_cwd(file).is_none_or(|cwd| is_below_any(&cwd, roots));
            files.extend(transcript::files_in(&folder).into_iter().filter(belongs));
        }
    }
    files
}

fn folder_name(root: &Path) -> String {
    sessions::transcripts_folder_name(root).chars().take(NAME_LIMIT).collect()
}

fn first_cwd(file: &Path) -> Option<PathBuf> {
    let mut cwd = None;
    let start = BufReader::new(std::fs::File::open(file).ok()?.take(fs::MB / 4));
    transcript::read_while(&mut Lines, start, |_, _, context| {
        cwd = context.cwd.map(PathBuf::from);
        cwd.is_none()
    })
    .ok()?;
    cwd
}
