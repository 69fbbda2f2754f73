//! One side of a file, read once for all the checks.

use std::ops::Range;

use super::FileChange;
use super::cases::{self, Case};
use super::lexer::{self, Token};
use super::tokens::Tokens;
use crate::parse::path::{FileKind, Language, has_generated_banner};

/// An absent side is an empty source.
pub struct Pair<'a> {
    pub path: &'a str,
    pub is_deleted: bool,
    pub before: Source<'a>,
    pub after: Source<'a>,
}

impl<'a> Pair<'a> {
    /// `None` for a file that is generated or in no language of ours.
    pub fn read(change: &FileChange<'a>) -> Option<Self> {
        let language = Language::of(change.path)?;
        let is_test_file = FileKind::of(change.path) == FileKind::Test;
        let [before, after] = [change.before, change.after]
            .map(|text| Source::read(language, text.unwrap_or_default(), is_test_file));
        let is_generated = before.is_generated() || (change.before.is_none() && after.is_generated());
        let is_deleted = change.after.is_none();
        (!is_generated).then_some(Self { path: change.path, is_deleted, before, after })
    }
}

pub struct Source<'a> {
    pub text: &'a str,
    pub tokens: Tokens<'a>,
    pub comments: Vec<Token<'a>>,
    /// In order.
    pub cases: Vec<Case<'a>>,
    /// The tokens that are tests and their helpers. The rest is the product.
    pub test_code: Range<usize>,
}

impl<'a> Source<'a> {
    fn read(language: Language, text: &'a str, is_test_file: bool) -> Self {
        let (code, comments) = lexer::lex(language, text);
        let tokens = Tokens::new(language, code);
        let cases = cases::find(&tokens, is_test_file);
        let test_code = if is_test_file { 0..tokens.len() } else { inline_tests(&tokens, &cases) };
        Self { text, tokens, comments, cases, test_code }
    }

    /// The indices of the tokens that are not test code.
    pub fn product(&self) -> impl Iterator<Item = usize> {
        (0..self.test_code.start).chain(self.test_code.end..self.tokens.len())
    }

    /// The test that holds the token at `at`, or else the next one.
    pub fn case_from(&self, at: usize) -> Option<&Case<'a>> {
        self.cases.get(self.cases.partition_point(|case| case.span.end <= at))
    }

    /// The test that holds the token at `at`.
    pub fn case_around(&self, at: usize) -> Option<&Case<'a>> {
        self.case_from(at).filter(|case| case.span.contains(&at))
    }

    fn is_generated(&self) -> bool {
        let first_code = self.tokens.list.first().map_or(usize::MAX, |token| token.line);
        let mut header = self.comments.iter().take_while(|comment| comment.line < first_code);
        header.any(|comment| has_generated_banner(comment.text))
    }
}

/// From the first test or `#[cfg(test)]` module to the end of the last.
fn inline_tests(tokens: &Tokens, cases: &[Case]) -> Range<usize> {
    const MODULE: &[&str] = &["#", "[", "cfg", "(", "test", ")", "]", "mod"];
    let modules = (0..tokens.len())
        .filter(|&at| tokens.matches(at, MODULE) && tokens.text(at + MODULE.len() + 1) == "{")
        .map(|at| at..tokens.next(at + MODULE.len() + 1));
    let spans = modules.chain(cases.iter().map(|case| case.span.clone()));
    spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}
