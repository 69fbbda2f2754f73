//! HEAD and the files that differ from it.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Git, RepoPath, present};

#[derive(Debug, Clone, Default)]
pub struct Status {
    /// `None` before the first commit.
    pub head: Option<String>,
    pub dirty: BTreeMap<RepoPath, Dirty>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dirty {
    /// The file's blob in HEAD.
    pub head_blob: Option<String>,
    /// What HEAD has at this path, as [`super::entry_id`] names it.
    pub head_entry: Option<String>,
    pub index_blob: Option<String>,
    pub tracked: bool,
    /// The index differs from HEAD.
    pub staged: bool,
    /// The file differs from the index.
    pub unstaged: bool,
}

impl Git<'_> {
    pub fn status(&self) -> Result<Status> {
        let args = [
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "-uall",
            "--no-renames",
            "--ignore-submodules=none",
        ];
        Ok(parse(&self.run(&args)?))
    }

    /// The files that `status` never looks at, with their blobs: those marked assume-unchanged or
    /// skip-worktree, unless a sparse checkout left them out.
    pub fn unwatched(&self) -> Result<BTreeMap<RepoPath, String>> {
        let output = self.run(&["ls-files", "-z", "-v", "--stage"])?;
        let parse = |record: &[u8]| {
            let tag = *record.first().filter(|tag| tag.is_ascii_lowercase() || **tag == b'S')?;
            let (fields, path) = record.split_at(memchr::memchr(b'\t', record)?);
            let path = RepoPath::from_bytes(&path[1..]);
            let is_left_out =
                tag.eq_ignore_ascii_case(&b'S') && path.under(self.root).symlink_metadata().is_err();
            let blob = str::from_utf8(fields).ok()?.split(' ').nth(2)?;
            (!is_left_out).then(|| (path, blob.to_owned()))
        };
        Ok(output.split(|byte| *byte == 0).filter_map(parse).collect())
    }
}

fn parse(output: &[u8]) -> Status {
    let mut status = Status::default();
    for record in output.split(|byte| *byte == 0) {
        if let Some(oid) = record.strip_prefix(b"# branch.oid ").filter(|oid| *oid != b"(initial)") {
            status.head = Some(String::from_utf8_lossy(oid).into_owned());
        } else if let Some(path) = record.strip_prefix(b"? ")
            // A folder here is a repository of its own, such as an agent's worktree.
            && !path.ends_with(b"/")
        {
            // After `git rm --cached` a path is listed twice: as untracked, and as tracked.
            status.dirty.entry(RepoPath::from_bytes(path)).or_default().unstaged = true;
        } else if let Some((path, dirty)) = tracked_file(record) {
            let listed = status.dirty.entry(path).or_default();
            *listed = Dirty { unstaged: dirty.unstaged || listed.unstaged, ..dirty };
        }
    }
    status
}

/// Reads the record of a changed file, which starts with `1`, or of an unmerged one, which starts with `u`.
fn tracked_file(record: &[u8]) -> Option<(RepoPath, Dirty)> {
    let count = if record.starts_with(b"u") { 11 } else { 9 };
    let fields: Vec<_> = record.splitn(count, |byte| *byte == b' ').collect();
    let ([b"1", states, _, mode, _, _, head, index, path]
    | [b"u", states, _, _, mode, _, _, _, head, index, path]) = fields[..]
    else {
        return None;
    };
    let head_blob = present(&String::from_utf8_lossy(head));
    let dirty = Dirty {
        head_entry: head_blob.as_deref().map(|blob| super::entry_id(blob, mode == b"100755")),
        head_blob,
        index_blob: present(&String::from_utf8_lossy(index)),
        tracked: true,
        staged: !states.starts_with(b"."),
        unstaged: !states.ends_with(b"."),
    };
    Some((RepoPath::from_bytes(path), dirty))
}
