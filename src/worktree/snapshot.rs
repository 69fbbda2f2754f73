//! A work tree at one moment: HEAD, and the content of each file that differs from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::git::{Git, RepoPath, Status};
use crate::sys::{fs, platform};
use crate::{state, text, weakening};

/// From this size a file is known by its size and time, and is never read.
pub const LARGE: u64 = fs::MB;
/// A file can change again within its time stamp's resolution, so only an older one is taken on trust.
const SETTLED: SignedDuration = SignedDuration::from_secs(2);
/// The client writes this whenever the user approves a tool.
const CLIENTS_OWN: &str = ".claude/settings.local.json";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    Absent,
    File {
        digest: String,
        executable: bool,
    },
    /// A large or unreadable file, a link, or a submodule.
    Other(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileState {
    pub content: Content,
    tracked: bool,
    /// Size, time and executable bit, when they can vouch for the content next time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stamp: Option<(u64, Timestamp, bool)>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub head: Option<String>,
    pub files: BTreeMap<RepoPath, FileState>,
}

impl Snapshot {
    /// `earlier` spares reading the files that haven't been touched since.
    pub fn take(git: Git, earlier: Option<&Self>) -> Result<(Self, Status)> {
        let mut status = git.status()?;
        status.dirty.retain(|path, _| !path.as_str().ends_with(CLIENTS_OWN));
        let mut files = BTreeMap::new();
        for (path, dirty) in &status.dirty {
            anyhow::ensure!(
                std::time::Instant::now() < git.deadline,
                "too many uncommitted files to read in time"
            );
            let known = earlier.and_then(|earlier| earlier.files.get(path));
            files.insert(path.clone(), FileState::read(git, path, dirty.tracked, known));
        }
        Ok((Self { head: status.head.clone(), files }, status))
    }

    pub fn of_commit(head: Option<String>) -> Self {
        Self { head, files: BTreeMap::new() }
    }

    pub fn fingerprint(&self) -> String {
        fingerprint(self.head.as_deref(), self.files.iter().map(|(path, file)| (path, &file.content)))
    }
}

pub fn fingerprint<'a>(
    base: Option<&str>,
    files: impl Iterator<Item = (&'a RepoPath, &'a Content)>,
) -> String {
    text::digest(serde_json::to_vec(&(base, files.collect::<Vec<_>>())).unwrap_or_default())
}

impl FileState {
    pub fn read(git: Git, path: &RepoPath, tracked: bool, known: Option<&Self>) -> Self {
        let file = path.under(git.root);
        let unstamped = |content| Self { content, tracked, stamp: None };
        let Ok(meta) = file.symlink_metadata() else { return unstamped(Content::Absent) };
        if meta.is_symlink() {
            return unstamped(Content::Other(file.read_link().unwrap_or_default().display().to_string()));
        }
        if meta.is_dir() {
            let inner =
                file.join(".git").exists().then(|| Snapshot::take(Git { root: &file, ..git }, None).ok());
            return unstamped(
                inner.flatten().map_or(Content::Absent, |(inner, _)| Content::Other(inner.fingerprint())),
            );
        }
        let modified =
            meta.modified().ok().and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_default();
        let executable = platform::is_executable(&meta);
        let stamp = Some((meta.len(), modified, executable));
        if let Some(known) = known.filter(|known| known.stamp == stamp) {
            return Self { tracked, ..known.clone() };
        }
        let content = match fs::read(&file, LARGE - 1) {
            Ok(Some(bytes)) => Content::File { digest: text::digest(bytes), executable },
            _ => Content::Other(format!("{} {modified}", meta.len())),
        };
        Self {
            content,
            tracked,
            stamp: stamp.filter(|_| Timestamp::now().duration_since(modified) > SETTLED),
        }
    }
}

/// Copies of the source files that were dirty when the turn began, since git has none.
#[derive(Debug)]
pub struct Copies(pub PathBuf);

impl Copies {
    /// Keeps this snapshot's copies and drops all others. An untracked file may hold secrets, so of those
    /// only tests are kept.
    pub fn keep(&self, root: &Path, snapshot: &Snapshot) -> Result<()> {
        let mut wanted = BTreeSet::new();
        for (path, file) in &snapshot.files {
            let Content::File { digest, .. } = &file.content else { continue };
            if !weakening::is_examined(path.as_str())
                || !(file.tracked || weakening::is_test_file(path.as_str()))
            {
                continue;
            }
            let copy = self.0.join(digest);
            let bytes = (!copy.exists()).then(|| fs::read(&path.under(root), LARGE).ok().flatten()).flatten();
            if let Some(bytes) = bytes.filter(|bytes| text::digest(bytes) == *digest) {
                state::write(&copy, &bytes)?;
            }
            wanted.insert(copy);
        }
        Ok(fs::list(&self.0)
            .iter()
            .filter(|copy| !wanted.contains(*copy))
            .try_for_each(|copy| fs::remove(copy))?)
    }

    pub fn get(&self, digest: &str) -> Option<Vec<u8>> {
        fs::read(&self.0.join(state::safe_name(digest)), LARGE).ok()?
    }
}
