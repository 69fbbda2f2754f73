//! Finds tests that are still there, but check less: an assertion is looser, or can no longer fail.

mod claim;
mod powerless;

use std::cell::LazyCell;
use std::ops::Range;

use claim::{Claim, Strength};

use super::cases::Case;
use super::pairing::Pairing;
use super::source::Pair;
use super::tally::Tally;
use super::tokens::Tokens;
use super::{Weakening, WeakeningKind, assertions, removed};

/// A test with more changed assertions than this was rewritten. The bound keeps the cost linear.
const MAX_CHANGED: usize = 32;
/// One test on one side of the change.
struct Version<'a> {
    tokens: &'a Tokens<'a>,
    case: &'a Case<'a>,
    assertions: Vec<Range<usize>>,
}

impl<'a> Version<'a> {
    fn new(tokens: &'a Tokens<'a>, case: &'a Case<'a>) -> Self {
        Self { tokens, case, assertions: assertions::find(tokens, case.body.clone()) }
    }

    fn fingerprint(&self, assertion: &Range<usize>) -> u64 {
        self.tokens.fingerprint(assertion.clone())
    }

    fn claims_not_in(&self, other: &Self) -> Vec<Claim> {
        let mut shared: Tally<_> =
            other.assertions.iter().map(|assertion| other.fingerprint(assertion)).collect();
        let own = self.assertions.iter().filter(|assertion| !shared.take(&self.fingerprint(assertion)));
        own.map(|assertion| Claim::read(self.tokens, assertion.clone())).collect()
    }

    fn should_panic(&self) -> Option<usize> {
        (self.case.span.start..self.case.body.start).find(|&at| self.tokens.text(at) == "should_panic")
    }
}

pub fn find(pairs: &[Pair], pairing: &Pairing) -> Vec<Weakening> {
    let mut found = Vec::new();
    let retired = LazyCell::new(|| removed::retired(pairs));
    for (old, new) in &pairing.kept {
        let before = Version::new(&pairs[old.file].before.tokens, old.case);
        let after = Version::new(&pairs[new.file].after.tokens, new.case);
        let weakened = if old.fingerprint != new.fingerprint {
            // An assertion may change with the code that it used.
            let still_has_its_code =
                || !before.tokens.terms(old.case.body.clone()).any(|term| retired.contains(&term));
            disarmed(&before, &after).or_else(|| loosened(&before, &after).filter(|_| still_has_its_code()))
        } else if before.should_panic().is_none() {
            after.should_panic().map(|at| (at, WeakeningKind::Loosened, "`#[should_panic]` was added to"))
        } else {
            None
        };
        found.extend(weakened.map(|(at, kind, what)| {
            let what = format!("{what} {}", new.case.describe());
            Weakening::new(pairs[new.file].path, Some(after.tokens.line(at)), kind, what)
                .of_tests([new.case.name])
        }));
    }
    found
}

/// The token to point at, and the words that go before the test's name.
type Weakened = (usize, WeakeningKind, &'static str);

/// An assertion that could fail is still there, and can't.
fn disarmed(before: &Version, after: &Version) -> Option<Weakened> {
    let powerless = |version: &Version| powerless::find(version.tokens, version.case, &version.assertions);
    let (old, new) = (powerless(before), powerless(after));
    if new.len() <= old.len() {
        return None;
    }
    let is_binding =
        |assertion: &&Range<usize>| !old.iter().any(|stretch| stretch.tokens.contains(&assertion.start));
    let binding: Tally<_> =
        before.assertions.iter().filter(is_binding).map(|assertion| before.fingerprint(assertion)).collect();
    let was_binding = after.assertions.iter().filter(|assertion| binding.has(&after.fingerprint(assertion)));
    let mut stretches = was_binding
        .filter_map(|assertion| new.iter().find(|stretch| stretch.tokens.contains(&assertion.start)));
    stretches.next().map(|stretch| (stretch.cause, WeakeningKind::Loosened, stretch.what))
}

fn loosened(before: &Version, after: &Version) -> Option<Weakened> {
    const LOOSENED: &str = "an assertion was loosened in";
    let (old, new) = (before.claims_not_in(after), after.claims_not_in(before));
    if old.len().max(new.len()) > MAX_CHANGED {
        return None;
    }
    let exact = |claims: &[Claim]| claims.iter().filter(|claim| claim.strength == Strength::Exact).count();
    // More assertions than before may say together what one said alone.
    let checks_less = exact(&new) < exact(&old) && new.len() <= old.len();
    new.iter().enumerate().find_map(|(index, claim)| {
        let earlier = || old.iter().filter(|old| old.strength == Strength::Exact && claim.is_about(old));
        let what = match claim.strength {
            Strength::Loose | Strength::Unequal
                if checks_less
                    && earlier().any(|old| !old.is_with_constant && !claim.is_opposite_of(old)) =>
            {
                LOOSENED
            }
            Strength::Throws
                if new.len() == old.len()
                    && old
                        .get(index)
                        .is_some_and(|old| old.strength == Strength::Throws && claim.says_less_than(old)) =>
            {
                LOOSENED
            }
            Strength::Empty if checks_less && new.len() == old.len() => {
                "an assertion was made always true in"
            }
            _ => return None,
        };
        Some((claim.start, WeakeningKind::Loosened, what))
    })
}
