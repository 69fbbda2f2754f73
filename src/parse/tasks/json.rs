//! JSON task files, read as slices of their text so that each item keeps its line.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::Error;

pub fn invalid(error: &serde_json::Error, line: usize) -> Error {
    let message = error.to_string();
    let reason = message.split(" at line ").next().unwrap_or_default();
    Error { line, message: format!("not valid JSON: {reason}") }
}

/// An object's fields. There are none if the value is not an object.
pub fn members(raw: &RawValue) -> BTreeMap<String, &RawValue> {
    serde_json::from_str(raw.get()).unwrap_or_default()
}

/// An array's items. There are none if the value is not an array.
pub fn elements(raw: &RawValue) -> Vec<&RawValue> {
    serde_json::from_str(raw.get()).unwrap_or_default()
}

/// The addresses of a text's line ends.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(_, end)| end.as_ptr().addr()).collect())
    }

    /// The line on which a slice of that text starts.
    pub fn number(&self, raw: &RawValue) -> usize {
        self.0.partition_point(|end| *end < raw.get().as_ptr().addr()) + 1
    }
}
