//! A path inside a work tree, whatever bytes it is made of.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::support::sys::platform;

/// Relative to the top, with `/`. A name that isn't UTF-8 is held as a NUL and then one character per byte,
/// so that it survives being stored as JSON.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RepoPath(String);

impl RepoPath {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let escaped = |_| std::iter::once('\0').chain(bytes.iter().copied().map(char::from)).collect();
        Self(str::from_utf8(bytes).map_or_else(escaped, str::to_owned))
    }

    /// For matching and showing.
    pub fn as_str(&self) -> &str {
        self.0.trim_start_matches('\0')
    }

    /// Whether a path as a tool or a call wrote it, from some folder, may mean this file.
    pub fn is_named_by(&self, written: &str) -> bool {
        let (own, written) =
            (Path::new(self.as_str()), written.trim_start_matches("../").trim_start_matches("./"));
        !written.is_empty() && (own.ends_with(written) || Path::new(written).ends_with(own))
    }

    pub fn under(&self, root: &Path) -> PathBuf {
        let Some(escaped) = self.0.strip_prefix('\0') else { return root.join(&self.0) };
        let bytes: Vec<u8> = escaped.chars().filter_map(|c| u8::try_from(c).ok()).collect();
        root.join(platform::path_from_bytes(&bytes))
    }
}
