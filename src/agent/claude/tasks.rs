//! The session's own task list.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{sessions, teams};
use crate::model::{Action, Call, Outcome, StoredList, Task};
use crate::support::sys::{Env, fs};
use crate::support::text;

/// A task that `TaskCreate` stored, or an item of a `TodoWrite` call.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct StoredTask {
    id: String,
    #[serde(alias = "content")]
    subject: String,
    status: String,
}

impl From<StoredTask> for Task {
    fn from(task: StoredTask) -> Self {
        Self { subject: task.subject, is_open: is_open(&task.status) }
    }
}

fn is_open(status: &str) -> bool {
    matches!(status, "pending" | "in_progress")
}

pub fn stored(env: &Env, session: &str) -> StoredList {
    let folder = |name: &str| env.claude_dir.join("tasks").join(sessions::folder_name(name));
    let teams = folder(&teams::name(session));
    // Several sessions can share the list of this name.
    let shared = env.var("CLAUDE_CODE_TASK_LIST_ID");
    let mut tasks: Vec<StoredTask> = fs::read_json_files(&match shared {
        Some(shared) => folder(shared),
        None if teams.is_dir() => teams,
        None => folder(session),
    });
    // They come in name order, so this puts the ids in numerical order.
    tasks.sort_by_key(|task| task.id.len());
    let digest = text::digest(format!("{tasks:?}"));
    StoredList { tasks: tasks.into_iter().map(Into::into).collect(), digest, is_shared: shared.is_some() }
}

/// A past session's list, from its calls alone.
#[derive(Debug, Default)]
pub struct RebuiltList(BTreeMap<u32, Task>);

impl RebuiltList {
    pub fn apply(&mut self, call: &Call) {
        let (Action::ChangeTask { id, subject, status }, Outcome::Succeeded) = (&call.action, call.outcome)
        else {
            return;
        };
        if let Some(id) = id {
            let task = id.parse().ok().and_then(|number| self.0.get_mut(&number));
            if let Some((task, status)) = task.zip(status.as_ref()) {
                task.is_open = is_open(status);
            }
        } else if let Some(number) = call.output.as_deref().and_then(number_of_new_task) {
            self.0.insert(number, Task { subject: subject.clone().unwrap_or_default(), is_open: true });
        }
    }

    pub fn tasks(&self) -> Vec<Task> {
        self.0.values().cloned().collect()
    }
}

/// Reads the number from an answer such as "Task #3 created successfully".
fn number_of_new_task(answer: &str) -> Option<u32> {
    answer.split_once('#')?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
