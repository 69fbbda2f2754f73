//! `--fix`: turns the findings' sure repairs into a plan.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::report::{Repair, Report};
use super::rules::Level;
use crate::install::transaction::{Change, Kind, Plan};
use crate::json::{self, Edit, Encoding, JsonFile};
use crate::sys::Env;

pub fn plan(env: &Env, report: &Report) -> Result<Plan> {
    let mut by_file = BTreeMap::<&Path, Vec<&Repair>>::new();
    for finding in report.findings.iter().filter(|finding| finding.level != Level::Note) {
        let is_ours_to_edit = |file: &&Path| !file.starts_with(&env.managed_dir);
        if let Some((file, repair)) =
            finding.file.as_deref().filter(is_ours_to_edit).zip(finding.repair.as_ref())
        {
            by_file.entry(file).or_default().push(repair);
        }
    }
    let changes = by_file.into_iter().map(|(file, repairs)| change(file, &repairs));
    Ok(Plan { changes: changes.collect::<Result<_>>()?, ..Plan::default() })
}

fn change(path: &Path, repairs: &[&Repair]) -> Result<Change> {
    let has = |repair: Repair| repairs.contains(&&repair);
    if has(Repair::MakeExecutable) {
        return Change::of(path.to_owned(), Kind::Script);
    }
    let change =
        Change::of(path.to_owned(), if has(Repair::UnixLineEnds) { Kind::Text } else { Kind::Settings })?;
    let bytes = change.before.as_deref().unwrap_or_default();
    if has(Repair::UnixLineEnds) {
        let lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let unix = lines.flat_map(|line| {
            line.strip_suffix(b"\r\n").map_or_else(|| line.to_vec(), |it| [it, b"\n"].concat())
        });
        let unix = unix.collect();
        return Ok(change.to(Some(unix)));
    }
    let file = JsonFile::decode(bytes);
    let file = if has(Repair::Syntax) {
        syntax(&file).with_context(|| format!("{} changed meanwhile", path.display()))?
    } else {
        file
    };
    if file.parse_for_editing().is_err() {
        return Ok(change);
    }
    let mut edits: Vec<&Vec<Edit>> = repairs
        .iter()
        .filter_map(|it| if let Repair::Edits(edits) = it { Some(edits) } else { None })
        .collect();
    edits.dedup();
    // An edit that replaces a container would undo those within it; the next round finds them again.
    let is_within = |inner: &Edit, outer: &Edit| {
        inner.path().len() > outer.path().len() && inner.path().starts_with(outer.path())
    };
    let mut text = file.text;
    for group in edits.iter().filter(|it| {
        !it.iter().any(|inner| edits.iter().copied().flatten().any(|outer| is_within(inner, outer)))
    }) {
        // One that no longer fits after an earlier one is also left for the next round.
        text = json::patch(&text, group).unwrap_or(text);
    }
    Ok(change.to(Some(file.encoding.encode(&text))))
}

/// The file as standard JSON with the same value, if comments, trailing commas, odd spaces and its
/// encoding are all that is wrong.
pub fn syntax(file: &JsonFile) -> Option<JsonFile> {
    let source = json::replace_lone_surrogates(&file.text);
    let mut scanner = Scanner::new(&source, &ScannerOptions::default());
    let (mut text, mut end, mut comma) = (String::new(), 0, None::<Range<usize>>);
    let plain_spaces = |gap: &str| gap.replace(|c: char| !c.is_ascii(), " ");
    while let Some(token) = scanner.scan().ok()? {
        text.push_str(&plain_spaces(&file.text[end..scanner.token_start()]));
        end = scanner.token_end();
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            text.truncate(text.trim_end().len());
            continue;
        }
        if let Some(comma) = comma.take().filter(|_| matches!(token, Token::CloseBrace | Token::CloseBracket))
        {
            text.replace_range(comma, "");
        }
        comma = (token == Token::Comma).then(|| text.len()..text.len() + 1);
        text.push_str(&file.text[scanner.token_start()..end]);
    }
    text.push_str(&plain_spaces(&file.text[end..]));
    let encoding = if file.encoding == Encoding::Utf16Be { Encoding::Utf8 } else { file.encoding };
    let repaired = JsonFile { text, encoding, malformed: file.malformed };
    (repaired.parse_for_editing().ok()?.to_value() == json::parse_leniently(&file.text).ok()?.to_value())
        .then_some(repaired)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_json_forbids_is_removed() {
        let repaired = |text: &str| syntax(&JsonFile::decode(text.as_bytes())).map(|file| file.text);
        let text = "{\r\n  // why\r\n  \"a\":\u{a0}[\"//\u{a0},]\", /* b */ ], // c\r\n}\r\n";
        assert_eq!(repaired(text).unwrap(), "{\r\n  \"a\": [\"//\u{a0},]\" ]\r\n}\r\n");
        assert_eq!(repaired(r#"{"a": 1 "b": 2}"#), None);
    }
}
