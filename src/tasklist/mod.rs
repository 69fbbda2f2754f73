//! Reads a project's task file: Markdown checkboxes, status tables, or ralph's `prd.json`.
//!
//! An item is *open* only when the agent could be expected to do it now. When in doubt it is not:
//! a missed item costs a reminder, and a wrong one costs a false block.

mod inline;
mod labels;
mod markdown;
pub mod parked;
mod prd;
mod status;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use status::Status;

use crate::sys::fs::MB;
use crate::text;

pub const SIZE_LIMIT: u64 = 4 * MB;

/// An open item.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    /// Counted from 1.
    pub line: usize,
    /// Plain text on one line.
    pub title: String,
}

/// What a task file holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TaskList {
    /// In file order.
    pub open: Vec<Item>,
    /// All items: open, done and exempt. Zero means that the file is in no format that we read.
    pub recognised: usize,
}

/// A `.json` task file that is not valid JSON.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    pub line: usize,
    pub message: String,
}

/// Reads the task file `file` under `root`. A file with nothing to hold a turn to is an error, never a pass.
pub fn read(root: &Path, file: &str) -> anyhow::Result<TaskList> {
    let text = text::read(&root.join(file), SIZE_LIMIT)?.with_context(|| format!("{file} doesn't exist"))?;
    let list = parse(file, &text).map_err(|error| anyhow!("{file}:{}: {}", error.line, error.message))?;
    ensure!(list.recognised > 0, "{file} has no checkboxes, status table or prd.json stories");
    Ok(list)
}

/// Reads `text` as JSON if `file_name` ends in `.json`, and otherwise as Markdown, which cannot fail.
pub fn parse(file_name: &str, text: &str) -> Result<TaskList, Error> {
    let text = normalise(text);
    let is_json = file_name.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("json"));
    if is_json { prd::parse(&text) } else { Ok(markdown::parse(&text)) }
}

impl TaskList {
    fn record(&mut self, status: Status, line: usize, title: String) {
        self.recognised += 1;
        if status == Status::Open {
            self.open.push(Item { line, title });
        }
    }
}

/// Removes the differences that an editor doesn't show, keeping every line's number.
fn normalise(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut chars = anstream::adapter::strip_str(text).flat_map(str::chars).peekable();
    while let Some(c) = chars.next() {
        match c {
            '\r' if chars.peek() == Some(&'\n') => {}
            '\r' | '\n' => clean.push('\n'),
            '\u{feff}' | '\u{200b}' => {}
            '\t' => clean.push(c),
            _ if c.is_whitespace() => clean.push(' '),
            _ => clean.push(c),
        }
    }
    clean
}
