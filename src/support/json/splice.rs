//! One edit on the text, in the style of the text around it.
//!
//! Removing a child is the exact inverse of adding it. An empty container's own white space is kept after
//! the white space that an addition brings, so that no record is needed to put it back.

use std::ops::Range;

use serde_json::Value;

use super::edit::Edit;
use super::tree::{Child, Node};

const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

/// `None` when the edit's path leads nowhere.
pub(super) fn apply(text: &str, root: &Node, edit: &Edit) -> Option<String> {
    let (key, parents) = edit.path().split_last()?;
    let container = root.at(parents)?;
    let style = Style::of(text, root);
    let (range, new) = match edit {
        Edit::Add(_, value) => {
            let name = container.members().map(|_| key.as_str());
            let spread = match parents.split_last() {
                Some((key, above)) => own_line_indent(text, root.at(above)?.child(key)?).is_some(),
                None => true,
            };
            add(text, container, &style, spread, name, value)
        }
        Edit::Replace(_, value) => {
            let child = container.child(key)?;
            (child.value.span.clone(), style.render(value, own_line_indent(text, child)))
        }
        Edit::Rename(_, name) => {
            (container.child(key)?.key_span.clone(), Value::from(name.as_str()).to_string())
        }
        Edit::Remove(_) => remove(text, container, key)?,
    };
    Some([&text[..range.start], &new, &text[range.end..]].concat())
}

/// `spread` says whether an empty container gets its first child on a line of its own.
fn add(
    text: &str,
    container: &Node,
    style: &Style,
    spread: bool,
    name: Option<&str>,
    value: &Value,
) -> (Range<usize>, String) {
    if let Some(last) = container.children().last() {
        let indent = own_line_indent(text, last);
        let gap = indent.map_or_else(|| style.space.to_owned(), |indent| format!("{}{indent}", style.eol));
        let end = last.value.span.end;
        return (end..end, format!(",{gap}{}", style.child(name, value, indent)));
    }
    let inside = container.span.start + 1;
    if !spread {
        return (inside..inside, style.child(name, value, None));
    }
    let outer = line_indent(text, container.span.start);
    let inner = format!("{outer}{}", style.unit);
    (inside..inside, format!("{0}{inner}{1}{0}{outer}", style.eol, style.child(name, value, Some(&inner))))
}

fn remove(text: &str, container: &Node, key: &str) -> Option<(Range<usize>, String)> {
    let children = container.children();
    let index = children.iter().rposition(|child| child.key == key)?;
    let child = &children[index];
    if index > 0 {
        return Some((children[index - 1].value.span.end..child.value.span.end, String::new()));
    }
    if let Some(next) = children.get(1) {
        return Some((child.key_span.start..next.key_span.start, String::new()));
    }
    let closer = container.span.end - 1;
    let after = &text[child.value.span.end..closer];
    let own = own_line_indent(text, child)
        .and_then(|_| after.strip_prefix("\r\n").or_else(|| after.strip_prefix('\n')))
        .and_then(|rest| rest.strip_prefix(line_indent(text, container.span.start)));
    Some((container.span.start + 1..closer, own.unwrap_or(after).to_owned()))
}

/// The child's indentation, when it starts a line.
fn own_line_indent<'a>(text: &'a str, child: &Child) -> Option<&'a str> {
    let before = &text[..child.key_span.start];
    before[before.trim_end_matches(BLANKS).len()..].rsplit_once('\n').map(|(_, indent)| indent)
}

/// The indentation of the line that holds `offset`.
fn line_indent(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |at| at + 1)..offset];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

struct Style<'a> {
    eol: &'static str,
    /// One level of indentation.
    unit: &'a str,
    /// What follows a colon, and a comma within a line.
    space: &'static str,
}

impl<'a> Style<'a> {
    fn of(text: &'a str, root: &Node) -> Self {
        let first = root.children().first();
        let tight = first.is_some_and(|child| text[..child.value.span.start].ends_with(':'));
        let crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        Self {
            eol: if crlf { "\r\n" } else { "\n" },
            unit: first.and_then(|child| own_line_indent(text, child)).unwrap_or("  "),
            space: if tight { "" } else { " " },
        }
    }

    fn child(&self, name: Option<&str>, value: &Value, indent: Option<&str>) -> String {
        let value = self.render(value, indent);
        name.map_or_else(|| value.clone(), |name| format!("{}:{}{value}", Value::from(name), self.space))
    }

    /// Spread over lines when it starts on one with this indentation, else on one line.
    fn render(&self, value: &Value, indent: Option<&str>) -> String {
        let (open, close, children): (_, _, Vec<_>) = match value {
            Value::Object(map) if !map.is_empty() => {
                ('{', '}', map.iter().map(|(name, value)| (Some(name.as_str()), value)).collect())
            }
            Value::Array(list) if !list.is_empty() => {
                ('[', ']', list.iter().map(|value| (None, value)).collect())
            }
            scalar => return scalar.to_string(),
        };
        let inner = indent.map(|indent| format!("{indent}{}", self.unit));
        let children: Vec<_> =
            children.iter().map(|(name, value)| self.child(*name, value, inner.as_deref())).collect();
        let Some((outer, inner)) = indent.zip(inner) else {
            return format!("{open}{}{close}", children.join(&format!(",{}", self.space)));
        };
        let eol = self.eol;
        format!("{open}{eol}{inner}{}{eol}{outer}{close}", children.join(&format!(",{eol}{inner}")))
    }
}
