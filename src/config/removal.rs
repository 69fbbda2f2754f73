//! Takes a key out of a TOML text by its lines, so that every comment around it stays where it is.

use std::ops::Range;

use toml_edit::{Document, Item, Table, TableLike};

/// The spans of a dotted key or a whole `command.NAME`, and of its table's header if nothing else is under it.
pub fn lines_of(document: &Document<&str>, key: &str) -> Option<Vec<Range<usize>>> {
    let Some((head, rest)) = key.split_once('.') else {
        let is_value = document.get(key)?.is_value();
        return is_value.then(|| Vec::from_iter(entry(document.as_table(), key)));
    };
    let item = document.get(head)?;
    if head != "command" {
        let table = item.as_table_like()?;
        let entry = entry(table, rest)?;
        let is_spare = |header: &Range<usize>| {
            table.len() == 1 && !has_comments(document.raw(), header.start..entry.end)
        };
        let header = item.as_table().and_then(Table::span).filter(is_spare);
        return Some([entry].into_iter().chain(header).collect());
    }
    let commands: Vec<(&dyn TableLike, _)> = match item {
        Item::ArrayOfTables(tables) => {
            tables.iter().map(|table| (table as &dyn TableLike, table.span())).collect()
        }
        other => {
            let tables = other.as_array()?.iter().filter_map(|value| value.as_inline_table());
            tables.map(|table| (table as &dyn TableLike, table.span())).collect()
        }
    };
    let named =
        |name| commands.iter().find(|(table, _)| table.get("name").and_then(Item::as_str) == Some(name));
    if let Some((command, header)) = named(rest) {
        let entries = command.iter().filter_map(|(key, _)| entry(*command, key));
        return Some(entries.chain(header.clone()).collect());
    }
    let (name, field) = rest.rsplit_once('.')?;
    Some(vec![entry(named(name)?.0, field)?])
}

/// Whether a comment stands in these lines or right beside them. It may be a key that belongs under the header.
fn has_comments(text: &str, span: Range<usize>) -> bool {
    let (above, below) = (text[..span.start].lines().next_back(), text[span.end..].lines().nth(1));
    text[span].lines().chain(above).chain(below).any(|line| line.trim_start().starts_with('#'))
}

fn entry(table: &dyn TableLike, name: &str) -> Option<Range<usize>> {
    let (key, value) = table.get_key_value(name)?;
    Some(key.span()?.start..value.span()?.end)
}

/// The text without the lines that the spans touch. A header takes the blank line above it along.
pub fn without(text: &str, spans: &[Range<usize>]) -> String {
    let mut kept: Vec<&str> = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        let goes = |span: &Range<usize>| span.start < end && start < span.end;
        if !spans.iter().any(goes) {
            kept.push(line);
        } else if line.starts_with('[') && kept.last().is_some_and(|last| last.trim().is_empty()) {
            kept.pop();
        }
        start = end;
    }
    kept.concat()
}
