//! Finds an assertion that named a value, and now only asks that there is one.

use std::collections::HashSet;
use std::ops::Range;

use super::assertions;
use super::cases::Case;
use super::tokens::{Term, Tokens};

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

/// A new vague assertion, if it took the place of a precise one about the same thing.
pub fn made_vague(before: &Tokens, old: &Case, after: &Tokens, new: &Case) -> Option<Range<usize>> {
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
