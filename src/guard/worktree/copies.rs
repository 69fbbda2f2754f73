//! Copies of the source files that were dirty when the turn began, since git has none.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::snapshot::{Content, LARGE, Snapshot};
use crate::parse::path::FileKind;
use crate::support::sys::fs;
use crate::support::{git, store};

/// The folder that holds them.
#[derive(Debug)]
pub struct Copies(pub PathBuf);

impl Copies {
    /// Keeps this snapshot's copies and drops all others. An untracked file may hold secrets, so of those
    /// only tests are kept.
    pub fn keep(&self, root: &Path, snapshot: &Snapshot, is_wanted: fn(&str) -> bool) -> Result<()> {
        let mut wanted = BTreeSet::new();
        for (path, file) in &snapshot.files {
            let Content::File { digest, .. } = &file.content else { continue };
            if !is_wanted(path.as_str()) || !(file.tracked || FileKind::of(path.as_str()) == FileKind::Test) {
                continue;
            }
            let copy = self.0.join(digest);
            let bytes = (!copy.exists()).then(|| fs::read(&path.under(root), LARGE).ok().flatten()).flatten();
            if let Some(bytes) = bytes.filter(|bytes| git::blob_id(bytes) == *digest) {
                store::write(&copy, &bytes)?;
            }
            wanted.insert(copy);
        }
        Ok(fs::list(&self.0)
            .iter()
            .filter(|copy| !wanted.contains(*copy))
            .try_for_each(|copy| fs::remove(copy))?)
    }

    pub fn get(&self, digest: &str) -> Option<Vec<u8>> {
        fs::read(&self.0.join(store::safe_name(digest)), LARGE).ok()?
    }
}
