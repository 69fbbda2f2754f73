//! `tasks`: open items in the session's own list and in the project's task files.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::claude::tasks as session_list;
use crate::config::{Config, Mode, When};
use crate::git::Project;
use crate::guard::Finding;
use crate::guard::record::{Memory, Start};
use crate::guard::turn::{Role, Turn};
use crate::model::{Action, Task};
use crate::prose::Ending;
use crate::sys::{Env, fs};
use crate::{tasklist, text};

/// The session's list among the task files' digests.
const SESSION_LIST: &str = "";

#[expect(clippy::unnecessary_wraps, reason = "every check has this signature")]
pub fn check(turn: &Turn, memory: &mut Memory) -> Result<Vec<Finding>> {
    let config = &turn.config.tasks;
    if config.mode == Mode::Off || matches!(turn.role, Role::Subagent { .. }) {
        return Ok(Vec::new());
    }
    let may_ask = turn.ending == Ending::Question && config.questions_file.is_none();
    let mode = if may_ask { Mode::Warn } else { config.mode };
    let advice = advice(turn.config);
    let open = |heading: &str, title: &str| {
        Finding::new("tasks", mode, heading, title).advising(&advice).insisting()
    };

    let mut findings: Vec<_> = open_in_session(turn)
        .iter()
        .map(|task| open("open in the session's task list", &task.subject))
        .collect();
    for file in &config.files {
        match tasklist::read(&turn.project.root, file) {
            Ok(list) if holds(turn, file, memory) => {
                let heading = format!("open in {file}");
                findings.extend(
                    list.open.iter().map(|item| open(&heading, &item.title).at(file, Some(item.line))),
                );
            }
            Ok(_) => {}
            Err(error) => {
                let notice =
                    Finding::new("tasks", Mode::Warn, "a task file is not checked", &format!("{error:#}"));
                let is_news = memory.first_time(&notice.key) || holds(turn, file, memory);
                findings.extend(is_news.then(|| notice.at(file, None)));
            }
        }
    }
    // Ticking one of two items with the same title is progress too.
    let mut seen = BTreeMap::<String, usize>::new();
    for finding in &mut findings {
        finding.key = format!(
            "{} {}",
            finding.key,
            seen.entry(finding.key.clone()).and_modify(|n| *n += 1).or_default()
        );
    }
    Ok(findings)
}

/// The state of each source, to tell at the stop which ones the turn touched.
pub fn digests(env: &Env, session: &str, project: &Project, config: &Config) -> BTreeMap<String, String> {
    let files = config.tasks.files.iter().map(|file| (file.clone(), file_digest(&project.root, file)));
    files.chain([(SESSION_LIST.to_owned(), session_list::stored(env, session).digest)]).collect()
}

/// The task files that a prompt names.
pub fn named_in<'a>(prompt: &str, start: &'a Start) -> impl Iterator<Item = String> + 'a {
    let prompt = prompt.to_lowercase();
    let is_named = move |file: &&String| {
        let name = file.rsplit(['/', '\\']).next().unwrap_or(file).to_lowercase();
        let is_joined = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        prompt.match_indices(&name).any(|(at, _)| !prompt[..at].ends_with(is_joined))
    };
    start.task_digests.keys().filter(|file| *file != SESSION_LIST).filter(is_named).cloned()
}

fn open_in_session(turn: &Turn) -> Vec<Task> {
    if turn.role == Role::Manual {
        return Vec::new();
    }
    let activity = turn.transcript.with_calls(turn.start.at.unwrap_or_default());
    let stored = session_list::stored(turn.env, turn.session);
    // Other sessions write to a shared list as well.
    let at_start =
        turn.start.task_digests.get(SESSION_LIST).filter(|_| session_list::shared_list(turn.env).is_none());
    let touched = activity.calls().any(|call| call.action == Action::ChangeTask)
        || at_start.is_some_and(|digest| *digest != stored.digest);
    let mut tasks = if touched { stored.tasks } else { Vec::new() };
    let set = activity
        .calls()
        .rev()
        .find_map(|call| if let Action::SetTasks(set) = &call.action { Some(set) } else { None });
    tasks.extend(set.into_iter().flatten().cloned());
    tasks.retain(|task| task.is_open);
    tasks
}

/// Once a file holds the turn, it does so to the turn's end.
fn holds(turn: &Turn, file: &str, memory: &mut Memory) -> bool {
    let in_diff = || {
        turn.changes.is_some_and(|it| {
            it.paths().any(|path| Path::new(path) == Path::new(file.trim_start_matches("./")))
        })
    };
    // The diff doesn't show an ignored file.
    let edited_unseen = || {
        let differs =
            turn.start.task_digests.get(file).is_some_and(|it| *it != file_digest(&turn.project.root, file));
        differs && turn.git().is_none_or(|(git, _)| git.ignores(file)) && !turn.transcript.proves_read_only()
    };
    let holds = turn.role == Role::Manual
        || memory.turn.held_to.contains(file)
        || matches!(turn.ending, Ending::Promise(_))
        || (turn.config.tasks.when == When::Changed && turn.changed_anything())
        || in_diff()
        || edited_unseen();
    if holds {
        memory.turn.held_to.insert(file.to_owned());
    }
    holds
}

fn advice(config: &Config) -> String {
    let tasks = &config.tasks;
    let progress =
        tasks.progress_file.as_ref().map(|file| format!(" Write your progress in {file} and go on."));
    let questions = match &tasks.questions_file {
        Some(file) => {
            format!(" Write any question in {file} and go on with an item that doesn't need the answer.")
        }
        None => " If only the user can unblock one, ask them.".to_owned(),
    };
    format!(
        "Go on with the next item, and mark each one done only when it is.{}{questions}",
        progress.unwrap_or_default()
    )
}

fn file_digest(root: &Path, file: &str) -> String {
    text::digest(fs::read(&root.join(file), tasklist::SIZE_LIMIT).ok().flatten().unwrap_or_default())
}
