//! A regular expression that costs nothing until a line holds its literal.
//!
//! Every stop is a fresh process, and compiling a pattern takes longer than reading most outputs.

use std::sync::OnceLock;

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};

pub struct Pattern {
    literal: &'static str,
    source: &'static str,
    finder: OnceLock<Finder<'static>>,
    regex: OnceLock<Regex>,
}

impl Pattern {
    /// Every line that matches `source` holds `literal`. Classes such as `\d` and `\w` are ASCII only.
    pub const fn new(literal: &'static str, source: &'static str) -> Self {
        Self { literal, source, finder: OnceLock::new(), regex: OnceLock::new() }
    }

    pub fn matches(&self, line: &str) -> bool {
        self.may_match(line) && self.regex().is_match(line.as_bytes())
    }

    /// The text of each group. It is empty for a group that took no part in the match.
    pub fn groups<'a, const N: usize>(&self, line: &'a str) -> Option<[&'a str; N]> {
        if !self.matches(line) {
            return None;
        }
        let captures = self.regex().captures(line.as_bytes())?;
        Some(std::array::from_fn(|index| {
            captures.get(index + 1).and_then(|group| line.get(group.range())).unwrap_or_default()
        }))
    }

    /// The number in each group, or 0.
    pub fn numbers<const N: usize>(&self, line: &str) -> Option<[usize; N]> {
        Some(self.groups(line)?.map(|digits| digits.parse().unwrap_or(0)))
    }

    /// `replacement` may name a group as `$1`.
    pub fn replace_all(&self, text: &str, replacement: &str) -> String {
        if !self.may_match(text) {
            return text.to_owned();
        }
        String::from_utf8_lossy(&self.regex().replace_all(text.as_bytes(), replacement.as_bytes()))
            .into_owned()
    }

    fn may_match(&self, text: &str) -> bool {
        self.finder.get_or_init(|| Finder::new(self.literal)).find(text.as_bytes()).is_some()
    }

    fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            RegexBuilder::new(self.source).unicode(false).build().expect("the patterns are constants")
        })
    }
}
