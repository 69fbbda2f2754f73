//! What differs between a turn's start and now, by any means: edits, new files, deletions and commits.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;

use super::copies::Copies;
use super::provenance::{self, WorkingTimes};
use super::snapshot::{self, Content, FileState, LARGE, Snapshot};
use crate::support::git;
use crate::support::git::{Committed, Git, RepoPath, Status};
use crate::support::sys::fs;

/// Files are read a batch at a time, of at most so many bytes and files.
const BATCH_BYTES: u64 = 256 << 10;
const BATCH_FILES: u64 = 256;
/// Stands for the size of a file that is gone.
const USUAL_SIZE: u64 = 4 << 10;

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

#[derive(Debug, Default)]
pub struct Changes {
    /// What the agent wrote, in path order.
    pub files: Vec<Change>,
    /// Files that differ too, but are just as someone else's commit has them.
    pub brought_in: Vec<RepoPath>,
    /// Those of `files` that such a commit has changed too.
    pub also_brought_in: Vec<RepoPath>,
    /// The newest such commit.
    pub imported: Option<String>,
    /// The whole tree is exactly such a commit.
    pub is_someone_elses_commit: bool,
    pub now: Snapshot,
}

/// What other people's commits, which HEAD has moved to or is merging, change from the baseline.
#[derive(Default)]
struct Imports {
    diffs: Vec<BTreeMap<RepoPath, Committed>>,
    newest: Option<String>,
    is_head: bool,
}

impl Changes {
    /// Without `times` every commit since `base` counts, whoever made it.
    pub fn find(git: Git, base: &Snapshot, times: Option<&WorkingTimes>) -> Result<Self> {
        let (now, status) = Snapshot::take(git, Some(base))?;
        let committed = git.diff(base.head.as_deref(), now.head.as_deref())?;
        let imports =
            times.map(|times| Imports::find(git, base, &status, times)).transpose()?.unwrap_or_default();

        let (mut files, mut doubtful, mut brought_in) = (Vec::new(), Vec::new(), Vec::new());
        let paths: BTreeSet<_> = base.files.keys().chain(now.files.keys()).chain(committed.keys()).collect();
        for path in paths {
            let (start, commit, dirty) = (base.files.get(path), committed.get(path), status.dirty.get(path));
            let blob_now = match dirty {
                Some(dirty) if dirty.unstaged => None,
                Some(dirty) => Some(&dirty.index_blob),
                None => commit.map(|commit| &commit.after),
            };
            if imports.blobs(path).any(|theirs| Some(theirs) == blob_now) {
                brought_in.push(path.clone());
                continue;
            }
            let content = match now.files.get(path) {
                Some(file) => file.content.clone(),
                None => FileState::read(git, path, start)?.content,
            };
            let before = match start {
                Some(start) => Before::Dirty(start.content.clone()),
                None => Before::Blob(
                    commit
                        .map(|commit| &commit.before)
                        .or(dirty.map(|dirty| &dirty.head_blob))
                        .cloned()
                        .flatten(),
                ),
            };
            let change = Change { path: path.clone(), before, now: content };
            match (start, dirty) {
                (Some(start), _) if start.content == change.now => {}
                // Two differences can cancel out.
                (None, Some(dirty)) if commit.is_some() || (dirty.staged && dirty.unstaged) => {
                    doubtful.push(change);
                }
                _ => files.push(change),
            }
        }
        let blobs = blobs_of(git, doubtful.iter())?;
        files.extend(doubtful.into_iter().filter(|change| !change.is_undone(git, &blobs)));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        // What the agent edited was their version of the file.
        let mut also_brought_in = Vec::new();
        for change in &mut files {
            if let Some(theirs) = imports.blobs(&change.path).next() {
                change.before = Before::Blob(theirs.clone());
                also_brought_in.push(change.path.clone());
            }
        }

        let is_clean = files.is_empty() && brought_in.iter().all(|path| !status.dirty.contains_key(path));
        let is_someone_elses_commit = imports.is_head && is_clean;
        Ok(Self {
            files,
            brought_in,
            also_brought_in,
            imported: imports.newest,
            is_someone_elses_commit,
            now,
        })
    }

    /// Stays the same as long as the agent changes nothing, also across a commit.
    pub fn key(&self) -> String {
        let head = self.now.head.as_deref().filter(|_| !self.brought_in.is_empty());
        snapshot::fingerprint(head, self.files.iter().map(|change| (&change.path, &change.now)))
    }

    /// The agent's own.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|change| change.path.as_str())
    }

    /// A changed file that now holds just this text, as after a move.
    pub fn holder_of(&self, text: &str) -> Option<&str> {
        if text.trim().is_empty() {
            return None;
        }
        let wanted = git::blob_id(text.as_bytes());
        let holds_it =
            |change: &&Change| matches!(&change.now, Content::File { digest, .. } if *digest == wanted);
        self.files.iter().find(holds_it).map(|change| change.path.as_str())
    }

    /// Splits files into batches whose texts are small enough to hold at once, keeping their order.
    pub fn batches<'a>(root: &Path, files: impl IntoIterator<Item = &'a Change>) -> Vec<Vec<&'a Change>> {
        let mut batches: Vec<Vec<_>> = Vec::new();
        let mut left = 0;
        for change in files {
            let size = change
                .path
                .under(root)
                .metadata()
                .map_or(USUAL_SIZE, |meta| meta.len())
                .max(BATCH_BYTES / BATCH_FILES);
            match batches.last_mut() {
                Some(batch) if size <= left => batch.push(change),
                _ => {
                    batches.push(vec![change]);
                    left = BATCH_BYTES;
                }
            }
            left = left.saturating_sub(size);
        }
        batches
    }

    /// Both sides of each file. One that is large, or whose earlier text wasn't kept, is left out.
    pub fn texts<'a>(git: Git, copies: &Copies, changes: &[&'a Change]) -> Result<Vec<Texts<'a>>> {
        let blobs = blobs_of(git, changes.iter().copied())?;
        let decode = |bytes: &[u8]| encoding_rs::UTF_8.decode(bytes).0.into_owned();
        let texts = changes.iter().filter_map(|change| {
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

impl Imports {
    /// The file as each of those commits has it that changes it.
    fn blobs(&self, path: &RepoPath) -> impl Iterator<Item = &Option<String>> {
        self.diffs.iter().filter_map(move |diff| Some(&diff.get(path)?.after))
    }

    fn find(git: Git, base: &Snapshot, status: &Status, times: &WorkingTimes) -> Result<Self> {
        let repository = git.repository()?;
        let mut tips = repository.merge_heads();
        if status.head != base.head {
            tips.extend(status.head.clone());
        }
        if tips.is_empty() {
            return Ok(Self::default());
        }
        let start = base.head.as_deref();
        let foreign = provenance::foreign_commits(git, &repository, tips, start, times)?;
        Ok(Self {
            newest: foreign.first().cloned(),
            is_head: status.head.as_ref().is_some_and(|head| foreign.contains(head)),
            diffs: foreign.iter().map(|commit| git.diff(start, Some(commit))).collect::<Result<_>>()?,
        })
    }
}

impl Change {
    /// Whether the file was not there before.
    pub fn is_new(&self) -> bool {
        matches!(self.before, Before::Blob(None) | Before::Dirty(Content::Absent))
    }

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

#[cfg(test)]
impl Changes {
    /// The changes that these texts show, with no repository behind them.
    pub fn of_texts(texts: &[Texts]) -> Self {
        let id = |text: &String| git::blob_id(text.as_bytes());
        let change = |file: &Texts| Change {
            path: RepoPath::from_bytes(file.path.as_bytes()),
            before: Before::Blob(file.before.as_ref().map(id)),
            now: file
                .after
                .as_ref()
                .map_or(Content::Absent, |text| Content::File { digest: id(text), executable: false }),
        };
        let files = texts.iter().map(change).collect();
        Self { files, ..Self::default() }
    }
}
