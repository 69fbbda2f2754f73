//! Compares a turn's changed files with what they were, a batch at a time, and keeps only what that shows.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::diff::{self, ChangedTests, FileChange, Weakening};
use super::edits::{self, FileEdit};
use crate::guard::worktree::changes::{Change, Changes, Texts};
use crate::parse::output::{Failure, FailureKind};
use crate::parse::path::{self, FileKind};

/// Gives both sides of some changed files.
pub type Reader<'r, 'a> = &'r dyn Fn(&[&'a Change]) -> Result<Vec<Texts<'a>>>;

#[derive(Default)]
pub struct Comparison {
    pub weakenings: Vec<Weakening>,
    pub tests: ChangedTests,
    /// Each file that could be read.
    pub files: BTreeMap<String, FileEdit>,
}

impl Comparison {
    pub fn of<'a>(changes: &'a Changes, root: &Path, read: Reader<'_, 'a>) -> Result<Self> {
        let is_wanted = |path: &str| diff::is_examined(path) || edits::may_be_set_up(path);
        let mut wanted: Vec<_> =
            changes.files.iter().filter(|change| is_wanted(change.path.as_str())).collect();
        // A file that has moved lands beside its old self, and a test beside its subject.
        wanted.sort_by_cached_key(|change| path::subject(change.path.as_str()));
        let batches = Changes::batches(root, wanted);
        let mut comparison = Self::default();
        // This keeps the work linear when nearly every batch has a finding.
        let mut second_looks = 4 * batches.len();
        for batch in &batches {
            let texts = read(batch)?;
            let files = file_changes(&texts);
            let (mut weakenings, changed_tests) = diff::compare(&files);
            if batches.len() > 1 {
                let others = batches.iter().filter(|other| !std::ptr::eq(*other, batch)).take(second_looks);
                second_looks -= drop_explained(&mut weakenings, &files, others, read)?;
                // What a test used may have been renamed in another batch.
                comparison.tests.outdated.extend(changed_tests.edited.keys().cloned());
            }
            comparison.weakenings.extend(weakenings);
            comparison.tests.add(changed_tests);
            for file in &files {
                comparison.files.insert(file.path.to_owned(), FileEdit::of(file, changes));
            }
        }
        comparison.weakenings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        Ok(comparison)
    }

    /// Whether a failure is in a test that the changes added, or is a new test file that doesn't load.
    pub fn has_added(&self, failure: &Failure, changes: &Changes) -> bool {
        let is_its_new_file = |change: &Change| {
            failure.file.as_ref().is_some_and(|file| change.path.is_named_by(file))
                && change.is_new()
                && FileKind::of(change.path.as_str()) == FileKind::Test
        };
        failure.kind != FailureKind::Diagnostic
            && !self.tests.earlier.contains(&failure.title)
            && (self.tests.added.contains(&failure.title) || changes.files.iter().any(is_its_new_file))
    }

    /// Changed tests that are too large to read, or whose earlier text is not known.
    pub fn unread_tests<'a>(&self, changes: &'a Changes) -> impl Iterator<Item = &'a str> {
        let is_readable_test = |path: &&str| FileKind::of(path) == FileKind::Test && diff::is_examined(path);
        changes.paths().filter(is_readable_test).filter(|path| !self.files.contains_key(*path))
    }
}

/// A test that is missing from one batch may have moved to another, or gone with code that is in another.
/// Returns how many batches it read.
fn drop_explained<'b, 'a: 'b>(
    weakenings: &mut Vec<Weakening>,
    files: &[FileChange],
    other_batches: impl Iterator<Item = &'b Vec<&'a Change>>,
    read: Reader<'_, 'a>,
) -> Result<usize> {
    let mut count = 0;
    for batch in other_batches {
        if weakenings.is_empty() {
            break;
        }
        count += 1;
        let texts = read(batch)?;
        let mut together = file_changes(&texts);
        together.extend(
            files.iter().filter(|file| weakenings.iter().any(|weakening| weakening.path == file.path)),
        );
        let (still_found, _) = diff::compare(&together);
        weakenings.retain(|weakening| still_found.contains(weakening));
    }
    Ok(count)
}

pub fn file_changes<'a>(texts: &'a [Texts]) -> Vec<FileChange<'a>> {
    let change = |file: &'a Texts| FileChange {
        path: file.path,
        before: file.before.as_deref(),
        after: file.after.as_deref(),
    };
    texts.iter().map(change).collect()
}
