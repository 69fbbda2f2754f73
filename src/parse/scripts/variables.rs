//! The variables of a file of scripts. Each has every value that the file may give it.

use std::collections::BTreeMap;
use std::ops::Range;

/// Variables that name each other could grow without end.
const MOST_SUBSTITUTIONS: usize = 200;
const LONGEST_TEXT: usize = 20_000;
pub const MOST_VALUES: usize = 16;

/// Finds the first reference in a text: where it stands, and what is between its brackets.
pub type Syntax = fn(&str) -> Option<(Range<usize>, &str)>;

#[derive(Clone)]
pub struct Variables {
    syntax: Syntax,
    /// `None` for a variable with a value that can't be known.
    values: BTreeMap<String, Option<Vec<String>>>,
}

impl Variables {
    pub fn new(syntax: Syntax) -> Self {
        Self { syntax, values: BTreeMap::new() }
    }

    /// Adds one more value that it may have. `None` is one that can't be known.
    pub fn define(&mut self, name: &str, value: Option<&str>) {
        let known = self.values.entry(name.to_owned()).or_insert_with(|| Some(Vec::new()));
        match (known.as_mut(), value) {
            (Some(values), Some(value)) if values.iter().any(|other| other == value) => {}
            (Some(values), Some(value)) if values.len() < MOST_VALUES => values.push(value.to_owned()),
            _ => *known = None,
        }
    }

    /// Removes it, and returns the values that it had.
    pub fn take(&mut self, name: &str) -> Option<Vec<String>> {
        self.values.remove(name).unwrap_or_else(|| Some(vec![String::new()]))
    }

    /// The text for each choice of values, and the first reference that has none. Such a reference
    /// becomes its own name in lower case, since by custom `$(CARGO)` holds `cargo`.
    pub fn expand(&self, text: &str) -> (Vec<String>, Option<String>) {
        let (mut done, mut pending, mut unresolved) = (Vec::new(), vec![text.to_owned()], None);
        let mut substitutions = 0;
        while let Some(next) = pending.pop() {
            let Some((place, name)) = (self.syntax)(&next) else {
                done.push(next);
                continue;
            };
            substitutions += 1;
            if substitutions > MOST_SUBSTITUTIONS || next.len() > LONGEST_TEXT {
                return (vec![text.to_owned()], Some(text.to_owned()));
            }
            let with = |value: &str| [&next[..place.start], value, &next[place.end..]].concat();
            if let Some(Some(values)) = self.values.get(name.trim()) {
                pending.extend(values.iter().rev().map(|value| with(value)));
            } else {
                unresolved.get_or_insert_with(|| next[place.clone()].to_owned());
                pending
                    .push(with(&name.replace(|c: char| !c.is_alphanumeric() && c != '_', "").to_lowercase()));
            }
        }
        (done, unresolved)
    }
}

/// `{{name}}`, and a template's statement `{% … %}`, which never names a variable.
pub fn in_braces(text: &str) -> Option<(Range<usize>, &str)> {
    let start = ["{{", "{%"].iter().filter_map(|open| text.find(open)).min()?;
    let close = if text[start..].starts_with("{{") { "}}" } else { "%}" };
    let inner = &text[start + 2..];
    Some(match inner.find(close) {
        Some(length) => (start..start + length + 4, &inner[..length]),
        None => (start..text.len(), ""),
    })
}
