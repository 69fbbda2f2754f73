//! The `hooks` in the front matter of a skill, a command or an agent, as a tree with positions.

use std::ops::Range;

use saphyr::{LoadableYamlNode, MarkedYaml, Marker, Scalar, YamlData};
use serde_json::Value;

use crate::support::json::{Child, Kind, Node, SyntaxError};

/// An object whose one member is `hooks`, if the front matter has that key.
pub fn hooks(text: &str) -> Option<Result<Node, SyntaxError>> {
    // The rest is left unread: a description is seldom valid YAML, and the client forgives that.
    let block = hooks_block(text)?;
    let lines: Vec<usize> = text[block.clone()]
        .split_inclusive('\n')
        .scan(block.start, |next, line| Some(std::mem::replace(next, *next + line.len())))
        .collect();
    let offset = |marker: &Marker| {
        let start = lines.get(marker.line().saturating_sub(1)).copied().unwrap_or(block.end);
        text[start..].char_indices().nth(marker.col()).map_or(text.len(), |(column, _)| start + column)
    };
    match MarkedYaml::load_from_str(&text[block.clone()]) {
        Ok(documents) => Some(Ok(convert(documents.first()?, &offset))),
        Err(error) => Some(Err(SyntaxError {
            offset: offset(error.marker()),
            message: format!("the front matter is not valid YAML: {}", error.info()),
        })),
    }
}

fn hooks_block(text: &str) -> Option<Range<usize>> {
    let mut lines = text.split_inclusive('\n');
    let mut position = lines.next().filter(|first| first.trim_end() == "---")?.len();
    let mut start = None;
    for line in lines {
        let is_last = line.trim_end() == "---";
        match start {
            Some(start) if is_last || line.starts_with(char::is_alphanumeric) => {
                return Some(start..position);
            }
            None if is_last => return None,
            None if line.starts_with("hooks:") => start = Some(position),
            _ => {}
        }
        position += line.len();
    }
    None
}

fn convert(yaml: &MarkedYaml, offset: &impl Fn(&Marker) -> usize) -> Node {
    let span =
        |yaml: &MarkedYaml| offset(&yaml.span.start)..offset(&yaml.span.end).max(offset(&yaml.span.start));
    let child = |key: String, key_span, value| Child { key, key_span, value: convert(value, offset) };
    let kind = match &yaml.data {
        YamlData::Mapping(members) => Kind::Object(
            members
                .iter()
                .map(|(key, value)| child(key.data.as_str().unwrap_or_default().into(), span(key), value))
                .collect(),
        ),
        YamlData::Sequence(list) => Kind::Array(
            list.iter()
                .enumerate()
                .map(|(index, value)| child(index.to_string(), span(value).start..span(value).start, value))
                .collect(),
        ),
        YamlData::Value(Scalar::String(text)) => Kind::Scalar(text.as_ref().into()),
        YamlData::Value(Scalar::Boolean(flag)) => Kind::Scalar((*flag).into()),
        YamlData::Value(Scalar::Integer(number)) => Kind::Scalar((*number).into()),
        YamlData::Value(Scalar::FloatingPoint(number)) => Kind::Scalar(number.into_inner().into()),
        _ => Kind::Scalar(Value::Null),
    };
    Node { span: span(yaml), kind }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_hooks_are_read_and_they_keep_their_place() {
        let text = "---\ndescription: Use when: né\nhooks:\n  Stop:\n  - hooks:\n    - {command: é x, timeout: 5}\nname: a\n---\nhooks: no\n";
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            let root = hooks(&text).unwrap().unwrap();
            assert_eq!(
                root.to_value(),
                json!({"hooks": {"Stop": [{"hooks": [{"command": "é x", "timeout": 5}]}]}})
            );
            let path = ["hooks", "Stop", "0", "hooks", "0", "timeout"].map(str::to_owned);
            assert_eq!(&text[root.at(&path).unwrap().span.clone()], "5");
        }
        assert!(hooks("---\nname: a\n---\nhooks: no\n").is_none());
        assert!(hooks("---\nhooks: [a\n---\n").unwrap().is_err());
    }
}
