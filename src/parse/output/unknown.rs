//! What can be said of any output, whichever program wrote it.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::quote::masked_and_clipped;
use super::{Report, stable};

const LINES: usize = 40;
/// Up to this many of the kept lines are earlier ones that mention a failure.
const EARLIER_LINES: usize = 12;
const LINE_LENGTH: usize = 300;
const FAILURE_WORDS: &[&str] =
    &["FAIL", "Fail", "ERROR", "Error", "error:", "failed", "not ok", "panic", "✗", "✖"];

#[derive(Debug, Default)]
pub struct Unknown {
    /// The sum of the lines' hashes, so that the order in which parallel jobs print doesn't count.
    sum: u64,
    last: VecDeque<String>,
    earlier: Vec<String>,
}

impl Unknown {
    pub fn read_block(&mut self, lines: &str) {
        for line in stable::message(lines).lines() {
            self.sum = self.sum.wrapping_add(hash_of_words(line));
        }
        for line in lines.lines() {
            self.keep(line);
        }
    }

    fn keep(&mut self, line: &str) {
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

/// Padding changes with the width of the numbers beside it, so it doesn't count.
fn hash_of_words(line: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    for word in line.split_ascii_whitespace() {
        word.hash(&mut hasher);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use crate::parse::output::read_text;

    #[test]
    fn times_temporary_paths_and_order_are_no_difference() {
        let fingerprint = |text: &str| read_text(text).fingerprint;
        let first = "[12:00:01] check a: got 3 (0.31s)\nsee /tmp/x1/log at 0x7f00aa11\ntook 5, in 12 ms\n";
        let again = "took 7, in 9 ms\n[12:03:44] check a: got 3 (1.2s)\r\nsee /tmp/y2/log at 0x7f00bb22";
        assert_eq!(fingerprint(first), fingerprint(again));
        assert_ne!(fingerprint(first), fingerprint(&first.replace("got 3", "got 4")));
        assert_ne!(fingerprint(first), fingerprint(&format!("{first}check b: got 1\n")));
    }

    #[test]
    fn line_numbers_and_rulers_are_no_difference() {
        let fingerprint = |line: usize, ruler: &str| {
            let text = format!(
                "{ruler} bad {ruler}\n  File \"a.py\", line {line}\nat a.rb:{line} and b.c:{line}:3\n{line:>3} | x\n"
            );
            read_text(&text).fingerprint
        };
        assert_eq!(fingerprint(9, "======"), fingerprint(12, "====="));
    }

    #[test]
    fn an_early_failure_is_kept_beside_the_end() {
        let output = format!("starting\nFAIL: the first\n{}the end\n\n", "fine\n".repeat(500));
        let lines = read_text(&output).last_lines;
        assert!(lines.starts_with("FAIL: the first\n…\nfine\n") && lines.ends_with("the end"), "{lines}");
        assert!(lines.lines().count() <= 41);
    }
}
