//! What a change did to the tests that were there before it, whether or not that weakened them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::cases::Case;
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
        found
            .earlier
            .extend(pairs.iter().flat_map(|pair| &pair.before.cases).map(|case| case.name.to_owned()));
        found.added.extend(pairing.fresh.iter().flatten().map(|case| case.name.to_owned()));
        for (old, new) in &pairing.kept {
            if old.fingerprint != new.fingerprint {
                found.edited.insert(new.case.name.to_owned(), pairs[new.file].path.to_owned());
            }
        }
        for (pair, lost) in pairs.iter().zip(&pairing.lost) {
            found.deleted.extend(lost.iter().map(|case| (case.name.to_owned(), pair.path.to_owned())));
        }
        for (pair, fresh) in pairs.iter().zip(&pairing.fresh).filter(|(pair, _)| !pair.after.cases.is_empty())
        {
            found.files.insert(pair.path.to_owned());
            if has_only_grown(pair, fresh) {
                found.files_that_only_grew.insert(pair.path.to_owned());
            }
        }
        for pair in pairs {
            found.left_alone.extend(left_alone(pair).map(|name| (pair.path.to_owned(), name.to_owned())));
        }
        let retired = if found.earlier.is_empty() { HashSet::new() } else { removed::retired(pairs) };
        for Pair { before, .. } in pairs {
            for case in &before.cases {
                if before
                    .tokens
                    .terms(case.body.clone())
                    .any(|term| !term.is_literal && retired.contains(&term))
                {
                    found.outdated.insert(case.name.to_owned());
                }
            }
        }
        found
    }
}

fn left_alone<'a>(pair: &'a Pair) -> impl Iterator<Item = &'a str> {
    let bodies = |source: &'a Source| {
        let mut bodies = HashMap::<_, Vec<_>>::new();
        for case in &source.cases {
            bodies.entry(case.name).or_default().push(source.tokens.fingerprint(case.span.clone()));
        }
        bodies
    };
    let frame = |source: &'a Source| code_without(source, &source.cases.iter().collect::<Vec<_>>());
    let before =
        if frame(&pair.before) == frame(&pair.after) { bodies(&pair.before) } else { HashMap::new() };
    let after = bodies(&pair.after);
    before.into_iter().filter(move |(name, body)| after.get(name) == Some(body)).map(|(name, _)| name)
}

fn has_only_grown(pair: &Pair, fresh: &[&Case]) -> bool {
    // In Python, a second test of the same name takes the place of the first.
    let old_names: HashSet<_> = pair.before.cases.iter().map(|case| case.name).collect();
    let adds_tests_only = || code_without(&pair.after, fresh) == code_without(&pair.before, &[]);
    pair.before.text.is_empty()
        || (!fresh.iter().any(|case| old_names.contains(case.name)) && adds_tests_only())
}

/// The tokens outside these tests, which are in order. What ends a test's statement is left out with it.
fn code_without<'a>(source: &Source<'a>, tests: &[&Case]) -> Vec<&'a str> {
    let is_in_one = |at: &usize| {
        tests
            .get(tests.partition_point(|test| test.span.end <= *at))
            .is_some_and(|test| test.span.contains(at))
    };
    let kept = (0..source.tokens.len()).filter(|at| !is_in_one(at)).map(|at| source.tokens.text(at));
    kept.filter(|text| !matches!(*text, ";" | "end")).collect()
}
