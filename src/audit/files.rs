//! Finds transcripts. A subagent's own file has no stops of the session, and is left out.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::agent;
use crate::agent::claude::transcript::Lines;
use crate::agent::transcript;
use crate::model::AgentId;
use crate::support::git::Project;
use crate::support::sys::{Env, fs};

/// The client shortens a longer folder name, and adds a hash.
const NAME_LIMIT: usize = 200;

pub fn of_all_projects(env: &Env) -> Vec<PathBuf> {
    let mut files = in_folder(&env.claude_dir.join("projects"));
    files.extend(of_other_agents(env).map(|(file, _)| file));
    files
}

/// Each with the folder that its session was started in.
fn of_other_agents(env: &Env) -> impl Iterator<Item = (PathBuf, PathBuf)> {
    AgentId::ALL.into_iter().filter_map(agent::other).flat_map(|agent| agent.transcripts(env))
}

/// Sessions started anywhere in the project or in this worktree of it.
pub fn of_project(env: &Env, project: &Project) -> Vec<PathBuf> {
    let roots = [project.main_root(), &project.root];
    let may_belong = |folder: &PathBuf| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        roots.iter().any(|root| name.starts_with(&folder_name(root)))
    };
    // The name is lossy: `a-b` and `a/b` get the same one.
    let belongs =
        |file: &PathBuf| first_cwd(file).is_none_or(|cwd| roots.iter().any(|root| cwd.starts_with(root)));
    let is_exact = |folder: &Path| roots.iter().any(|root| folder.ends_with(folder_name(root)));
    let folders = fs::list(&env.claude_dir.join("projects")).into_iter().filter(may_belong);
    let others = of_other_agents(env).filter(|(_, cwd)| roots.iter().any(|root| cwd.starts_with(root)));
    folders
        .flat_map(|folder| {
            in_folder(&folder).into_iter().filter(move |file| is_exact(&folder) || belongs(file))
        })
        .chain(others.map(|(file, _)| file))
        .collect()
}

/// The given files, and those in the given folders.
pub fn under(env: &Env, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths.iter().map(|path| fs::resolve(&env.cwd.join(path))) {
        if fs_err::metadata(&path)?.is_dir() {
            files.extend(in_folder(&path).into_iter().filter(|file| !is_job(file)));
        } else {
            files.push(path);
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}

/// Claude Code's scripted runs have figures of their own. The other agents' are left out.
fn is_job(file: &Path) -> bool {
    agent::other(agent::author_of(file)).is_some_and(|agent| agent.is_job(file))
}

fn in_folder(folder: &Path) -> Vec<PathBuf> {
    let within = |path: PathBuf| match path.file_name().unwrap_or_default().to_string_lossy() {
        name if name == "subagents" || name.starts_with("agent-") => Vec::new(),
        _ if path.is_dir() && !path.is_symlink() => in_folder(&path),
        _ => Vec::from_iter((fs::has_extension(&path, "jsonl") && path.is_file()).then(|| path.clone())),
    };
    fs::list(folder).into_iter().flat_map(within).collect()
}

/// As the client names a project's folder, by UTF-16 units.
fn folder_name(root: &Path) -> String {
    let plain = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    root.to_string_lossy().encode_utf16().map(plain).take(NAME_LIMIT).collect()
}

fn first_cwd(file: &Path) -> Option<PathBuf> {
    let mut cwd = None;
    let start = BufReader::new(std::fs::File::open(file).ok()?.take(fs::MB / 4));
    transcript::read(&mut Lines, start, |_, context| {
        cwd = cwd.take().or_else(|| context.cwd.map(PathBuf::from));
    })
    .ok()?;
    cwd
}
