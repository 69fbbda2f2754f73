//! The evidence of a turn on this machine, as it is now.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::record::{self, Start};
use super::task_sources;
use super::transcript::Transcript;
use super::trees::Tree;
use crate::agent;
use crate::config::trust;
use crate::guard::checks::{Evidence, Role, SessionTasks, Wait};
use crate::guard::commands::Run;
use crate::guard::state::run::GuardedRun;
use crate::guard::worktree::changes::{Change, Changes, Texts};
use crate::model::{AgentId, Pending, Timeline};
use crate::parse::message::Ending;
use crate::parse::tasks::{self, TaskList};
use crate::support::git::Git;
use crate::support::sys::{Env, fs};

pub struct Live<'a> {
    pub agent: AgentId,
    pub env: &'a Env,
    pub tree: &'a Tree,
    pub place: Option<&'a str>,
    pub is_first_tree: bool,
    pub session: &'a str,
    pub role: Role,
    pub start: &'a Start,
    pub message: Option<&'a str>,
    pub ending: Ending,
    pub pending: Pending,
    pub transcript: &'a Transcript<'a>,
    pub deadline: Instant,
    pub run_commands: &'a dyn Fn() -> Result<Vec<Run>>,
    pub recall_runs: &'a dyn Fn() -> Vec<Run>,
    pub runs: &'a OnceCell<Vec<Run>>,
}

impl Live<'_> {
    fn git(&self) -> Option<Git<'_>> {
        self.tree.project.git(self.deadline)
    }
}

impl Evidence for Live<'_> {
    fn role(&self) -> Role {
        self.role
    }

    fn message(&self) -> Option<&str> {
        self.message
    }

    fn ending(&self) -> &Ending {
        &self.ending
    }

    fn timeline(&self, wait: Wait) -> Rc<Timeline> {
        match wait {
            Wait::No => self.transcript.so_far(),
            Wait::ForCalls => self.transcript.with_calls(self.start.at.unwrap_or_default()),
            Wait::ForReply => self.transcript.wait_for_reply(),
        }
    }

    fn earlier(&self) -> Rc<Timeline> {
        self.transcript.earlier()
    }

    fn pending(&self) -> Pending {
        self.pending
    }

    fn began(&self) -> Option<Timestamp> {
        self.start.at
    }

    fn root(&self) -> Option<&Path> {
        Some(&self.tree.project.root)
    }

    fn place(&self) -> Option<&str> {
        self.place
    }

    fn is_first_tree(&self) -> bool {
        self.is_first_tree
    }

    fn ignored_edits(&self) -> Vec<&str> {
        self.tree.unseen.iter().map(|(path, _)| path.as_str()).collect()
    }

    fn changes(&self) -> Option<&Changes> {
        self.tree.changes.as_ref()
    }

    fn texts<'a>(&self, changes: &[&'a Change]) -> Result<Vec<Texts<'a>>> {
        let Some(git) = self.git() else { return Ok(Vec::new()) };
        Changes::texts(git, &record::copies(self.env, self.session), changes)
    }

    fn head_of(&self, path: &str, bytes: u64) -> Option<Vec<u8>> {
        let path = self.tree.project.root.join(path);
        if !path.symlink_metadata().ok()?.is_file() {
            return None;
        }
        let mut head = Vec::new();
        std::fs::File::open(path).ok()?.take(bytes).read_to_end(&mut head).ok()?;
        Some(head)
    }

    fn modified(&self, path: &str) -> Option<Timestamp> {
        [&self.tree.project.root, &self.env.cwd].iter().filter_map(|dir| fs::modified(&dir.join(path))).max()
    }

    fn ignored(&self, paths: &[&str]) -> Result<HashSet<String>> {
        self.git().map_or_else(|| Ok(HashSet::new()), |git| git.ignored(paths))
    }

    fn files_with(&self, text: &str) -> Result<Vec<String>> {
        self.git().map_or_else(|| Ok(Vec::new()), |git| git.files_with(text))
    }

    fn session_tasks(&self) -> Option<SessionTasks> {
        let stored = agent::of(self.agent).stored_tasks(self.env, self.session)?;
        Some(task_sources::session_tasks(stored, &self.start.tasks))
    }

    fn assigned_task_files(&self) -> Option<Vec<String>> {
        GuardedRun::current(self.env).map(|run| run.tasks)
    }

    fn task_file(&self, file: &str) -> Result<Option<TaskList>> {
        // The user named it on the command line.
        if !self.assigned_task_files().is_some_and(|files| files.iter().any(|it| it == file)) {
            trust::ensure_task_file_is_readable(self.env, &self.tree.project, file)?;
        }
        tasks::read(&self.tree.project.root, file).map(Some)
    }

    fn task_file_differs(&self, file: &str) -> bool {
        self.start.tasks.file_differs(self.env, &self.tree.project, file)
    }

    fn remembered_runs(&self) -> Vec<Run> {
        (self.recall_runs)()
    }

    fn runs(&self) -> Result<Option<&[Run]>> {
        if self.runs.get().is_none() {
            let runs = (self.run_commands)()?;
            self.runs.get_or_init(|| runs);
        }
        Ok(self.runs.get().map(Vec::as_slice))
    }
}
