//! Reads one line of a transcript in bounded memory. A huge line is nearly always one huge string, such as an
//! image or a log, so that string loses its middle and the record stays readable.

use std::io::{self, BufRead, Read};

/// A line is read in pieces of this size. One that fits into the first is never shortened.
const PIECE: u64 = 1 << 20;
/// A line that is longer than this even without its long strings is skipped, and counts as unreadable.
const LINE_LIMIT: usize = 3 << 20;
/// Bytes that a long string keeps. Its start says what it is, and a runner's summary is at its end.
const START_KEPT: usize = 4 << 10;
const END_KEPT: usize = 64 << 10;
const LONG_STRING: usize = 2 * END_KEPT;
/// Replaces the middle, and is escaped for JSON. In a shell line it reads as an unknown command, which may write.
const GAP: &str = r"\n…\n";

/// Replaces `line` with the next one. Returns how many bytes of the input that was, and 0 at its end.
pub fn read(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<u64> {
    line.clear();
    let mut length = 0;
    loop {
        let piece = input.take(PIECE).read_until(b'\n', line)? as u64;
        length += piece;
        if piece < PIECE || line.ends_with(b"\n") {
            return Ok(length);
        }
        shorten_strings(line);
        if line.len() > LINE_LIMIT {
            line.truncate(1);
            return Ok(length + input.skip_until(b'\n')? as u64);
        }
    }
}

/// `json` may end anywhere, also inside a string.
fn shorten_strings(json: &mut Vec<u8>) {
    let mut at = 0;
    while let Some(quote) = json.get(at..).and_then(|rest| memchr::memchr(b'"', rest)) {
        let start = at + quote + 1;
        let mut end = next_boundary(json, start, usize::MAX);
        if end - start > LONG_STRING {
            let from = next_boundary(json, start, start + START_KEPT);
            let to = next_boundary(json, from, end - END_KEPT);
            json.splice(from..to, GAP.bytes());
            end = end - (to - from) + GAP.len();
        }
        at = end + 1;
    }
}

/// Walks a string from `at` to the first place from `goal` on that splits no escape or character, or to its end.
fn next_boundary(json: &[u8], mut at: usize, goal: usize) -> usize {
    while let Some(byte) = json.get(at) {
        let continues_a_character = byte & 0xc0 == 0x80;
        if *byte == b'"' || (at >= goal && !continues_a_character) {
            return at;
        }
        at += match json[at..] {
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    json.len()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_huge_string_keeps_both_ends_wherever_the_pieces_meet() {
        let filler = "語\"\\\u{1}a\n".repeat(150_000);
        for padding in 0..16 {
            let record = json!({"pad": "x".repeat(padding), "text": format!("start{filler}end"), "after": 1});
            let (first, mut line) = (format!("{record}\n"), Vec::new());
            let mut input = io::Cursor::new(format!("{first}next"));
            assert_eq!(read(&mut input, &mut line).unwrap(), first.len() as u64);
            let short: Value = serde_json::from_slice(&line).unwrap();
            let text = short["text"].as_str().unwrap();
            assert!(text.starts_with("start語") && text.ends_with("a\nend") && text.contains("\n…\n"));
            assert!(line.len() < first.len() / 2 && short["after"] == 1);
            assert_eq!((read(&mut input, &mut line).unwrap(), line.as_slice()), (4, &b"next"[..]));
        }
    }

    #[test]
    fn a_huge_line_of_short_strings_is_passed_over() {
        let (first, mut line) = (format!("{{\"a\":[{}1]}}\n", "\"short\",".repeat(1_000_000)), Vec::new());
        let mut input = io::Cursor::new(format!("{first}next"));
        assert_eq!((read(&mut input, &mut line).unwrap(), line.as_slice()), (first.len() as u64, &b"{"[..]));
        assert_eq!(read(&mut input, &mut line).unwrap(), 4);
    }
}
