//! Finds what has changed in each work tree of a turn.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::Hook;
use super::record::{Record, Start, TreeRecord};
use crate::config::Since;
use crate::guard::commands::{Touched, leftovers};
use crate::guard::state::results::Results;
use crate::guard::worktree::changes::{Change, Changes};
use crate::guard::worktree::provenance::WorkingTimes;
use crate::guard::worktree::snapshot::{Content, Snapshot};
use crate::model::{Action, Timeline};
use crate::support::git::{Git, Project, RepoPath};
use crate::support::sys::fs;
use crate::support::text;

/// One work tree at a stop.
#[derive(Debug)]
pub struct Tree {
    pub project: Project,
    /// `None` outside git, and when git failed.
    pub changes: Option<Changes>,
    pub error: Option<anyhow::Error>,
    /// Files that the agent edited and that no diff shows, with their times: ignored ones, and those of a
    /// nested repository.
    pub unseen: Vec<(String, Timestamp)>,
}

impl Tree {
    pub fn unexamined(project: Project) -> Self {
        Self { project, changes: None, error: None, unseen: Vec::new() }
    }

    pub fn has_changes(&self) -> bool {
        self.changes.as_ref().is_some_and(|changes| !changes.files.is_empty())
    }

    /// All that may bear on the commands, whoever wrote it.
    pub fn touched(&self) -> Touched {
        let Some(changes) = &self.changes else { return Touched::Everything };
        // A submodule that moved to another commit may differ in any file.
        let is_submodule =
            |it: &Change| matches!(it.now, Content::Other(_)) && it.path.under(&self.project.root).is_dir();
        if changes.files.iter().any(is_submodule) {
            return Touched::Everything;
        }
        let paths = changes.files.iter().map(|change| &change.path).chain(&changes.brought_in).cloned();
        Touched::Files(
            paths.chain(self.unseen.iter().map(|(path, _)| RepoPath::from_bytes(path.as_bytes()))).collect(),
        )
    }

    /// Names for the tree's content. The first stays the same across a commit.
    pub fn keys(&self) -> Vec<String> {
        let Some(changes) = &self.changes else { return Vec::new() };
        if self.unseen.is_empty() {
            vec![changes.key.clone(), changes.now.fingerprint()]
        } else {
            vec![text::digest(format!("{} {:?}", changes.key, self.unseen))]
        }
    }
}

/// What all work trees of a turn are compared by.
pub struct Survey<'a> {
    pub hook: &'a Hook<'a>,
    pub start: &'a Start,
    pub times: WorkingTimes,
    pub since: Since,
    pub deadline: Instant,
}

impl Survey<'_> {
    /// A tree that the record has no starting point for gets one here.
    pub fn look(&self, project: Project, record: &mut Record, timeline: &Timeline) -> Tree {
        let results = Results::load(self.hook.env, &project);
        if !record.trees.contains_key(&project.root) {
            let mut baseline = results.baseline_before(self.start.at.unwrap_or(self.hook.began_at));
            // A new worktree starts out with the failures of the checkout that it came from.
            if baseline.is_empty() && Project::around(&self.start.root).shares_repository_with(&project) {
                baseline =
                    record.trees.get(&self.start.root).map(|it| it.baseline.clone()).unwrap_or_default();
            }
            record.trees.insert(project.root.clone(), TreeRecord { baseline, ..TreeRecord::default() });
        }
        let Some(git) = project.git(self.deadline) else { return Tree::unexamined(project) };
        let at_start = &mut record.trees.entry(project.root.clone()).or_default().at_start;
        let found = self.changes(git, at_start).and_then(|mut changes| {
            leftovers::disregard(&results, &mut changes, timeline);
            Ok((self.unseen_edits(git, &changes, timeline)?, changes))
        });
        match found {
            Ok((unseen, changes)) => Tree { project, changes: Some(changes), error: None, unseen },
            Err(error) => Tree { error: Some(error), ..Tree::unexamined(project) },
        }
    }

    fn changes(&self, git: Git, at_start: &mut Option<Snapshot>) -> Result<Changes> {
        let at_start = match (at_start, self.start.at) {
            (Some(snapshot), _) => snapshot,
            (unknown, Some(time)) => unknown.insert(Snapshot::as_of(git, time)?),
            (unknown, None) => unknown.insert(Snapshot::of_commit(git.head()?)),
        };
        // Without a prompt there is no telling when the session worked.
        let times = self.start.at.and(Some(&self.times));
        match self.since {
            Since::Turn => Changes::find(git, at_start, times),
            Since::Head => Changes::find(git, &Snapshot::of_commit(at_start.head.clone()), times),
        }
    }

    fn unseen_edits(
        &self,
        git: Git,
        changes: &Changes,
        timeline: &Timeline,
    ) -> Result<Vec<(String, Timestamp)>> {
        let edited = timeline.writes().filter_map(|call| match &call.action {
            Action::Edit { path, .. } => {
                Some(fs::resolve(&call.cwd.as_deref().unwrap_or(git.root).join(path)))
            }
            _ => None,
        });
        let mut unseen: Vec<_> = edited.filter_map(|path| self.written_in_turn(git.root, &path)).collect();
        unseen.sort();
        unseen.dedup();
        unseen.retain(|(path, _)| changes.files.binary_search_by(|it| it.path.as_str().cmp(path)).is_err());
        let ignored = git.ignored(&unseen.iter().map(|(path, _)| path.as_str()).collect::<Vec<_>>())?;
        unseen.retain(|(path, _)| ignored.contains(path));
        Ok(unseen)
    }

    /// The agents' own folders, which hold their notes and worktrees, are left out.
    fn written_in_turn(&self, root: &Path, path: &Path) -> Option<(String, Timestamp)> {
        let relative = path.strip_prefix(root).ok()?;
        let is_in_other_tree = Project::around(path).shares_repository_with(&Project::around(root))
            && Project::around(path).root != root;
        if relative.starts_with(".claude") || relative.starts_with(".git") || is_in_other_tree {
            return None;
        }
        let written =
            fs::modified(path).filter(|written| self.start.at.is_none_or(|start| *written >= start))?;
        Some((relative.to_string_lossy().replace('\\', "/"), written))
    }
}
