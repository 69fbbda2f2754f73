//! Reads a command's output line by line, in bounded memory.

use std::io::{self, BufRead, Read};

use super::Report;
use super::unknown::Unknown;
use crate::text;

/// Of a longer line, the rest is skipped.
const LINE_LIMIT: u64 = 16 << 10;

pub fn read(mut input: impl BufRead) -> io::Result<Report> {
    let (mut unknown, mut bytes) = (Unknown::default(), Vec::new());
    while input.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut bytes)? > 0 {
        if bytes.last() != Some(&b'\n') {
            input.skip_until(b'\n')?;
        }
        unknown.read(&as_shown(&bytes));
        bytes.clear();
    }
    Ok(unknown.finish())
}

/// As a terminal would leave it: no colour codes, and of a redrawn line only its last state.
fn as_shown(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line);
    let mut shown = text::plain(line.trim_end().rsplit('\r').next().unwrap_or_default());
    shown.truncate(shown.trim_end().len());
    shown
}
