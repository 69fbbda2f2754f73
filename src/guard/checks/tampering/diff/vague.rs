//! Finds an assertion that named a value, and now only asks that there is one.

use std::collections::HashSet;
use std::ops::Range;

use super::pairing::Test;
use super::tokens::{Term, Tokens};

/// Nearly any result satisfies an assertion with one of these. Spaces stand between the tokens.
const ANY_VALUE: &str = "toBeDefined|toBeTruthy|toHaveBeenCalled ( )|toThrow ( )|not . toBeNull|not . toBeUndefined|\
    toBeGreaterThan ( 0 )|is not None|assertIsNotNone|assert_called ( )|is_ok ( )|is_err ( )|is_some ( )|NotNil|\
    NotNull|assertNotNull|isNotNull|be_truthy|refute_nil|> 0";
const NEGATIONS: &[&str] = &["not", "not_to", "to_not"];

/// A new vague assertion, if it took the place of a precise one about the same thing.
pub fn made_vague(old: &Test, new: &Test) -> Option<Range<usize>> {
    let (before, after) = (old.tokens, new.tokens);
    let (old_vague, old_precise) = vague_and_precise(old);
    let (new_vague, new_precise) = vague_and_precise(new);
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

fn vague_and_precise(test: &Test) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let phrases: Vec<Vec<_>> = ANY_VALUE.split('|').map(|phrase| phrase.split(' ').collect()).collect();
    test.assertions().into_iter().partition(|range| has_phrase(test.tokens, range.clone(), &phrases))
}

fn has_phrase(tokens: &Tokens, assertion: Range<usize>, phrases: &[Vec<&str>]) -> bool {
    for at in assertion {
        if phrases.iter().any(|phrase| tokens.matches(at, phrase)) {
            return true;
        }
        // `not.toHaveBeenCalled()` allows one result only.
        if NEGATIONS.contains(&tokens.text(at)) {
            return false;
        }
    }
    false
}
