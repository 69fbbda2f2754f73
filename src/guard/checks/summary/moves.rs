//! Tells the files that were moved, renamed or merged into others from those that were deleted.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use anyhow::Result;

use crate::guard::checks::Evidence;
use crate::guard::worktree::changes::{Change, Changes};
use crate::guard::worktree::snapshot::Content;
use crate::parse::path::FileKind;

/// Those of the files that are gone and have not moved. As in git, a file has moved if half its lines were added elsewhere.
pub fn deleted_among<'a>(turn: &Evidence<'a>, mut gone: Vec<&'a Change>) -> Result<Vec<&'a Change>> {
    let Some((root, changes)) = turn.root.zip(turn.changes()).filter(|_| !gone.is_empty()) else {
        return Ok(gone);
    };
    let hasher = RandomState::new();
    let lines = |text: &Option<String>| -> HashSet<u64> {
        let lines = text.as_deref().unwrap_or_default().lines().map(str::trim);
        lines.filter(|line| line.contains(char::is_alphanumeric)).map(|line| hasher.hash_one(line)).collect()
    };
    let is_code =
        |change: &&Change| change.now != Content::Absent && FileKind::of(change.path.as_str()).is_code();
    let mut added = HashSet::new();
    for batch in Changes::batches(root, changes.files.iter().filter(is_code)) {
        for file in turn.files.texts(&batch)? {
            added.extend(&lines(&file.after) - &lines(&file.before));
        }
    }
    let mut moved = HashSet::new();
    for batch in Changes::batches(root, gone.clone()) {
        for file in turn.files.texts(&batch)? {
            let (own, text) = (lines(&file.before), file.before.as_deref().unwrap_or_default());
            let has_half_elsewhere = !own.is_empty() && own.intersection(&added).count() * 2 >= own.len();
            if has_half_elsewhere || text.trim().is_empty() || changes.holder_of(text).is_some() {
                moved.insert(file.path);
            }
        }
    }
    gone.retain(|change| !moved.contains(change.path.as_str()));
    Ok(gone)
}
