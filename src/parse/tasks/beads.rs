//! beads' `issues.jsonl`: one issue on each line.

use serde_json::Value;
use serde_json::value::RawValue;

use super::json::{self, Lines};
use super::tracker::{self, Record, id_of};
use super::{Error, TaskList};

pub fn parse(text: &str) -> Result<TaskList, Error> {
    let mut records = Vec::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let issue = serde_json::from_str(line).map_err(|error| json::invalid(&error, number))?;
        records.extend(record(&issue, number));
    }
    Ok(tracker::list(&records))
}

/// `bd list --json` prints an array. Any `.json` file may hold one, so only an item with a status counts.
pub fn parse_array(root: &RawValue, lines: &Lines) -> TaskList {
    let read = |raw: &RawValue| {
        let issue: Value = serde_json::from_str(raw.get()).ok()?;
        if issue["status"].is_string() { record(&issue, lines.number(raw)) } else { None }
    };
    tracker::list(&json::elements(root).into_iter().filter_map(read).collect::<Vec<_>>())
}

fn record(issue: &Value, line: usize) -> Option<Record> {
    if issue["_type"].as_str().is_some_and(|kind| kind != "issue") {
        return None;
    }
    let dependencies = issue["dependencies"].as_array().into_iter().flatten();
    let blockers = dependencies
        .filter(|dependency| dependency["type"] == "blocks" || dependency["type"] == "parent-child");
    let needs = blockers.filter_map(|blocker| id_of(&blocker["depends_on_id"])).collect();
    Some(Record { needs, ..Record::of_json(issue, line)? })
}
