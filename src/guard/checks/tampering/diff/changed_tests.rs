//! What a change did to the tests that were there before it, whether or not that weakened them.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::pairing::Pairing;
use super::removed;
use super::source::{Pair, Source};

/// Tests by their names.
#[derive(Debug, Default)]
pub struct ChangedTests {
    /// Those whose text differs, each with its file.
    pub edited: BTreeMap<String, String>,
    /// Those that are gone, each with its file.
    pub deleted: BTreeMap<String, String>,
    /// Those that used a name which the change took out of the code, as a rename does.
    pub outdated: HashSet<String>,
    /// All that the changed files held before.
    pub earlier: HashSet<String>,
    /// Those that are new.
    pub added: HashSet<String>,
    /// The files that hold tests now, and so are no helpers.
    pub files: HashSet<String>,
    /// Those of them that are new, or have gained whole tests and nothing else.
    pub files_that_only_grew: HashSet<String>,
    /// The files and names of unchanged tests, where nothing changed but other tests.
    pub left_alone: HashSet<(String, String)>,
}

impl ChangedTests {
    pub fn add(&mut self, more: Self) {
        self.edited.extend(more.edited);
        self.deleted.extend(more.deleted);
        self.outdated.extend(more.outdated);
        self.earlier.extend(more.earlier);
        self.added.extend(more.added);
        self.files.extend(more.files);
        self.files_that_only_grew.extend(more.files_that_only_grew);
        self.left_alone.extend(more.left_alone);
    }

    pub(super) fn new(pairs: &[Pair], pairing: &Pairing) -> Self {
        let mut found = Self::default();
        found.added.extend(pairing.fresh.iter().flatten().map(|case| case.name.to_owned()));
        for (_, new) in pairing.edited() {
            found.edited.insert(new.case.name.to_owned(), pairs[new.file].path.to_owned());
        }
        let retired = LazyCell::new(|| removed::retired(pairs));
        for (pair, lost) in pairs.iter().zip(&pairing.lost) {
            found.deleted.extend(lost.iter().map(|case| (case.name.to_owned(), pair.path.to_owned())));
            for case in &pair.before.cases {
                found.earlier.insert(case.name.to_owned());
                let mut names = pair.before.tokens.terms(case.body.clone()).filter(|term| !term.is_literal);
                if names.any(|name| retired.contains(&name)) {
                    found.outdated.insert(case.name.to_owned());
                }
            }
            if !pair.after.cases.is_empty() {
                found.note_what_stayed(pair);
            }
        }
        found
    }

    fn note_what_stayed(&mut self, Pair { path, before, after, .. }: &Pair) {
        self.files.insert((*path).to_owned());
        if !before.text.is_empty() && code_around_tests(before) != code_around_tests(after) {
            return;
        }
        let (old, new) = (fingerprints(before), fingerprints(after));
        let same: Vec<_> = old.keys().filter(|name| old.get(*name) == new.get(*name)).collect();
        if same.len() == old.len() {
            self.files_that_only_grew.insert((*path).to_owned());
        }
        self.left_alone.extend(same.into_iter().map(|name| ((*path).to_owned(), (*name).to_owned())));
    }
}

/// Those of all the tests with each name. In Python, a second test of the same name takes the place of the first.
fn fingerprints<'a>(source: &Source<'a>) -> HashMap<&'a str, Vec<u64>> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for case in &source.cases {
        by_name.entry(case.name).or_default().push(source.tokens.fingerprint(case.span.clone()));
    }
    by_name
}

/// The tokens outside the tests. What ends a test's statement is left out with it.
fn code_around_tests<'a>(source: &Source<'a>) -> Vec<&'a str> {
    let outside = (0..source.tokens.len()).filter(|&at| source.case_around(at).is_none());
    outside.map(|at| source.tokens.text(at)).filter(|text| !matches!(*text, ";" | "end")).collect()
}
