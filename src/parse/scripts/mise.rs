//! The tasks in `mise.toml`.

use serde_json::Value;

use super::Script;
use super::variables::{Variables, in_braces};
use crate::parse::data::{entries, items, strings};

const KNOWN_KEYS: &str = "alias depends depends_post description dir env hide outputs quiet run run_windows silent sources wait_for";

pub fn read(file: &Value) -> Vec<Script> {
    let mut variables = Variables::new(in_braces);
    variables.define("config_root", Some("."));
    for table in ["vars", "env"] {
        for (name, value) in entries(&file[table]) {
            variables.define(&format!("{table}.{name}"), value.as_str());
        }
    }
    let mut scripts = Vec::new();
    for (name, task) in entries(&file["tasks"]) {
        scripts.push(read_task(name, task, &variables));
        let aliases = strings(&task["alias"]);
        scripts.extend(aliases.map(|alias| Script { needs: vec![name.clone()], ..Script::named(alias) }));
    }
    scripts
}

/// A task is its lines alone, or a table with them.
fn read_task(name: &str, task: &Value, variables: &Variables) -> Script {
    let mut script = Script::named(name);
    script.note_keys_besides(KNOWN_KEYS, task);
    for dependency in items(&task["depends"]).chain(items(&task["depends_post"])) {
        match dependency.as_str() {
            Some(name) => script.needs.push(name.to_owned()),
            None => script.note_unread(&dependency.to_string()),
        }
    }
    let own = if task.is_object() { &task["run"] } else { task };
    for step in items(own).chain(items(&task["run_windows"])) {
        script.note_keys_besides("task tasks", step);
        script.needs.extend(strings(&step["task"]).chain(strings(&step["tasks"])).map(str::to_owned));
        if let Some(line) = step.as_str() {
            script.add_task_line(task, line, variables, None);
        }
    }
    script
}
