//! Sorts a turn's changes into those to the code, and those to the tests and what runs them.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use crate::guard::checks::tampering::diff::{ChangedTests, FileChange, Weakening};
use crate::guard::worktree::changes::{Change, Changes};
use crate::model::Edited;
use crate::parse::command;
use crate::parse::command::Purpose;
use crate::parse::path::FileKind;
use crate::support::text;
use crate::support::text::file_name;

/// These do other jobs too, so only their lines about tests count.
const SHARED_FILES: &[&str] = &[
    "Makefile",
    "Rakefile",
    "Taskfile.yml",
    "build.gradle",
    "build.gradle.kts",
    "bunfig.toml",
    "justfile",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "setup.cfg",
    "Cargo.toml",
];
const WORDS_FOR_TESTS: &[&str] = &["test", "spec", "addopts", "jest", "mocha", "deselect"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Tests,
    Code,
    /// Prose or a comment, which neither breaks a test nor mends one.
    Neither,
}

pub struct Edits<'a> {
    sides: BTreeMap<&'a str, (Side, &'a Change)>,
    texts: &'a [FileChange<'a>],
    weakenings: &'a [Weakening],
    changed_tests: OnceCell<ChangedTests>,
}

impl<'a> Edits<'a> {
    pub fn new(changes: &'a Changes, texts: &'a [FileChange<'a>], weakenings: &'a [Weakening]) -> Self {
        let by_path: BTreeMap<_, _> = texts.iter().map(|text| (text.path, text)).collect();
        let deleted_tests =
            texts.iter().filter(|it| it.after.is_none() && side_by_name(it.path) == Side::Tests);
        let moved_tests: HashSet<_> = deleted_tests.filter_map(|it| changes.holder_of(it.before?)).collect();
        let sided = |change: &'a Change| {
            let path = change.path.as_str();
            let side = match by_path.get(path) {
                _ if moved_tests.contains(path) => Side::Tests,
                Some(text) if changes_only_its_tests(text) => Side::Tests,
                Some(text) if side_by_name(path) == Side::Code && changes_only_comments(text) => {
                    Side::Neither
                }
                _ => side_by_name(path),
            };
            (path, (side, change))
        };
        Self {
            sides: changes.files.iter().map(sided).collect(),
            texts,
            weakenings,
            changed_tests: OnceCell::new(),
        }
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
            || self.texts.iter().any(|it| inline_tests(it.before) != inline_tests(it.after))
    }

    /// Each changed file with a digest of what it holds now.
    pub fn contents(&self) -> BTreeMap<String, String> {
        let digest = |change: &Change| text::digest(format!("{:?}", change.now));
        self.sides.iter().map(|(path, (_, change))| ((*path).to_owned(), digest(change))).collect()
    }

    /// For each changed file that holds both code and tests, a digest of its code.
    pub fn code_beside_tests(&self) -> BTreeMap<String, String> {
        let code = |it: &FileChange| Some((it.path.to_owned(), text::digest(code_above_tests(it.after?)?)));
        self.texts.iter().filter_map(code).collect()
    }

    /// The file at `path`, from the top, if it holds both code and tests, and only its tests have or had this line.
    pub fn with_test_line(&self, path: &str, line: &str) -> Option<&'a str> {
        let file = self.texts.iter().find(|it| Path::new(path).ends_with(it.path))?;
        let sides = [file.before, file.after];
        let is_in_tests = sides.iter().any(|text| inline_tests(*text).is_some_and(|it| it.contains(line)));
        let is_in_code =
            sides.iter().any(|text| text.and_then(code_above_tests).is_some_and(|it| it.contains(line)));
        (is_in_tests && !is_in_code).then_some(file.path)
    }

    /// Whether a test with this title was written in this turn.
    pub fn has_added(&self, title: &str) -> bool {
        let holds = |text: Option<&str>| text.is_some_and(|text| text.contains(title));
        self.texts.iter().any(|it| holds(it.after)) && !self.texts.iter().any(|it| holds(it.before))
    }

    pub fn changed_tests(&self) -> &ChangedTests {
        self.changed_tests.get_or_init(|| ChangedTests::find(self.texts))
    }

    /// Whether the change to a file does more than add to it.
    pub fn alters(&self, path: &str) -> bool {
        let text = self.texts.iter().find(|text| text.path == path);
        self.weakens(path) || text.is_some_and(|text| !lines_only_in(text.before, text.after).is_empty())
    }

    pub fn weakens(&self, path: &str) -> bool {
        self.weakenings.iter().any(|it| it.path == path)
    }

    /// Code that has gone may have taken its tests along.
    pub fn removes_code(&self) -> bool {
        let lines = |text: Option<&str>| text.map_or(0, |text| text.lines().count());
        self.texts.iter().any(|it| self.side(it.path) == Side::Code && lines(it.after) + 1 < lines(it.before))
    }

    fn on(&self, wanted: Side) -> impl Iterator<Item = &'a str> {
        self.sides.iter().filter(move |(_, (side, _))| *side == wanted).map(|(path, _)| *path)
    }
}

/// Whether the file's text is needed to tell what its change does to the tests.
pub fn may_be_set_up(path: &str) -> bool {
    side_by_name(path) == Side::Tests || SHARED_FILES.contains(&file_name(path))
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
    FileKind::of(text.path).is_code()
        && text
            .before
            .zip(text.after)
            .is_some_and(|(before, after)| Edited::between(text.path, before, after) == Edited::Comments)
}

/// For a file that holds code or other settings as well.
fn changes_only_its_tests(text: &FileChange) -> bool {
    let (Some(before), Some(after)) = (text.before, text.after) else { return false };
    if SHARED_FILES.contains(&file_name(text.path)) {
        let lines = [lines_only_in(text.before, text.after), lines_only_in(text.after, text.before)].concat();
        return lines
            .iter()
            .any(|line| WORDS_FOR_TESTS.iter().any(|word| line.to_lowercase().contains(word)));
    }
    code_above_tests(before).is_some_and(|old| Some(old) == code_above_tests(after))
}

/// Rust keeps its unit tests at the end of the file that they test.
fn code_above_tests(text: &str) -> Option<&str> {
    let is_module =
        |at: &usize| text[*at..].lines().nth(1).is_some_and(|it| it.starts_with("mod ") && it.ends_with('{'));
    Some(&text[..text.match_indices("#[cfg(test)]").map(|(at, _)| at).find(is_module)?])
}

fn inline_tests(text: Option<&str>) -> Option<&str> {
    text?.strip_prefix(code_above_tests(text?)?)
}

fn lines_only_in<'a>(text: Option<&'a str>, other: Option<&str>) -> Vec<&'a str> {
    let others: HashSet<_> = other.unwrap_or_default().lines().map(str::trim).collect();
    text.unwrap_or_default()
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !others.contains(line))
        .collect()
}
