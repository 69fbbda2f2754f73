//! `tasks`: open items in the session's own list and in the project's task files.

mod ticked;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::{Check, CheckId, Checked, Evidence, Finding, Memory, Role, TaskFile, Wait, promise};
use crate::config::{Config, Mode, When};
use crate::model::{Action, Pending, Task};
use crate::parse::message::{self, Ending};
use crate::parse::tasks::{TaskList, parked};
use crate::support::text;

/// So many items of the session's list are remembered.
const MOST_REMEMBERED: usize = 500;

const UNREAD: &str = "a task file is not checked";

pub const CHECK: Check = Check {
    id: CheckId::Tasks,
    mode: |config| config.tasks.mode,
    for_subagents: false,
    for_each_tree: false,
    run: check,
};

fn check(turn: &Evidence, config: &Config, memory: &mut Memory) -> Result<Checked> {
    let assigned = turn.tasks.assigned.clone();
    let may_ask = config.tasks.questions_file.is_none() && assigned.is_none();
    memory.turn.tasks.held_to.extend(assigned.into_iter().flatten());
    let (mode, asks) = (config.tasks.mode, may_ask && turn.ending == Ending::Question);

    let advice = advice(config, may_ask);
    let open = |heading: &str, title: &str| {
        Finding::new(CHECK.id, mode, heading, title).advising(&advice).insisting()
    };

    let mut findings = Vec::new();
    let listed = without_noted(turn, open_in_session(turn), memory);
    let hands_over =
        || !matches!(&turn.ending, Ending::Promise(_)) && turn.message.is_some_and(message::hands_over);
    let is_waiting = || matches!(turn.pending, Pending::Job | Pending::Agent) || may_ask && hands_over();
    // The user sees this list on the screen, so while it waits for them or for a job there is nothing to tell.
    if !listed.is_empty() && !is_waiting() {
        findings.extend(listed.iter().map(|task| open("open in the session's task list", &task.subject)));
    }
    for TaskFile { name: file, list, .. } in &turn.tasks.files {
        match list {
            Ok(list) if holds(turn, config, file, memory)? && !asks && !is_left_open(turn, file, list) => {
                let heading = format!("open in {file}");
                findings.extend(
                    list.open.iter().map(|item| open(&heading, &item.title).at(file, Some(item.line))),
                );
                findings.extend(unknown_statuses(file, list));
            }
            Ok(_) => {}
            Err(error) => {
                let notice = Finding::new(CHECK.id, Mode::Warn, UNREAD, &format!("{error:#}"));
                let is_news = memory.first_time(&notice.key) || holds(turn, config, file, memory)?;
                findings.extend(is_news.then(|| notice.at(file, None)));
            }
        }
    }
    set_parked_aside(turn, config, &mut findings);
    findings.extend(ticked::without_other_changes(turn, config, &mut memory.turn.tasks)?);
    // Ticking one of two items with the same title is progress too.
    let mut seen = BTreeMap::<String, usize>::new();
    for finding in &mut findings {
        let twins = seen.entry(finding.key.clone()).or_default();
        finding.key = format!("{} {twins}", finding.key);
        *twins += 1;
    }
    Ok(Checked::Found(findings))
}

/// The notice of items that are neither open nor done, as far as we can tell.
fn unknown_statuses(file: &str, list: &TaskList) -> Option<Finding> {
    let mut seen = BTreeSet::new();
    let firsts = list.unknown.iter().filter(|item| seen.insert(&item.title)).take(5);
    let named: Vec<_> =
        firsts.map(|item| format!("`{}` (line {})", text::one_line(&item.title, 30), item.line)).collect();
    let heading = format!("not counted in {file}, for an unknown status");
    let notice = Finding::new(CHECK.id, Mode::Warn, &heading, &named.join(", ")).at(file, None);
    (!named.is_empty()).then(|| notice.known_as(text::digest(format!("{heading} {seen:?}"))))
}

/// Whether a finding says that a task file could not be read.
pub fn is_unread(finding: &Finding) -> bool {
    finding.check == CHECK.id && finding.heading == UNREAD
}

/// An open item that `questions_file` names waits for the user, who is told of it.
fn set_parked_aside(turn: &Evidence, config: &Config, findings: &mut [Finding]) {
    let Some(file) = &config.tasks.questions_file else { return };
    let Some(questions) = &turn.tasks.questions else { return };
    let titles: Vec<_> =
        findings.iter().filter(|finding| finding.insists).map(|finding| finding.item.clone()).collect();
    let parked = parked::named_in(titles.iter().map(String::as_str), questions);
    for finding in findings.iter_mut().filter(|finding| parked.contains(finding.item.as_str())) {
        let notice = Finding::new(CHECK.id, Mode::Warn, &format!("set aside in {file}"), &finding.item);
        *finding = Finding { file: finding.file.take(), line: finding.line, ..notice };
    }
}

/// The task files that a prompt names.
pub fn named_in<'a>(prompt: &str, files: impl Iterator<Item = &'a str>) -> Vec<String> {
    let prompt = prompt.to_lowercase();
    let is_named = |file: &&str| {
        let name = file.rsplit(['/', '\\']).next().unwrap_or(file).to_lowercase();
        let is_joined = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        prompt.match_indices(&name).any(|(at, _)| !prompt[..at].ends_with(is_joined))
    };
    files.filter(is_named).map(str::to_owned).collect()
}

fn open_in_session(turn: &Evidence) -> Vec<Task> {
    if turn.role == Role::Manual {
        return Vec::new();
    }
    let timeline = turn.timeline(Wait::ForCalls);
    let mut tasks = Vec::new();
    if let Some(stored) = turn.tasks.in_session.clone()
        && (stored.changed || timeline.calls().any(|call| matches!(call.action, Action::ChangeTask { .. })))
    {
        tasks = stored.tasks;
    }
    let last_set = timeline.calls().rev().find_map(|call| match &call.action {
        Action::SetTasks(set) => Some(set),
        _ => None,
    });
    tasks.extend(last_set.into_iter().flatten().cloned());
    tasks.retain(|task| task.is_open);
    tasks
}

/// An item is for later if it first stood open in a turn whose prompt asked for a note. All are, for one turn, after
/// a prompt that asked for a plan, a stop or one item.
fn without_noted(turn: &Evidence, mut open: Vec<Task>, memory: &mut Memory) -> Vec<Task> {
    if open.is_empty() {
        return open;
    }
    let timeline = turn.timeline(Wait::ForCalls);
    let prompt = timeline.prompt().unwrap_or_default();
    let is_note = message::asks_to_note(prompt);
    let known = &mut memory.tasks_for_later;
    if known.len() > MOST_REMEMBERED {
        known.clear();
    }
    open.retain(|task| !*known.entry(text::digest(&task.subject)).or_insert(is_note));
    if message::asks_to_hold(prompt) || message::asks_for_one_item(prompt) { Vec::new() } else { open }
}

/// Once a file holds the turn, it does so to the turn's end.
fn holds(turn: &Evidence, config: &Config, file: &str, memory: &mut Memory) -> Result<bool> {
    let in_diff =
        || turn.changes().is_some_and(|changes| changes.paths().any(|path| is_task_file(path, file)));
    let held_to = &mut memory.turn.tasks.held_to;
    let holds = turn.role == Role::Manual
        || held_to.contains(file)
        || promise::made_in(turn).is_some()
        || (config.tasks.when == When::Changed && turn.changed_anything())
        || in_diff()
        || was_edited_unseen(turn, file)?;
    if holds {
        held_to.insert(file.to_owned());
    }
    Ok(holds)
}

/// The prompt asked about the list, for a change to it, or for one of its items. `stopguard run` asks for all.
fn is_left_open(turn: &Evidence, file: &str, list: &TaskList) -> bool {
    if list.open.is_empty() || turn.tasks.assigned.is_some() || promise::made_in(turn).is_some() {
        return false;
    }
    let timeline = turn.timeline(Wait::ForCalls);
    let prompt = timeline.prompt().unwrap_or_default();
    let changed_only_it =
        turn.changes().is_some_and(|changes| changes.paths().all(|path| is_task_file(path, file)));
    let names_it = || !named_in(prompt, [file].into_iter()).is_empty();
    let is_upkeep = message::asks_to_write_down(prompt) && names_it();
    let is_note = message::asks_to_note(prompt) && turn.changed_anything();
    message::asks_for_one_item(prompt)
        || (changed_only_it && (is_upkeep || is_note || message::asks_to_know(prompt)))
}

/// `path` is as the diff has it, and `file` as the config does.
fn is_task_file(path: &str, file: &str) -> bool {
    Path::new(path) == Path::new(file.trim_start_matches("./"))
}

/// The diff doesn't show an ignored file.
fn was_edited_unseen(turn: &Evidence, file: &str) -> Result<bool> {
    if !turn.tasks.files.iter().any(|task_file| task_file.name == file && task_file.differs) {
        return Ok(false);
    }
    let is_unseen = turn.changes().is_none() || !turn.files.ignored(&[file])?.is_empty();
    Ok(is_unseen && !turn.proves_read_only())
}

fn advice(config: &Config, may_ask: bool) -> String {
    let mut sentences = vec!["Go on with the next item, and mark each one done only when it is.".to_owned()];
    if let Some(file) = &config.tasks.progress_file {
        sentences.push(format!("Write your progress in {file} and go on."));
    }
    sentences.push(match &config.tasks.questions_file {
        Some(file) => format!(
            "Write any question in {file}, after its item's exact title, and go on with an item that doesn't need the answer."
        ),
        None if may_ask => "If only the user can unblock one, ask them.".to_owned(),
        None => "Nobody is here to answer: if one needs the user, go on with the others, and say so at the end.".to_owned(),
    });
    sentences.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guard::checks::tests::{Turn, assert_verdict};

    const OPEN: &str = "- [ ] Lexer\n- [ ] Parser\n";
    const HALF: &str = "- [x] Lexer\n- [ ] Parser\n";
    const DONE: &str = "- [x] Lexer\n- [x] Parser\n";

    #[test]
    fn an_open_item_blocks_unless_the_message_asks_the_user_for_something() {
        for (list, message, expected) in [
            (HALF, "Done.", "Block: open in TODO.md: Parser"),
            (HALF, "Which grammar should the parser take?", ""),
            (HALF, "Please send me the grammar.", ""),
            (DONE, "Done.", ""),
        ] {
            let turn = Turn { files: vec![("TODO.md", OPEN, list)], ..Turn::saying(message) };
            assert_verdict(&turn, &CHECK, expected);
        }
    }

    #[test]
    fn an_item_that_was_only_ticked_after_a_block_is_listed() {
        for (code, expected) in [("a = 1", vec!["ticked with no other change: Parser"]), ("a = 2", vec![])] {
            let mut memory = Memory::default();
            let turn = |list, code| Turn {
                files: vec![("TODO.md", OPEN, list), ("a.py", "", code)],
                ..Turn::saying("Done.")
            };
            assert!(turn(HALF, "a = 1").findings(&CHECK, &mut memory)[0].blocks());
            let findings = turn(DONE, code).findings(&CHECK, &mut memory);
            assert_eq!(findings.iter().map(Finding::message).collect::<Vec<_>>(), expected);
        }
    }
}
