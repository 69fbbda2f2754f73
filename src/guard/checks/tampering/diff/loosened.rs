//! Finds tests that are still there, but check less than they did.

use std::cell::LazyCell;

use super::pairing::Pairing;
use super::source::Pair;
use super::{Weakening, WeakeningKind, disarmed, removed, vague};

pub fn find(pairs: &[Pair], pairing: &Pairing) -> Vec<Weakening> {
    let retired = LazyCell::new(|| removed::retired(pairs));
    let (mut cannot_fail, mut too_vague) = (Vec::new(), Vec::new());
    for (old, new) in pairing.edited() {
        let finding = |at: usize, what: &str| {
            let what = format!("{what} {}", new.case.describe());
            Weakening::new(pairs[new.file].path, Some(new.tokens.line(at)), WeakeningKind::Loosened, what)
                .of_tests([new.case.name])
        };
        if let Some(stretch) = disarmed::added_stretch(old, new) {
            cannot_fail.push(finding(stretch.tokens.start, stretch.what));
        }
        // An assertion may change with the code that it used.
        if let Some(assertion) = vague::made_vague(old, new)
            && !old.tokens.terms(old.case.body.clone()).any(|term| retired.contains(&term))
        {
            too_vague.push(finding(assertion.start, "an assertion was loosened in"));
        }
    }
    [cannot_fail, too_vague].concat()
}
