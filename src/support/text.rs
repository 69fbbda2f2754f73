//! Small operations on text: decoding, positions, and making other people's text safe to show.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use sha2::{Digest, Sha256};

use crate::support::mask;
use crate::support::sys::fs;

/// A text file's content, in UTF-8 or as its byte order mark says. `None` when there is no such file.
pub fn read(path: &Path, limit: u64) -> Result<Option<String>> {
    fs::read(path, limit)?.map(|bytes| decode(path, &bytes)).transpose()
}

pub fn decode(path: &Path, bytes: &[u8]) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let fault = if malformed { text.find('\u{fffd}') } else { text.find('\0') };
    if let Some(at) = fault {
        let (line, column) = position(&text, at);
        bail!("{}:{line}:{column}: this is not UTF-8 text; save the file as UTF-8", path.display());
    }
    Ok(text.into_owned())
}

/// The line and column, both from 1, of a byte offset.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |at| at + 1);
    (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
}

/// Whether a character can drive a terminal or reorder what it shows. Line ends and tabs can't.
pub fn is_unsafe(c: char) -> bool {
    let is_bidi =
        matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    is_bidi || (c.is_control() && !matches!(c, '\n' | '\t'))
}

/// The text without escape sequences and other unsafe characters, as for a program's coloured output.
pub fn plain(text: &str) -> String {
    // Most lines of a long log have nothing to take out.
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return text.to_owned();
    }
    anstream::adapter::strip_str(text).flat_map(str::chars).filter(|&c| !is_unsafe(c)).collect()
}

/// The text with its unsafe characters spelt out, such as `\u{1b}`.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// The text as it may be shown to anyone: masked and escaped.
pub fn safe(text: &str) -> String {
    escape(&mask::text(text))
}

/// The text on one line of at most `limit` characters. It is masked first: a cut secret can't be recognised.
pub fn one_line(text: &str, limit: usize) -> String {
    clip(&single_spaced(&mask::text(&plain(text))), limit)
}

/// At most `limit` characters, the last of them `…` when some were cut.
pub fn clip(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A duration in the one unit that suits it.
pub fn duration(duration: Duration) -> String {
    match duration.as_secs() {
        0 => format!("{} ms", duration.as_millis()),
        1..10 => format!("{:.1} s", duration.as_secs_f64()),
        seconds @ 10..120 => format!("{seconds} s"),
        seconds @ 120..7_200 => format!("{} min", (seconds + 30) / 60),
        seconds @ 7_200..172_800 => format!("{} h", (seconds + 1_800) / 3_600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// The candidate that `word` is most likely a typo for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let scored = candidates.into_iter().map(|name| (strsim::jaro_winkler(&word, &name.to_lowercase()), name));
    scored.filter(|(score, _)| *score > 0.7).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// The last part of a path that is written with `/`.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// What follows the last dot of a file's name.
pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a list of words, with spaces between them, holds this one.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// `a/b/c`, `b/c` and `c`.
pub fn suffixes(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| path.split_once('/').map(|(_, rest)| rest))
}

/// A short name for some content.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    sha256(bytes)[..32].to_owned()
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// As in "5 min ago".
pub fn ago(time: jiff::Timestamp) -> String {
    format!("{} ago", duration(jiff::Timestamp::now().duration_since(time).unsigned_abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_cannot_drive_a_terminal() {
        assert_eq!(plain("\x1b[31mred\x1b[0m\x1b]0;title\x07\x08\u{202e}\r\n\t語"), "red\n\t語");
    }

    #[test]
    fn positions_count_characters() {
        assert_eq!(position("a\n語x", 5), (2, 2));
        assert_eq!(position("a", 9), (1, 2));
    }

    #[test]
    fn other_encodings_are_read_by_their_mark_or_refused_with_a_position() {
        let path = Path::new("f");
        assert_eq!(decode(path, b"\xff\xfea\0b\0").unwrap(), "ab");
        assert_eq!(decode(path, b"\xef\xbb\xbfab").unwrap(), "ab");
        assert!(decode(path, b"a\ncaf\xe9").unwrap_err().to_string().starts_with("f:2:4: this is not UTF-8"));
        assert!(decode(path, b"a\0b\0").is_err());
    }

    #[test]
    fn clipping_keeps_to_the_limit() {
        assert_eq!(clip("日本語です", 3), "日本…");
        assert_eq!(one_line(" a\n b ", 3), "a b");
    }
}
