//! Reads a project's task file: Markdown checkboxes and status tables, or the file of ralph, Task Master,
//! beads or BMAD.
//!
//! An item is *open* only when the agent could be expected to do it now. When in doubt it is not:
//! a missed item costs a reminder, and a wrong one costs a false block.

mod beads;
mod bmad;
#[cfg(test)]
mod format_tests;
mod inline;
mod json;
mod labels;
mod legend;
mod markdown;
pub mod parked;
mod prd;
mod status;
mod table;
mod task_master;
#[cfg(test)]
mod tests;
mod tracker;
mod twins;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use serde_json::value::RawValue;
use status::Status;

use crate::support::sys::fs::MB;
use crate::support::text;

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
    /// Items whose status means nothing to us, each with that status for its title.
    pub unknown: Vec<Item>,
    /// The titles of finished items.
    done: BTreeSet<String>,
}

/// A task file that is not valid JSON or YAML.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    pub line: usize,
    pub message: String,
}

/// Reads the task file `file` under `root`. A file without any items is an error, never a pass.
pub fn read(root: &Path, file: &str) -> anyhow::Result<TaskList> {
    let path = root.join(file);
    let text = text::read(&path, SIZE_LIMIT)?.with_context(|| format!("{file} doesn't exist"))?;
    let list = parse_tagged(file, &text, task_master::current_tag(&path).as_deref())
        .map_err(|error| anyhow!("{file}:{}: {}", error.line, error.message))?;
    if let (0, Some(first)) = (list.recognised, list.unknown.first()) {
        bail!("{file}:{}: the status `{}` is unknown", first.line, text::one_line(&first.title, 40));
    }
    ensure!(list.recognised > 0, "{file} has no checkboxes, status table or stories");
    Ok(list)
}

/// Reads `text` as JSON, JSON Lines or YAML if `file_name` says so, and otherwise as Markdown, which cannot fail.
pub fn parse(file_name: &str, text: &str) -> Result<TaskList, Error> {
    parse_tagged(file_name, text, None)
}

fn parse_tagged(file_name: &str, text: &str, tag: Option<&str>) -> Result<TaskList, Error> {
    let text = normalise(text);
    let ending = file_name.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase());
    let mut list = match ending.as_deref() {
        Some("json") => parse_json(&text, tag)?,
        Some("jsonl" | "ndjson") => beads::parse(&text)?,
        Some("yaml" | "yml") => bmad::parse(&text)?,
        _ => markdown::parse(&text),
    };
    list.open.sort_by_key(|item| item.line);
    list.unknown.sort_by_key(|item| item.line);
    Ok(list.without_repeats())
}

/// `tag` is the list that Task Master has selected, if that is known.
fn parse_json(text: &str, tag: Option<&str>) -> Result<TaskList, Error> {
    let root: &RawValue =
        serde_json::from_str(text).map_err(|error| json::invalid(&error, error.line().max(1)))?;
    let lines = json::Lines::of(text);
    let stories = prd::parse(root, &lines);
    if stories.recognised > 0 {
        Ok(stories)
    } else if root.get().starts_with('[') {
        Ok(beads::parse_array(root, &lines))
    } else {
        Ok(task_master::parse(root, &lines, tag))
    }
}

impl TaskList {
    /// The open items that `later` has neither open nor finished.
    pub fn dropped_in<'a>(&'a self, later: &Self) -> impl Iterator<Item = &'a Item> {
        let open = later.open.iter().map(|item| identity(&item.title));
        let kept: BTreeSet<_> = open.chain(later.done.iter().cloned()).collect();
        self.open.iter().filter(move |item| !has_title(&kept, &identity(&item.title)))
    }

    pub fn has_done(&self, title: &str) -> bool {
        let title = identity(title);
        !self.open.iter().any(|item| identity(&item.title) == title) && has_title(&self.done, &title)
    }

    fn record(&mut self, status: Status, line: usize, title: String) {
        self.recognised += 1;
        match status {
            Status::Open => self.open.push(Item { line, title }),
            Status::Done => drop(self.done.insert(identity(&title))),
            Status::Exempt => {}
        }
    }

    fn record_unknown(&mut self, status: &str, line: usize) {
        self.unknown.push(Item { line, title: status.to_owned() });
    }

    fn append(&mut self, other: Self) {
        self.recognised += other.recognised;
        self.open.extend(other.open);
        self.unknown.extend(other.unknown);
        self.done.extend(other.done);
    }

    /// An item that appears twice, as in an overview and again in detail, counts once. If it has an id, it is done
    /// once either copy is. If it has none, it stays open, since "Write tests" may be due again in the next phase.
    fn without_repeats(mut self) -> Self {
        let mut seen: HashSet<_> = self.done.iter().filter(|title| starts_with_id(title)).cloned().collect();
        self.open.retain(|item| seen.insert(identity(&item.title)));
        self
    }
}

/// An item may have gained a remark after its title.
fn has_title(titles: &BTreeSet<String>, title: &str) -> bool {
    titles.range(title.to_owned()..).next().is_some_and(|next| next.starts_with(title))
}

/// `T012` or `3.1`. A bare number may start again in each table.
fn starts_with_id(title: &str) -> bool {
    let first = title.split(' ').next().unwrap_or_default().trim_end_matches(['.', ':', ')']);
    first.is_ascii() && first.ends_with(|c: char| c.is_ascii_digit()) && first.parse::<u64>().is_err()
}

/// Two titles are the same item if they differ only in case, or in punctuation after an id or at the end.
fn identity(title: &str) -> String {
    let lower = title.to_lowercase();
    let words: Vec<_> = lower.split(' ').map(|word| word.trim_end_matches(['.', ':'])).collect();
    words.join(" ")
}

/// Removes the differences that an editor doesn't show, keeping every line's number.
fn normalise(text: &str) -> String {
    let colourless = anstream::adapter::strip_str(text).to_string();
    let visible = colourless.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{feff}', '\u{200b}'], "");
    visible.replace(|c: char| c.is_whitespace() && !matches!(c, '\n' | '\t'), " ")
}
