//! ralph's `prd.json`: stories with a `passes` flag, under `userStories` or as a bare array.

use serde_json::Value;
use serde_json::value::RawValue;

use super::json::{Lines, elements, members};
use super::status::{self, Status};
use super::{TaskList, inline, labels, tracker};

const EXEMPTING_FLAGS: [&str; 4] = ["optional", "blocked", "skipped", "cancelled"];

pub fn parse(root: &RawValue, lines: &Lines) -> TaskList {
    let mut list = TaskList::default();
    for raw in elements(members(root).remove("userStories").unwrap_or(root)) {
        let Ok(story) = serde_json::from_str::<Value>(raw.get()) else { continue };
        let Some(passes) = story["passes"].as_bool() else { continue };
        let title = title(&story).unwrap_or_else(|| format!("story {}", list.recognised + 1));
        let status = if passes {
            Status::Done
        } else if is_exempt(&story) || labels::exempts_item(&title) {
            Status::Exempt
        } else {
            Status::Open
        };
        list.record(status, lines.number(raw), inline::plain(&title));
    }
    list
}

fn title(story: &Value) -> Option<String> {
    let id = tracker::id_of(&story["id"]);
    let name = ["title", "name", "description"].iter().find_map(|key| story[key].as_str());
    match (id, name) {
        (Some(id), Some(name)) => Some(format!("{id} {name}")),
        (id, name) => id.or(name.map(str::to_owned)),
    }
}

fn is_exempt(story: &Value) -> bool {
    EXEMPTING_FLAGS.iter().any(|flag| story[flag] == true)
        || story["status"].as_str().and_then(status::of_cell) == Some(Status::Exempt)
}
