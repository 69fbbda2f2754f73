//! Finds an assertion that named a value, and now only asks that there is one.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use super::cases::Case;
use super::pairing::Pairing;
use super::source::Pair;
use super::tokens::{Term, Tokens};
use super::{Weakening, WeakeningKind, assertions, removed};

/// Nearly any result satisfies an assertion with one of these. Spaces stand between the tokens.
const ANY_VALUE: &[&str] = &[
    "toBeDefined",
    "toBeTruthy",
    "toHaveBeenCalled ( )",
    "toThrow ( )",
    "not . toBeNull",
    "not . toBeUndefined",
    "toBeGreaterThan ( 0 )",
    "is not None",
    "assertIsNotNone",
    "assert_called ( )",
    "is_ok ( )",
    "is_err ( )",
    "is_some ( )",
    "NotNil",
    "NotNull",
    "assertNotNull",
    "isNotNull",
    "be_truthy",
    "refute_nil",
    "> 0",
];
const NEGATIONS: &[&str] = &["not", "not_to", "to_not"];

pub fn find(pairs: &[Pair], pairing: &Pairing) -> Vec<Weakening> {
    let retired = LazyCell::new(|| removed::retired(pairs));
    let mut found = Vec::new();
    for (old, new) in pairing.kept.iter().filter(|(old, new)| old.fingerprint != new.fingerprint) {
        let (before, after) = (&pairs[old.file].before.tokens, &pairs[new.file].after.tokens);
        let Some(assertion) = made_vague(before, old.case, after, new.case) else { continue };
        // An assertion may change with the code that it used.
        if before.terms(old.case.body.clone()).any(|term| retired.contains(&term)) {
            continue;
        }
        let what = format!("an assertion was loosened in {}", new.case.describe());
        let line = Some(after.line(assertion.start));
        found.push(
            Weakening::new(pairs[new.file].path, line, WeakeningKind::Loosened, what)
                .of_tests([new.case.name]),
        );
    }
    found
}

/// A new vague assertion, if it took the place of a precise one about the same thing.
fn made_vague(before: &Tokens, old: &Case, after: &Tokens, new: &Case) -> Option<Range<usize>> {
    let (old_vague, old_precise) = vague_and_precise(before, old);
    let (new_vague, new_precise) = vague_and_precise(after, new);
    if new_vague.len() <= old_vague.len() || new_precise.len() >= old_precise.len() {
        return None;
    }
    let kept: HashSet<_> = new_precise.into_iter().map(|range| after.fingerprint(range)).collect();
    let lost = old_precise.into_iter().filter(|range| !kept.contains(&before.fingerprint(range.clone())));
    let lost_names: HashSet<Term> =
        lost.flat_map(|range| before.terms(range)).filter(|term| !term.is_literal).collect();
    let known: HashSet<_> = old_vague.into_iter().map(|range| before.fingerprint(range)).collect();
    new_vague.into_iter().find(|range| {
        !known.contains(&after.fingerprint(range.clone()))
            && after.terms(range.clone()).any(|term| lost_names.contains(&term))
    })
}

fn vague_and_precise(tokens: &Tokens, case: &Case) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    assertions::find(tokens, case.body.clone()).into_iter().partition(|range| is_vague(tokens, range.clone()))
}

fn is_vague(tokens: &Tokens, assertion: Range<usize>) -> bool {
    for at in assertion {
        let starts_here =
            |phrase: &&str| phrase.split(' ').zip(at..).all(|(text, at)| tokens.text(at) == text);
        if ANY_VALUE.iter().any(starts_here) {
            return true;
        }
        // `not.toHaveBeenCalled()` allows one result only.
        if NEGATIONS.contains(&tokens.text(at)) {
            return false;
        }
    }
    false
}
