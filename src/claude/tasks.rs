//! The session's own task list.

use serde::Deserialize;

use crate::sys::{Env, env, fs};

/// A task that `TaskCreate` stored, or an item of a `TodoWrite` call.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Task {
    pub id: String,
    #[serde(alias = "content")]
    pub subject: String,
    pub status: String,
}

impl Task {
    pub fn is_open(&self) -> bool {
        matches!(self.status.as_str(), "pending" | "in_progress")
    }
}

/// The name of a list that several sessions share, when this one uses such a list.
pub fn shared_list() -> Option<String> {
    env::var("CLAUDE_CODE_TASK_LIST_ID")
}

/// The stored tasks, in the order they were made.
pub fn stored(env: &Env, session: &str) -> Vec<Task> {
    let list = shared_list().unwrap_or_else(|| session.to_owned());
    let folder = list.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    let files = fs::list(&env.claude_dir.join("tasks").join(folder));
    let mut tasks: Vec<Task> = files
        .iter()
        .filter(|file| fs::has_extension(file, "json"))
        .filter_map(|file| fs::read_json(file))
        .collect();
    tasks.sort_by_key(|task| task.id.len());
    tasks
}
