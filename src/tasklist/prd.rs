//! ralph's `prd.json`: stories with a `passes` flag, under `userStories` or as a bare array.

use std::collections::HashMap;

use serde_json::Value;
use serde_json::value::RawValue;

use super::status::{self, Status};
use super::{Error, TaskList, inline, labels};

const EXEMPTING_FLAGS: [&str; 4] = ["optional", "blocked", "skipped", "cancelled"];

pub fn parse(text: &str) -> Result<TaskList, Error> {
    let root: &RawValue = serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let reason = message.split(" at line ").next().unwrap_or_default();
        Error { line: error.line().max(1), message: format!("not valid JSON: {reason}") }
    })?;
    let mut list = TaskList::default();
    let (mut line, mut counted) = (1, 0);
    for raw in stories(root) {
        // A raw value is a slice of `text`, and the stories come in order.
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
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
        list.record(status, line, inline::plain(&title));
    }
    Ok(list)
}

fn stories(root: &RawValue) -> Vec<&RawValue> {
    let members: HashMap<String, &RawValue> = serde_json::from_str(root.get()).unwrap_or_default();
    let array = members.get("userStories").copied().unwrap_or(root);
    serde_json::from_str(array.get()).unwrap_or_default()
}

fn title(story: &Value) -> Option<String> {
    let id =
        story["id"].as_str().map(str::to_owned).or_else(|| story["id"].as_u64().map(|id| id.to_string()));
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
