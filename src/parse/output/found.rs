//! What the readers of all formats have found in one output so far.

use std::collections::HashMap;

use super::quote::Quote;
use super::{Failure, FailureKind, Report, Tally};
use crate::support::{mask, text};

/// With more failures than this, the rest are only counted.
const MOST_FAILURES: usize = 5_000;
/// Past so many bytes of quotes, failures are only named.
const QUOTES_LIMIT: usize = 2 << 20;

#[derive(Debug, Default)]
pub struct Found {
    failures: Vec<Failure>,
    /// Where each test stands in `failures`. Runners name a failure several times.
    tests: HashMap<String, usize>,
    /// The failure that the coming lines are about.
    open: Option<(usize, Quote)>,
    /// The current line names a failure, and so is no part of a quote.
    is_title: bool,
    quoted_bytes: usize,
    pub tally: Option<Tally>,
    /// For a runner that says so without a count.
    pub has_passed_some: bool,
    /// The runner gave up, crashed or could not compile, so there may be failures that it never got to.
    pub stopped_early: bool,
}

impl Found {
    /// A test failed, and the lines that follow say why.
    pub fn test_explained_below(&mut self, name: &str) {
        self.end_quote();
        let index = self.add(FailureKind::Test, name);
        self.open = index
            .filter(|index| self.failures[*index].quote.is_empty())
            .map(|index| (index, Quote::default()));
        self.is_title = true;
    }

    /// `why` may be empty.
    pub fn test(&mut self, name: &str, why: &str) {
        if let Some(index) = self.add(FailureKind::Test, name) {
            self.set_quote(index, &mask::output(why));
        }
    }

    /// The same one twice counts twice. `line` is as it was printed.
    pub fn diagnostic(&mut self, name: &str, line: &str) {
        if let Some(index) = self.add(FailureKind::Diagnostic, name) {
            self.set_quote(index, &Quote::of(line.trim()).text());
        }
    }

    pub fn diagnostic_explained_below(&mut self, name: &str) {
        self.end_quote();
        self.open = self.add(FailureKind::Diagnostic, name).map(|index| (index, Quote::default()));
    }

    /// What has been quoted so far was only a preamble.
    pub fn restart_quote(&mut self) {
        if let Some((_, quote)) = &mut self.open {
            *quote = Quote::default();
        }
    }

    pub fn end_quote(&mut self) {
        if let Some((index, quote)) = self.open.take() {
            self.set_quote(index, &quote.text());
        }
    }

    /// Several runs in one output add up.
    pub fn count(&mut self, tally: Tally) {
        self.end_quote();
        self.tally = Some(self.tally.unwrap_or_default() + tally);
    }

    /// Every reader has seen this line.
    pub fn end_line(&mut self, line: &str) {
        if !self.is_title
            && let Some((_, quote)) = &mut self.open
        {
            quote.push(line);
        }
        self.is_title = false;
    }

    pub fn into_report(mut self, rest: Report) -> Report {
        self.end_quote();
        Report { failures: self.failures, tally: self.tally, is_complete: !self.stopped_early, ..rest }
    }

    fn add(&mut self, kind: FailureKind, name: &str) -> Option<usize> {
        let name = text::one_line(name, 300);
        if kind == FailureKind::Test
            && let Some(index) = self.tests.get(&name)
        {
            return Some(*index);
        }
        if self.failures.len() == MOST_FAILURES {
            self.stopped_early = true;
            return None;
        }
        if kind == FailureKind::Test {
            self.tests.insert(name.clone(), self.failures.len());
        }
        self.failures.push(Failure { kind, name, quote: String::new() });
        Some(self.failures.len() - 1)
    }

    fn set_quote(&mut self, index: usize, why: &str) {
        if self.failures[index].quote.is_empty() && self.quoted_bytes < QUOTES_LIMIT {
            self.quoted_bytes += why.len();
            why.clone_into(&mut self.failures[index].quote);
        }
    }
}
