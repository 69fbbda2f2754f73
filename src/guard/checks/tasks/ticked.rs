//! Tasks that were ticked while nothing else changed, after a block or in a run that nobody attends.

use anyhow::Result;

use super::{CHECK, is_task_file};
use crate::config::{Config, Mode};
use crate::guard::checks::memory::TasksMemory;
use crate::guard::checks::{Evidence, Finding};
use crate::guard::worktree::changes::Change;
use crate::guard::worktree::snapshot;
use crate::parse::tasks::{self, TaskList};

/// Of each file's open items, so many are remembered.
const MOST_REMEMBERED: usize = 200;

pub fn without_other_changes(
    turn: &Evidence,
    config: &Config,
    memory: &mut TasksMemory,
) -> Result<Vec<Finding>> {
    let Some(changes) = turn.changes().filter(|_| !turn.tasks.files.is_empty()) else {
        return Ok(Vec::new());
    };
    let notes = config.tasks.progress_file.iter().chain(&config.tasks.questions_file);
    let lists: Vec<_> = turn.tasks.files.iter().map(|file| &file.name).chain(notes).collect();
    let mut work: Vec<_> = changes.files.iter().collect();
    work.retain(|change| !lists.iter().any(|list| is_task_file(change.path.as_str(), list)));
    let digest = snapshot::fingerprint(None, work.iter().map(|change| (&change.path, &change.now)));
    let is_idle = match memory.work_at_last_stop.replace(digest.clone()) {
        Some(earlier) => earlier == digest,
        None => turn.tasks.assigned.is_some() && work.is_empty(),
    };
    for file in &turn.tasks.files {
        let Ok(list) = &file.list else { continue };
        let at_last_stop = memory.open_at_last_stop.insert(file.name.clone(), open_titles(list));
        if !is_idle {
            continue;
        }
        let change = changes.files.iter().find(|change| is_task_file(change.path.as_str(), &file.name));
        let were_open = match (at_last_stop, change) {
            (Some(titles), _) => titles,
            (None, Some(change)) => open_at_start(turn, change)?,
            (None, None) => Vec::new(),
        };
        memory.ticked_alone.extend(were_open.into_iter().filter(|title| list.has_done(title)));
    }
    let notice = |title: &String| Finding::new(CHECK.id, Mode::Warn, "ticked with no other change", title);
    Ok(memory.ticked_alone.iter().map(notice).collect())
}

fn open_at_start(turn: &Evidence, change: &Change) -> Result<Vec<String>> {
    let text = turn.files.texts(&[change])?.pop().and_then(|texts| texts.before).unwrap_or_default();
    Ok(open_titles(&tasks::parse(change.path.as_str(), &text).unwrap_or_default()))
}

fn open_titles(list: &TaskList) -> Vec<String> {
    list.open.iter().take(MOST_REMEMBERED).map(|item| item.title.clone()).collect()
}
