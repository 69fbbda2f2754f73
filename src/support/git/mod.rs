//! Reads a repository through the git program, and never writes under `.git`, except that
//! [`Git::fetch_contents_since`] lets git complete a partial clone.

mod blobs;
mod files;
mod history;
mod path;
mod project;
mod repository;
mod status;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
pub use history::{Commit, Committed};
pub use path::RepoPath;
pub use project::Project;
pub use repository::Repository;
use sha1::{Digest, Sha1};
pub use status::{Dirty, Status};

use crate::support::sys::process::Job;
use crate::support::text;

/// If git takes longer than this, it is assumed to hang.
const PATIENCE: Duration = Duration::from_secs(45);

/// One work tree, and the time by which git must have answered.
#[derive(Debug, Clone, Copy)]
pub struct Git<'a> {
    pub root: &'a Path,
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
        self.run_with(args, None, &[0])
    }

    /// `fine` lists the exit codes that count as success.
    fn run_with(&self, args: &[&str], input: Option<String>, fine: &[i32]) -> Result<Vec<u8>> {
        self.finish(self.command(args), args[0], input, fine)
    }

    fn finish(&self, command: Command, name: &str, input: Option<String>, fine: &[i32]) -> Result<Vec<u8>> {
        let patience = self.deadline.saturating_duration_since(Instant::now()).min(PATIENCE);
        let mut job = Job::new(command, patience).keep(usize::MAX);
        if let Some(input) = input {
            job = job.input(input);
        }
        let output = job.run().context("git can't be started")?;
        match output.status {
            Some(status) if status.code().is_some_and(|code| fine.contains(&code)) => Ok(output.stdout),
            Some(_) => {
                let complaint = text::one_line(&String::from_utf8_lossy(&output.stderr), 300);
                bail!("`git {name}` failed: {complaint}")
            }
            None => bail!("`git {name}` took longer than {}", text::duration(output.took)),
        }
    }

    fn line(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(args)?).trim().to_owned())
    }

    pub fn repository(&self) -> Result<Repository> {
        Repository::at(self.root).with_context(|| format!("{} is not a git work tree", self.root.display()))
    }

    /// Whether a commit or a push here runs a hook. If git can't tell, it is assumed that one does.
    pub fn has_hooks(&self) -> bool {
        let Ok(folder) = self.line(&["rev-parse", "--git-path", "hooks"]) else { return true };
        ["pre-commit", "pre-push"].iter().any(|name| self.root.join(&folder).join(name).exists())
    }
}

pub fn is_installed() -> bool {
    which::which("git").is_ok()
}

/// An object id, unless it is the one that stands for "absent".
fn present(oid: &str) -> Option<String> {
    oid.bytes().any(|digit| digit != b'0').then(|| oid.to_owned())
}

/// The id that git gives to a file with this content.
pub fn blob_id(content: &[u8]) -> String {
    text::hex(&Sha1::new().chain_update(format!("blob {}\0", content.len())).chain_update(content).finalize())
}

/// Names all that git keeps of a file: its content, and whether it is executable.
pub fn entry_id(blob: &str, is_executable: bool) -> String {
    format!("{blob}{}", if is_executable { "x" } else { "" })
}
