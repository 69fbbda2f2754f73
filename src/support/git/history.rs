//! Commits: how they descend, what they changed, and how they came here.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Git, RepoPath, entry_id, present};

/// No list of commits is read further than this.
const LIMIT: &str = "-n1000";

/// A file's blobs in two commits. `None` means that the commit doesn't have the file.
#[derive(Debug, Clone, PartialEq)]
pub struct Committed {
    pub before: Option<String>,
    pub after: Option<String>,
    /// Both sides, as [`entry_id`] names them.
    pub entries: [Option<String>; 2],
}

#[derive(Debug)]
pub struct Commit {
    /// The Unix time that the commit records for itself.
    pub second: i64,
    pub parents: Vec<String>,
}

/// One move of HEAD, from its reflog.
struct HeadMove {
    commit: String,
    second: i64,
    /// Such as "commit: Fix a typo" or "checkout: moving from a to b".
    action: String,
}

impl Git<'_> {
    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<String>> {
        let output = self.run_with(&["rev-parse", "-q", "--verify", "HEAD"], None, &[0, 1])?;
        Ok(present(String::from_utf8_lossy(&output).trim()))
    }

    /// The last commit that HEAD has in common with a revision.
    pub fn merge_base(&self, revision: &str) -> Result<String> {
        let name = format!("{revision}^{{commit}}");
        let commit = self
            .line(&["rev-parse", "--verify", "--end-of-options", &name])
            .ok()
            .with_context(|| format!("`{revision}` is not a commit in this repository"))?;
        let output = self.run_with(&["merge-base", &commit, "HEAD"], None, &[0, 1])?;
        present(String::from_utf8_lossy(&output).trim()).with_context(|| {
            format!("`{revision}` and HEAD have no commit in common; in a shallow clone, run `git fetch --unshallow`")
        })
    }

    /// In a partial clone, has git fetch the earlier content of the files that HEAD has changed since a revision.
    pub fn fetch_contents_since(&self, revision: &str) -> Result<()> {
        let settings = ["config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"];
        if self.run_with(&settings, None, &[0, 1])?.is_empty() {
            return Ok(());
        }
        // To count the changed lines, git fetches all that it lacks in one go.
        let mut command =
            self.command(&["diff-tree", "-r", "--shortstat", &self.merge_base(revision)?, "HEAD"]);
        command.env_remove("GIT_NO_LAZY_FETCH");
        self.finish(command, "diff-tree", None, &[0]).with_context(|| {
            format!("this partial clone lacks the files of `{revision}`, and git can't fetch them")
        })?;
        Ok(())
    }

    /// The newest of these commits' ancestors, themselves included, by id.
    pub fn ancestry(&self, tips: &[String]) -> Result<HashMap<String, Commit>> {
        let mut args = vec!["rev-list", "--timestamp", "--parents", LIMIT, "--end-of-options"];
        args.extend(tips.iter().map(String::as_str).chain(["--"]));
        let parse = |line: &str| {
            let mut words = line.split(' ');
            let (second, id) = (words.next()?.parse().ok()?, words.next()?.to_owned());
            Some((id, Commit { second, parents: words.map(str::to_owned).collect() }))
        };
        Ok(self.line(&args)?.lines().filter_map(parse).collect())
    }

    /// The commits that a fetch moved a remote's branch to, and that no push from here did.
    pub fn fetched(&self) -> Result<HashSet<String>> {
        let format = "--format=%H %gD %gs";
        let output = self.line(&["log", "-g", LIMIT, "--no-show-signature", format, "--all", "--"])?;
        let (mut fetched, mut pushed) = (HashSet::new(), HashSet::new());
        for line in output.lines() {
            let [id, name, action, ..] = line.split([' ', ':']).collect::<Vec<_>>()[..] else { continue };
            if name.starts_with("refs/remotes/") {
                let moved = if matches!(action, "fetch" | "pull") { &mut fetched } else { &mut pushed };
                moved.insert(id.to_owned());
            }
        }
        Ok(&fetched - &pushed)
    }

    /// Where HEAD was at a time, or where it first was if the work tree is younger.
    pub fn head_at(&self, time: Timestamp) -> Result<Option<String>> {
        let moves = self.head_moves()?;
        let then = moves.iter().find(|step| step.second < time.as_second());
        Ok(then.or(moves.last()).map(|step| step.commit.clone()))
    }

    /// The commits that were made here from `since` on, and that a checkout then left behind.
    pub fn commits_left_behind(&self, since: Timestamp) -> Result<Vec<String>> {
        let moves: Vec<_> =
            self.head_moves()?.into_iter().take_while(|step| step.second >= since.as_second()).collect();
        let is_elsewhere =
            |id| self.run_with(&["merge-base", "--is-ancestor", id, "HEAD"], None, &[1]).is_ok();
        let mut left = Vec::new();
        for [next, step] in moves.array_windows() {
            let was_left = step.action.starts_with("commit") && next.action.starts_with("checkout");
            if was_left && is_elsewhere(&step.commit) {
                left.push(step.commit.clone());
            }
        }
        Ok(left)
    }

    /// HEAD's reflog, newest first.
    fn head_moves(&self) -> Result<Vec<HeadMove>> {
        let format = "--format=%H %gd %gs";
        let log =
            self.line(&["log", "-g", LIMIT, "--no-show-signature", "--date=unix", format, "HEAD", "--"])?;
        let parse = |line: &str| {
            let (commit, rest) = line.split_once(" HEAD@{")?;
            let (second, action) = rest.split_once('}')?;
            Some(HeadMove {
                commit: commit.into(),
                second: second.parse().ok()?,
                action: action.trim().into(),
            })
        };
        Ok(log.lines().filter_map(parse).collect())
    }

    /// Everything that differs between two commits. `None` is the empty tree.
    pub fn diff(&self, from: Option<&str>, to: Option<&str>) -> Result<BTreeMap<RepoPath, Committed>> {
        if from == to {
            return Ok(BTreeMap::new());
        }
        let tree = |commit: Option<&str>| match commit {
            Some(commit) => Ok(commit.to_owned()),
            None => self.line(&["hash-object", "-t", "tree", "--stdin"]),
        };
        let (from, to) = (tree(from)?, tree(to)?);
        let output =
            self.run(&["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", &from, &to])?;
        let fields: Vec<_> = output.split(|byte| *byte == 0).collect();
        let change = |pair: &[&[u8]]| {
            let words: Vec<_> = str::from_utf8(pair[0]).ok()?.split(' ').collect();
            let [old_mode, new_mode, old, new, _] = words[..] else { return None };
            let entry =
                |blob, mode: &str| present(blob).map(|blob| entry_id(&blob, mode.ends_with("100755")));
            let entries = [entry(old, old_mode), entry(new, new_mode)];
            let committed = Committed { before: present(old), after: present(new), entries };
            Some((RepoPath::from_bytes(pair[1]), committed))
        };
        Ok(fields.chunks_exact(2).filter_map(change).collect())
    }
}
