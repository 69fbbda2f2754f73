//! `--fix`: turns the findings' sure repairs into a plan.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::report::{Finding, Repair, Report, Verdict};
use super::{Focus, Setup};
use crate::agent::claude::client::Client;
use crate::setup::transaction::{Change, Kind, Plan};
use crate::support::git::Project;
use crate::support::json::{self, Encoding, JsonFile};
use crate::support::sys::Env;

/// One repair can uncover the next fault, but never this often.
const MOST_REPAIRS: usize = 1_000;

/// Repairs in memory, so that each file gets one diff and one write. After each repair the set-up is examined
/// again, and a repair that didn't help is left out.
pub fn plan(env: &Env, project: &Project, client: Option<&Client>) -> Result<Plan> {
    let examine = |changes: &[Change]| Setup::examine_hooks(env, project, client, Focus::Hooks, changes).1;
    let mut plan = Plan::default();
    let mut report = examine(&[]);
    let mut refused = Vec::new();
    for _ in 0..MOST_REPAIRS {
        let mut repairs =
            report.findings.iter().filter_map(|finding| Some((finding, own_repair(env, finding)?)));
        let Some((finding, (file, repair))) = repairs.find(|(_, repair)| !refused.contains(repair)) else {
            break;
        };
        let changes = with_repair(&plan.changes, &file, &repair)?;
        let after = examine(&changes);
        match objection(finding, &report, &after) {
            None => {
                // It may have cleared the way for one that was refused.
                refused.clear();
                (plan, report) = (Plan { changes, ..Plan::default() }, after);
            }
            Some(why) => {
                let (rule, place) = (finding.rule.name, env.short(&file));
                plan.notes.push(format!("`{rule}` in {place} is not repaired: {why}"));
                refused.push((file, repair));
            }
        }
    }
    Ok(plan)
}

/// The finding's file and repair, unless the file is an administrator's or an installed plugin's.
fn own_repair(env: &Env, finding: &Finding) -> Option<(PathBuf, Repair)> {
    let file = finding.file.clone()?;
    if file.starts_with(&env.managed_dir) || file.starts_with(env.claude_dir.join("plugins")) {
        return None;
    }
    Some((file, finding.repair.clone()?))
}

fn objection(repaired: &Finding, before: &Report, after: &Report) -> Option<&'static str> {
    let is_same = |finding: &&Finding| {
        (finding.rule, &finding.file, &finding.message) == (repaired.rule, &repaired.file, &repaired.message)
    };
    let occurrences = |report: &Report| report.findings.iter().filter(is_same).count();
    let running =
        |report: &Report| report.hooks.iter().filter(|hook| hook.verdict() != Verdict::NeverRuns).count();
    if running(after) < running(before) {
        Some("a hook that runs now would stop running")
    } else if occurrences(after) >= occurrences(before) {
        Some("the fault would remain")
    } else {
        None
    }
}

fn with_repair(changes: &[Change], file: &Path, repair: &Repair) -> Result<Vec<Change>> {
    let (mut same, mut changes): (Vec<_>, Vec<_>) =
        changes.iter().cloned().partition(|change| change.path == file);
    let mut change = match same.pop() {
        Some(change) => change,
        None => Change::of(file.to_owned(), Kind::Text)?,
    };
    let old = change.after.clone().unwrap_or_default();
    match repair {
        Repair::MakeExecutable => change.kind = Kind::Script,
        Repair::UnixLineEnds => change.after = Some(with_unix_line_ends(&old)),
        Repair::Syntax | Repair::Edits(_) => {
            change.kind = Kind::Settings;
            change.after = Some(settings(&old, repair).unwrap_or(old));
        }
    }
    changes.push(change);
    changes.sort_by(|first, second| first.path.cmp(&second.path));
    Ok(changes)
}

fn with_unix_line_ends(bytes: &[u8]) -> Vec<u8> {
    let is_needless = |at: usize| bytes[at..].starts_with(b"\r\n");
    (0..bytes.len()).filter(|at| !is_needless(*at)).map(|at| bytes[at]).collect()
}

/// `None` when the file can't be written back without loss.
fn settings(bytes: &[u8], repair: &Repair) -> Option<Vec<u8>> {
    let mut file = JsonFile::decode(bytes);
    if let Repair::Edits(edits) = repair {
        file.parse_for_editing().ok()?;
        file.text = json::patch(&file.text, edits).ok()?;
    } else {
        file = syntax(&file)?;
    }
    Some(file.encoding.encode(&file.text))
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
    let meant = json::parse_leniently(&file.text).ok()?.to_value();
    let is_same = repaired.parse_for_editing().ok()?.to_value() == meant;
    is_same.then_some(repaired)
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
