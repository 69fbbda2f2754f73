//! The bodies of private keys in PEM form.
//!
//! A runner may put a prefix before each line of a key, print the key as one string with `\n` in it, or cut
//! off either end. So a key is followed forwards from its first marker and backwards from its last.

use std::ops::Range;

/// Every marker starts and ends with these.
const DASHES: &str = "-----";
const LONGEST_KEY: usize = 32 << 10;
/// Room for a key's headers, and for the prefixes that a runner puts before its lines.
const LONGEST_GAP: usize = 256;
const SHORTEST_LINE: usize = 20;

pub fn secrets(text: &str) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    for at in memchr::memmem::find_iter(text.as_bytes(), "PRIVATE KEY") {
        let Some(marker) = marker_around(text, at) else { continue };
        if text[marker.clone()].contains("BEGIN") {
            hidden.extend(after_first_marker(text, marker.end));
        } else {
            hidden.extend(before_last_marker(text, marker.start));
        }
    }
    hidden
}

/// Such as `-----BEGIN RSA PRIVATE KEY-----`.
fn marker_around(text: &str, at: usize) -> Option<Range<usize>> {
    let near = text.floor_char_boundary(at.saturating_sub(32))..text.floor_char_boundary(at + 32);
    let start = near.start + text[near.start..at].rfind(DASHES)?;
    let end = at + text[at..near.end].find(DASHES)? + DASHES.len();
    Some(start..end)
}

fn after_first_marker(text: &str, start: usize) -> Vec<Range<usize>> {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST_KEY)];
    let body = start..start + rest.find(DASHES).unwrap_or(rest.len());
    let mut hidden = key_data_from(start, text, words(text, body.clone()));
    let starts_on_a_new_line = ["\n", "\r", "\\n", "\\r"].iter().any(|line_end| rest.starts_with(line_end));
    if starts_on_a_new_line && text[body.end..].starts_with("-----END") {
        hidden.extend(last_word_of_each_line(text, body));
    }
    hidden
}

fn before_last_marker(text: &str, end: usize) -> Vec<Range<usize>> {
    let earliest = text.floor_char_boundary(end.saturating_sub(LONGEST_KEY));
    let start = earliest + text[earliest..end].rfind(DASHES).unwrap_or(0);
    key_data_from(end, text, words(text, start..end).into_iter().rev())
}

/// The words that look like a key's data, up to the first long gap. `words` lead away from the marker.
fn key_data_from(
    marker: usize,
    text: &str,
    words: impl IntoIterator<Item = Range<usize>>,
) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    let mut previous = marker..marker;
    for word in words {
        let gap = word.start.max(previous.start) - word.end.min(previous.end);
        if gap > LONGEST_GAP {
            break;
        }
        if is_key_data(&text[word.clone()]) {
            previous = word.clone();
            hidden.push(word);
        }
    }
    hidden
}

/// Between two markers, even a short line is part of the key. What stands before its last word is a prefix.
fn last_word_of_each_line(text: &str, body: Range<usize>) -> Vec<Range<usize>> {
    let words = words(text, body.clone());
    let mut hidden = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let gap = &text[word.end..words.get(index + 1).map_or(body.end, |next| next.start)];
        if word.len() >= 4 && ["\n", "\\n", "...", "…"].iter().any(|end| gap.contains(end)) {
            hidden.push(word.clone());
        }
    }
    hidden
}

/// The runs of base64 characters in a part of the text. The letter of a written `\n` belongs to none.
fn words(text: &str, part: Range<usize>) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut words: Vec<Range<usize>> = Vec::new();
    for at in part {
        let is_escaped = at > 0 && bytes[at - 1] == b'\\' && b"nrt".contains(&bytes[at]);
        if is_escaped || !(bytes[at].is_ascii_alphanumeric() || b"+/=".contains(&bytes[at])) {
            continue;
        }
        match words.last_mut() {
            Some(word) if word.end == at => word.end += 1,
            _ => words.push(at..at + 1),
        }
    }
    words
}

/// Names and paths are mostly in small letters, and base64 is not.
fn is_key_data(word: &str) -> bool {
    let small_letters = word.bytes().filter(u8::is_ascii_lowercase).count();
    let is_last_line = word.ends_with('=') && word.len().is_multiple_of(4);
    let is_full_line = word.len() >= SHORTEST_LINE && small_letters * 3 <= word.len() * 2;
    !word.starts_with('=') && (is_full_line || is_last_line)
}
