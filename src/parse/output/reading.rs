//! Reads a command's output line by line, in bounded memory. Every format's reader sees every line, since one
//! command may run several tools.

use std::io::{self, BufRead, Read};

use super::found::Found;
use super::unknown::Unknown;
use super::{Report, formats, missing, verdict};
use crate::support::{mask, text};

/// A line is cut off after this many bytes.
const LINE_LIMIT: u64 = 16 << 10;
const BLOCK_SIZE: usize = 64 << 10;
/// The tasks that a workspace's runner names before each line of their output.
const TASKS: &[&str] = &["test", "lint", "typecheck", "build", "check"];

pub fn read(mut input: impl BufRead) -> io::Result<Report> {
    let (mut unknown, mut found, mut readers) = (Unknown::default(), Found::default(), formats::all());
    let (mut never_started, mut says_it_failed) = (None, false);
    while let Some(block) = next_block(&mut input)? {
        unknown.read_block(&block);
        for shown in block.lines() {
            let line = without_prefix(shown);
            found.start_line(line);
            for reader in &mut readers {
                reader.read(line, &mut found);
            }
            found.end_line(line);
            says_it_failed |= verdict::says_it_failed(line);
            if never_started.is_none() && missing::is_reported_by(line) {
                never_started = Some(text::one_line(&mask::output(line), 200));
            }
        }
    }
    for reader in &mut readers {
        reader.finish(&mut found);
        found.end_quote();
    }
    let has_reached_a_test = found.tally.is_some_and(|tally| tally.passed > 0) || found.has_passed_some;
    Ok(found.into_report(Report {
        never_started: if has_reached_a_test { None } else { never_started },
        says_it_failed,
        ..unknown.finish()
    }))
}

pub fn read_text(output: &str) -> Report {
    // Reading from memory can't fail.
    read(output.as_bytes()).unwrap_or_default()
}

/// Reads many lines at once, so that a private key is masked as a whole before any of its lines is quoted.
fn next_block(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let (mut block, mut line) = (String::new(), Vec::new());
    while block.len() < BLOCK_SIZE && input.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut line)? > 0 {
        if line.last() != Some(&b'\n') {
            input.skip_until(b'\n')?;
        }
        block.push_str(&as_shown(&line));
        block.push('\n');
        line.clear();
    }
    Ok((!block.is_empty()).then(|| mask::private_keys(&block)))
}

/// As a terminal would leave it: no colour codes, and of a redrawn line only its last state.
fn as_shown(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line);
    let mut shown = text::plain(line.trim_end().rsplit('\r').next().unwrap_or_default());
    shown.truncate(shown.trim_end().len());
    shown
}

/// Turborepo writes `web:test: `, pnpm `packages/web test: `, and Docker Compose `web-1  | `.
fn without_prefix(line: &str) -> &str {
    let is_task = |task: &str| task.ends_with(':') && TASKS.iter().any(|name| task.starts_with(name));
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    let (second, rest_of_two) = rest.split_once(' ').unwrap_or((rest, ""));
    if first.split_once(':').is_some_and(|(_, task)| is_task(task)) {
        rest
    } else if !first.is_empty() && first.contains(['/', '.']) && is_task(second) {
        rest_of_two
    } else if first.ends_with("-1")
        && let Some(rest) = rest.trim_start().strip_prefix('|')
    {
        rest.strip_prefix(' ').unwrap_or(rest)
    } else {
        line
    }
}
