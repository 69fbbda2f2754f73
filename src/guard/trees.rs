//! Finds what has changed in each work tree of a turn.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use super::Hook;
use super::authorship::{Author, Clues};
use super::record::{Record, Start};
use super::transcript::Transcript;
use crate::config::Since;
use crate::guard::checks::Role;
use crate::guard::commands::{Touched, leftovers};
use crate::guard::state::presence;
use crate::guard::state::results::Results;
use crate::guard::worktree::changes::{Change, Changes};
use crate::guard::worktree::snapshot::{Content, Snapshot};
use crate::model::{Action, Pending, Timeline};
use crate::support::git::{Git, Project, RepoPath};
use crate::support::sys::fs;
use crate::support::text;

/// Of the ignored files that agents have edited in a work tree, so many count as its content.
const MOST_WATCHED: usize = 100;

/// One work tree at a stop.
#[derive(Debug)]
pub struct Tree {
    pub project: Project,
    /// What the agent has changed, or may have. `None` outside git, and when git failed.
    pub changes: Option<Changes>,
    pub error: Option<anyhow::Error>,
    /// Files that the agent edited and that no diff shows: ignored ones, and those of a nested repository.
    pub unseen: Vec<RepoPath>,
    /// Files that someone else has changed in this turn, or may have.
    others: BTreeSet<RepoPath>,
    /// Those of them that are in `changes` only because they may be the agent's.
    pub doubtful: BTreeSet<RepoPath>,
    /// The tree is exactly someone else's commit, and the agent has made none.
    is_excused: bool,
}

impl Tree {
    pub fn unexamined(project: Project) -> Self {
        let (unseen, others, doubtful) = Default::default();
        Self { project, changes: None, error: None, unseen, others, doubtful, is_excused: false }
    }

    pub fn with_changes(project: Project, changes: Option<Changes>) -> Self {
        Self { changes, ..Self::unexamined(project) }
    }

    pub fn has_changes(&self) -> bool {
        self.changes.as_ref().is_some_and(|changes| !changes.files.is_empty())
    }

    /// What the commands are due for.
    pub fn touched(&self) -> Touched {
        let Some(changes) = &self.changes else {
            return if self.is_excused { Touched::default() } else { Touched::Everything };
        };
        // A submodule that moved to another commit may differ in any file.
        let is_submodule = |change: &Change| {
            matches!(change.now, Content::Other(_)) && change.path.under(&self.project.root).is_dir()
        };
        if changes.files.iter().any(is_submodule) {
            return Touched::Everything;
        }
        let brought_in = changes.brought_in.iter().filter(|_| !self.is_excused);
        Touched::Files(
            changes
                .files
                .iter()
                .map(|change| &change.path)
                .chain(brought_in)
                .chain(&self.unseen)
                .cloned()
                .collect(),
        )
    }

    pub fn changed_by_others(&self) -> impl Iterator<Item = RepoPath> {
        let imported =
            self.changes.iter().flat_map(|changes| changes.brought_in.iter().chain(&changes.also_brought_in));
        self.others.iter().chain(imported).cloned()
    }

    /// Stays the same as long as the agent changes nothing. `None` without git.
    pub fn key(&self) -> Option<String> {
        let changes = self.changes.as_ref()?;
        Some(text::digest(format!("{} {:?}", changes.key(), changes.now.ignored)))
    }
}

/// What all work trees of a turn are compared by.
pub struct Survey<'a> {
    pub hook: &'a Hook<'a>,
    pub start: &'a Start,
    pub role: Role,
    pub pending: Pending,
    pub since: Since,
    pub deadline: Instant,
}

impl Survey<'_> {
    /// A tree that the record has no starting point for gets one here.
    pub fn look(&self, project: Project, record: &mut Record, transcript: &Transcript) -> Tree {
        record.trees.entry(project.root.clone()).or_default();
        let found =
            project.git(self.deadline).map(|git| self.changes(git, &project, record, &transcript.so_far()));
        let mut tree = Tree::unexamined(project);
        match found {
            Some(Ok((changes, unseen))) => (tree.changes, tree.unseen) = (Some(changes), unseen),
            Some(Err(error)) => tree.error = Some(error),
            None => {}
        }
        tree.is_excused = match &tree.changes {
            _ if record.has_delegated => false,
            Some(changes) if changes.brought_in.is_empty() => false,
            Some(changes) => {
                (changes.is_someone_elses_commit && !transcript.history().has_committed())
                    || transcript.proves_read_only()
            }
            None => transcript.proves_read_only(),
        };
        if tree.has_changes() {
            self.sort_by_author(&mut tree, record, transcript);
        }
        tree
    }

    fn changes(
        &self,
        git: Git,
        project: &Project,
        record: &mut Record,
        timeline: &Timeline,
    ) -> Result<(Changes, Vec<RepoPath>)> {
        let at_start =
            match (&mut record.trees.entry(project.root.clone()).or_default().at_start, self.start.at) {
                (Some(snapshot), _) => snapshot,
                (unknown, Some(time)) => unknown.insert(Snapshot::as_of(git, time)?),
                (unknown, None) => unknown.insert(Snapshot::of_commit(git.head()?)),
            };
        // Without a prompt there is no telling when the session worked.
        let times = self.start.at.and(Some(&record.times));
        let mut changes = match self.since {
            Since::Turn => Changes::find(git, at_start, times)?,
            Since::Head => Changes::find(git, &Snapshot::of_commit(at_start.head.clone()), times)?,
        };
        let unseen = self.unseen_edits(git, &changes, timeline)?;
        let (leftovers, watched) = Results::update(self.hook.env, project, |store| {
            leftovers::learn(store, project, &changes.now);
            // One that a call of the agent names is its work after all.
            store.leftovers.retain(|path| !timeline.names(path.as_str()));
            let room = MOST_WATCHED.saturating_sub(store.watched.len());
            store.watched.extend(unseen.iter().take(room).cloned());
            (store.leftovers.clone(), store.watched.clone())
        });
        changes.files.retain(|change| !leftovers.contains(&change.path));
        changes.now.watch(git, &watched.into_iter().chain(unseen.iter().cloned()).collect())?;
        Ok((changes, unseen))
    }

    /// Takes other people's files out of the tree's changes.
    fn sort_by_author(&self, tree: &mut Tree, record: &mut Record, transcript: &Transcript) {
        let Some(changes) = &mut tree.changes else { return };
        let authors = self.authors(&tree.project, &changes.files, record, transcript);
        let kept = record.trees.entry(tree.project.root.clone()).or_default();
        for (change, author) in std::mem::take(&mut changes.files).into_iter().zip(authors) {
            if author != Author::Agent {
                tree.others.insert(change.path.clone());
            }
            match author {
                Author::Agent | Author::Both => drop(kept.agents_files.insert(change.path.clone())),
                Author::Doubtful => drop(tree.doubtful.insert(change.path.clone())),
                Author::Others => continue,
            }
            changes.files.push(change);
        }
    }

    fn authors(
        &self,
        project: &Project,
        files: &[Change],
        record: &Record,
        transcript: &Transcript,
    ) -> Vec<Author> {
        let by_name = |otherwise| {
            let timeline = transcript.wait_for_reply();
            move |change: &Change| {
                if timeline.names(change.path.as_str()) { Author::Agent } else { otherwise }
            }
        };
        if self.role == (Role::Subagent { own_worktree: false }) {
            return files.iter().map(by_name(Author::Others)).collect();
        }
        if self.since == Since::Head || self.role != Role::Agent || record.has_delegated {
            return vec![Author::Agent; files.len()];
        }
        let turn_began = self.start.at.unwrap_or_default();
        // The job that woke the agent may have written, or the user may have.
        let was_woken = self.start.is_wake && record.has_written;
        let clues = Clues {
            timeline: &transcript.wait_for_reply(),
            turn_began,
            our_runs: &record.our_runs,
            agents_files: &record.trees[&project.root].agents_files,
            has_older_job: record.has_written && self.pending == Pending::Job,
        };
        let mut authors = clues.authors(&project.root, files);
        let is_shared =
            LazyCell::new(|| presence::is_shared(self.hook.env, project, self.hook.session(), turn_began));
        for (author, change) in authors.iter_mut().zip(files) {
            let is_unnamed = || !clues.timeline.names(change.path.as_str());
            if (*author == Author::Others && was_woken)
                || (*author != Author::Others && is_unnamed() && *is_shared)
            {
                *author = Author::Doubtful;
            }
        }
        authors
    }

    fn unseen_edits(&self, git: Git, changes: &Changes, timeline: &Timeline) -> Result<Vec<RepoPath>> {
        let edited = timeline.writes().filter_map(|call| match &call.action {
            Action::Edit { path, .. } => {
                Some(fs::resolve(&call.cwd.as_deref().unwrap_or(git.root).join(path)))
            }
            _ => None,
        });
        let mut unseen: Vec<_> = edited.filter_map(|path| self.written_in_turn(git.root, &path)).collect();
        unseen.sort();
        unseen.dedup();
        unseen
            .retain(|path| changes.files.binary_search_by(|change| change.path.as_str().cmp(path)).is_err());
        let ignored = git.ignored(&unseen.iter().map(String::as_str).collect::<Vec<_>>())?;
        Ok(unseen
            .iter()
            .filter(|path| ignored.contains(*path))
            .map(|path| RepoPath::from_bytes(path.as_bytes()))
            .collect())
    }

    /// The agents' own folders, which hold their notes and worktrees, are left out.
    fn written_in_turn(&self, root: &Path, path: &Path) -> Option<String> {
        let relative = path.strip_prefix(root).ok()?;
        let is_in_other_tree = Project::around(path).shares_repository_with(&Project::around(root))
            && Project::around(path).root != root;
        if relative.starts_with(".claude") || relative.starts_with(".git") || is_in_other_tree {
            return None;
        }
        fs::modified(path).filter(|written| self.start.at.is_none_or(|start| *written >= start))?;
        Some(relative.to_string_lossy().replace('\\', "/"))
    }
}
