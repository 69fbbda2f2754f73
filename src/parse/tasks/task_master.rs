//! Task Master's `tasks.json`: `tasks` with `subtasks`, at the top or in one list per tag.

use std::path::Path;

use serde_json::Value;
use serde_json::value::RawValue;

use super::TaskList;
use super::json::{Lines, elements, members};
use super::status::{self, Status};
use super::tracker::{self, Record, id_of};
use crate::support::sys::fs;

/// The tag that is selected for the file `.taskmaster/tasks/tasks.json`.
pub fn current_tag(file: &Path) -> Option<String> {
    let folder = file.parent()?.parent().filter(|folder| folder.ends_with(".taskmaster"))?;
    Some(fs::read_json::<Value>(&folder.join("state.json"))?["currentTag"].as_str()?.to_owned())
}

/// Without a known tag, every list counts.
pub fn parse(root: &RawValue, lines: &Lines, tag: Option<&str>) -> TaskList {
    let top = members(root);
    let holders = match tag.and_then(|tag| top.get(tag)) {
        Some(selected) => vec![*selected],
        None => top.values().copied().chain([root]).collect(),
    };
    let mut list = TaskList::default();
    for tasks in holders.into_iter().filter_map(|holder| members(holder).remove("tasks")) {
        let records: Vec<_> =
            elements(tasks).into_iter().flat_map(|task| with_subtasks(task, lines)).collect();
        list.append(tracker::list(&records));
    }
    list
}

fn with_subtasks(raw: &RawValue, lines: &Lines) -> Vec<Record> {
    let Some(task) = record(raw, lines) else { return Vec::new() };
    // A task that is closed or set aside takes its subtasks along.
    let is_open = status::of_cell(&task.status) == Some(Status::Open);
    let subtasks = members(raw).remove("subtasks").map(elements).unwrap_or_default();
    let within = |id: &String| {
        if id.is_empty() || id.contains('.') { id.clone() } else { format!("{}.{id}", task.id) }
    };
    let mut records = Vec::new();
    for subtask in subtasks.into_iter().filter_map(|subtask| record(subtask, lines)) {
        let needs = subtask.needs.iter().map(within).chain([task.id.clone()]).collect();
        let status = if is_open { subtask.status } else { task.status.clone() };
        records.push(Record { id: within(&subtask.id), needs, status, ..subtask });
    }
    records.insert(0, task);
    records
}

fn record(raw: &RawValue, lines: &Lines) -> Option<Record> {
    let value = serde_json::from_str(raw.get()).ok().filter(|value: &Value| value["status"].is_string())?;
    let needs = value["dependencies"].as_array().into_iter().flatten().filter_map(id_of).collect();
    Some(Record { needs, ..Record::of_json(&value, lines.number(raw))? })
}
