//! The files of Task.

use serde_json::Value;

use super::Script;
use super::variables::{Variables, in_braces};
use crate::parse::data::{entries, items, strings};

const KNOWN_TASK_KEYS: &str = "aliases cmd cmds deps desc dir dotenv env generates ignore_error internal label method \
    platforms preconditions run set shopt silent sources status summary vars";
const KNOWN_STEP_KEYS: &str = "cmd defer ignore_error msg platforms set sh shopt silent task";

pub fn read(file: &Value) -> Vec<Script> {
    let (mut variables, mut shared) = (Variables::new(in_braces), Script::default());
    for (name, value) in [(".CLI_ARGS", ""), (".ROOT_DIR", "."), (".TASKFILE_DIR", ".")] {
        variables.define(name, Some(value));
    }
    add_variables(&mut shared, &mut variables, file);
    let mut scripts = Vec::new();
    for (name, task) in entries(&file["tasks"]) {
        let mut script = read_task(name, task, variables.clone());
        script.add_all_of(&shared);
        scripts.push(script);
        let aliases = strings(&task["aliases"]);
        scripts.extend(aliases.map(|alias| Script { needs: vec![name.clone()], ..Script::named(alias) }));
    }
    scripts
}

/// A task is its commands alone, or a table with them.
fn read_task(name: &str, task: &Value, mut variables: Variables) -> Script {
    let mut script = Script::named(name);
    script.note_keys_besides(KNOWN_TASK_KEYS, task);
    add_variables(&mut script, &mut variables, task);
    for dependency in items(&task["deps"]) {
        script.note_keys_besides("silent task", dependency);
        script.needs.extend(dependency.as_str().or(dependency["task"].as_str()).map(str::to_owned));
    }
    let lists = ["preconditions", "status", "cmds", "cmd"].map(|key| &task[key]);
    let steps: Vec<_> =
        if task.is_object() { lists.into_iter().flat_map(items).collect() } else { items(task).collect() };
    for step in steps {
        script.note_keys_besides(KNOWN_STEP_KEYS, step);
        let ignores_errors = step["ignore_error"] == true || task["ignore_error"] == true;
        let step = step.get("defer").unwrap_or(step);
        script.note_keys_besides(KNOWN_STEP_KEYS, step);
        if let Some(called) = step["task"].as_str() {
            script.needs.push(called.to_owned());
        } else if let Some(line) = step.as_str().or(step["cmd"].as_str()).or(step["sh"].as_str()) {
            script.add_task_line(task, line, &variables, ignores_errors.then_some("ignore_error: true"));
        }
    }
    script
}

/// A variable's `sh` runs before the task does.
fn add_variables(script: &mut Script, variables: &mut Variables, table: &Value) {
    for (name, value) in entries(&table["vars"]).chain(entries(&table["env"])) {
        variables.define(&format!(".{name}"), value.as_str());
        if let Some(line) = value["sh"].as_str() {
            script.add_task_line(table, line, variables, None);
        }
    }
}
