//! Flattens a configuration file of any format into keys and values.

use quick_xml::Reader;
use quick_xml::events::Event;
use serde_json::Value;

use super::super::lexer::{self, Class};
use super::super::tokens::Tokens;
use crate::parse::data;
use crate::parse::path::Language;

/// Deeper keys are left out of a path, which keeps a deeply nested file linear.
const MAX_DEPTH: usize = 12;

/// A list gives one for each of its items.
pub struct Setting {
    /// Outermost first.
    pub keys: Vec<String>,
    pub value: String,
}

#[derive(Default)]
struct Settings(Vec<Setting>);

impl Settings {
    fn add<'a>(&mut self, keys: impl IntoIterator<Item = &'a str>, value: &str) {
        let keys = keys.into_iter().take(MAX_DEPTH).filter(|key| !key.is_empty());
        let keys = keys.map(|key| unquoted(&key[..key.floor_char_boundary(100)])).collect();
        let value = unquoted(value);
        if !value.is_empty() {
            self.0.push(Setting { keys, value });
        }
    }

    /// For the formats in which a list is one text.
    fn add_list(&mut self, keys: &[&str], list: &str) {
        for item in list.trim_matches(['[', ']', ' ']).split([',', ';']) {
            self.add(keys.iter().copied(), item);
        }
    }
}

fn unquoted(text: &str) -> String {
    let text = text.trim();
    let inner = text.strip_prefix(['"', '\'', '`']).and_then(|rest| rest.strip_suffix(['"', '\'', '`']));
    inner.unwrap_or(text).to_owned()
}

/// `None` if the file doesn't parse, which its own tool will say.
pub fn read(name: &str, text: &str) -> Option<Vec<Setting>> {
    let text = text.trim_start_matches('\u{feff}');
    let mut settings = Settings::default();
    match name.rsplit('.').next()? {
        "toml" => from_data(&mut settings, &mut Vec::new(), &data::toml(text).ok()?),
        "ini" | "cfg" | "flake8" | "pylintrc" | "coveragerc" => from_ini(&mut settings, text),
        "yml" | "yaml" => from_data(&mut settings, &mut Vec::new(), &data::yaml(text).ok()?),
        "xml" | "csproj" | "props" => from_xml(&mut settings, text)?,
        "py" => from_code(&mut settings, Language::Python, text),
        _ => from_code(&mut settings, Language::JavaScript, text),
    }
    Some(settings.0)
}

fn from_data<'a>(settings: &mut Settings, keys: &mut Vec<&'a str>, value: &'a Value) {
    match value {
        Value::Object(table) => {
            for (key, value) in table {
                keys.push(key);
                from_data(settings, keys, value);
                keys.pop();
            }
        }
        Value::Array(items) => items.iter().for_each(|item| from_data(settings, keys, item)),
        Value::String(text) => settings.add(keys.iter().copied(), text),
        Value::Null => {}
        other => settings.add(keys.iter().copied(), &other.to_string()),
    }
}

fn uncommented_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    lines.map(|line| line.split(" #").next().unwrap_or(line).trim_end()).filter(|line| !line.is_empty())
}

fn from_ini(settings: &mut Settings, text: &str) {
    let (mut section, mut key) = ("", "");
    for line in uncommented_lines(text) {
        if line.starts_with([' ', '\t']) {
            settings.add_list(&[section, key], line);
        } else if let Some(name) = line.strip_prefix('[') {
            section = name.trim_end_matches(']');
        } else if let Some((name, value)) = line.split_once('=') {
            key = name.trim();
            settings.add_list(&[section, key], value);
        }
    }
}

fn from_xml(settings: &mut Settings, text: &str) -> Option<()> {
    let mut reader = Reader::from_str(text);
    let mut open = Vec::new();
    loop {
        match reader.read_event().ok()? {
            Event::Start(element) => open.push(element.local_name().as_ref().to_owned()),
            Event::End(_) => drop(open.pop()),
            Event::Text(value) => {
                let keys: Vec<_> = open.iter().take(MAX_DEPTH).map(String::as_str).collect();
                settings.add_list(&keys, &value);
            }
            Event::Eof => return Some(()),
            _ => {}
        }
    }
}

/// JSON, and the literals in a program: `key: value`, `key = value`, and the items of `key: [ … ]`.
fn from_code(settings: &mut Settings, language: Language, text: &str) {
    let tokens = Tokens::new(language, lexer::lex(language, text).0);
    let key_before = |at| if matches!(tokens.back(at, 1), ":" | "=") { tokens.back(at, 2) } else { "" };
    // The keys of the open brackets, each with where it ends.
    let mut open: Vec<(&str, usize)> = Vec::new();
    for at in 0..tokens.len() {
        while open.pop_if(|(_, end)| *end <= at).is_some() {}
        let is_literal = tokens.is(at, Class::Text) || tokens.is(at, Class::Number) || tokens.is_constant(at);
        if matches!(tokens.text(at), "{" | "[") && !key_before(at).is_empty() {
            open.push((key_before(at), tokens.next(at)));
        } else if is_literal && tokens.text(at + 1) != ":" && tokens.back(at, 1) != "." {
            settings.add(open.iter().map(|(key, _)| *key).chain([key_before(at)]), tokens.text(at));
        }
    }
}
