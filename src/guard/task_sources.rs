//! The state of the task sources at a turn's start, to tell at the stop which ones the turn touched.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Hook;
use crate::config::{Config, trust};
use crate::guard::checks::SessionTasks;
use crate::model::StoredList;
use crate::parse::tasks;
use crate::support::git::Project;
use crate::support::sys::{Env, fs};
use crate::support::text;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskDigests {
    session_list: Option<String>,
    /// By each file's name in the config.
    files: BTreeMap<String, String>,
}

impl TaskDigests {
    pub fn take(hook: &Hook, project: &Project, config: &Config) -> Self {
        let env = hook.env;
        Self {
            session_list: hook.agent().stored_tasks(env, hook.session()).map(|list| list.digest),
            files: config.tasks.files.iter().map(|file| (file.clone(), digest(env, project, file))).collect(),
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn file_differs(&self, env: &Env, project: &Project, file: &str) -> bool {
        self.files.get(file).is_some_and(|at_start| *at_start != digest(env, project, file))
    }
}

pub fn session_tasks(stored: StoredList, at_start: &TaskDigests) -> SessionTasks {
    let differs = at_start.session_list.as_ref().is_some_and(|digest| *digest != stored.digest);
    SessionTasks { tasks: stored.tasks, changed: differs && !stored.is_shared }
}

fn digest(env: &Env, project: &Project, file: &str) -> String {
    if trust::ensure_task_file_is_readable(env, project, file).is_err() {
        return String::new();
    }
    text::digest(fs::read_or_empty(&project.root.join(file), tasks::SIZE_LIMIT))
}
