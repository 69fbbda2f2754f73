//! What differs between a turn's start and now, by any means: edits, new files, deletions and commits.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use jiff::Timestamp;

use super::snapshot::{self, Content, Copies, FileState, LARGE, Snapshot};
use crate::git::{Git, History, RepoPath};
use crate::sys::fs;

/// What the work tree is compared with.
#[derive(Debug, Clone, Copy)]
pub enum Baseline<'a> {
    Snapshot(&'a Snapshot),
    /// Nothing was recorded but the time, so older uncommitted files are someone else's.
    Time(Timestamp),
    /// A worktree as it was made.
    Creation,
    Head,
    /// A commit, with everything since counted, whoever wrote it.
    Commit(&'a str),
}

#[derive(Debug, Clone)]
pub struct Change {
    pub path: RepoPath,
    before: Before,
    pub now: Content,
}

#[derive(Debug, Clone)]
enum Before {
    /// A committed blob, or no file.
    Blob(Option<String>),
    Dirty(Content),
}

/// A changed file's text on both sides. `None` is absent.
#[derive(Debug)]
pub struct Texts<'a> {
    pub path: &'a str,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Debug)]
pub struct Changes {
    /// In path order.
    pub files: Vec<Change>,
    pub now: Snapshot,
    /// Names the tree's content. Unlike the snapshot's fingerprint, it stays the same across a commit.
    pub key: String,
}

impl Changes {
    /// `merging` says that the index holds the other side of an unfinished merge.
    pub fn find(git: Git, baseline: Baseline, merging: bool) -> Result<Self> {
        let recorded = if let Baseline::Snapshot(snapshot) = baseline { Some(snapshot) } else { None };
        let (now, status) = Snapshot::take(git, recorded)?;
        let head = now.head.as_deref();
        let commit = Snapshot::of_commit(match baseline {
            Baseline::Time(time) if head.is_some() => git.head_at(time)?.or(now.head.clone()),
            Baseline::Creation if head.is_some() => git.head_at(Timestamp::MIN)?.or(now.head.clone()),
            Baseline::Commit(commit) => Some(commit.to_owned()),
            _ => now.head.clone(),
        });
        let base = recorded.unwrap_or(&commit);
        let History { files: committed, imported } = match (baseline, head) {
            (Baseline::Commit(commit), Some(head)) => git.diff(Some(commit), head)?,
            _ => git.authored(base.head.as_deref(), head)?,
        };

        let (mut files, mut doubtful) = (Vec::new(), Vec::new());
        let mut complete = !imported;
        for path in base.files.keys().chain(now.files.keys()).chain(committed.keys()).collect::<BTreeSet<_>>()
        {
            let (start, commit, dirty) = (base.files.get(path), committed.get(path), status.dirty.get(path));
            let content = now
                .files
                .get(path)
                .cloned()
                .unwrap_or_else(|| FileState::read(git, path, true, start))
                .content;
            let blob = commit.map(|it| &it.before).or(dirty.map(|it| &it.head_blob)).cloned().flatten();
            let before = start.map_or(Before::Blob(blob), |start| Before::Dirty(start.content.clone()));
            let change = Change { path: path.clone(), before, now: content };
            let is_older = |time| fs::modified(&path.under(git.root)).is_some_and(|modified| modified < time);
            match (start, commit, dirty) {
                (Some(start), ..) if start.content == change.now => {}
                (None, Some(commit), None) if commit.before == commit.after => {}
                (None, None, Some(dirty))
                    if (merging && !dirty.unstaged)
                        || matches!(baseline, Baseline::Time(time) if is_older(time)) =>
                {
                    complete = false;
                }
                // Two differences can cancel out.
                (None, _, Some(dirty)) if commit.is_some() || (dirty.staged && dirty.unstaged) => {
                    doubtful.push(change);
                }
                _ => files.push(change),
            }
        }
        let blobs = blobs_of(git, doubtful.iter())?;
        files.extend(doubtful.into_iter().filter(|change| !change.is_undone(git, &blobs)));
        files.sort_by(|a, b| a.path.cmp(&b.path));

        let key = if complete && !files.is_empty() {
            snapshot::fingerprint(Some(&base.fingerprint()), files.iter().map(|it| (&it.path, &it.now)))
        } else {
            now.fingerprint()
        };
        Ok(Self { files, now, key })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|change| change.path.as_str())
    }

    /// Both sides of each wanted file. One that is large, or whose earlier text wasn't kept, is left out.
    pub fn texts(&self, git: Git, copies: &Copies, wanted: impl Fn(&str) -> bool) -> Result<Vec<Texts<'_>>> {
        let changes: Vec<_> = self.files.iter().filter(|change| wanted(change.path.as_str())).collect();
        let blobs = blobs_of(git, changes.iter().copied())?;
        let decode = |bytes: &[u8]| encoding_rs::UTF_8.decode(bytes).0.into_owned();
        let texts = changes.into_iter().filter_map(|change| {
            let before = match &change.before {
                Before::Blob(None) | Before::Dirty(Content::Absent) => None,
                Before::Blob(Some(oid)) => Some(decode(blobs.get(oid)?)),
                Before::Dirty(Content::File { digest, .. }) => Some(decode(&copies.get(digest)?)),
                Before::Dirty(Content::Other(_)) => return None,
            };
            let after = match change.now {
                Content::Absent => None,
                Content::File { .. } => Some(decode(&change.read(git)?)),
                Content::Other(_) => return None,
            };
            Some(Texts { path: change.path.as_str(), before, after })
        });
        Ok(texts.collect())
    }
}

impl Change {
    fn read(&self, git: Git) -> Option<Vec<u8>> {
        fs::read(&self.path.under(git.root), LARGE).ok()?
    }

    /// The file is as it was committed before, but for the line ends that a checkout converts.
    fn is_undone(&self, git: Git, blobs: &HashMap<String, Vec<u8>>) -> bool {
        let without_returns =
            |bytes: &[u8]| bytes.iter().copied().filter(|byte| *byte != b'\r').collect::<Vec<_>>();
        match &self.before {
            Before::Blob(Some(oid)) => blobs
                .get(oid)
                .zip(self.read(git))
                .is_some_and(|(old, new)| without_returns(old) == without_returns(&new)),
            _ => self.now == Content::Absent,
        }
    }
}

fn blobs_of<'a>(git: Git, changes: impl Iterator<Item = &'a Change>) -> Result<HashMap<String, Vec<u8>>> {
    let oid = |change: &'a Change| if let Before::Blob(oid) = &change.before { oid.as_deref() } else { None };
    git.blobs(&changes.filter_map(oid).collect::<Vec<_>>(), LARGE)
}
