//! The lines that say why something failed, cut down to what is worth showing.

use std::collections::VecDeque;

use crate::support::{mask, text};

/// A long quote keeps its first and last lines. Some runners put the reason first, and some last.
const FIRST_LINES: usize = 8;
const LAST_LINES: usize = 6;
const LINE_LENGTH: usize = 200;
/// More of a line is kept than is shown, so that a secret is still whole when it is masked.
const KEPT_LENGTH: usize = 1_000;

#[derive(Debug, Default, Clone)]
pub struct Quote {
    first: Vec<String>,
    last: VecDeque<String>,
    is_cut: bool,
    has_frame: bool,
}

impl Quote {
    pub fn of(text: &str) -> Self {
        let mut quote = Self::default();
        for line in text.lines() {
            quote.push(line);
        }
        quote
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }

    /// Only the first frame of a stack trace is kept.
    pub fn push(&mut self, line: &str) {
        let is_frame = line.trim_start().starts_with("at ");
        if line.trim().is_empty() || (is_frame && self.has_frame) {
            return;
        }
        self.has_frame |= is_frame;
        let line = text::clip(line, KEPT_LENGTH);
        if self.first.len() < FIRST_LINES {
            self.first.push(line);
            return;
        }
        self.last.push_back(line);
        if self.last.len() > LAST_LINES {
            self.last.pop_front();
            self.is_cut = true;
        }
    }

    /// With secrets masked, and without the indentation that all lines share.
    pub fn text(&self) -> String {
        let kept = || self.first.iter().chain(&self.last);
        let indent = kept().map(|line| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0);
        let mut lines: Vec<_> = kept().map(|line| &line[indent..]).collect();
        if self.is_cut {
            lines.insert(FIRST_LINES, "…");
        }
        masked_and_clipped(&lines.join("\n"), LINE_LENGTH)
    }
}

/// The mask comes first, since a secret that is cut in two can't be recognised.
pub fn masked_and_clipped(lines: &str, line_length: usize) -> String {
    mask::output(lines).lines().map(|line| text::clip(line, line_length)).collect::<Vec<_>>().join("\n")
}
