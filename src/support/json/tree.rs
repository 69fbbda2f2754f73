//! A JSON text as a tree of spans.

use std::borrow::Cow;
use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::Value;

const MAX_DEPTH: usize = 128;

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub span: Range<usize>,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Object(Vec<Child>),
    Array(Vec<Child>),
    Scalar(Value),
}

/// A member of an object or an element of an array.
#[derive(Debug, Clone, PartialEq)]
pub struct Child {
    /// The member's name, or the element's index.
    pub key: String,
    /// The quoted name; empty, at the value's start, for an element.
    pub key_span: Range<usize>,
    pub value: Node,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

impl Node {
    pub fn children(&self) -> &[Child] {
        match &self.kind {
            Kind::Object(children) | Kind::Array(children) => children,
            Kind::Scalar(_) => &[],
        }
    }

    pub fn members(&self) -> Option<&[Child]> {
        matches!(self.kind, Kind::Object(_)).then(|| self.children())
    }

    pub fn elements(&self) -> Option<&[Child]> {
        matches!(self.kind, Kind::Array(_)).then(|| self.children())
    }

    /// Of duplicate keys, the last: the one that the client reads.
    pub fn child(&self, key: &str) -> Option<&Child> {
        self.children().iter().rfind(|child| child.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.child(key).map(|child| &child.value)
    }

    pub fn at(&self, path: &[String]) -> Option<&Node> {
        path.iter().try_fold(self, |node, key| node.get(key))
    }

    /// Whether a later member of the same name hides this one.
    pub fn hides(&self, child: &Child) -> bool {
        self.child(&child.key).is_some_and(|last| last.key_span != child.key_span)
    }

    pub fn scalar(&self) -> Option<&Value> {
        match &self.kind {
            Kind::Scalar(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.scalar()?.as_str()
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.scalar()?.as_bool()
    }

    pub fn as_f64(&self) -> Option<f64> {
        self.scalar()?.as_f64()
    }

    pub fn to_value(&self) -> Value {
        match &self.kind {
            Kind::Object(members) => {
                members.iter().map(|member| (member.key.clone(), member.value.to_value())).collect()
            }
            Kind::Array(elements) => elements.iter().map(|element| element.value.to_value()).collect(),
            Kind::Scalar(value) => value.clone(),
        }
    }

    /// "a list", "null" and so on, for messages.
    pub fn type_name(&self) -> &'static str {
        match &self.kind {
            Kind::Object(_) => "an object",
            Kind::Array(_) => "a list",
            Kind::Scalar(Value::String(_)) => "a string",
            Kind::Scalar(Value::Number(_)) => "a number",
            Kind::Scalar(Value::Bool(_)) => "a boolean",
            Kind::Scalar(_) => "null",
        }
    }
}

/// Parses standard JSON. A blank text is an empty object, as it is for the client.
pub fn parse(text: &str) -> Result<Node, SyntaxError> {
    if text.trim_ascii().is_empty() {
        return Ok(Node { span: 0..0, kind: Kind::Object(Vec::new()) });
    }
    to_value(text)?;
    parse_leniently(text)
}

/// Parses what was meant as JSON: comments, trailing commas and other quotes pass.
pub fn parse_leniently(text: &str) -> Result<Node, SyntaxError> {
    let text = replace_lone_surrogates(text);
    let parsed = jsonc_parser::parse_to_ast(&text, &CollectOptions::default(), &ParseOptions::default())
        .map_err(|error| SyntaxError { offset: error.range().start, message: error.kind().to_string() })?;
    parsed.value.as_ref().map(convert).ok_or(SyntaxError { offset: 0, message: "there is no value".into() })
}

/// Reads the value with a second parser, so that it can serve to check edits that are made by spans.
pub(super) fn to_value(text: &str) -> Result<Value, SyntaxError> {
    serde_json::from_str(&replace_lone_surrogates(text)).map_err(|error| explain(text, &error))
}

/// JavaScript writes half of a surrogate pair when it cuts a string, and Rust strings can't hold one.
/// The replacement has the same length, so offsets stay true.
pub fn replace_lone_surrogates(text: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut result, mut at) = (Cow::Borrowed(text), 0);
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        match (unit(at), unit(at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += 10,
            (Some(0xd800..0xe000), _) => result.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    result
}

/// Names the mistakes that people really make, in place of the parser's "expected value".
fn explain(text: &str, error: &serde_json::Error) -> SyntaxError {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let mut offset = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
    let full = error.to_string();
    let generic = full.split(" at line ").next().unwrap_or_default();
    let message = match text[offset..].chars().next() {
        _ if error.is_eof() => "the file ends before its brackets are closed".into(),
        _ if generic.contains("recursion") => format!("nesting reaches the limit of {MAX_DEPTH} levels"),
        _ if generic.contains("escape") => "a backslash in a string must be doubled".into(),
        _ if generic.contains("trailing comma") => {
            offset = text[..offset].rfind(',').unwrap_or(offset);
            "JSON allows no trailing comma".into()
        }
        Some('/' | '#') => "JSON allows no comments".into(),
        Some('“' | '”' | '‘' | '’' | '\'') => "JSON needs straight double quotes".into(),
        Some('\0') => "this is UTF-16 without a byte order mark; save it as UTF-8".into(),
        Some(c) if !c.is_ascii() && (c.is_whitespace() || "\u{200b}\u{feff}".contains(c)) => {
            format!("U+{:04X} looks like a space, but JSON doesn't allow it", u32::from(c))
        }
        _ => generic.into(),
    };
    SyntaxError { offset, message }
}

fn convert(value: &ast::Value) -> Node {
    let kind = match value {
        ast::Value::Object(object) => Kind::Object(object.properties.iter().map(convert_member).collect()),
        ast::Value::Array(array) => {
            Kind::Array(array.elements.iter().enumerate().map(convert_element).collect())
        }
        ast::Value::StringLit(string) => Kind::Scalar(string.value.as_ref().into()),
        ast::Value::NumberLit(number) => Kind::Scalar(number.value.parse().unwrap_or_default()),
        ast::Value::BooleanLit(boolean) => Kind::Scalar(boolean.value.into()),
        ast::Value::NullKeyword(_) => Kind::Scalar(Value::Null),
    };
    Node { span: value.start()..value.end(), kind }
}

fn convert_member(member: &ast::ObjectProp) -> Child {
    let key_span = member.name.start()..member.name.end();
    Child { key: member.name.as_str().to_owned(), key_span, value: convert(&member.value) }
}

fn convert_element((index, element): (usize, &ast::Value)) -> Child {
    Child { key: index.to_string(), key_span: element.start()..element.start(), value: convert(element) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_slips_are_named_at_their_place() {
        for (text, offset, cause) in [
            ("{\"a\": 1,\n}", 7, "trailing comma"),
            ("{\n // x\n}", 3, "no comments"),
            ("{“a”: 1}", 1, "straight double quotes"),
            ("{\u{a0}\"a\": 1}", 1, "U+00A0"),
            (r#"{"a": "C:\x"}"#, 10, "doubled"),
            ("{\"a\": [", 6, "ends before"),
        ] {
            let error = parse(text).unwrap_err();
            assert!(error.offset == offset && error.message.contains(cause), "{text}: {error:?}");
        }
        assert!(parse(&"[".repeat(100_000)).unwrap_err().message.contains("128 levels"));
        assert!(parse_leniently(&"[".repeat(100_000)).is_err());
    }

    #[test]
    fn half_a_surrogate_pair_is_accepted_as_the_client_accepts_it() {
        let node = parse(r#"["\ud83d", "\ud83d\ude00", "\\ud83d"]"#).unwrap();
        assert_eq!(node.to_value(), serde_json::json!(["\u{fffd}", "😀", "\\ud83d"]));
    }
}
