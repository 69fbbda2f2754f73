//! Keeps what a repository names inside that repository, until the user approves a path that leads out.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};

use crate::config::approvals::Approval;
use crate::support::git::Project;
use crate::support::sys::{Env, fs};
use crate::support::text;

/// What an approval calls such a path.
pub const OUTSIDE: &str = "outside the repository";

/// Where a path leads, if that is out of the work tree or into `.git`, by a link or otherwise.
pub fn leads_out(project: &Project, path: &Path) -> Option<PathBuf> {
    let target = fs::resolve(path);
    let is_below = |root: &Path| {
        let is_plain =
            |part: Component| part != Component::ParentDir && !part.as_os_str().eq_ignore_ascii_case(".git");
        target.strip_prefix(root).is_ok_and(|rest| rest.components().all(is_plain))
    };
    (!is_below(&project.root) && !is_below(project.main_root())).then_some(target)
}

/// Fails without having opened the file.
pub fn ensure_readable(env: &Env, project: &Project, path: &Path) -> Result<()> {
    let Some(target) = leads_out(project, path) else { return Ok(()) };
    let digest = (OUTSIDE.to_owned(), text::sha256(&*target.to_string_lossy()));
    if Approval::load(env, project).is_some_and(|approval| approval.has_file(&digest)) {
        return Ok(());
    }
    bail!(
        "{} leads out of the repository, so it is not read; if that is intended, run `stopguard trust`",
        env.short(path)
    )
}
