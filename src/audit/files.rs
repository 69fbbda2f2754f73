//! Finds the transcripts to audit.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::agent::{self, transcript};
use crate::model::AgentId;
use crate::support::sys::{Env, fs};

/// Sessions that were started in or below these folders. With no folder, those of all projects.
pub fn started_in(env: &Env, roots: &[&Path]) -> Vec<PathBuf> {
    AgentId::ALL.into_iter().flat_map(|id| agent::of(id).transcripts(env, roots)).collect()
}

/// The given files, and those in the given folders.
pub fn under(env: &Env, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths.iter().map(|path| fs::resolve(&env.cwd.join(path))) {
        if fs_err::metadata(&path)?.is_dir() {
            let is_job = |file: &PathBuf| agent::of(agent::author_of(file)).is_job(file);
            files.extend(transcript::files_in(&path).into_iter().filter(|file| !is_job(file)));
        } else {
            files.push(path);
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}
