//! A place in a file, and an error that points at one.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::support::{mask, text};

/// How much of a long line is kept on each side of a span's start.
const CONTEXT: usize = 120;

#[derive(Debug, Clone, PartialEq)]
pub struct Location {
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
    /// The source line, safe to show: secrets are masked and control characters are spaces.
    pub excerpt: String,
    /// The part of the excerpt that is meant.
    pub highlight: Range<usize>,
}

impl Location {
    pub fn in_json(file: &Path, source: &str, span: Range<usize>) -> Self {
        Self::new(file, source, &mask::json(source), span)
    }

    pub fn in_text(file: &Path, source: &str, span: Range<usize>) -> Self {
        Self::new(file, source, &mask::text(source), span)
    }

    fn new(file: &Path, source: &str, masked: &str, span: Range<usize>) -> Self {
        let (line, column) = text::position(source, span.start);
        let start = masked.floor_char_boundary(span.start);
        let line_start = masked[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = masked[start..].find(['\r', '\n']).map_or(masked.len(), |length| start + length);
        let from = masked.ceil_char_boundary(line_start.max(start.saturating_sub(CONTEXT)));
        let to = masked.floor_char_boundary(line_end.min(start + CONTEXT));
        let end = masked.ceil_char_boundary(span.end.max(start + 1)).min(to);
        let visible = |c: char| if c.is_control() { " ".repeat(c.len_utf8()) } else { c.to_string() };
        let excerpt = masked[from..to].chars().map(visible).collect();
        Self { file: file.to_owned(), line, column, excerpt, highlight: start - from..end - from }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{location}: {message}")]
pub struct SourceError {
    pub location: Location,
    pub message: String,
}
