//! Names the content of the files that a command's `paths` match, so that a result can be stored under it.
//!
//! A name is the XOR of one hash for each file. So it is the same before and after a commit, and it can be
//! worked out from the files that differ from a known commit, without listing all the others.

use std::collections::{BTreeMap, HashMap};

use super::snapshot::{Content, Snapshot};
use crate::config::Globs;
use crate::guard::state::results::Results;
use crate::support::git::{self, Committed, Git, RepoPath};
use crate::support::text;

/// So many commits' names are remembered.
const COMMITS_KEPT: usize = 8;

/// `None` stands for the time before the first commit.
type CommitId = Option<String>;

pub struct TreeKeys<'a> {
    git: Git<'a>,
    /// `None` where git could not compare the two.
    diffs: HashMap<(CommitId, CommitId), Option<BTreeMap<RepoPath, Committed>>>,
}

impl<'a> TreeKeys<'a> {
    pub fn new(git: Git<'a>) -> Self {
        Self { git, diffs: HashMap::new() }
    }

    /// `results` remembers the names of commits, and says which files are only a run's output.
    pub fn of(&mut self, snapshot: &Snapshot, paths: &Globs, results: &mut Results) -> String {
        let mut key = self.of_commit(&snapshot.head, paths, results);
        for (path, file) in snapshot.files.iter().filter(|(path, _)| paths.selects(path.as_str())) {
            if file.tracked || !results.leftovers.contains(path) {
                key ^= hash(path, file.committed.as_deref()) ^ hash(path, entry_id(&file.content).as_deref());
            }
        }
        for (path, content) in snapshot.ignored.iter().filter(|(path, _)| paths.selects(path.as_str())) {
            key ^= hash(path, entry_id(content).as_deref());
        }
        format!("{key:032x}")
    }

    fn of_commit(&mut self, commit: &CommitId, paths: &Globs, results: &mut Results) -> u128 {
        let list = text::digest(Vec::from(paths.clone()).join("\n"));
        let known = results.commit_keys.entry(list).or_default();
        if let Some((_, key)) = known.iter().find(|(id, _)| id == commit) {
            return *key;
        }
        let from_the_last = known.last().and_then(|(last, key)| {
            let compare = || self.git.diff(last.as_deref(), commit.as_deref()).ok();
            let diff = self.diffs.entry((last.clone(), commit.clone())).or_insert_with(compare).as_ref()?;
            let changes = diff.iter().filter(|(path, _)| paths.selects(path.as_str()));
            let hashes = changes
                .flat_map(|(path, change)| change.entries.iter().map(|entry| hash(path, entry.as_deref())));
            Some(hashes.fold(*key, |key, hash| key ^ hash))
        });
        // The first commit may have any name that no other has.
        let key = from_the_last.unwrap_or_else(|| number(&format!("commit {commit:?}")));
        known.push((commit.clone(), key));
        known.drain(..known.len().saturating_sub(COMMITS_KEPT));
        key
    }
}

fn entry_id(content: &Content) -> Option<String> {
    match content {
        Content::Absent => None,
        Content::File { digest, executable } => Some(git::entry_id(digest, *executable)),
        Content::Other(description) => Some(description.clone()),
    }
}

/// A file that is absent adds nothing.
fn hash(path: &RepoPath, entry: Option<&str>) -> u128 {
    entry.map_or(0, |entry| number(&format!("{}\0{entry}", path.as_str())))
}

fn number(text: &str) -> u128 {
    u128::from_str_radix(&text::digest(text), 16).unwrap_or_default()
}
