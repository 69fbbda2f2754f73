//! Finds weakened tests in a change: skips, deletions, weaker assertions, suppressions and laxer settings.
//!
//! Both sides of every file are reduced to tokens, so comments, strings and layout don't count, and
//! all files are compared together, so moved code doesn't. What could be a refactoring is let go.

mod assertions;
mod cases;
mod changed_tests;
mod disarmed;
mod lexer;
mod loosened;
mod options;
mod pairing;
mod removed;
mod scripts;
mod settings;
mod skips;
mod source;
mod suppressions;
mod tally;
#[cfg(test)]
mod tests;
mod tokens;
mod vague;

use std::collections::BTreeMap;

pub use changed_tests::ChangedTests;
use pairing::Pairing;
use serde::{Deserialize, Serialize};
use source::Pair;

use crate::parse::path::{FileKind, Language};
use crate::parse::scripts::Format;

/// One file of a change. `None` means that it is absent on that side.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileChange<'a> {
    /// Relative to the repository, with `/` between folders.
    pub path: &'a str,
    pub before: Option<&'a str>,
    pub after: Option<&'a str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum WeakeningKind {
    /// A test no longer runs, or its failure is ignored.
    Skipped,
    /// Tests or assertions were deleted or commented out.
    Removed,
    /// A test still runs, but checks less.
    Loosened,
    /// A lint or type error was silenced.
    Suppressed,
    /// A setting or an option leaves tests out, or makes a check laxer.
    Reconfigured,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Weakening {
    pub path: String,
    /// In the file as it is now, counted from 1. `None` when nothing is left to point at.
    pub line: Option<usize>,
    pub kind: WeakeningKind,
    /// A short lower-case clause: "`test.skip` was added".
    pub what: String,
    /// The tests that were skipped or removed, as far as they have names.
    pub tests: Vec<String>,
}

impl Weakening {
    pub fn new(path: &str, line: Option<usize>, kind: WeakeningKind, what: String) -> Self {
        Self { path: path.to_owned(), line, kind, what, tests: Vec::new() }
    }

    fn of_tests<'a>(self, names: impl IntoIterator<Item = &'a str>) -> Self {
        Self { tests: names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect(), ..self }
    }

    /// What a message may call it: its file, and the test, setting or option that `what` quotes first.
    pub fn names(&self) -> Vec<&str> {
        let quoted = self.what.split('`').nth(1).filter(|name| name.len() > 3 && *name != "test");
        quoted.into_iter().chain([crate::support::text::file_name(&self.path)]).collect()
    }
}

/// Whether [`compare`] could care about the file.
pub fn is_examined(path: &str) -> bool {
    (Language::of(path).is_some() || Format::of(path).is_some() || settings::is_config(path))
        && !matches!(FileKind::of(path), FileKind::Generated | FileKind::TestData)
}

/// What a change weakened, ordered by path and line, and what it did to the tests.
pub fn compare(changes: &[FileChange]) -> (Vec<Weakening>, ChangedTests) {
    let changes: Vec<_> =
        changes.iter().filter(|change| change.before != change.after && is_examined(change.path)).collect();
    let pairs: Vec<_> = changes.iter().filter_map(|change| Pair::read(change)).collect();
    let pairing = Pairing::new(&pairs);
    let mut found = removed::find(&pairs, &pairing);
    found.extend(loosened::find(&pairs, &pairing));
    found.extend(skips::find(&pairs));
    found.extend(suppressions::find(&pairs));
    found.extend(scripts::find(&changes));
    found.extend(settings::find(&changes));
    found.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    found.dedup();
    (found, ChangedTests::new(&pairs, &pairing))
}

/// A skip or a suppression.
#[derive(Clone, Copy)]
struct Mark<'a> {
    path: &'a str,
    label: &'a str,
    line: usize,
    /// Empty when it is of no test.
    test: &'a str,
}

/// One finding for each label in each file, at the first of its marks.
fn additions<'a>(kind: WeakeningKind, marks: impl Iterator<Item = Mark<'a>>) -> Vec<Weakening> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for mark in marks {
        groups.entry((mark.path, mark.label)).or_default().push(mark);
    }
    let findings = groups.into_iter().map(|((path, label), marks)| {
        let times = if marks.len() == 1 { String::new() } else { format!(" {} times", marks.len()) };
        Weakening::new(path, Some(marks[0].line), kind, format!("`{label}` was added{times}"))
            .of_tests(marks.iter().map(|mark| mark.test))
    });
    findings.collect()
}
