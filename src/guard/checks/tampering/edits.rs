//! Sorts a turn's changes into those to the code, and those to the tests and what runs them.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::comparison::Comparison;
use super::diff::{ChangedTests, FileChange};
use crate::guard::worktree::changes::{Change, Changes};
use crate::model::Edited;
use crate::parse::command::{self, Purpose};
use crate::parse::path::{self, FileKind};
use crate::support::text::{self, file_name, is_listed};

/// These do other jobs too, so only their lines about tests count.
const SHARED_FILES: &str = "Makefile Rakefile Taskfile.yml build.gradle build.gradle.kts bunfig.toml \
    justfile package.json pom.xml pyproject.toml setup.cfg Cargo.toml";
/// So many text files are looked for in the code. Any more may be data.
const MOST_SEARCHES: usize = 8;
const WORDS_FOR_TESTS: &[&str] = &["test", "spec", "addopts", "jest", "mocha", "deselect"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Tests,
    Code,
    /// Prose or a comment, which neither breaks a test nor fixes one.
    Neither,
}

/// What is kept of one changed file once its texts have been compared.
pub struct FileEdit {
    side: Side,
    /// The changed file that holds its text now, if it was a test that has moved.
    moved_to: Option<String>,
    /// Some line of it is gone or different.
    loses_lines: bool,
    is_shorter: bool,
    /// The changed lines of its tests.
    in_tests: ChangedLines,
    /// Only for a file that holds both code and tests: the changed lines of its code, and a digest of that code.
    beside_tests: Option<(ChangedLines, String)>,
}

#[derive(Default)]
struct ChangedLines {
    added: String,
    removed: String,
}

pub struct Edits<'a> {
    sides: BTreeMap<&'a str, (Side, &'a Change)>,
    comparison: &'a Comparison,
}

impl FileEdit {
    pub fn of(file: &FileChange, changes: &Changes) -> Self {
        let FileChange { path, before, after } = *file;
        let by_name = side_by_name(path);
        let side = match by_name {
            _ if changes_only_its_tests(file) => Side::Tests,
            Side::Code if changes_only_comments(file) => Side::Neither,
            side => side,
        };
        let deleted_test = before.filter(|_| after.is_none() && side == Side::Tests);
        let lines = |text: Option<&str>| text.map_or(0, |text| text.lines().count());
        let in_code = |code| ChangedLines::between(before.and_then(code_above_tests), Some(code));
        Self {
            side,
            moved_to: deleted_test.and_then(|text| changes.holder_of(text)).map(str::to_owned),
            loses_lines: !lines_only_in(before, after).is_empty(),
            is_shorter: lines(after) + 1 < lines(before),
            in_tests: match by_name {
                Side::Tests => ChangedLines::between(before, after),
                _ => ChangedLines::between(inline_tests(before), inline_tests(after)),
            },
            beside_tests: after.and_then(code_above_tests).map(|code| (in_code(code), text::digest(code))),
        }
    }
}

impl ChangedLines {
    /// Of each side, so many characters are kept.
    const LIMIT: usize = 8_000;

    fn between(before: Option<&str>, after: Option<&str>) -> Self {
        let only_in = |text, other| text::clip(&lines_only_in(text, other).join("\n"), Self::LIMIT);
        Self { added: only_in(after, before), removed: only_in(before, after) }
    }

    fn contains(&self, text: &str) -> bool {
        self.added.contains(text) || self.removed.contains(text)
    }

    fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}

impl<'a> Edits<'a> {
    pub fn new(changes: &'a Changes, comparison: &'a Comparison) -> Self {
        let moved_tests: HashSet<_> =
            comparison.files.values().filter_map(|file| file.moved_to.as_deref()).collect();
        let sided = |change: &'a Change| {
            let path = change.path.as_str();
            let side = match comparison.files.get(path) {
                _ if moved_tests.contains(path) => Side::Tests,
                Some(file) => file.side,
                None => side_by_name(path),
            };
            (path, (side, change))
        };
        Self { sides: changes.files.iter().map(sided).collect(), comparison }
    }

    /// A text file that code names, such as a list of prices, is data that the code reads, and no document.
    pub fn count_data_as_code(&mut self, files_with: impl Fn(&str) -> Result<Vec<String>>) -> Result<()> {
        let may_be_data = |path: &str| FileKind::of(path) == FileKind::Document && !path::is_markup(path);
        let reads_it = |file: &String| !matches!(FileKind::of(file), FileKind::Document | FileKind::Other);
        let documents = self.sides.iter_mut().filter(|(path, _)| may_be_data(path));
        for (number, (path, (side, _))) in documents.enumerate() {
            if number >= MOST_SEARCHES || files_with(file_name(path))?.iter().any(reads_it) {
                *side = Side::Code;
            }
        }
        Ok(())
    }

    /// Of any path, changed or not.
    pub fn side(&self, path: &str) -> Side {
        self.sides.get(path).map_or_else(|| side_by_name(path), |(side, _)| *side)
    }

    pub fn of_tests(&self) -> impl Iterator<Item = &'a str> {
        self.on(Side::Tests)
    }

    pub fn of_code(&self) -> impl Iterator<Item = &'a str> {
        self.on(Side::Code)
    }

    pub fn touches_tests(&self) -> bool {
        self.of_tests().next().is_some()
            || self.comparison.files.values().any(|file| !file.in_tests.is_empty())
    }

    /// Each changed file with a digest of what it holds now.
    pub fn contents(&self) -> BTreeMap<String, String> {
        let digest = |change: &Change| text::digest(format!("{:?}", change.now));
        self.sides.iter().map(|(path, (_, change))| ((*path).to_owned(), digest(change))).collect()
    }

    /// For each changed file that holds both code and tests, a digest of its code.
    pub fn code_beside_tests(&self) -> BTreeMap<String, String> {
        let code =
            |(path, file): (&String, &FileEdit)| Some((path.clone(), file.beside_tests.as_ref()?.1.clone()));
        self.comparison.files.iter().filter_map(code).collect()
    }

    /// The file at `path`, from the top, if it holds both code and tests, and this line changed only in its tests.
    pub fn with_test_line(&self, path: &str, line: &str) -> Option<&'a str> {
        let (name, file) = self.comparison.files.iter().find(|(name, _)| Path::new(path).ends_with(name))?;
        let (in_code, _) = file.beside_tests.as_ref()?;
        (file.in_tests.contains(line) && !in_code.contains(line)).then_some(name)
    }

    /// Whether a test with this title was written in this turn.
    pub fn has_added(&self, title: &str) -> bool {
        let Comparison { files, tests, .. } = self.comparison;
        let is_written =
            tests.added.contains(title) || files.values().any(|file| file.in_tests.added.contains(title));
        let was_there =
            tests.earlier.contains(title) || files.values().any(|file| file.in_tests.removed.contains(title));
        is_written && !was_there
    }

    pub fn changed_tests(&self) -> &ChangedTests {
        &self.comparison.tests
    }

    /// Whether the change to a file does more than add to it.
    pub fn alters(&self, path: &str) -> bool {
        self.weakens(path) || self.comparison.files.get(path).is_some_and(|file| file.loses_lines)
    }

    pub fn weakens(&self, path: &str) -> bool {
        self.comparison.weakenings.iter().any(|weakening| weakening.path == path)
    }

    /// Code that has gone may have taken its tests along.
    pub fn removes_code(&self) -> bool {
        self.comparison.files.values().any(|file| file.side == Side::Code && file.is_shorter)
    }

    fn on(&self, wanted: Side) -> impl Iterator<Item = &'a str> {
        self.sides.iter().filter(move |(_, (side, _))| *side == wanted).map(|(path, _)| *path)
    }
}

/// Whether the file's text is needed to tell what its change does to the tests.
pub fn may_be_set_up(path: &str) -> bool {
    side_by_name(path) == Side::Tests || is_listed(SHARED_FILES, file_name(path))
}

fn side_by_name(path: &str) -> Side {
    let starts_the_tests = || command::purposes(&format!("./{}", file_name(path))) == [Purpose::Tests];
    match FileKind::of(path) {
        FileKind::Document => Side::Neither,
        kind if kind.is_for_tests() || starts_the_tests() => Side::Tests,
        _ => Side::Code,
    }
}

fn changes_only_comments(text: &FileChange) -> bool {
    let (Some(before), Some(after)) = (text.before, text.after) else { return false };
    FileKind::of(text.path).is_code() && Edited::between(text.path, before, after) == Edited::Comments
}

/// For a file that holds code or other settings as well.
fn changes_only_its_tests(text: &FileChange) -> bool {
    let (Some(before), Some(after)) = (text.before, text.after) else { return false };
    if is_listed(SHARED_FILES, file_name(text.path)) {
        let lines = [lines_only_in(text.before, text.after), lines_only_in(text.after, text.before)].concat();
        let changed = lines.join("\n").to_lowercase();
        return WORDS_FOR_TESTS.iter().any(|word| changed.contains(word));
    }
    code_above_tests(before).is_some_and(|old| Some(old) == code_above_tests(after))
}

/// Rust keeps its unit tests at the end of the file that they test.
fn code_above_tests(text: &str) -> Option<&str> {
    let is_module = |at: &usize| {
        text[*at..].lines().nth(1).is_some_and(|line| line.starts_with("mod ") && line.ends_with('{'))
    };
    Some(&text[..text.match_indices("#[cfg(test)]").map(|(at, _)| at).find(is_module)?])
}

fn inline_tests(text: Option<&str>) -> Option<&str> {
    text?.strip_prefix(code_above_tests(text?)?)
}

/// Each is given once, without its indentation.
fn lines_only_in<'a>(text: Option<&'a str>, other: Option<&'a str>) -> Vec<&'a str> {
    let mut seen: HashSet<_> = other.unwrap_or_default().lines().map(str::trim).collect();
    let lines = text.unwrap_or_default().lines().map(str::trim);
    lines.filter(|line| !line.is_empty() && seen.insert(line)).collect()
}
