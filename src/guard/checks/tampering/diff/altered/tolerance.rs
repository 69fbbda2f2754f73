//! How far from the expected number an assertion lets a result be.

use std::ops::Range;

use super::super::lexer::Class;
use super::super::tokens::Tokens;

/// Named arguments that give a distance.
const DISTANCES: &[&str] =
    &["abs", "rel", "atol", "rtol", "abs_tol", "rel_tol", "delta", "epsilon", "max_relative"];
/// Named arguments that give a number of decimal places.
const PLACES: &[&str] = &["places", "decimal", "precision"];
/// Calls whose last argument is a distance.
const TAKE_A_DISTANCE: &[&str] = &[
    "InDelta",
    "InEpsilon",
    "closeTo",
    "approximately",
    "be_within",
    "within",
    "Within",
    "offset",
    "assert_in_delta",
];
/// Jest compares this many decimal places unless it is told otherwise.
const JEST_PLACES: f64 = 2.0;

/// The widest, if the statement has several.
pub fn read(tokens: &Tokens, statement: Range<usize>) -> Option<f64> {
    let of_places = |places: f64| 0.5 / 10_f64.powf(places);
    let has_abs = statement.clone().any(|at| matches!(tokens.text(at), "abs" | "Abs"));
    let distance_at = |at: usize| {
        let (word, next) = (tokens.text(at), tokens.text(at + 1));
        let argument = |index| {
            let comma = tokens.siblings(at + 2).filter(|&at| tokens.text(at) == ",").nth(index)?;
            number(tokens, comma + 1)
        };
        match (word, next) {
            (_, "=" | ":") if DISTANCES.contains(&word) => number(tokens, at + 2),
            (_, "=" | ":") if PLACES.contains(&word) => number(tokens, at + 2).map(of_places),
            ("toBeCloseTo", "(") => Some(of_places(argument(0).unwrap_or(JEST_PLACES))),
            ("assertAlmostEqual", "(") => argument(1).map(of_places),
            ("assertEquals" | "AreEqual", "(") if !tokens.is(at + 2, Class::Text) => argument(1),
            (_, "(") if TAKE_A_DISTANCE.contains(&word) => {
                let comma = tokens.siblings(at + 2).filter(|&at| tokens.text(at) == ",").last();
                number(tokens, comma.unwrap_or(at + 1) + 1)
            }
            ("<", _) if has_abs => number(tokens, at + 1 + usize::from(next == "=")),
            _ => None,
        }
    };
    statement.filter_map(distance_at).reduce(f64::max)
}

/// The number that starts at `at` and ends its argument. The lexer cuts `1.5e-3` into five tokens.
fn number(tokens: &Tokens, at: usize) -> Option<f64> {
    let is_part = |&at: &usize| tokens.is(at, Class::Number) || matches!(tokens.text(at), "." | "-");
    let parts: Vec<_> = (at..at + 5).take_while(is_part).map(|at| tokens.text(at)).collect();
    let is_whole = !matches!(tokens.text(at + parts.len()), "*" | "/" | "+");
    is_whole.then(|| parts.concat().trim_end_matches(['f', 'd']).parse().ok())?
}
