//! `summary`: the agent's report and the diff must agree.

mod dependencies;
mod moves;
mod notable;
mod phantom;

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Check, CheckId, Checked, Evidence, Finding, Memory, Needs, Wait};
use crate::config::{Config, Unmentioned};
use crate::guard::worktree::changes::{Change, Changes};
use crate::guard::worktree::snapshot::Content;
use crate::parse::message::{self, Mentions, Topic};
use crate::parse::path::{FileKind, has_generated_banner};

pub const CHECK: Check = Check {
    id: CheckId::Summary,
    mode: |config| config.summary.mode,
    for_subagents: false,
    for_each_tree: true,
    run: check,
};

/// A changed file that should be mentioned.
#[derive(Default)]
struct Unnamed<'a> {
    path: &'a str,
    is_deleted: bool,
    /// What makes it notable, apart from being deleted.
    topic: Option<Topic>,
    /// The names of the dependencies that changed in it.
    packages: BTreeSet<String>,
}

impl<'a> Unnamed<'a> {
    fn of(change: &'a Change) -> Self {
        Self { path: change.path.as_str(), is_deleted: change.now == Content::Absent, ..Self::default() }
    }

    fn is_named_in(&self, text: &Mentions) -> bool {
        text.covers(self.path) || self.packages.iter().any(|package| text.has_word(package))
    }

    fn is_topic_of(&self, text: &Mentions) -> bool {
        self.topic.is_some_and(|topic| text.speaks_of(topic))
    }
}

fn check(turn: &Evidence, config: &Config, memory: &mut Memory) -> Result<Checked> {
    let mode = config.summary.mode;
    let Some((root, changes)) = turn.root.zip(turn.changes()) else {
        return Ok(Checked::Skipped(Needs::Diff));
    };
    let Some(message) = turn.message else { return Ok(Checked::Skipped(Needs::Message)) };
    let mut findings = Vec::new();
    for Unnamed { path, is_deleted, topic, .. } in unmentioned(turn, config, message, changes, memory)? {
        let item = match topic {
            _ if is_deleted => format!("{path} (deleted)"),
            Some(topic) => format!("{path} ({})", notable::label(topic)),
            None => path.to_owned(),
        };
        let finding = Finding::new(CHECK.id, mode, "changed but never mentioned", &item);
        let advice =
            "Tell the user what you changed there and why, or undo a change of yours that wasn't meant.";
        findings.push(finding.at(path, None).advising(advice));
    }
    if turn.is_primary {
        for claim in phantom::claims(turn, config, message, root, changes, memory)? {
            let finding = Finding::new(CHECK.id, mode, "reported as changed, but not changed", &claim);
            findings.push(finding.at(&claim, None).advising("Make the change, or correct your report."));
        }
    }
    Ok(Checked::Found(findings))
}

fn unmentioned<'a>(
    turn: &Evidence<'a>,
    config: &Config,
    message: &str,
    changes: &'a Changes,
    memory: &mut Memory,
) -> Result<Vec<Unnamed<'a>>> {
    let named = &mut memory.turn.summary.named;
    let is_open = |path: &str| !named.contains(path) && !is_exempt(config, path);
    // A second change to a notable file surprises no one.
    let is_first_change = |path: &str| !memory.changed.contains(path);
    let mut files: Vec<_> = changes.files.iter().filter(|change| is_open(change.path.as_str())).collect();
    let wants_all = config.summary.unmentioned() == Unmentioned::All;
    let mut left = if files.is_empty() || wants_all || message::says_nothing_else_changed(message) {
        files.into_iter().map(Unnamed::of).collect()
    } else {
        files.retain(|change| is_first_change(change.path.as_str()) || change.now == Content::Absent);
        notable::among(turn, files)?
    };
    let outside = notable::outside_the_diff(turn).into_iter();
    left.extend(outside.filter(|file| is_open(file.path) && is_first_change(file.path)));
    let mut drop_named = |left: &mut Vec<Unnamed>, is_named: &dyn Fn(&Unnamed) -> bool| {
        let dropped = left.extract_if(.., |file| is_named(file));
        named.extend(dropped.map(|file| file.path.to_owned()));
    };
    if !left.is_empty() {
        let mentions = Mentions::new(message);
        drop_named(&mut left, &|file| file.is_named_in(&mentions) || file.is_topic_of(&mentions));
    }
    left.retain(|file| !says_it_is_generated(turn, file.path));
    // The prompt and the earlier messages may mean waiting for the client, so they come last.
    if !left.is_empty() {
        let prompt = Mentions::new(turn.timeline(Wait::ForReply).prompt().unwrap_or_default());
        let said = Mentions::new(&turn.all_messages());
        drop_named(&mut left, &|file| {
            file.is_named_in(&prompt) || file.is_topic_of(&prompt) || file.is_named_in(&said)
        });
    }
    Ok(left)
}

fn is_exempt(config: &Config, path: &str) -> bool {
    let notes = [&config.tasks.progress_file, &config.tasks.questions_file];
    notes.iter().any(|file| file.as_deref() == Some(path))
        || FileKind::of(path) == FileKind::Generated
        || config.summary.ignore.matches(path)
}

fn says_it_is_generated(turn: &Evidence, path: &str) -> bool {
    let head = turn.files.head_of(path, 512).unwrap_or_default();
    String::from_utf8_lossy(&head).lines().take(5).any(has_generated_banner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guard::checks::tests::{Turn, assert_verdict};

    #[test]
    fn a_surprising_change_needs_a_mention_and_a_mention_needs_a_change() {
        let deleted = ("tools.py", "a = 1\nb = 2\n", "");
        let workflow = (".github/workflows/main.yml", "a", "b");
        let manifest = ("package.json", "{}", r#"{"dependencies": {"left-pad": "1"}}"#);
        let unnamed = "Warn: changed but never mentioned";
        let phantom = "Warn: reported as changed, but not changed: b.py";
        for (prompt, files, message, expected) in [
            ("go", vec![("a.py", "a", "b")], "Done.", ""),
            ("go", vec![deleted], "Done.", unnamed),
            ("go", vec![deleted, ("util.py", "", "a = 1\nb = 3\n")], "Done.", ""),
            ("go", vec![workflow], "Done.", unnamed),
            ("go", vec![workflow], "CI is faster now.", ""),
            ("speed up the workflow", vec![workflow], "Done.", ""),
            ("go", vec![manifest], "Done.", unnamed),
            ("go", vec![manifest], "It uses left-pad now.", ""),
            ("go", vec![manifest], "Done, with no new dependencies.", unnamed),
            ("go", vec![("a.py", "a", "b")], "I updated `b.py`.", phantom),
        ] {
            assert_verdict(&Turn { prompt, files, ..Turn::saying(message) }, &CHECK, expected);
        }
    }
}
