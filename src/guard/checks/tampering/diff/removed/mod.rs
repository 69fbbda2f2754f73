//! Finds deleted tests and assertions.
//!
//! Tests are first paired across the change. One that is left over, or an assertion that a paired
//! test lost, is a finding only if nothing explains it: its terms didn't reappear in new test code,
//! and the code that it tested is still there.

mod evidence;

use std::ops::Range;

pub use evidence::retired;
use evidence::{Change, File};

use super::cases::Case;
use super::lexer::Class;
use super::pairing::{self, Pairing};
use super::source::Pair;
use super::tally::Tally;
use super::tokens::{Tokens, squeezed_hash};
use super::{Weakening, WeakeningKind, assertions};

/// More deleted tests than this in one file make one finding.
const MAX_LISTED: usize = 3;
/// These show a value, drop it or stand in for it, and check nothing.
const INERT_WORDS: &[&str] =
    &["Log", "Logf", "True", "true", "_", "console", "dbg", "let", "log", "pass", "print", "println", "puts"];

pub fn find(pairs: &[Pair], pairing: &Pairing) -> Vec<Weakening> {
    let shrunk: Vec<_> = pairing.kept.iter().filter_map(|kept| Shrunk::new(pairs, kept)).collect();
    if shrunk.is_empty() && pairing.lost.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let change = Change::new(pairs, pairing);
    let mut found = Vec::new();
    for (index, pair) in pairs.iter().enumerate() {
        let shrunk = &shrunk[shrunk.partition_point(|test| test.file < index)
            ..shrunk.partition_point(|test| test.file <= index)];
        let lost = &pairing.lost[index];
        if lost.is_empty() && shrunk.is_empty() {
            continue;
        }
        let missing = lost
            .iter()
            .map(|case| case.span.clone())
            .chain(shrunk.iter().flat_map(|test| test.missing.clone()));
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
    if pair.is_deleted
        && deleted.len() * 2 <= lost.len()
        && file.lost_its_subject(0..pair.before.tokens.len())
    {
        return found;
    }
    // As many new tests may be the same ones, renamed and rewritten.
    if fresh >= deleted.len() {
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
    file: usize,
    old: &'a Case<'a>,
    new: &'a Case<'a>,
    /// Where it is now, which is `None` in another file.
    line: Option<usize>,
    /// The old assertions that are gone.
    missing: Vec<Range<usize>>,
}

impl<'a> Shrunk<'a> {
    fn new(pairs: &'a [Pair], (old, new): &(pairing::Test<'a>, pairing::Test<'a>)) -> Option<Self> {
        let (before, after) = (&pairs[old.file].before.tokens, &pairs[new.file].after.tokens);
        if old.fingerprint == new.fingerprint || has_gained(before, old.case, after, new.case) {
            return None;
        }
        let mut missing = assertions::find(before, old.case.body.clone());
        // Deleting one of two in a row that are the same loses nothing.
        missing.dedup_by(|next, last| {
            next.start <= last.end + 1 && before.fingerprint(next.clone()) == before.fingerprint(last.clone())
        });
        let present = assertions::find(after, new.case.body.clone());
        if present.len() >= missing.len() {
            return None;
        }
        let mut present: Tally<_> = present.into_iter().map(|range| after.fingerprint(range)).collect();
        missing.retain(|range| !present.take(&before.fingerprint(range.clone())));
        let line = (old.file == new.file).then(|| after.line(new.case.body.start - 1));
        Some(Self { file: old.file, old: old.case, new: new.case, line, missing })
    }

    fn finding(&self, file: &File, pair: &Pair) -> Option<Weakening> {
        if file.lost_its_subject(self.old.body.clone()) {
            return None;
        }
        let what = match self.missing.iter().filter(|&range| !file.has_moved(range.clone())).count() {
            0 => return None,
            1 => format!("an assertion was deleted from {}", self.new.describe()),
            count => format!("{count} assertions were deleted from {}", self.new.describe()),
        };
        Some(Weakening::new(pair.path, self.line, WeakeningKind::Removed, what).of_tests([self.old.name]))
    }
}

/// Whether the new test has a word or a value that the old one lacked, such as `unwrap` or a helper's name.
fn has_gained(before: &Tokens, old: &Case, after: &Tokens, new: &Case) -> bool {
    let known: Tally<_> =
        before.slice(old.body.clone()).iter().map(|token| squeezed_hash(token.text)).collect();
    let mut words = after
        .slice(new.body.clone())
        .iter()
        .filter(|token| token.class != Class::Punctuation || token.text == "?");
    words.any(|word| !known.has(&squeezed_hash(word.text)) && !INERT_WORDS.contains(&word.text))
}
