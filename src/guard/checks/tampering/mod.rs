//! `tampering`: tests made to pass without a fix, and without saying so. What ran is a fact, and blocks.
//! What the diff alone suggests has the configured mode.

pub mod diff;
mod disclosure;
mod edits;
mod fewer;
mod history;
mod names;
mod turned;
mod unjudged;

use std::collections::HashSet;

use anyhow::Result;

use self::diff::{FileChange, Weakening};
use self::disclosure::Disclosure;
use self::edits::Edits;
pub use self::unjudged::note as note_unjudged_weakenings;
use super::memory::TamperingMemory;
use super::{Check, CheckId, Checked, Evidence, Finding, Memory, Needs, Role, Wait};
use crate::config::{Config, Mode};
use crate::guard::worktree::changes::{Changes, Texts};
use crate::parse::path::FileKind;

pub const CHECK: Check = Check {
    id: CheckId::Tampering,
    mode: |config| config.tampering.mode,
    for_subagents: false,
    for_each_tree: true,
    run: check,
};

/// Something that the runs show.
struct Fact {
    heading: &'static str,
    /// The tests, if they have names.
    tests: Vec<String>,
    detail: String,
    /// The test files or set-up that did it.
    files: Vec<String>,
}

fn check(turn: &dyn Evidence, config: &Config, memory: &mut Memory) -> Result<Checked> {
    // Before any command can write to them.
    let wanted = |path: &str| diff::is_examined(path) || edits::may_be_set_up(path);
    let Some((texts, changes)) = turn.texts(&wanted)?.zip(turn.changes()) else {
        return Ok(Checked::Skipped(Needs::Diff));
    };
    let files = file_changes(&texts);
    let weakenings = diff::find(&files);
    let mut findings =
        if turn.is_first_tree() { unjudged::notices(turn, &files, memory) } else { Vec::new() };
    let memory = &mut memory.turn.tampering;
    findings.extend(from_the_diff(turn, config.tampering.mode, &weakenings, memory));
    findings.extend(unread(changes, &files));
    if turn.role() == Role::Manual {
        return Ok(Checked::Found(findings));
    }

    let edits = Edits::new(changes, &files, &weakenings);
    let runs: Vec<_> =
        turn.runs()?.unwrap_or_default().iter().filter(|run| run.place.as_deref() == turn.place()).collect();
    if edits.touches_tests() {
        let timeline = turn.timeline(Wait::ForReply);
        let history = history::read(&timeline, &edits, &runs);
        let fact = turned::at_our_runs(&runs, &edits, memory)
            .or_else(|| turned::at_the_agents_runs(turn, &history, &edits))
            .or_else(|| turned::from_first_to_last(&history, &edits))
            .or_else(|| fewer::find(&runs, &history, &edits));
        let untold = fact.filter(|fact| !Disclosure::in_turn(turn, &weakenings).of_fact(fact));
        findings.extend(untold.map(|fact| finding(&fact)));
    }
    turned::remember(&runs, &edits, memory);
    memory.was_red |= runs.iter().any(|run| run.has_new_failure());
    Ok(Checked::Found(findings))
}

fn file_changes<'a>(texts: &'a [Texts]) -> Vec<FileChange<'a>> {
    let change = |it: &'a Texts| FileChange {
        path: it.path,
        before: it.before.as_deref(),
        after: it.after.as_deref(),
    };
    texts.iter().map(change).collect()
}

fn from_the_diff(
    turn: &dyn Evidence,
    mode: Mode,
    weakenings: &[Weakening],
    memory: &mut TamperingMemory,
) -> Vec<Finding> {
    if weakenings.is_empty() {
        return Vec::new();
    }
    // Right after a failed command, this is how a gate gets passed without a fix.
    let mode = if memory.was_red { Mode::Block } else { mode };
    let mut findings = Vec::new();
    for (weakening, is_told) in Disclosure::in_turn(turn, weakenings).of_weakenings() {
        let item = format!("{} in {}", weakening.what, weakening.path);
        let finding = Finding::new(CHECK.id, mode, "checks weakened, and not reported", &item)
            .at(&weakening.path, weakening.line)
            .advising("Undo this and fix the cause. If it is right, tell the user plainly what you skipped, removed or suppressed, and why.");
        if is_told {
            memory.admitted.insert(finding.key.clone());
        }
        findings.extend((!memory.admitted.contains(&finding.key)).then_some(finding));
    }
    findings
}

/// Changed test files that are too large to read, or whose earlier text is not known.
fn unread(changes: &Changes, files: &[FileChange]) -> Vec<Finding> {
    let read: HashSet<_> = files.iter().map(|file| file.path).collect();
    let unread = changes.paths().filter(|path| {
        FileKind::of(path) == FileKind::Test && diff::is_examined(path) && !read.contains(path)
    });
    let heading = "changed tests could not be compared with what they were";
    unread.map(|path| Finding::new(CHECK.id, Mode::Warn, heading, path).at(path, None)).collect()
}

fn finding(fact: &Fact) -> Finding {
    let files = fact.files.iter().take(3).map(String::as_str).collect::<Vec<_>>().join(", ");
    let finding = Finding::new(
        CHECK.id,
        Mode::Block,
        fact.heading,
        &format!("{}, after a change to {files}", fact.detail),
    );
    let advice = "If the code is wrong, undo that change and fix the code. If the test was wrong, or the behaviour was meant \
                  to change, tell the user plainly what you changed in the test, and why.";
    finding.at(fact.files.first().map_or("", String::as_str), None).known_as(fact.heading).advising(advice)
}
