//! Pairs each test from before a change with the same test after it.

use std::collections::{HashMap, VecDeque};

use super::cases::Case;
use super::source::{Pair, Source};
use super::tally::Tally;
use super::tokens::squeezed_hash;

#[derive(Clone, Copy)]
pub struct Test<'a> {
    /// An index into the pairs.
    pub file: usize,
    pub case: &'a Case<'a>,
    /// A hash of the plain name.
    name: u64,
    /// Of the body.
    pub fingerprint: u64,
}

pub struct Pairing<'a> {
    /// Old and new, ordered by the old file.
    pub kept: Vec<(Test<'a>, Test<'a>)>,
    /// By file, the old tests without a partner.
    pub lost: Vec<Vec<&'a Case<'a>>>,
    /// By file, the new tests without a partner.
    pub fresh: Vec<Vec<&'a Case<'a>>>,
}

/// What two tests must have in common to be paired.
#[derive(Clone, Copy, PartialEq)]
enum Same {
    File,
    Name,
    Body,
}

/// From the surest match to the loosest.
const ROUNDS: [&[Same]; 5] = [
    &[Same::File, Same::Name, Same::Body],
    &[Same::Name, Same::Body],
    &[Same::File, Same::Name],
    &[Same::Body],
    &[Same::Name],
];

impl<'a> Pairing<'a> {
    pub fn new(pairs: &'a [Pair<'a>]) -> Self {
        let mut old = tests(pairs.iter().map(|pair| &pair.before));
        let mut new: Vec<_> = tests(pairs.iter().map(|pair| &pair.after)).into_iter().map(Some).collect();
        let mut kept = Vec::new();
        for same in ROUNDS {
            let key = |test: &Test<'a>| {
                (
                    same.contains(&Same::File).then_some(test.file),
                    same.contains(&Same::Name).then_some(test.name),
                    same.contains(&Same::Body).then_some(test.fingerprint),
                )
            };
            let mut waiting: HashMap<_, VecDeque<_>> = HashMap::new();
            for slot in &mut new {
                if let Some(test) = slot {
                    waiting.entry(key(test)).or_default().push_back(slot);
                }
            }
            old.retain(|test| {
                let partner = waiting.get_mut(&key(test)).and_then(|slots| slots.pop_front()?.take());
                kept.extend(partner.map(|partner| (*test, partner)));
                partner.is_none()
            });
        }
        kept.sort_by_key(|(old, _)| old.file);
        Self { kept, lost: by_file(old, pairs.len()), fresh: by_file(new.into_iter().flatten(), pairs.len()) }
    }

    /// The file that most of this one's tests are in now.
    pub fn successor(&self, file: usize) -> usize {
        let start = self.kept.partition_point(|(old, _)| old.file < file);
        let homes =
            || self.kept[start..].iter().take_while(|(old, _)| old.file == file).map(|(_, new)| new.file);
        let counts: Tally<_> = homes().collect();
        homes().max_by_key(|home| counts.count(home)).unwrap_or(file)
    }
}

fn tests<'a>(sources: impl Iterator<Item = &'a Source<'a>>) -> Vec<Test<'a>> {
    let tests = sources.enumerate().flat_map(|(file, source)| {
        source.cases.iter().map(move |case| Test {
            file,
            case,
            name: squeezed_hash(&case.plain_name()),
            fingerprint: source.tokens.fingerprint(case.body.clone()),
        })
    });
    tests.collect()
}

fn by_file<'a>(tests: impl IntoIterator<Item = Test<'a>>, files: usize) -> Vec<Vec<&'a Case<'a>>> {
    let mut cases = vec![Vec::new(); files];
    for test in tests {
        cases[test.file].push(test.case);
    }
    cases
}
