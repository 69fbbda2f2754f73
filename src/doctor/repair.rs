//! `--fix`: turns the findings' sure repairs into a plan.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::report::Repair;
use super::{Focus, Setup};
use crate::agent::claude::client::Client;
use crate::setup::transaction::{Change, Kind, Plan};
use crate::support::git::Project;
use crate::support::json::{self, Edit, Encoding, JsonFile};
use crate::support::sys::Env;

/// One repair can uncover the next fault, but never this often.
const ROUNDS: usize = 8;

/// Repairs in memory until nothing sure is left, so that each file gets one diff and one write.
pub fn plan(env: &Env, project: &Project, client: Option<&Client>) -> Result<Plan> {
    let is_someone_elses =
        |file: &Path| file.starts_with(&env.managed_dir) || file.starts_with(env.claude_dir.join("plugins"));
    let mut changes = BTreeMap::<PathBuf, Change>::new();
    for _ in 0..ROUNDS {
        let planned =
            |path: &Path| changes.get(path).and_then(|change| change.after.as_deref()).map(JsonFile::decode);
        let (_, report) = Setup::examine_with(env, project, client, Focus::AllEvents, planned);
        let mut by_file = BTreeMap::<&Path, Vec<&Repair>>::new();
        for finding in &report.findings {
            let file = finding.file.as_deref().filter(|file| !is_someone_elses(file));
            if let Some((file, repair)) = file.zip(finding.repair.as_ref()) {
                by_file.entry(file).or_default().push(repair);
            }
        }
        let mut is_settled = true;
        for (file, repairs) in by_file {
            let kind = match repairs[0] {
                Repair::MakeExecutable => Kind::Script,
                Repair::UnixLineEnds => Kind::Text,
                Repair::Syntax | Repair::Edits(_) => Kind::Settings,
            };
            let change = changes.remove(file).map_or_else(|| Change::of(file.to_owned(), kind), Ok)?;
            let old = change.after.as_deref().unwrap_or_default();
            let new =
                if kind == Kind::Settings { settings(old, &repairs) } else { Some(script(old, &repairs)) };
            let new = new.unwrap_or_else(|| old.to_vec());
            is_settled &= new == old;
            changes.insert(file.to_owned(), change.to(Some(new)));
        }
        if is_settled {
            break;
        }
    }
    Ok(Plan { changes: changes.into_values().collect(), ..Plan::default() })
}

/// A script that becomes executable would fail next on a carriage return in its first line.
fn script(bytes: &[u8], repairs: &[&Repair]) -> Vec<u8> {
    let lines = || bytes.split_inclusive(|byte| *byte == b'\n');
    let has_crlf_shebang =
        lines().next().is_some_and(|line| line.starts_with(b"#!") && line.ends_with(b"\r\n"));
    if !has_crlf_shebang && !repairs.contains(&&Repair::UnixLineEnds) {
        return bytes.to_vec();
    }
    lines()
        .flat_map(|line| line.strip_suffix(b"\r\n").map_or_else(|| line.to_vec(), |it| [it, b"\n"].concat()))
        .collect()
}

/// `None` when the file can't be written back without loss.
fn settings(bytes: &[u8], repairs: &[&Repair]) -> Option<Vec<u8>> {
    let file = JsonFile::decode(bytes);
    let file = if repairs.contains(&&Repair::Syntax) { syntax(&file)? } else { file };
    file.parse_for_editing().ok()?;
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
    Some(file.encoding.encode(&text))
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
        if matches!(token, Token::CloseBrace | Token::CloseBracket)
            && let Some(comma) = comma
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
