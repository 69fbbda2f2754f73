//! What the readers of all formats have found in one output so far.

use std::collections::HashMap;

use super::name::{self, CRASH};
use super::quote::Quote;
use super::{Failure, FailureKind, Report, Tally, stable};

/// With more failures than this, the rest are only counted.
pub const MOST_FAILURES: usize = 5_000;
/// Once the quotes add up to this many bytes, further failures get none.
const QUOTES_LIMIT: usize = 2 << 20;

#[derive(Debug, Default)]
pub struct Found {
    failures: Vec<Failure>,
    /// Where each test stands in `failures`, by its name as printed. Runners name a failure several times.
    tests: HashMap<String, usize>,
    /// The failures that the coming lines are about, and those lines so far.
    explained: Vec<usize>,
    quote: Quote,
    /// Whether a line is the first one after the quote.
    is_past_quote: Option<fn(&str) -> bool>,
    /// The current line names a failure, so it is not part of a quote.
    is_title: bool,
    quoted_bytes: usize,
    pub tally: Option<Tally>,
    /// How many closing counts have been read.
    pub counts: usize,
    /// Some tests passed, though the runner gave no count.
    pub has_passed_some: bool,
    /// The runner gave up, crashed or could not compile, so there may be failures that it never got to.
    pub stopped_early: bool,
}

impl Found {
    /// A test failed, and the lines that follow say why.
    pub fn test_explained_below(&mut self, name: &str) {
        self.end_quote();
        self.test_explained_with_the_last(name);
    }

    /// A test failed for the same reason as the one that was just named.
    pub fn test_explained_with_the_last(&mut self, name: &str) {
        let index = self.add(FailureKind::Test, name, "");
        self.explained.extend(index);
        self.is_title = true;
    }

    /// `why` is the text of a [`Quote`], and may be empty.
    pub fn test(&mut self, name: &str, why: &str) {
        self.add(FailureKind::Test, name, why);
    }

    /// A diagnostic that is printed twice counts twice. `lines` are as they were printed.
    pub fn diagnostic(&mut self, name: &str, lines: &str) {
        self.add(FailureKind::Diagnostic, name, &Quote::of(lines).text());
    }

    /// The current line is the first of its quote.
    pub fn diagnostic_explained_below(&mut self, name: &str) {
        self.end_quote();
        let index = self.add(FailureKind::Diagnostic, name, "");
        self.explained.extend(index);
    }

    /// The program died or hung, so the run is not complete.
    pub fn crash(&mut self, what: &str, why: &str) {
        self.stopped_early = true;
        self.error_outside_tests(what, why);
    }

    /// Like a crash, but the runner went on.
    pub fn error_outside_tests(&mut self, what: &str, why: &str) {
        self.add(FailureKind::Crash, &format!("{CRASH}{}", stable::message(what)), why);
    }

    /// What has been quoted so far was only a preamble.
    pub fn restart_quote(&mut self) {
        self.quote = Quote::default();
    }

    /// The quote that has just begun ends before the first such line, if nothing ends it earlier.
    pub fn end_quote_at(&mut self, is_past_quote: fn(&str) -> bool) {
        self.is_past_quote = Some(is_past_quote);
    }

    pub fn end_quote(&mut self) {
        self.is_past_quote = None;
        if self.explained.is_empty() {
            return;
        }
        let why = std::mem::take(&mut self.quote).text();
        for index in std::mem::take(&mut self.explained) {
            self.set_quote(index, &why);
        }
    }

    /// After this, a name that was already seen belongs to a different test.
    pub fn end_suite(&mut self) {
        self.tests.clear();
    }

    /// Several runs in one output add up.
    pub fn count(&mut self, tally: Tally) {
        self.end_quote();
        self.counts += 1;
        self.tally = Some(self.tally.unwrap_or_default() + tally);
    }

    /// No reader has seen this line yet.
    pub fn start_line(&mut self, line: &str) {
        self.is_title = false;
        if self.is_past_quote.is_some_and(|is_past_quote| is_past_quote(line)) {
            self.end_quote();
        }
    }

    /// Every reader has seen this line.
    pub fn end_line(&mut self, line: &str) {
        if !self.is_title && !self.explained.is_empty() {
            self.quote.push(line);
        }
    }

    pub fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    /// Whether some failure's quote ends with this line.
    pub fn has_quoted(&self, line: &str) -> bool {
        self.failures.iter().any(|failure| failure.quote.ends_with(line))
    }

    pub fn into_report(mut self, rest: Report) -> Report {
        self.end_quote();
        Report { failures: self.failures, tally: self.tally, is_complete: !self.stopped_early, ..rest }
    }

    /// Returns the failure's index, unless there are too many failures already.
    fn add(&mut self, kind: FailureKind, printed: &str, why: &str) -> Option<usize> {
        let known = if kind == FailureKind::Test { self.tests.get(printed).copied() } else { None };
        let index = known.unwrap_or(self.failures.len());
        if index == MOST_FAILURES {
            self.stopped_early = true;
            return None;
        }
        if known.is_none() {
            self.failures.push(Failure::new(kind, &name::from_printed(printed), ""));
            if kind == FailureKind::Test {
                self.tests.insert(printed.to_owned(), index);
            }
        }
        self.set_quote(index, why);
        Some(index)
    }

    fn set_quote(&mut self, index: usize, why: &str) {
        if self.failures[index].quote.is_empty() && self.quoted_bytes < QUOTES_LIMIT {
            self.quoted_bytes += why.len();
            why.clone_into(&mut self.failures[index].quote);
        }
    }
}
