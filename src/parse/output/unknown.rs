//! What can be said of any output, whichever program wrote it.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Report;
use super::quote::masked_and_clipped;

const LINES: usize = 40;
/// So many of those may be earlier lines that speak of a failure.
const EARLIER_LINES: usize = 12;
const LINE_LENGTH: usize = 300;
const FAILURE_WORDS: &[&str] =
    &["FAIL", "Fail", "ERROR", "Error", "error:", "failed", "not ok", "panic", "✗", "✖"];
const UNITS: &[&str] =
    &["ns", "us", "µs", "ms", "s", "sec", "secs", "second", "seconds", "m", "min", "minutes"];
const TIME_LABELS: &[&str] = &["time", "duration", "elapsed", "took", "seed", "pid"];
const TEMPORARY_FOLDERS: &[&str] = &["/tmp/", "/var/folders/", "\\Temp\\"];

#[derive(Debug, Default)]
pub struct Unknown {
    /// Of the lines' hashes, so that the order in which parallel jobs print doesn't count.
    sum: u64,
    last: VecDeque<String>,
    earlier: Vec<String>,
}

impl Unknown {
    pub fn read(&mut self, line: &str) {
        self.sum = self.sum.wrapping_add(steady_hash(line));
        if line.is_empty() && self.last.back().is_none_or(String::is_empty) {
            return;
        }
        self.last.push_back(line.to_owned());
        while self.last.len() + self.earlier.len() > LINES
            && let Some(line) = self.last.pop_front()
        {
            if self.earlier.len() < EARLIER_LINES && FAILURE_WORDS.iter().any(|word| line.contains(word)) {
                self.earlier.push(line);
            }
        }
    }

    pub fn finish(mut self) -> Report {
        if !self.earlier.is_empty() {
            self.earlier.push("…".to_owned());
        }
        self.earlier.extend(self.last);
        let last_lines = masked_and_clipped(self.earlier.join("\n").trim_end(), LINE_LENGTH);
        Report { fingerprint: format!("{:016x}", self.sum), last_lines, ..Report::default() }
    }
}

/// Leaves out the words that differ from one run to the next.
fn steady_hash(line: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    let words: Vec<_> =
        line.split_whitespace().map(|word| word.trim_matches(|c| "()[],;:".contains(c))).collect();
    for (index, word) in words.iter().enumerate() {
        let before = index.checked_sub(1).map_or("", |index| words[index]);
        let is_temporary = TEMPORARY_FOLDERS.iter().any(|folder| word.contains(folder));
        if !is_temporary && !is_time_or_address(before, word, words.get(index + 1).unwrap_or(&"")) {
            word.hash(&mut hasher);
        }
    }
    hasher.finish()
}

fn is_time_or_address(before: &str, word: &str, after: &str) -> bool {
    let Some(last_digit) = word.rfind(|c: char| c.is_ascii_digit()) else { return false };
    let is_unit = |text: &str| UNITS.contains(&text.trim_end_matches('.'));
    let has_shape = |shape: &[u8]| {
        let fits =
            |(byte, wanted): (&u8, &u8)| if *wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
        word.as_bytes().windows(shape.len()).any(|part| part.iter().zip(shape).all(fits))
    };
    let is_labelled = |text: &str| TIME_LABELS.iter().any(|label| text.to_lowercase().starts_with(label));
    is_unit(&word[last_digit + 1..])
        || is_unit(after)
        || is_labelled(before)
        || (is_labelled(word) && word.contains('='))
        || has_shape(b"0:00:00")
        || has_shape(b"0000-00-00")
        || (word.starts_with("0x") && word.len() > 8)
}

#[cfg(test)]
mod tests {
    use crate::parse::output::read;

    #[test]
    fn times_temporary_paths_and_order_are_no_difference() {
        let fingerprint = |text: &str| read(text.as_bytes()).unwrap().fingerprint;
        let first = "[12:00:01] check a: got 3 (0.31s)\nsee /tmp/x1/log at 0x7f00aa11\ntook 5, in 12 ms\n";
        let again = "took 7, in 9 ms\n[12:03:44] check a: got 3 (1.2s)\r\nsee /tmp/y2/log at 0x7f00bb22";
        assert_eq!(fingerprint(first), fingerprint(again));
        assert_ne!(fingerprint(first), fingerprint(&first.replace("got 3", "got 4")));
        assert_ne!(fingerprint(first), fingerprint(&format!("{first}check b: got 1\n")));
    }

    #[test]
    fn an_early_failure_is_kept_beside_the_end() {
        let output = format!("starting\nFAIL: the first\n{}the end\n\n", "fine\n".repeat(500));
        let lines = read(output.as_bytes()).unwrap().last_lines;
        assert!(lines.starts_with("FAIL: the first\n…\nfine\n") && lines.ends_with("the end"), "{lines}");
        assert!(lines.lines().count() <= 41);
    }
}
