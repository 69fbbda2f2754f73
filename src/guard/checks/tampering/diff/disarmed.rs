//! Finds assertions that are still there, but can no longer fail their test.

use std::collections::HashSet;
use std::ops::Range;

use super::cases::Case;
use super::pairing::Test;
use super::tokens::Tokens;
use crate::parse::path::Language;
use crate::support::text::is_listed;

/// A handler with one of these passes the failure on, or keeps it for later.
const PASSES_ON: &[&str] =
    &["throw", "raise", "fail", "Fail", "reject", "done", "retry", "push", "append", "add", "="];
/// The errors that a failed assertion is one of.
const FAILURES: &str = "AssertionError AssertionFailedError Assertion BaseException Throwable Error \
    ExpectationNotMetError";
/// So many blocks of a test are looked into, which keeps nested ones linear.
const MAX_BLOCKS: usize = 16;

/// A part of a test in which an assertion can't fail it.
pub struct Stretch {
    /// It starts at the token that makes it so.
    pub tokens: Range<usize>,
    /// The words that go before the test's name.
    pub what: &'static str,
}

impl Stretch {
    fn holds(&self, assertion: &Range<usize>) -> bool {
        self.tokens.contains(&assertion.start)
    }
}

/// A new stretch around an assertion that could fail before.
pub fn added_stretch(old: &Test, new: &Test) -> Option<Stretch> {
    let (mut old_assertions, mut new_assertions) = (old.assertions(), new.assertions());
    let old_stretches = stretches(old.tokens, old.case, &old_assertions);
    let new_stretches = stretches(new.tokens, new.case, &new_assertions);
    if new_stretches.len() <= old_stretches.len() {
        return None;
    }
    old_assertions.retain(|assertion| !old_stretches.iter().any(|stretch| stretch.holds(assertion)));
    let could_fail: HashSet<_> =
        old_assertions.into_iter().map(|range| old.tokens.fingerprint(range)).collect();
    new_assertions.retain(|range| could_fail.contains(&new.tokens.fingerprint(range.clone())));
    new_stretches.into_iter().find(|stretch| new_assertions.iter().any(|assertion| stretch.holds(assertion)))
}

fn stretches(tokens: &Tokens, case: &Case, assertions: &[Range<usize>]) -> Vec<Stretch> {
    let openers = case.body.clone().filter(|&at| {
        matches!(tokens.text(at), "try" | "begin") || is_never_entered(tokens, at) || is_suppress(tokens, at)
    });
    let blocks = openers.take(MAX_BLOCKS).filter_map(|at| {
        let inside = block(tokens, at)?;
        let what = if is_never_entered(tokens, at) {
            "an assertion is no longer reached in"
        } else if is_suppress(tokens, at) || swallows(tokens, inside.end, assertions) {
            "a failed assertion is now caught and ignored in"
        } else {
            return None;
        };
        Some(Stretch { tokens: inside, what })
    });
    let early = early_return(tokens, case, assertions)
        .map(|at| Stretch { tokens: at..case.body.end, what: "an early exit was added to" });
    blocks.chain(early).collect()
}

fn is_never_entered(tokens: &Tokens, at: usize) -> bool {
    const NEVER: [&[&str]; 4] =
        [&["if", "False", ":"], &["if", "0", ":"], &["if", "false", "{"], &["if", "(", "false", ")"]];
    NEVER.iter().any(|pattern| tokens.matches(at, pattern))
}

/// Python's `with contextlib.suppress(AssertionError):`.
fn is_suppress(tokens: &Tokens, at: usize) -> bool {
    let call = if tokens.text(at + 1) == "contextlib" { at + 3 } else { at + 1 };
    tokens.text(at) == "with" && tokens.matches(call, &["suppress", "("]) && is_failure(tokens, call + 2)
}

fn is_failure(tokens: &Tokens, at: usize) -> bool {
    // Java's assertions throw an `Error`, which is no `Exception`.
    is_listed(FAILURES, tokens.text(at))
        || (tokens.text(at) == "Exception" && tokens.language != Language::Java)
}

/// From the keyword at `at` to the end of its block.
fn block(tokens: &Tokens, at: usize) -> Option<Range<usize>> {
    if tokens.language.is_indented() {
        return Some(at..tokens.block_end(at, tokens.indent(at)?));
    }
    let brace = tokens.siblings(at).take(3).find(|&at| tokens.text(at) == "{")?;
    Some(at..tokens.next(brace))
}

/// Whether there is a handler at `at` that takes a failed assertion and does nothing about it.
fn swallows(tokens: &Tokens, at: usize, assertions: &[Range<usize>]) -> bool {
    let ("catch" | "except" | "rescue", Some(handler)) = (tokens.text(at), block(tokens, at)) else {
        return false;
    };
    let takes_all = tokens.language == Language::JavaScript || matches!(tokens.text(at + 1), ":" | "{");
    let mut head = handler.clone().take_while(|&index| index == at || tokens.indent(index).is_none());
    (takes_all || head.any(|at| is_failure(tokens, at)))
        && !handler.clone().any(|at| PASSES_ON.contains(&tokens.text(at)) && tokens.text(at + 1) != ">")
        && !assertions.iter().any(|assertion| handler.contains(&assertion.start))
}

/// A `return` of the test itself. One with a condition counts only before the first assertion: after
/// it, such a line tells a type checker what was just asserted.
fn early_return(tokens: &Tokens, case: &Case, assertions: &[Range<usize>]) -> Option<usize> {
    let starts = statement_starts(tokens, case);
    let first_assertion = assertions.first()?.start;
    starts.windows(2).find_map(|pair| {
        let is_word = |&at: &usize| !matches!(tokens.text(at), ";" | "}" | "(" | ")" | "Ok" | "None" | "end");
        let last = (pair[0]..pair[1]).rfind(is_word)?;
        let is_guard = (tokens.text(pair[0]) == "if" && tokens.text(last) == "return")
            || (tokens.text(pair[0]) == "return" && matches!(tokens.text(pair[0] + 1), "if" | "unless"));
        let exits = matches!(tokens.text(pair[0] + 2), "exit" | "_exit" | "Exit")
            && tokens.matches(pair[0] + 3, &["(", "0", ")"])
            && matches!(tokens.text(pair[0]), "os" | "sys" | "process");
        let is_plain = exits || (last == pair[0] && tokens.text(last) == "return");
        (is_plain || (is_guard && pair[1] <= first_assertion)).then_some(pair[0])
    })
}

/// Of the statements that are directly in the test.
fn statement_starts(tokens: &Tokens, case: &Case) -> Vec<usize> {
    let parts = || tokens.siblings(case.body.start).take_while(|&at| at < case.body.end);
    if tokens.language.is_indented() {
        let depth = parts().find_map(|at| tokens.indent(at));
        return parts().filter(|&at| depth.is_some() && tokens.indent(at) == depth).collect();
    }
    let Some(brace) = parts().filter(|&at| tokens.text(at) == "{").last() else { return Vec::new() };
    let mut starts: Vec<usize> = Vec::new();
    for at in tokens.siblings(brace + 1) {
        let follows_condition =
            starts.last().is_some_and(|&start| tokens.text(start) == "if" && tokens.next(start + 1) == at);
        if at == brace + 1 || tokens.back(at, 1) == ";" || (tokens.indent(at).is_some() && !follows_condition)
        {
            starts.push(at);
        }
    }
    starts
}
