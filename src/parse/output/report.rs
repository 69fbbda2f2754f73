//! What one run of a command said.

use std::ops::Add;

use serde::{Deserialize, Serialize};

#[derive(Debug, Default)]
pub struct Report {
    pub failures: Vec<Failure>,
    /// The runner's own count.
    pub tally: Option<Tally>,
    /// A heading or a closing line says that something failed. A pipe may have cut off the failure itself.
    pub says_it_failed: bool,
    /// Nothing shows that the run stopped early, with failures that it never got to.
    pub is_complete: bool,
    /// Stands for the whole output, less its times and temporary paths.
    pub fingerprint: String,
    /// For output that names no failure: its end, after any earlier lines that speak of one.
    pub last_lines: String,
    /// The line that shows that it never got as far as a test.
    pub never_started: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub kind: FailureKind,
    /// The same from run to run: it has no line number, time or temporary path.
    pub name: String,
    /// The lines that say why.
    pub quote: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    Test,
    /// What a compiler or a linter says of a file.
    Diagnostic,
}

impl Report {
    pub fn has_failed_tests(&self) -> bool {
        self.tally.is_some_and(|tally| tally.failed > 0)
            || self.failures.iter().any(|it| it.kind == FailureKind::Test)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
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
