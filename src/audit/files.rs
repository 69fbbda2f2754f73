//! Finds the transcripts to audit.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::agent::{self, transcript};
use crate::model::AgentId;
use crate::support::git::Project;
use crate::support::sys::{Env, fs};

pub fn of_all_projects(env: &Env) -> Vec<PathBuf> {
    started_in(env, &[])
}

/// Sessions started anywhere in the project or in this worktree of it.
pub fn of_project(env: &Env, project: &Project) -> Vec<PathBuf> {
    started_in(env, &[project.main_root(), &project.root])
}

fn started_in(env: &Env, roots: &[&Path]) -> Vec<PathBuf> {
    AgentId::ALL.into_iter().flat_map(|id| agent::of(id).transcripts(env, roots)).collect()
}

/// The given files, and those in the given folders.
pub fn under(env: &Env, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths.iter().map(|path| fs::resolve(&env.cwd.join(path))) {
        if fs_err::metadata(&path)?.is_dir() {
            files.extend(
                transcript::files_in(&path)
                    .into_iter()
                    .filter(|file| !agent::of(agent::author_of(file)).is_job(file)),
            );
        } else {
            files.push(path);
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}
