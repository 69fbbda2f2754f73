//! Finds the assertions in a test.

use std::ops::Range;

use super::lexer::Class;
use super::tokens::{Term, Tokens};
use crate::parse::path::Language;
use crate::support::text::is_listed;

/// Starts of names, in any language.
const PREFIXES: &[&str] = &["assert", "refute", "prop_assert", "must_", "wont_"];
/// Names that assert when they are called, or used as a receiver.
const NAMES: &[(Language, &[&str])] = &[
    (Language::JavaScript, &["expect", "expectTypeOf", "should"]),
    (Language::Python, &["raises", "warns"]),
    (Language::Go, &["require", "Expect"]),
    (Language::Java, &["verify", "shouldBe", "shouldThrow"]),
    (Language::Ruby, &["expect", "is_expected", "should", "should_not"]),
    (Language::CSharp, &["Assert", "CollectionAssert", "StringAssert", "Should", "ShouldBe", "Verify"]),
];
/// Methods of the `t` that Go, tap, tape and AVA pass to a test.
const T_METHODS: &str = "Error Errorf Fatal Fatalf is not ok notOk true false truthy falsy equal \
    notEqual same notSame strictSame deepEqual strictEqual match throws throwsAsync rejects";
/// Checks that a call worked come and go with its signature.
const ERROR_CHECKS: &[&str] = &["NoError", "ifError"];

/// The statements in `body` that assert. They don't overlap.
pub fn find(tokens: &Tokens, body: Range<usize>) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), body.start);
    let mut line_start = at;
    while at < body.end {
        if tokens.indent(at).is_some() {
            line_start = at;
        }
        if !is_assertion(tokens, at) {
            at += 1;
            continue;
        }
        let end = tokens.statement_end(at, body.end).min(body.end);
        // What is checked may come first: `total.should eq 3`.
        let start = if tokens.back(at, 1) == "." || tokens.text(at) == "shouldBe" { line_start } else { at };
        if !is_error_check(tokens, start..end) && !is_always_true(tokens, start..end) {
            found.push(start..end);
        }
        (at, line_start) = (end, end);
    }
    found
}

fn is_assertion(tokens: &Tokens, at: usize) -> bool {
    if !tokens.is(at, Class::Word) {
        return false;
    }
    let (word, next) = (tokens.text(at), tokens.text(at + 1));
    if word == "t" && next == "." {
        return is_listed(T_METHODS, tokens.text(at + 2));
    }
    let is_known = (PREFIXES.iter().any(|prefix| word.starts_with(prefix)) && !word.starts_with("assertion"))
        || NAMES.iter().any(|(language, names)| *language == tokens.language && names.contains(&word));
    let is_used = matches!(next, "(" | "." | "!" | "<" | "{")
        || word == "shouldBe"
        || (tokens.language.is_indented() && next != "=");
    // `expect.assertions(2)` counts assertions, and `fn assert_send` declares one.
    is_known
        && is_used
        && tokens.text(at + 2) != "assertions"
        && !matches!(tokens.back(at, 1), "fn" | "def" | "function")
}

fn is_error_check(tokens: &Tokens, statement: Range<usize>) -> bool {
    statement.start.checked_sub(5).is_some_and(|at| tokens.matches(at, &["err", "!", "=", "nil", "{"]))
        || tokens.slice(statement).iter().any(|token| ERROR_CHECKS.contains(&token.text))
}

/// Such as `assert True`, `assert a == 1 or True` and `expect(true).toBe(true)`.
fn is_always_true(tokens: &Tokens, statement: Range<usize>) -> bool {
    if statement.end.checked_sub(2).is_some_and(|at| tokens.matches(at, &["or", "True"])) {
        return true;
    }
    let mut values = tokens.slice(statement).iter().filter(|token| Term::of(token).is_some()).peekable();
    values.peek().is_some() && values.all(|token| token.text.eq_ignore_ascii_case("true"))
}
