//! Files that the message reports as changed, though the session never changed them.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use crate::config::Config;
use crate::guard::checks::{Evidence, Memory, Wait};
use crate::guard::worktree::changes::Changes;
use crate::model::{Action, Timeline};
use crate::parse::path::FileKind;
use crate::parse::{command, message};
use crate::support::text::{file_name, suffixes};

/// The claims as they were written.
pub fn claims(
    turn: &Evidence,
    config: &Config,
    message: &str,
    root: &Path,
    changes: &Changes,
    memory: &Memory,
) -> Result<Vec<String>> {
    let claimed = message::claimed_changes(message);
    if claimed.is_empty() {
        return Ok(Vec::new());
    }
    // A message may look back, and may give only the end of a path, or "the README" for README.md.
    let known: HashSet<_> = changes
        .paths()
        .chain(memory.changed.iter().map(String::as_str))
        .flat_map(suffixes)
        .flat_map(|path| [path, without_extension(path)])
        .collect();
    let mut claims: Vec<_> =
        claimed.into_iter().filter_map(|claim| Some((in_work_tree(root, &claim)?, claim))).collect();
    claims.retain(|(path, _)| !known.contains(path.as_str()) && !config.summary.ignore.matches(path));
    if claims.is_empty() {
        return Ok(Vec::new());
    }
    let timeline = turn.timeline(Wait::ForReply);
    if changes.files.is_empty() && uses_git(&timeline) {
        return Ok(Vec::new());
    }
    if only_wrote_documents(&timeline) {
        claims.retain(|(path, _)| FileKind::of(path) == FileKind::Document);
    }
    claims.retain(|(path, _)| !was_touched(turn, &timeline, path));
    claims.retain(|(path, _)| turn.transcript.earlier().written_as(file_name(path)).next().is_none());
    let ignored = turn.files.ignored(&claims.iter().map(|(path, _)| path.as_str()).collect::<Vec<_>>())?;
    Ok(claims.into_iter().filter(|(path, _)| !ignored.contains(path)).map(|(_, claim)| claim).collect())
}

fn in_work_tree(root: &Path, claim: &str) -> Option<String> {
    let claim = claim.replace('\\', "/");
    let path = Path::new(&claim);
    let relative = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
    let relative = relative.trim_start_matches("./");
    let is_outside = relative.starts_with(['/', '~', '$'])
        || relative.starts_with("..")
        || Path::new(relative).is_absolute();
    (!is_outside).then(|| relative.to_owned())
}

/// A turn that only looks at history, or commits what was there, describes changes that are older than itself.
fn uses_git(timeline: &Timeline) -> bool {
    let is_git = |line: &str| {
        command::read(line).iter().any(|command| matches!(command.program.as_str(), "git" | "gh"))
    };
    let edits = timeline.calls().any(|call| matches!(call.action, Action::Edit { .. }));
    !edits && timeline.calls().any(|call| matches!(&call.action, Action::Shell { line, .. } if is_git(line)))
}

/// The code files that such a turn speaks of are the topic of its plan or document.
fn only_wrote_documents(timeline: &Timeline) -> bool {
    let mut edited = timeline
        .calls()
        .filter_map(|call| if let Action::Edit { path, .. } = &call.action { Some(path) } else { None })
        .peekable();
    edited.peek().is_some() && edited.all(|path| FileKind::of(path) == FileKind::Document)
}

/// The diff doesn't show a file that was changed back, made and deleted again, or elsewhere.
fn was_touched(turn: &Evidence, timeline: &Timeline, path: &str) -> bool {
    let is_new = |word: &str| {
        turn.files.modified(word).is_none_or(|time| turn.began.is_some_and(|start| time >= start))
    };
    let document = format!("{}.md", file_name(path));
    timeline.written_as(file_name(path)).chain(timeline.written_as(&document)).any(is_new)
}

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem)
}
