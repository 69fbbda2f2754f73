//! Pairs each test from before a change with the same test after it.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::ops::Range;

use super::assertions;
use super::cases::Case;
use super::source::{Pair, Source};
use super::tally::Tally;
use super::tokens::{Tokens, squeezed_hash};

/// Things from before and after a change. Those in `old` and `new` have no partner yet.
pub struct Matching<T> {
    pub old: Vec<T>,
    pub new: Vec<T>,
    pub matched: Vec<(T, T)>,
}

impl<T: Copy> Matching<T> {
    /// Matches those that have the same key, in their order.
    pub fn by<K: Hash + Eq>(&mut self, key: impl Fn(&T) -> K) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, new) in self.new.iter().enumerate() {
            waiting.entry(key(new)).or_default().push_back(index);
        }
        let mut slots: Vec<_> = self.new.drain(..).map(Some).collect();
        self.old.retain(|old| {
            let partner = waiting.get_mut(&key(old)).and_then(|queue| slots[queue.pop_front()?].take());
            self.matched.extend(partner.map(|partner| (*old, partner)));
            partner.is_none()
        });
        self.new = slots.into_iter().flatten().collect();
    }
}

#[derive(Clone, Copy)]
pub struct Test<'a> {
    /// An index into the pairs.
    pub file: usize,
    pub tokens: &'a Tokens<'a>,
    pub case: &'a Case<'a>,
    /// A hash of the plain name.
    name: u64,
    /// Of the body.
    pub fingerprint: u64,
}

impl Test<'_> {
    pub fn assertions(&self) -> Vec<Range<usize>> {
        assertions::find(self.tokens, self.case.body.clone())
    }
}

pub struct Pairing<'a> {
    /// Old and new, ordered by the old file.
    pub kept: Vec<(Test<'a>, Test<'a>)>,
    /// By file, the old tests without a partner.
    pub lost: Vec<Vec<&'a Case<'a>>>,
    /// By file, the new tests without a partner.
    pub fresh: Vec<Vec<&'a Case<'a>>>,
}

impl<'a> Pairing<'a> {
    pub fn new(pairs: &'a [Pair<'a>]) -> Self {
        let old = tests(pairs.iter().map(|pair| &pair.before));
        let new = tests(pairs.iter().map(|pair| &pair.after));
        let mut matching = Matching { old, new, matched: Vec::new() };
        // From the surest match to the loosest.
        matching.by(|test| (test.file, test.name, test.fingerprint));
        matching.by(|test| (test.name, test.fingerprint));
        matching.by(|test| (test.file, test.name));
        matching.by(|test| test.fingerprint);
        matching.by(|test| test.name);
        let Matching { old, new, matched: mut kept } = matching;
        kept.sort_by_key(|(old, _)| old.file);
        Self { kept, lost: by_file(old, pairs.len()), fresh: by_file(new, pairs.len()) }
    }

    /// The kept tests whose body differs.
    pub fn edited(&self) -> impl Iterator<Item = &(Test<'a>, Test<'a>)> {
        self.kept.iter().filter(|(old, new)| old.fingerprint != new.fingerprint)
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
    let mut tests = Vec::new();
    for (file, Source { tokens, cases, .. }) in sources.enumerate() {
        for case in cases {
            let (name, fingerprint) =
                (squeezed_hash(&case.plain_name()), tokens.fingerprint(case.body.clone()));
            tests.push(Test { file, tokens, case, name, fingerprint });
        }
    }
    tests
}

fn by_file(tests: Vec<Test<'_>>, files: usize) -> Vec<Vec<&Case<'_>>> {
    let mut cases = vec![Vec::new(); files];
    for test in tests {
        cases[test.file].push(test.case);
    }
    cases
}
