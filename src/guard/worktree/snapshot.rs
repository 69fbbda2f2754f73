//! A work tree at one moment: HEAD, and the content of each file that differs from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::support::git::{Dirty, Git, RepoPath, Status};
use crate::support::sys::{fs, platform};
use crate::support::{git, text};

/// From this size a file is known by its size and time, and is never read.
pub const LARGE: u64 = fs::MB;
/// A file can change again within its time stamp's resolution, so only an older one is taken on trust.
const SETTLED: SignedDuration = SignedDuration::from_secs(2);
/// The client writes this whenever the user approves a tool.
pub const CLIENTS_OWN: &str = ".claude/settings.local.json";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    Absent,
    File {
        /// Its id in git, whether or not git has it.
        digest: String,
        executable: bool,
    },
    /// A large or unreadable file, a link, or a submodule.
    Other(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileState {
    pub content: Content,
    pub tracked: bool,
    /// What HEAD has at this path, as `git::entry_id` names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub committed: Option<String>,
    /// Size, time and executable bit, when they can vouch for the content next time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stamp: Option<(u64, Timestamp, bool)>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub head: Option<String>,
    pub files: BTreeMap<RepoPath, FileState>,
    /// Files that git ignores, and that an agent has edited in this work tree.
    #[serde(default)]
    pub ignored: BTreeMap<RepoPath, Content>,
    #[serde(default)]
    unwatched: Unwatched,
}

/// The files that `git status` never looks at. Listing them costs a git process, so the list is kept
/// for as long as the index stays the same.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Unwatched {
    /// The index's size and time.
    index: Option<(u64, Timestamp)>,
    blobs: BTreeMap<RepoPath, String>,
}

impl Snapshot {
    /// `earlier` spares reading the files that haven't been touched since.
    pub fn take(git: Git, earlier: Option<&Self>) -> Result<(Self, Status)> {
        let (mut status, unwatched) = look(git, earlier.map(|earlier| &earlier.unwatched))?;
        status.dirty.retain(|path, dirty| {
            !path.as_str().ends_with(CLIENTS_OWN) && (dirty.tracked || !is_placeholder(&path.under(git.root)))
        });
        for (path, blob) in &unwatched.blobs {
            // Whether it differs is only known from its content.
            let unknown =
                Dirty { head_blob: Some(blob.clone()), tracked: true, staged: true, ..Dirty::default() };
            status.dirty.entry(path.clone()).or_insert(unknown).unstaged = true;
        }
        let mut files = BTreeMap::new();
        for (path, dirty) in &status.dirty {
            anyhow::ensure!(
                std::time::Instant::now() < git.deadline,
                "too many uncommitted files to read in time"
            );
            let known = earlier.and_then(|earlier| earlier.files.get(path));
            files.insert(
                path.clone(),
                FileState {
                    tracked: dirty.tracked,
                    committed: dirty.head_entry.clone(),
                    ..FileState::read(git, path, known)?
                },
            );
        }
        Ok((Self { head: status.head.clone(), files, ignored: BTreeMap::new(), unwatched }, status))
    }

    /// The work tree at a time when nobody looked, as far as HEAD's reflog and the files' times tell.
    pub fn as_of(git: Git, time: Timestamp) -> Result<Self> {
        let (mut snapshot, _) = Self::take(git, None)?;
        snapshot
            .files
            .retain(|path, _| fs::modified(&path.under(git.root)).is_some_and(|written| written < time));
        if snapshot.head.is_some() {
            snapshot.head = git.head_at(time)?.or(snapshot.head);
        }
        Ok(snapshot)
    }

    /// Adds what these ignored files hold now.
    pub fn watch(&mut self, git: Git, paths: &BTreeSet<RepoPath>) -> Result<()> {
        for path in paths.iter().filter(|path| !self.files.contains_key(*path)) {
            self.ignored.insert(path.clone(), FileState::read(git, path, None)?.content);
        }
        Ok(())
    }

    pub fn of_commit(head: Option<String>) -> Self {
        Self { head, ..Self::default() }
    }

    pub fn fingerprint(&self) -> String {
        fingerprint(self.head.as_deref(), self.files.iter().map(|(path, file)| (path, &file.content)))
    }
}

fn look(git: Git, known: Option<&Unwatched>) -> Result<(Status, Unwatched)> {
    let index = git.repository()?.index_stamp();
    if let Some(known) = known.filter(|known| known.index == index) {
        return Ok((git.status()?, known.clone()));
    }
    std::thread::scope(|threads| {
        let listing = threads.spawn(|| git.unwatched());
        let status = git.status()?;
        let mut blobs = listing.join().map_err(|_| anyhow::anyhow!("the index could not be listed"))??;
        // One that was there before and is gone now was deleted, and not left out by a sparse checkout.
        let gone =
            known.iter().flat_map(|known| &known.blobs).filter(|(path, _)| !path.under(git.root).exists());
        blobs.extend(gone.map(|(path, blob)| (path.clone(), blob.clone())));
        Ok((status, Unwatched { index, blobs }))
    })
}

/// The client's sandbox puts an empty, read-only file where a command must not create one.
fn is_placeholder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|meta| meta.len() == 0 && meta.permissions().readonly())
}

pub fn fingerprint<'a>(
    base: Option<&str>,
    files: impl Iterator<Item = (&'a RepoPath, &'a Content)>,
) -> String {
    text::digest(serde_json::to_vec(&(base, files.collect::<Vec<_>>())).unwrap_or_default())
}

impl FileState {
    /// As a tracked file.
    pub fn read(git: Git, path: &RepoPath, known: Option<&Self>) -> Result<Self> {
        let file = path.under(git.root);
        let unstamped = |content| Ok(Self { content, tracked: true, committed: None, stamp: None });
        let meta = match fs_err::symlink_metadata(&file) {
            Err(error) if fs::is_absent(&error) => return unstamped(Content::Absent),
            meta => meta?,
        };
        if meta.is_symlink() {
            return unstamped(Content::Other(fs_err::read_link(&file)?.display().to_string()));
        }
        if meta.is_dir() {
            if !file.join(".git").exists() {
                return unstamped(Content::Absent);
            }
            let (submodule, _) = Snapshot::take(Git { root: &file, ..git }, None)?;
            return unstamped(Content::Other(submodule.fingerprint()));
        }
        let modified =
            meta.modified().ok().and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_default();
        let executable = platform::is_executable(&meta);
        let stamp = Some((meta.len(), modified, executable));
        if let Some(known) = known.filter(|known| known.stamp == stamp) {
            return Ok(known.clone());
        }
        let content = match fs::read(&file, LARGE - 1) {
            Ok(Some(bytes)) => Content::File { digest: git::blob_id(&bytes), executable },
            _ => Content::Other(format!("{} {modified}", meta.len())),
        };
        let is_settled = Timestamp::now().duration_since(modified) > SETTLED;
        Ok(Self { content, tracked: true, committed: None, stamp: if is_settled { stamp } else { None } })
    }
}
