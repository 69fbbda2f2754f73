//! What one run of a command said.

use std::ops::Add;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{junit, name, stable};

#[derive(Debug, Clone, Default)]
pub struct Report {
    pub failures: Vec<Failure>,
    /// The runner's own closing count, if the output has one.
    pub tally: Option<Tally>,
    /// A heading or a closing line says that something failed. A pipe may have cut off the failure itself.
    pub says_it_failed: bool,
    /// Nothing shows that the run stopped early, with failures that it never got to.
    pub is_complete: bool,
    /// Stands for the whole output, less its times, addresses, line numbers and temporary paths.
    pub fingerprint: String,
    /// For output that names no failure: its end, after any earlier lines that speak of one.
    pub last_lines: String,
    /// The line that shows that it never got as far as a test.
    pub never_started: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The same from run to run: it has no line number, time, address or temporary path. Two failures may share it.
    pub name: String,
    /// See [`name::file_of`].
    pub file: Option<String>,
    /// See [`name::title_of`].
    pub title: String,
    /// The lines that say why.
    pub quote: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailureKind {
    Test,
    /// What a compiler or a linter says of a file.
    Diagnostic,
    /// The program died or hung, or had an error outside any test. Its name starts with `crash: `.
    Crash,
}

impl Failure {
    pub fn new(kind: FailureKind, name: &str, quote: &str) -> Self {
        let (file, title) = (name::file_of(name).map(str::to_owned), name::title_of(name).to_owned());
        Self { kind, name: name.to_owned(), file, title, quote: quote.to_owned() }
    }
}

impl Report {
    pub fn has_failed_tests(&self) -> bool {
        self.tally.is_some_and(|tally| tally.failed > 0)
            || self.failures.iter().any(|failure| failure.kind != FailureKind::Diagnostic)
    }

    /// Takes the project's folder out of the names, so that a failure has the same name in another worktree.
    pub fn make_relative_to(&mut self, root: &Path) {
        let root = format!("{}/", root.display());
        for failure in &mut self.failures {
            let name = stable::name(&failure.name.replace(&root, ""));
            *failure = Failure::new(failure.kind, &name, &failure.quote);
        }
    }

    /// Adds the failures of a `JUnit` report that the output did not name. Its count is used if the output has none.
    pub fn add_junit(&mut self, junit: Report) {
        junit::merge(&mut self.failures, junit.failures);
        self.tally = self.tally.or(junit.tally);
    }

    /// One report for the `JUnit` files of one run, of which some runners write one for each class.
    pub fn join(parts: Vec<Report>) -> Self {
        Self {
            tally: parts.iter().filter_map(|part| part.tally).reduce(Add::add),
            is_complete: parts.iter().all(|part| part.is_complete),
            failures: parts.into_iter().flat_map(|part| part.failures).collect(),
            ..Self::default()
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

impl Tally {
    pub fn total(self) -> usize {
        self.passed.saturating_add(self.failed).saturating_add(self.skipped)
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            passed: self.passed.saturating_add(other.passed),
            failed: self.failed.saturating_add(other.failed),
            skipped: self.skipped.saturating_add(other.skipped),
        }
    }
}
