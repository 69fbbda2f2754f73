//! What is out of a check's reach, written as its `paths`.
//!
//! Every package is excepted by its name, never by a wildcard, so one that is added later runs the check.

use std::collections::BTreeMap;

use super::tree;
use crate::support::text::file_name;

/// More packages than this share patterns, as in `!/packages/{a,b}/`.
const MOST_ONE_BY_ONE: usize = 10;
/// A shared pattern is about this long at most, so that it fits a line of the config.
const LINE_WIDTH: usize = 90;

/// A side package's `paths` start with this, which tells them from a list of folders that the user wrote.
pub const ALL_ELSE: &str = "!/*";

#[derive(Default)]
pub struct Exceptions<'a> {
    /// For a side package, the only folders whose changes run the check.
    pub only: Vec<&'a str>,
    /// Folders, from the top.
    pub packages: Vec<&'a str>,
    /// Patterns, without their `!`.
    pub documents: Vec<String>,
}

impl Exceptions<'_> {
    pub fn paths(&self) -> Vec<String> {
        if !self.only.is_empty() {
            let folders = self.only.iter().map(|folder| format!("/{}/", escape(folder)));
            return [ALL_ELSE.to_owned()].into_iter().chain(folders).collect();
        }
        let packages = if self.packages.len() <= MOST_ONE_BY_ONE {
            self.packages.iter().map(|folder| format!("/{}/", escape(folder))).collect()
        } else {
            shared_patterns(&self.packages)
        };
        packages.iter().chain(&self.documents).map(|pattern| format!("!{pattern}")).collect()
    }
}

fn shared_patterns(packages: &[&str]) -> Vec<String> {
    let mut lines_by_start: BTreeMap<String, Vec<Vec<String>>> = BTreeMap::new();
    for folder in packages {
        let (start, name) = (escape(&tree::join(tree::parent(folder), "")), escape(file_name(folder)));
        let room = LINE_WIDTH.saturating_sub(start.len() + name.len());
        let lines = lines_by_start.entry(start).or_default();
        match lines.last_mut() {
            Some(names) if names.join(",").len() < room => names.push(name),
            _ => lines.push(vec![name]),
        }
    }
    let mut patterns = Vec::new();
    for (start, lines) in lines_by_start {
        patterns.extend(lines.iter().map(|names| match names.as_slice() {
            [name] => format!("/{start}{name}/"),
            names => format!("/{start}{{{}}}/", names.join(",")),
        }));
    }
    patterns
}

/// A path as a pattern for itself. `*` and `\` can only be matched by `?`.
pub fn escape(path: &str) -> String {
    let escaped = |c| match c {
        '[' | ']' | '{' | '}' | ',' | '?' => format!("\\{c}"),
        '*' | '\\' => "?".to_owned(),
        c => c.to_string(),
    };
    path.chars().map(escaped).collect()
}
