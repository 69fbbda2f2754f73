//! The evidence that is read from this machine: task lists, and answers about a work tree's files.

use std::collections::HashSet;
use std::io::Read;
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::record;
use super::task_sources::TaskDigests;
use crate::config::{Config, Mode, trust};
use crate::guard::checks::{Files, TaskFile, Tasks};
use crate::guard::state::run::GuardedRun;
use crate::guard::worktree::changes::{Change, Changes, Texts};
use crate::parse::tasks;
use crate::support::git::{Git, Project};
use crate::support::sys::{Env, fs};

pub struct LiveFiles<'a> {
    pub env: &'a Env,
    pub project: &'a Project,
    pub session: &'a str,
    pub deadline: Instant,
}

impl LiveFiles<'_> {
    fn git(&self) -> Option<Git<'_>> {
        self.project.git(self.deadline)
    }

    /// The task files, as against their digests at the turn's start.
    pub fn tasks(&self, config: &Config, at_start: &TaskDigests) -> Tasks {
        if config.tasks.mode == Mode::Off {
            return Tasks::default();
        }
        let assigned = GuardedRun::current(self.env).map(|run| run.tasks);
        let read = |name: &String| {
            // The user may have named it on the command line.
            if !assigned.as_ref().is_some_and(|files| files.contains(name)) {
                trust::ensure_task_file_is_readable(self.env, self.project, name)?;
            }
            tasks::read(&self.project.root, name)
        };
        let file = |name: &String| TaskFile {
            name: name.clone(),
            list: read(name),
            differs: at_start.file_differs(self.env, self.project, name),
        };
        let questions = config.tasks.questions_file.as_ref().and_then(|file| self.head_of(file, fs::MB));
        Tasks {
            in_session: None,
            files: config.tasks.files.iter().map(file).collect(),
            questions: questions.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
            assigned,
        }
    }
}

impl Files for LiveFiles<'_> {
    fn texts<'a>(&self, changes: &[&'a Change]) -> Result<Vec<Texts<'a>>> {
        let Some(git) = self.git() else { return Ok(Vec::new()) };
        Changes::texts(git, &record::copies(self.env, self.session), changes)
    }

    fn head_of(&self, path: &str, bytes: u64) -> Option<Vec<u8>> {
        let path = self.project.root.join(path);
        if !path.symlink_metadata().ok()?.is_file() {
            return None;
        }
        let mut head = Vec::new();
        std::fs::File::open(path).ok()?.take(bytes).read_to_end(&mut head).ok()?;
        Some(head)
    }

    fn modified(&self, path: &str) -> Option<Timestamp> {
        [&self.project.root, &self.env.cwd].iter().filter_map(|dir| fs::modified(&dir.join(path))).max()
    }

    fn ignored(&self, paths: &[&str]) -> Result<HashSet<String>> {
        self.git().map_or_else(|| Ok(HashSet::new()), |git| git.ignored(paths))
    }

    fn containing(&self, text: &str) -> Result<Vec<String>> {
        self.git().map_or_else(|| Ok(Vec::new()), |git| git.files_with(text))
    }

    fn may_have_git_hooks(&self) -> bool {
        self.git().is_none_or(|git| git.has_hooks())
    }
}
