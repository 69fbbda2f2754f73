//! The scripts in `package.json`, `deno.json` and `composer.json`.

use serde_json::Value;

use super::Script;
use crate::parse::data::{entries, strings};

pub fn read_node(file: &Value) -> Vec<Script> {
    let all = &file["scripts"];
    let script = |(name, lines): (&String, &Value)| {
        let mut script = Script::named(name);
        strings(lines).for_each(|line| script.add_line(line, None));
        script
    };
    entries(all).map(script).collect()
}

/// A task is its line alone, or a table with it.
pub fn read_deno(file: &Value) -> Vec<Script> {
    let script = |(name, task): (&String, &Value)| {
        let mut script = Script::named(name);
        script.note_keys_besides("command dependencies description", task);
        script.needs.extend(strings(&task["dependencies"]).map(str::to_owned));
        strings(task.get("command").unwrap_or(task)).for_each(|line| script.add_line(line, None));
        script
    };
    entries(&file["tasks"]).map(script).collect()
}

/// `@name` calls another script, and `@php` is the interpreter.
pub fn read_composer(file: &Value) -> Vec<Script> {
    let all = &file["scripts"];
    let script = |(name, lines): (&String, &Value)| {
        let mut script = Script::named(name);
        for line in strings(lines) {
            match line.strip_prefix('@') {
                Some(called) if all.get(called).is_some() => script.needs.push(called.to_owned()),
                command => script.add_line(command.unwrap_or(line), None),
            }
        }
        script
    };
    entries(all).map(script).collect()
}
