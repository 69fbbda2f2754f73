//! Which of HEAD's moves were work done here, and what they changed.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;

use super::{Git, RepoPath, present};

/// A file's blobs before and after some commits. `None` is absent.
#[derive(Debug, Clone, PartialEq)]
pub struct Committed {
    pub before: Option<String>,
    pub after: Option<String>,
}

/// What HEAD's moves amount to.
#[derive(Debug, Default)]
pub struct History {
    /// The files that commits made here changed.
    pub files: BTreeMap<RepoPath, Committed>,
    /// Other work came in as well.
    pub imported: bool,
}

/// One line of HEAD's reflog.
struct Move {
    to: String,
    second: i64,
    subject: String,
}

impl Move {
    /// A checkout, pull, merge or rebase brings in work that was done elsewhere.
    fn is_authored(&self) -> bool {
        let (action, detail) = self.subject.split_once(": ").unwrap_or((&self.subject, ""));
        match action {
            "commit"
            | "commit (initial)"
            | "commit (amend)"
            | "commit (cherry-pick)"
            | "revert"
            | "cherry-pick"
            | "am" => true,
            "reset" => !["/", "@{u", "FETCH_HEAD"].iter().any(|remote| detail.contains(remote)),
            _ => false,
        }
    }
}

impl Git<'_> {
    /// What was committed here while HEAD went from `from` to `to`.
    pub fn authored(&self, from: Option<&str>, to: Option<&str>) -> Result<History> {
        let Some(to) = to.filter(|to| Some(*to) != from) else {
            return Ok(History { imported: from != to, ..History::default() });
        };
        let moves = self.reflog()?;
        let start = moves
            .iter()
            .position(|it| Some(it.to.as_str()) == from)
            .or(from.is_none().then_some(moves.len()));
        let Some(start) = start.filter(|start| *start > 0) else {
            // Without a reflog there is no telling, and hiding a commit would be the worse mistake.
            return self.diff(from, to);
        };
        let mut history = History::default();

        // Authored moves in a row make one range.
        let (mut ranges, mut at): (Vec<(Option<&str>, &str)>, _) = (Vec::new(), from);
        for step in moves[..start].iter().rev() {
            match ranges.last_mut() {
                _ if !step.is_authored() => history.imported |= at != Some(&step.to),
                Some((_, end)) if Some(*end) == at => *end = &step.to,
                _ => ranges.push((at, &step.to)),
            }
            at = Some(&step.to);
        }
        for (from, to) in ranges {
            for (path, change) in self.diff(from, to)?.files {
                history
                    .files
                    .entry(path)
                    .and_modify(|first| first.after.clone_from(&change.after))
                    .or_insert(change);
            }
        }
        Ok(history)
    }

    /// Where HEAD was at a time, or where it first was if the work tree is younger.
    pub fn head_at(&self, time: Timestamp) -> Result<Option<String>> {
        let moves = self.reflog()?;
        Ok(moves.iter().find(|it| it.second < time.as_second()).or(moves.last()).map(|it| it.to.clone()))
    }

    /// Everything that differs between two commits, whoever wrote it.
    pub fn diff(&self, from: Option<&str>, to: &str) -> Result<History> {
        let from = from
            .map_or_else(|| self.line(&["hash-object", "-t", "tree", "--stdin"]), |it| Ok(it.to_owned()))?;
        let output = self.run(&["diff-tree", "-r", "-z", "--no-renames", &from, to])?;
        let fields: Vec<_> = output.split(|byte| *byte == 0).collect();
        let change = |pair: &[&[u8]]| {
            let mut blobs = str::from_utf8(pair[0]).ok()?.split(' ').skip(2).map(present);
            Some((RepoPath::from_bytes(pair[1]), Committed { before: blobs.next()?, after: blobs.next()? }))
        };
        Ok(History { files: fields.chunks_exact(2).filter_map(change).collect(), imported: false })
    }

    /// Newest first.
    fn reflog(&self) -> Result<Vec<Move>> {
        let format = "--format=%H %gd %gs";
        let output =
            self.line(&["log", "-g", "-n1000", "--no-show-signature", "--date=unix", format, "HEAD", "--"])?;
        let parse = |line: &str| {
            let (to, rest) = line.split_once(" HEAD@{")?;
            let (second, subject) = rest.split_once('}')?;
            Some(Move { to: to.to_owned(), second: second.parse().ok()?, subject: subject.trim().to_owned() })
        };
        Ok(output.lines().filter_map(parse).collect())
    }
}
