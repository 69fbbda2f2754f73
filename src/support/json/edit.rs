//! Edits as RFC 6902 operations, applied to the text and checked against the same patch on the value.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{splice, tree};

/// The keys and indexes that lead to a value.
pub type Pointer = Vec<String>;

#[derive(Debug, Clone, PartialEq)]
pub enum Edit {
    /// Appends a new member, or an element when the last key is `-`.
    Add(Pointer, Value),
    Replace(Pointer, Value),
    Remove(Pointer),
    /// Gives a member another name, in its place.
    Rename(Pointer, String),
}

impl Edit {
    pub fn path(&self) -> &[String] {
        let (Self::Add(path, _) | Self::Replace(path, _) | Self::Remove(path) | Self::Rename(path, _)) = self;
        path
    }

    fn operation(&self) -> Value {
        let path = pointer(self.path());
        match self {
            Self::Add(_, value) => json!({"op": "add", "path": path, "value": value}),
            Self::Replace(_, value) => json!({"op": "replace", "path": path, "value": value}),
            Self::Remove(_) => json!({"op": "remove", "path": path}),
            Self::Rename(from, name) => {
                let to = [&from[..from.len().saturating_sub(1)], std::slice::from_ref(name)].concat();
                json!({"op": "move", "from": path, "path": pointer(&to)})
            }
        }
    }
}

/// The text with the edits applied in order. Every byte outside them stays.
pub fn patch(text: &str, edits: &[Edit]) -> Result<String> {
    if edits.is_empty() {
        return Ok(text.to_owned());
    }
    let mut text = if text.trim_ascii().is_empty() { "{}\n".to_owned() } else { text.to_owned() };
    let mut expected = tree::to_value(&text)?;
    let operations: json_patch::Patch = serde_json::from_value(edits.iter().map(Edit::operation).collect())?;
    json_patch::patch(&mut expected, &operations)?;
    for edit in edits {
        text = splice::apply(&text, &tree::parse_leniently(&text)?, edit)
            .with_context(|| format!("{} can't be edited", pointer(edit.path())))?;
    }
    ensure!(
        tree::to_value(&text)? == expected,
        "the edit would change more than it should, so it was not made"
    );
    Ok(text)
}

fn pointer(path: &[String]) -> String {
    json_patch::jsonptr::PointerBuf::from_tokens(path.iter().map(String::as_str)).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(text: &str) -> Pointer {
        text.split('/').map(str::to_owned).collect()
    }

    #[test]
    fn new_text_follows_the_files_own_style() {
        let add = [Edit::Add(path("b"), json!({"c": [1]}))];
        for (before, after) in [
            ("{}", "{\n  \"b\": {\n    \"c\": [\n      1\n    ]\n  }\n}"),
            (
                "{\r\n\t\"a\": 1\r\n}",
                "{\r\n\t\"a\": 1,\r\n\t\"b\": {\r\n\t\t\"c\": [\r\n\t\t\t1\r\n\t\t]\r\n\t}\r\n}",
            ),
            (r#"{"a":1}"#, r#"{"a":1,"b":{"c":[1]}}"#),
            (r#"{ "a": "\u00e9" }"#, r#"{ "a": "\u00e9", "b": {"c": [1]} }"#),
        ] {
            assert_eq!(patch(before, &add).unwrap(), after);
            assert_eq!(patch(after, &[Edit::Remove(path("b"))]).unwrap(), before);
        }
    }

    #[test]
    fn members_are_replaced_renamed_and_removed_in_place() {
        let edits = [
            Edit::Replace(path("a"), json!(30)),
            Edit::Rename(path("b"), "B".into()),
            Edit::Remove(path("B/0")),
        ];
        assert_eq!(
            patch(r#"{"a": "30", "b": [1, 2], "c": 1.0}"#, &edits).unwrap(),
            r#"{"a": 30, "B": [2], "c": 1.0}"#
        );
    }

    #[test]
    fn an_edit_that_would_uncover_a_duplicate_is_refused() {
        let error = patch(r#"{"a": 1, "a": 2}"#, &[Edit::Remove(path("a"))]).unwrap_err();
        assert!(error.to_string().contains("more than it should"));
    }
}
