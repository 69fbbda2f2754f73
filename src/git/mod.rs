//! Reads a repository through the git program, and never writes under `.git`.

mod blobs;
mod history;
mod path;
mod project;
mod status;

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail};

pub use history::History;
pub use path::RepoPath;
pub use project::Project;
pub use status::Status;

use crate::sys::process::Job;
use crate::text;

/// One work tree, and the time by which git must have answered.
#[derive(Debug, Clone, Copy)]
pub struct Git<'a> {
    pub root: &'a std::path::Path,
    pub deadline: Instant,
}

impl Git<'_> {
    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(self.root).arg("--no-optional-locks").args(args);
        // A partial clone must not go to the network for us, and a git hook's variables name another index.
        command.env("GIT_NO_LAZY_FETCH", "1");
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            command.env_remove(name);
        }
        command
    }

    fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        let patience = self.deadline.saturating_duration_since(Instant::now());
        let output =
            Job::new(self.command(args), patience).keep(usize::MAX).run().context("git can't be started")?;
        match output.status {
            Some(status) if status.success() => Ok(output.stdout),
            Some(_) => bail!(
                "`git {}` failed: {}",
                args[0],
                text::one_line(&String::from_utf8_lossy(&output.stderr), 300)
            ),
            None => bail!("`git {}` took longer than {}", args[0], text::duration(output.took)),
        }
    }

    fn line(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(args)?).trim().to_owned())
    }

    /// The commit that a revision names.
    pub fn commit(&self, revision: &str) -> Result<String> {
        self.line(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
            .ok()
            .with_context(|| format!("`{revision}` is not a commit in this repository"))
    }

    pub fn ignores(&self, path: &str) -> bool {
        self.run(&["check-ignore", "-q", "--", path]).is_ok()
    }

    pub fn tracks(&self, path: &str) -> bool {
        self.run(&["ls-files", "--error-unmatch", "--", &format!(":(literal){path}")]).is_ok()
    }
}

pub fn is_installed() -> bool {
    which::which("git").is_ok()
}

/// An object id, unless it is the one that stands for "absent".
fn present(oid: &str) -> Option<String> {
    oid.bytes().any(|digit| digit != b'0').then(|| oid.to_owned())
}
