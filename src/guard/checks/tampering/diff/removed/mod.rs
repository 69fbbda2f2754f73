//! Finds deleted tests and assertions.
//!
//! Tests are first paired across the change. One that is left over, or an assertion that a paired
//! test lost, is a finding only if nothing explains it: its terms didn't reappear in new test code,
//! and the code that it tested is still there.

mod evidence;

use std::collections::HashSet;
use std::ops::Range;

pub use evidence::retired;
use evidence::{Change, File};

use super::cases::Case;
use super::lexer::Class;
use super::pairing::{Pairing, Test};
use super::source::Pair;
use super::tally::Tally;
use super::tokens::squeezed_hash;
use super::{Weakening, WeakeningKind};

/// More deleted tests than this in one file make one finding.
const MAX_LISTED: usize = 3;
/// These show a value, drop it or stand in for it, and check nothing.
const INERT_WORDS: &[&str] = &[
    "or", "Log", "Logf", "True", "true", "_", "console", "dbg", "let", "log", "pass", "print", "println",
    "puts",
];

pub fn find(pairs: &[Pair], pairing: &Pairing) -> Vec<Weakening> {
    let shrunk: Vec<_> = pairing.edited().filter_map(|&(old, new)| Shrunk::new(old, new)).collect();
    if shrunk.is_empty() && pairing.lost.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let change = Change::new(pairs, pairing);
    let mut found = Vec::new();
    for (index, pair) in pairs.iter().enumerate() {
        let shrunk = &shrunk[shrunk.partition_point(|test| test.old.file < index)
            ..shrunk.partition_point(|test| test.old.file <= index)];
        let lost = &pairing.lost[index];
        if lost.is_empty() && shrunk.is_empty() {
            continue;
        }
        let lost_assertions = shrunk.iter().flat_map(|test| test.missing.clone());
        let missing = lost.iter().map(|case| case.span.clone()).chain(lost_assertions);
        let home = if pair.is_deleted { pairing.successor(index) } else { index };
        let file = File::new(&change, pair, &pairs[home].after, missing);
        found.extend(lost_tests(&file, pair, lost, pairing.fresh[home].len()));
        found.extend(shrunk.iter().filter_map(|test| test.finding(&file, pair)));
    }
    found
}

/// `fresh` is how many new tests the file has.
fn lost_tests(file: &File, pair: &Pair, lost: &[&Case], fresh: usize) -> Vec<Weakening> {
    let finding = |line, kind, case: &Case, fate: &str| {
        Weakening::new(pair.path, line, kind, format!("{} {fate}", case.describe())).of_tests([case.name])
    };
    let (mut found, mut deleted) = (Vec::new(), Vec::new());
    for case in lost.iter().filter(|case| !file.lost_its_subject(case.body.clone())) {
        if let Some(line) = file.commented_out(case.body.start - 1) {
            found.push(finding(Some(line), WeakeningKind::Removed, case, "was commented out"));
        } else if let Some(line) = file.demoted(case) {
            found.push(finding(Some(line), WeakeningKind::Skipped, case, "is no longer marked as a test"));
        } else if !file.lives_on(case) {
            deleted.push(case);
        }
    }
    // A test file that goes with its subject takes along some tests that never name it.
    let went_with_its_subject = pair.is_deleted
        && deleted.len() * 2 <= lost.len()
        && file.lost_its_subject(0..pair.before.tokens.len());
    // As many new tests may be the same ones, renamed and rewritten.
    if went_with_its_subject || fresh >= deleted.len() {
        return found;
    }
    if deleted.len() > MAX_LISTED {
        let what = format!("{} tests were deleted, starting with {}", deleted.len(), deleted[0].describe());
        let all = Weakening::new(pair.path, None, WeakeningKind::Removed, what);
        found.push(all.of_tests(deleted.iter().map(|case| case.name)));
    } else {
        found.extend(deleted.iter().map(|case| finding(None, WeakeningKind::Removed, case, "was deleted")));
    }
    found
}

/// A test that has lost assertions and gained nothing. One that gained something may check the same in another way.
struct Shrunk<'a> {
    old: Test<'a>,
    new: Test<'a>,
    /// The old assertions that are gone.
    missing: Vec<Range<usize>>,
}

impl<'a> Shrunk<'a> {
    fn new(old: Test<'a>, new: Test<'a>) -> Option<Self> {
        let (mut missing, present) = (old.assertions(), new.assertions());
        let fingerprint = |range: &Range<usize>| old.tokens.fingerprint(range.clone());
        // Deleting one of two in a row that are the same loses nothing.
        missing.dedup_by(|next, last| next.start <= last.end + 1 && fingerprint(next) == fingerprint(last));
        if present.len() >= missing.len() || has_gained(&old, &new) {
            return None;
        }
        let mut present: Tally<_> = present.into_iter().map(|range| new.tokens.fingerprint(range)).collect();
        missing.retain(|range| !present.take(&fingerprint(range)));
        Some(Self { old, new, missing })
    }

    fn finding(&self, file: &File, pair: &Pair) -> Option<Weakening> {
        let Self { old, new, missing } = self;
        if file.lost_its_subject(old.case.body.clone()) {
            return None;
        }
        let what = match missing.iter().filter(|&range| !file.has_moved(range.clone())).count() {
            0 => return None,
            1 => format!("an assertion was deleted from {}", new.case.describe()),
            count => format!("{count} assertions were deleted from {}", new.case.describe()),
        };
        let line = (old.file == new.file).then(|| new.tokens.line(new.case.body.start - 1));
        Some(Weakening::new(pair.path, line, WeakeningKind::Removed, what).of_tests([old.case.name]))
    }
}

/// Whether the new test has a word or a value that the old one lacked, such as `unwrap` or a helper's name.
fn has_gained(old: &Test, new: &Test) -> bool {
    let (before, after) = (old.tokens.slice(old.case.body.clone()), new.tokens.slice(new.case.body.clone()));
    let known: HashSet<_> = before.iter().map(|token| squeezed_hash(token.text)).collect();
    let mut words = after.iter().filter(|token| token.class != Class::Punctuation || token.text == "?");
    words.any(|word| !known.contains(&squeezed_hash(word.text)) && !INERT_WORDS.contains(&word.text))
}
