//! The values of this process's own secret variables. A test that fails may print one with no name beside it.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{names, shapes};

/// A shorter value would turn up in ordinary text by chance.
const SHORTEST_VALUE: usize = 6;
/// So many characters in a row give a value away, even when the rest of it is elsewhere.
const PIECE_LENGTH: usize = 10;
/// How much is looked for on each side of the place where a runner shortened a value.
const END_LENGTHS: Range<usize> = 4..64;
/// What runners put in place of the middle of a long value. unittest writes `[12 chars]`.
const CUT_MARKS: &[&str] = &["...", "…", " chars]"];
/// Passwords of development set-ups. They are no secret, and hiding them would garble paths and names.
const PLACEHOLDERS: &str = "password postgres secret changeme example testing development default unused";
const ENCODED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub static OWN: LazyLock<Values> = LazyLock::new(|| {
    let variables = std::env::vars_os();
    Values::of(variables.filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok())))
});

#[derive(Default)]
pub struct Values {
    /// Each value as it is, as a string literal has it, and as a URL has it.
    spellings: Vec<String>,
    pieces: HashSet<[u8; PIECE_LENGTH]>,
}

impl Values {
    pub fn of(variables: impl Iterator<Item = (String, String)>) -> Self {
        let mut values = Self::default();
        for (name, value) in variables {
            if is_secret(&name, value.trim()) {
                values.add(value.trim());
            }
        }
        values.spellings.sort_unstable();
        values.spellings.dedup();
        values
    }

    fn add(&mut self, value: &str) {
        let escaped = value.replace('\\', "\\\\").replace('\n', "\\n");
        self.spellings.extend([
            value.to_owned(),
            escaped.replace('"', "\\\""),
            escaped.replace('\'', "\\'"),
            utf8_percent_encode(value, ENCODED_IN_URLS).to_string(),
        ]);
        self.pieces.extend(pieces(value).map(|(_, piece)| piece).filter(is_made_up));
    }

    /// Where the text holds a value, or a telling part of one.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        if self.spellings.is_empty() {
            return Vec::new();
        }
        let known_pieces = pieces(text).filter(|(_, piece)| self.pieces.contains(piece));
        let mut hidden: Vec<_> = known_pieces.map(|(at, _)| at..at + PIECE_LENGTH).collect();
        let cuts = cuts(text);
        for value in &self.spellings {
            hidden.extend(occurrences(text, value));
            for cut in &cuts {
                hidden.extend(start_before(text, cut.start, value));
                hidden.extend(end_after(text, cut.end, value));
            }
        }
        hidden
    }
}

fn is_secret(name: &str, value: &str) -> bool {
    if value.len() < SHORTEST_VALUE || !names::is_secret(name) {
        return false;
    }
    // `PROJECT_KEY=webshop` names something, and `STRIPE_KEY=a1b2c3` is a secret.
    let is_a_name = names::may_be_an_identifier(name) && value.len() < 20 && !shapes::is_random(value);
    let is_a_placeholder = PLACEHOLDERS.split(' ').any(|word| value.eq_ignore_ascii_case(word));
    !is_a_name && !is_a_placeholder && !shapes::is_path(value)
}

/// A value that could be a word or a number doesn't count inside a longer one.
fn occurrences(text: &str, value: &str) -> Vec<Range<usize>> {
    let may_be_part_of_a_word = value.len() < 12 && !shapes::is_random(value);
    let stands_alone = |span: &Range<usize>| {
        !text[..span.start].ends_with(char::is_alphanumeric)
            && !text[span.end..].starts_with(char::is_alphanumeric)
    };
    text.match_indices(value)
        .map(|(at, _)| at..at + value.len())
        .filter(|span| !may_be_part_of_a_word || stands_alone(span))
        .collect()
}

/// Every stretch of `PIECE_LENGTH` characters that tokens are made of, with its offset.
fn pieces(text: &str) -> impl Iterator<Item = (usize, [u8; PIECE_LENGTH])> {
    let mut run = 0;
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        run = if byte.is_ascii_alphanumeric() || b"+/".contains(&byte) { run + 1 } else { 0 };
        if run < PIECE_LENGTH {
            return None;
        }
        let start = at + 1 - PIECE_LENGTH;
        Some((start, text.as_bytes()[start..=at].try_into().ok()?))
    })
}

/// Words, such as those of `my-development-key`, also stand in ordinary text.
fn is_made_up(piece: &[u8; PIECE_LENGTH]) -> bool {
    let count = |kind: fn(&u8) -> bool| piece.iter().filter(|byte| kind(byte)).count();
    let (digits, capitals) = (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase));
    (1..PIECE_LENGTH).contains(&digits) || (3..PIECE_LENGTH).contains(&capitals)
}

/// The places where a runner may have left something out.
fn cuts(text: &str) -> Vec<Range<usize>> {
    let mut cuts = Vec::new();
    for mark in CUT_MARKS {
        for (at, _) in text.match_indices(mark) {
            let before_count = text[..at].trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('[');
            let cut = before_count.map_or(at, str::len)..at + mark.len();
            let is_in_a_row_of_dots = text[..cut.start].ends_with('.') && text[cut.end..].starts_with('.');
            if !is_in_a_row_of_dots {
                cuts.push(cut);
            }
        }
    }
    cuts
}

/// The start of the value, where it stands right before a cut.
fn start_before(text: &str, cut: usize, value: &str) -> Option<Range<usize>> {
    let mut starts = END_LENGTHS.rev().filter_map(|length| value.get(..length));
    let start = starts.find(|start| text[..cut].ends_with(start) && is_telling(start))?;
    Some(cut - start.len()..cut)
}

/// The end of the value, where it stands right after a cut.
fn end_after(text: &str, cut: usize, value: &str) -> Option<Range<usize>> {
    let mut ends = END_LENGTHS.rev().filter_map(|length| value.get(value.len().checked_sub(length)?..));
    let end = ends.find(|end| text[cut..].starts_with(end) && is_telling(end))?;
    Some(cut..cut + end.len())
}

/// `Running test...` says nothing about a value that starts with `test`.
fn is_telling(part: &str) -> bool {
    part.len() >= 8 || !part.bytes().all(|byte| byte.is_ascii_lowercase())
}
