//! What the files of task trackers have in common: records with an id, a status word and dependencies.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::status::{self, Status};
use super::{TaskList, inline, labels};

/// What depends on a record with one of these statuses can't be done now either.
const HOLDING: &str = "blocked|deferred|on hold";

#[derive(Debug, Default)]
pub struct Record {
    pub line: usize,
    /// Empty if it has none.
    pub id: String,
    pub title: String,
    pub status: String,
    /// The ids of the records that must be done first.
    pub needs: Vec<String>,
}

impl Record {
    pub fn of_json(value: &Value, line: usize) -> Option<Self> {
        let title = inline::plain(value["title"].as_str()?);
        // Trackers leave out the status while it has its default value.
        let status =
            value["status"].as_str().filter(|status| !status.is_empty()).unwrap_or("open").to_owned();
        Some(Self { line, id: id_of(&value["id"]).unwrap_or_default(), title, status, needs: Vec::new() })
    }
}

/// An id is a string in one file and a number in the next.
pub fn id_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_u64().map(|id| id.to_string()))
}

/// If several records have the same id, the last one counts.
pub fn list(records: &[Record]) -> TaskList {
    let mut seen = HashSet::new();
    let newest_first = records.iter().rev().filter(|record| record.id.is_empty() || seen.insert(&record.id));
    let current: Vec<_> = newest_first.collect();
    let held = held_up(&current);
    let is_exempt =
        |record: &Record| held.contains(record.id.as_str()) || labels::exempts_item(&record.title);
    let mut list = TaskList::default();
    for record in current.into_iter().rev() {
        let title = format!("{} {}", record.id, record.title).trim().to_owned();
        match status::of_cell(&record.status) {
            Some(Status::Open) if is_exempt(record) => list.record(Status::Exempt, record.line, title),
            Some(status) => list.record(status, record.line, title),
            None => list.record_unknown(&record.status, record.line),
        }
    }
    list
}

/// The ids of the records that wait, however indirectly, for one that is on hold.
fn held_up<'a>(records: &[&'a Record]) -> HashSet<&'a str> {
    let mut waiting_for = HashMap::<&str, Vec<&str>>::new();
    for record in records.iter().filter(|record| status::of_cell(&record.status) == Some(Status::Open)) {
        for need in &record.needs {
            waiting_for.entry(need).or_default().push(&record.id);
        }
    }
    let on_hold = records.iter().filter(|record| inline::is_in(HOLDING, &inline::words(&record.status)));
    let mut queue: Vec<_> = on_hold.map(|record| record.id.as_str()).collect();
    let mut held = HashSet::new();
    while let Some(id) = queue.pop() {
        let waiting = waiting_for.remove(id).unwrap_or_default();
        held.extend(&waiting);
        queue.extend(waiting);
    }
    held
}
