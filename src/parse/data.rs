//! JSON, TOML and YAML as one kind of value, for files whose shape is not ours to enforce.

use anyhow::{Result, anyhow};
use saphyr::{LoadableYamlNode, Scalar, Yaml};
use serde_json::Value;

use crate::support::text;

/// Comments and trailing commas are allowed.
pub fn json(text: &str) -> Result<Value> {
    Ok(crate::support::json::parse_leniently(text)?.to_value())
}

pub fn toml(text: &str) -> Result<Value> {
    let located = |error: toml::de::Error| {
        let line = text::position(text, error.span().unwrap_or(0..0).start).0;
        anyhow!("{} at line {line}", error.message())
    };
    Ok(serde_json::to_value(text.parse::<toml::Table>().map_err(located)?)?)
}

/// The last document, since GitLab puts a header before it.
pub fn yaml(text: &str) -> Result<Value> {
    let documents = Yaml::load_from_str(text)?;
    Ok(documents.iter().rfind(|document| document.is_mapping()).map(from_yaml).unwrap_or_default())
}

/// Numbers become text, and `<<` merges.
fn from_yaml(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::Value(Scalar::String(text)) => text.as_ref().into(),
        Yaml::Value(Scalar::Boolean(value)) => (*value).into(),
        Yaml::Value(Scalar::Integer(number)) => number.to_string().into(),
        Yaml::Value(Scalar::FloatingPoint(number)) => number.to_string().into(),
        Yaml::Sequence(items) => items.iter().map(from_yaml).collect(),
        Yaml::Mapping(entries) => {
            let mut map = serde_json::Map::new();
            for (key, value) in
                entries.iter().filter_map(|(key, value)| Some((key.as_str()?, from_yaml(value))))
            {
                if key != "<<" {
                    map.insert(key.to_owned(), value);
                    continue;
                }
                for (key, value) in items(&value).filter_map(Value::as_object).flatten() {
                    map.entry(key).or_insert_with(|| value.clone());
                }
            }
            map.into()
        }
        _ => Value::Null,
    }
}

/// A list's items, or a single value as a list of one.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    match value {
        Value::Null => &[],
        Value::Array(items) => items.as_slice(),
        single => std::slice::from_ref(single),
    }
    .iter()
}

pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    items(value).filter_map(Value::as_str)
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
