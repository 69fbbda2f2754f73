//! Commits: how they descend, what they changed, and how they came here.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Git, RepoPath, entry_id, present};

/// No list of commits is read further than this.
const LIMIT: &str = "-n1000";

/// A file's blobs in two commits. `None` is absent.
#[derive(Debug, Clone, PartialEq)]
pub struct Committed {
    pub before: Option<String>,
    pub after: Option<String>,
    /// Both sides, as [`entry_id`] names them.
    pub entries: [Option<String>; 2],
}

#[derive(Debug)]
pub struct Commit {
    /// When it was committed, by its own word.
    pub second: i64,
    pub parents: Vec<String>,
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
        let format = "--format=%H %gd";
        let output =
            self.line(&["log", "-g", LIMIT, "--no-show-signature", "--date=unix", format, "HEAD", "--"])?;
        let parse = |line: &str| {
            let (id, second) = line.strip_suffix('}')?.split_once(" HEAD@{")?;
            Some((id.to_owned(), second.parse::<i64>().ok()?))
        };
        let newest_first: Vec<_> = output.lines().filter_map(parse).collect();
        let then = newest_first.iter().find(|(_, second)| *second < time.as_second());
        Ok(then.or(newest_first.last()).map(|(id, _)| id.clone()))
    }

    /// The commits that were made here from `since` on, and that a checkout then left behind.
    pub fn commits_left_behind(&self, since: Timestamp) -> Result<Vec<String>> {
        let log = self.line(&[
            "log",
            "-g",
            LIMIT,
            "--no-show-signature",
            "--date=unix",
            "--format=%H %gd %gs",
            "HEAD",
            "--",
        ])?;
        let parse = |line: &str| {
            let (id, rest) = line.split_once(" HEAD@{")?;
            let (second, action) = rest.split_once("} ")?;
            Some((id.to_owned(), second.parse::<i64>().ok()?, action.to_owned()))
        };
        let newest_first: Vec<_> =
            log.lines().filter_map(parse).take_while(|(_, second, _)| *second >= since.as_second()).collect();
        let mut left = Vec::new();
        for pair in newest_first.windows(2) {
            let [(_, _, next_action), (id, _, action)] = pair else { continue };
            let is_elsewhere =
                || self.run_with(&["merge-base", "--is-ancestor", id, "HEAD"], None, &[1]).is_ok();
            if action.starts_with("commit") && next_action.starts_with("checkout") && is_elsewhere() {
                left.push(id.clone());
            }
        }
        Ok(left)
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
            let [old_mode, new_mode, old, new, _] =
                str::from_utf8(pair[0]).ok()?.split(' ').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let entry =
                |blob, mode: &str| present(blob).map(|blob| entry_id(&blob, mode.ends_with("100755")));
            let entries = [entry(old, old_mode), entry(new, new_mode)];
            Some((
                RepoPath::from_bytes(pair[1]),
                Committed { before: present(old), after: present(new), entries },
            ))
        };
        Ok(fields.chunks_exact(2).filter_map(change).collect())
    }
}
