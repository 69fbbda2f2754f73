//! What an assertion is about, and how much it says of that.

use std::collections::HashSet;
use std::ops::Range;

use super::super::lexer::Class;
use super::super::tokens::{Term, Tokens};
use crate::parse::path::Language;

/// These lists hold a matcher's name in lower case, without `assert`, `to`, `be`, `is` and underscores.
const EXACT: &str = "allclose almostequal areequal calledoncewith calledwith closeto deepequal \
                     deepstrictequal dictequal eq eql equal equals equalto havebeencalledtimes \
                     havebeencalledwith havelength indelta inepsilon listequal matchinlinesnapshot same \
                     shouldbe strictequal strictsame";
const LOOSE: &str = "a called calledonce contain contains defined greater greaterequal greaterorequal \
                     greaterthan greaterthanorequal havebeencalled haveproperty in include includes \
                     instance instanceof less lessequal lessorequal lessthan lessthanorequal matchobject ne \
                     notempty notequal notequals notnil notnone notnull present refutenil truthy typeof";
/// They ask for an error, and may say which.
const THROWING: &str = "raiseerror raises raisesregex throw throwerror";
const ANY_ERROR: &[&str] = &["Exception", "BaseException", "Error", "StandardError"];
/// They take a condition.
const CONDITIONAL: &str = "ok true";
/// These ask for a kind of value or a part of it, and are not what is examined.
const LOOSE_CALLS: &[&str] =
    &["isinstance", "is_ok", "is_err", "is_some", "contains", "includes", "is_empty", "len", "length"];
const WILDCARDS: &[&str] = &["any", "anything", "arrayContaining", "objectContaining", "stringContaining"];
const NEGATIONS: &[&str] = &["not", "not_to", "to_not"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strength {
    /// It names the value.
    Exact,
    /// Many values pass: any that is there, of a type, in a range, or with some part.
    Loose,
    /// It names a value that must not be.
    Unequal,
    /// It asks for an error. Its terms are what it says of that error.
    Throws,
    /// It holds whatever the code does.
    Empty,
    Unknown,
}

pub struct Claim {
    pub start: usize,
    pub strength: Strength,

    /// The terms of what is examined.
    subject: HashSet<Term>,
    /// The terms of all operands.
    terms: HashSet<Term>,
    /// It compares with `true` or its like. `assert done` says all that `assert done == True` did.
    pub is_with_constant: bool,
}

impl Claim {
    pub fn read(tokens: &Tokens, statement: Range<usize>) -> Self {
        let (mut strength, operands) =
            if tokens.text(statement.start) == "assert" && tokens.language.is_indented() {
                condition(tokens, first_argument(tokens, statement.start + 1..statement.end))
            } else {
                matchers(tokens, statement.clone())
            };
        let terms = |range: &Range<usize>| {
            let is_value = |at: &usize| {
                let names_an_argument = tokens.text(at + 1) == "=" && tokens.back(*at, 1) == ",";
                !names_an_argument
                    && ![LOOSE_CALLS, ANY_ERROR].iter().any(|list| list.contains(&tokens.text(*at)))
            };
            range.clone().filter(is_value).flat_map(|at| tokens.terms(at..at + 1)).collect::<HashSet<_>>()
        };
        let subject = operands.iter().map(terms).find(|terms| terms.iter().any(|term| !term.is_literal));
        let compares_with_itself = matches!(operands.as_slice(), [left, right, ..]
            if tokens.fingerprint(left.clone()) == tokens.fingerprint(right.clone()));
        let is_name = |at| tokens.is(at, Class::Word) && !tokens.is_constant(at);
        let is_of_literals = !operands.iter().flat_map(Range::clone).any(is_name)
            && operands
                .first()
                .is_some_and(|operand| !matches!(tokens.text(operand.start), "false" | "False"));
        if !matches!(strength, Strength::Unknown | Strength::Throws)
            && (is_of_literals || (strength == Strength::Exact && compares_with_itself))
        {
            strength = Strength::Empty;
        }
        Self {
            start: statement.start,
            strength,

            subject: subject.unwrap_or_default(),
            terms: operands.iter().flat_map(terms).collect(),
            is_with_constant: operands
                .iter()
                .any(|operand| operand.len() == 1 && tokens.is_constant(operand.start)),
        }
    }

    /// Whether it has only some of the other's terms.
    pub fn says_less_than(&self, old: &Self) -> bool {
        self.terms.len() < old.terms.len() && self.terms.is_subset(&old.terms)
    }

    /// `!= 2` after `== 2` expects something else, and not less.
    pub fn is_opposite_of(&self, old: &Self) -> bool {
        self.strength == Strength::Unequal && self.terms == old.terms
    }

    pub fn is_about(&self, old: &Self) -> bool {
        !self.subject.is_empty() && self.subject.is_subset(&old.terms)
    }
}

type Reading = (Strength, Vec<Range<usize>>);

/// `assertEqual(a, b)`, `expect(a).not.toBe(b)`, `expect(a).to eq b`.
fn matchers(tokens: &Tokens, statement: Range<usize>) -> Reading {
    let receiver = receiver(tokens, statement.clone());
    let parts: Vec<_> = level(tokens, receiver.end..statement.end).collect();
    let brackets = parts.iter().filter(|&&at| tokens.text(at) == "(");
    let mut operands: Vec<_> =
        brackets.flat_map(|&at| split(tokens, at + 1..tokens.next(at) - 1, &[","])).collect();
    if tokens.terms(receiver.clone()).next().is_some() {
        operands.insert(0, receiver);
    }
    let is_negated = parts.iter().any(|&at| NEGATIONS.contains(&tokens.text(at)));
    for &at in parts.iter().filter(|&&at| tokens.is(at, Class::Word)) {
        let (word, name) = (tokens.text(at), plain(tokens.text(at)));
        let is_in = |list: &str| list.split_whitespace().any(|listed| listed == name);
        let open = at + 1 + usize::from(tokens.text(at + 1) == "!");
        let has_brackets = tokens.text(open) == "(";
        let arguments = if has_brackets { open + 1..tokens.next(open) - 1 } else { open..statement.end };
        let strength = if (is_in(CONDITIONAL) || word == "assert") && has_brackets {
            return condition(tokens, first_argument(tokens, arguments));
        } else if is_in(EXACT) || matches!(word, "toBe" | "Be") {
            let takes_any = arguments.clone().take(3).any(|at| WILDCARDS.contains(&tokens.text(at)));
            if takes_any {
                Strength::Loose
            } else if is_negated {
                Strength::Unequal
            } else {
                Strength::Exact
            }
        } else if is_negated && is_in("nil null undefined") {
            Strength::Loose
        } else if is_negated {
            continue;
        } else if is_in(THROWING) {
            return (Strength::Throws, vec![arguments]);
        } else if is_in(LOOSE) || (word == "be" && matches!(tokens.text(open), "<" | ">")) {
            Strength::Loose
        } else {
            continue;
        };
        if !has_brackets {
            operands.extend(split(tokens, arguments, &[","]));
        }
        operands.retain(|operand| !is_gos_test(tokens, operand));
        return (strength, operands);
    }
    (Strength::Unknown, operands)
}

/// What stands before the assertion in `mock.assert_called()` and `total.Should().Be(3)`.
fn receiver(tokens: &Tokens, statement: Range<usize>) -> Range<usize> {
    let starts_assertion = |&at: &usize| {
        ["assert", "should", "Should", "must_"].iter().any(|prefix| tokens.text(at).starts_with(prefix))
    };
    statement.start..level(tokens, statement.clone()).find(starts_assertion).unwrap_or(statement.start)
}

/// Go's helpers take the test as their first argument.
fn is_gos_test(tokens: &Tokens, argument: &Range<usize>) -> bool {
    tokens.language == Language::Go && argument.len() == 1 && tokens.text(argument.start) == "t"
}

/// `a == b`, `a is not None`, `a.is_ok()`.
fn condition(tokens: &Tokens, range: Range<usize>) -> Reading {
    const OPERATORS: &[&str] = &["=", "!", "<", ">", "|", "is", "not", "in", "or"];
    let has = |pattern: &[&str]| level(tokens, range.clone()).any(|at| tokens.matches(at, pattern));
    let is_negated = matches!(tokens.text(range.start), "not" | "!");
    let strength = if [["or", "True"], ["|", "true"]].iter().any(|pattern| has(pattern)) {
        Strength::Empty
    } else if has(&["and"]) || has(&["&", "&"]) {
        Strength::Unknown
    } else if has(&["or"]) || has(&["|", "|"]) {
        Strength::Loose
    } else if has(&["!", "="]) || has(&["is", "not"]) {
        Strength::Unequal
    } else if has(&["=", "="]) {
        Strength::Exact
    } else if is_negated {
        if has(&["is_empty"]) { Strength::Loose } else { Strength::Unknown }
    } else if has(&["is"]) || has(&["is_empty"]) {
        Strength::Unknown
    } else if has(&["abs"]) {
        Strength::Exact
    } else {
        Strength::Loose
    };
    if tokens.matches(range.start, &["isinstance", "("]) {
        return (strength, split(tokens, range.start + 2..range.end - 1, &[","]));
    }
    (strength, split(tokens, range, OPERATORS))
}

fn plain(word: &str) -> String {
    let name = word.to_lowercase().replace('_', "");
    let bare = ["assert", "to", "be", "is"]
        .iter()
        .fold(name.as_str(), |name, prefix| name.strip_prefix(prefix).unwrap_or(name));
    bare.to_owned()
}

/// The indices in `range` that are in no bracket of its own.
fn level(tokens: &Tokens, range: Range<usize>) -> impl Iterator<Item = usize> {
    tokens.siblings(range.start).take_while(move |&at| at < range.end)
}

fn first_argument(tokens: &Tokens, range: Range<usize>) -> Range<usize> {
    let mut arguments = split(tokens, range.clone(), &[","]).into_iter();
    let first = arguments.find(|argument| !is_gos_test(tokens, argument)).unwrap_or(range);
    let is_bracketed = tokens.text(first.start) == "(" && tokens.next(first.start) == first.end;
    if is_bracketed { first.start + 1..first.end - 1 } else { first }
}

fn split(tokens: &Tokens, range: Range<usize>, separators: &[&str]) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), range.start);
    let cuts = level(tokens, range.clone()).filter(|&at| separators.contains(&tokens.text(at)));
    for end in cuts.chain([range.end]) {
        parts.extend((start < end).then_some(start..end));
        start = end + 1;
    }
    parts
}
