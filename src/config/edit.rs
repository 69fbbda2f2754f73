//! Values by dotted key (`summary.mode`, `command.tests.run`): listing them, and editing one in a file.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, Value};

use super::{Config, Layer, Layers, removal};
use crate::model::Scope;

/// Keys that have no value until someone sets one.
const OPTIONAL_KEYS: [&str; 2] = ["tasks.progress_file", "tasks.questions_file"];
const OPTIONAL_IN_A_COMMAND: [&str; 4] = ["cwd", "report", "subagents", "parallel"];

#[derive(Debug, Clone)]
pub struct Setting {
    pub key: String,
    pub value: toml::Value,
    /// `None` for a default.
    pub source: Option<Scope>,
}

/// Every effective value, with the file that gave it.
pub fn settings(layers: &Layers) -> Result<Vec<Setting>> {
    let mut sources = BTreeMap::new();
    for layer in &layers.0 {
        sources.extend(settings_in(layer)?.into_iter().map(|setting| (setting.key, layer.scope)));
    }
    let mut config = layers.config()?;
    config.summary.unmentioned = Some(config.summary.unmentioned());
    let values = flatten("", toml::Table::try_from(config)?);
    let with_source = |(key, value)| Setting { source: sources.get(&key).copied(), key, value };
    Ok(values.into_iter().map(with_source).collect())
}

/// Every key that these files could set, their commands' too.
pub fn keys(layers: &Layers) -> Vec<String> {
    let known = settings(layers).or_else(|_| settings(&Layers::default())).unwrap_or_default();
    let commands = known.iter().filter_map(|setting| setting.key.strip_suffix(".run"));
    let optional = commands.flat_map(|command| OPTIONAL_IN_A_COMMAND.map(|key| format!("{command}.{key}")));
    let with_values = known.iter().map(|setting| setting.key.clone());
    with_values.chain(optional).chain(OPTIONAL_KEYS.map(str::to_owned)).collect()
}

/// The values that one file sets.
pub fn settings_in(layer: &Layer) -> Result<Vec<Setting>> {
    let values = flatten("", layer.table()?);
    Ok(values.into_iter().map(|(key, value)| Setting { key, value, source: Some(layer.scope) }).collect())
}

fn flatten(prefix: &str, table: toml::Table) -> Vec<(String, toml::Value)> {
    let of_command = |command: toml::Value| {
        let mut table: toml::Table = command.try_into().ok()?;
        Some(flatten(&format!("command.{}.", table.remove("name")?.as_str()?), table))
    };
    let of_entry = |(key, value): (String, toml::Value)| match value {
        toml::Value::Table(table) => flatten(&format!("{key}."), table),
        toml::Value::Array(commands) if key == "command" => {
            commands.into_iter().filter_map(of_command).flatten().collect()
        }
        value => vec![(format!("{prefix}{key}"), value)],
    };
    table.into_iter().flat_map(of_entry).collect()
}

/// Sets a key to what was typed: as a TOML value, a string or a list of one, whichever the key takes.
pub fn set_typed(layer: &Layer, key: &str, typed: &str) -> Result<Layer> {
    layer.table()?;
    let parsed = typed.parse::<Value>().ok();
    let single = parsed.clone().filter(Value::is_integer).unwrap_or_else(|| typed.into());
    let mut first_error = None;
    for value in parsed.into_iter().chain([typed.into(), Value::from_iter([single])]) {
        let edited = set(layer, key, value)?;
        match edited.table() {
            Ok(_) => return Ok(edited),
            Err(error) => first_error = first_error.or(Some(error.message)),
        }
    }
    Err(anyhow!("{key}: {}", first_error.unwrap_or_default()))
}

/// Sets a key, keeping comments and line ends.
pub fn set(layer: &Layer, key: &str, mut value: Value) -> Result<Layer> {
    let mut document: DocumentMut = layer.text.parse()?;
    let (table, name) = locate(&mut document, key).with_context(|| {
        format!("`{key}` is not a key; keys look like `headless`, `summary.mode` and `command.NAME.run`")
    })?;
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(name, Item::Value(value))),
    }
    let edited = rewritten(layer, &document);
    // Version 0.2.0 accepted an empty name, so a file that already has one must stay readable and editable.
    ensure!(
        !has_unnamed_command(&edited) || has_unnamed_command(layer),
        "{key}: a command's name can't be empty"
    );
    Ok(edited)
}

fn has_unnamed_command(layer: &Layer) -> bool {
    let config: Config = toml::from_str(&layer.text).unwrap_or_default();
    config.commands.iter().any(|command| command.name.trim().is_empty())
}

/// Removes a key, or a whole `command.NAME`, and a table that this leaves empty. Comments above them stay.
/// `None` if the file doesn't set it. A key that is not valid can be removed too.
pub fn unset(layer: &Layer, key: &str) -> Result<Option<Layer>> {
    let Ok(document) = toml_edit::Document::parse(layer.text.as_str()) else {
        return Ok(layer.table().map(|_| None)?);
    };
    let Some(spans) = removal::lines_of(&document, key) else { return Ok(None) };
    let text = removal::without(&layer.text, &spans);
    // Removing whole lines would take too much where keys share a line, as in an inline table.
    let mut wanted: DocumentMut = layer.text.parse()?;
    remove(&mut wanted, key);
    let values = |text: &str| text.parse().ok().map(|table| flatten("", table));
    let is_exact = values(&text) == values(&wanted.to_string());
    Ok(Some(if is_exact { Layer { text, ..layer.clone() } } else { rewritten(layer, &wanted) }))
}

fn remove(document: &mut DocumentMut, key: &str) {
    let whole = key.strip_prefix("command.");
    let is_it = |name: Option<&str>| name.is_some() && name == whole;
    let before = document.to_string();
    match document.get_mut("command") {
        Some(Item::ArrayOfTables(commands)) => {
            commands.retain(|table| !is_it(table.get("name").and_then(Item::as_str)));
        }
        Some(Item::Value(Value::Array(commands))) => {
            commands.retain(|value| {
                !is_it(value.as_inline_table().and_then(|table| table.get("name")?.as_str()))
            });
        }
        _ => {}
    }
    if document.to_string() == before
        && let Some((table, name)) = locate(document, key)
    {
        table.remove(name);
    }
}

fn rewritten(layer: &Layer, document: &DocumentMut) -> Layer {
    let mut text = document.to_string();
    if layer.text.contains("\r\n") {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    Layer { text, ..layer.clone() }
}

/// The table that holds a key, made if need be, and the key's name in it.
fn locate<'a>(document: &'a mut DocumentMut, key: &'a str) -> Option<(&'a mut dyn TableLike, &'a str)> {
    match key.split_once('.') {
        None => Some((document.as_table_mut(), key)),
        Some(("command", rest)) => {
            let (name, field) = rest.rsplit_once('.')?;
            let item = document.entry("command").or_insert(Item::None);
            *item =
                std::mem::take(item).into_array_of_tables().unwrap_or_else(|_| ArrayOfTables::new()).into();
            let commands = item.as_array_of_tables_mut()?;
            let is_named = |table: &Table| table.get("name").and_then(Item::as_str) == Some(name);
            if !commands.iter().any(is_named) {
                commands.push(Table::from_iter([("name", name)]));
            }
            Some((commands.iter_mut().find(|table| is_named(table))?, field))
        }
        Some((table, field)) => {
            Some((document.entry(table).or_insert(toml_edit::table()).as_table_like_mut()?, field))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layer(text: &str) -> Layer {
        Layer { scope: Scope::User, path: "c".into(), text: text.into() }
    }

    fn edited(text: &str, key: &str, typed: &str) -> Result<String> {
        Ok(set_typed(&layer(text), key, typed)?.text)
    }

    #[test]
    fn comments_and_line_ends_stay() {
        let text = edited("# a\r\n[summary]\r\nmode = \"warn\"  # b\r\n", "summary.mode", "block").unwrap();
        assert_eq!(text, "# a\r\n[summary]\r\nmode = \"block\"  # b\r\n");
    }

    #[test]
    fn unset_undoes_set_and_keeps_comments() {
        let unset = |text: &str, key| unset(&layer(text), key).unwrap().map(|layer| layer.text);
        for text in [
            "version = 1\n",
            "# a\r\n[tasks]\r\n# b\r\nmode = 'warn' # c\r\n\r\n[summary]\r\n",
            "a_b = 1\n\n# end\n",
        ] {
            let with_it = set(&layer(text), "tasks.require", Value::from_iter(["Why"])).unwrap().text;
            assert_eq!(unset(&with_it, "tasks.require").unwrap(), text);
            assert_eq!(unset(text, "tasks.require"), None);
        }
        let commands =
            "# a\n[[command]]\nname = 'a.b'\n# why\npaths = [\n 'x',\n] # c\n\n[[command]]\nname = 'c'\n";
        assert_eq!(
            unset(commands, "command.a.b.paths").unwrap(),
            commands.replace("paths = [\n 'x',\n] # c\n", "")
        );
        assert_eq!(unset(commands, "command.a.b").unwrap(), "# a\n# why\n\n[[command]]\nname = 'c'\n");
        assert_eq!(
            unset("tasks = { mode = 'off', when = 'changed' }\n", "tasks.when").unwrap().replace(' ', ""),
            "tasks={mode='off'}\n"
        );
    }

    #[test]
    fn a_command_cannot_be_given_an_empty_name_but_one_that_has_it_still_works() {
        for (key, typed) in [("command..run", "make"), ("command. .run", "make"), ("command.a.name", "")] {
            assert!(edited("", key, typed).unwrap_err().to_string().contains("name can't be empty"), "{key}");
        }
        let stored = "[[command]]\nname = \"\"\nrun = \"make\"\n";
        assert_eq!(Layers(vec![layer(stored)]).config().unwrap().commands[0].run, "make");
        assert!(edited(stored, "headless", "true").is_ok());
        assert_eq!(edited(stored, "command..name", "a").unwrap(), stored.replace("\"\"", "\"a\""));
    }

    #[test]
    fn a_value_takes_the_type_of_its_key() {
        assert_eq!(edited("", "headless", "true").unwrap(), "headless = true\n");
        assert_eq!(
            edited("", "command.a.b.run", "true").unwrap(),
            "[[command]]\nname = \"a.b\"\nrun = \"true\"\n"
        );
        assert_eq!(edited("", "tasks.files", "a b.md").unwrap(), "[tasks]\nfiles = [\"a b.md\"]\n");
        assert!(edited("", "command.a.warn_on", "1").unwrap().ends_with("warn_on = [1]\n"));
        assert!(edited("", "headles", "true").unwrap_err().to_string().contains("did you mean `headless`"));
    }
}
