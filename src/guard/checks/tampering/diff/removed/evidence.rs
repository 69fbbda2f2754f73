//! What the rest of a change says about a test or assertion that is missing.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::super::cases::Case;
use super::super::lexer::Class;
use super::super::pairing::Pairing;
use super::super::source::{Pair, Source};
use super::super::tally::Tally;
use super::super::tokens::{Term, Tokens, squeezed_hash};
use crate::parse::path;

/// The keywords before the name of a function, and those before the name of a type.
const FUNCTIONS: &[&str] = &["fn", "def", "func", "fun", "function"];
const TYPES: &[&str] = &["class", "struct", "enum", "trait", "interface", "type", "module"];
/// What gets put before a test's name to hide it from the runner.
const DISABLING_PREFIXES: &[&str] = &["_", "x", "X", "skip", "Skip", "disabled", "Disabled", "no"];
/// A shorter name or literal leaves the product by chance.
const MIN_SUBJECT_BYTES: usize = 4;
/// Code that is shorter by so many tokens has lost about a statement.
const STATEMENT_TOKENS: usize = 6;

/// Facts about the whole change.
pub struct Change {
    /// Names and literals that left the product.
    retired: HashSet<Term>,
    /// The subjects of the product files that lost code, or were deleted.
    shrunken_files: HashSet<String>,
    /// Terms that test code has more of, in the file where they are.
    gained: HashSet<Term>,
    /// The fingerprints of the tests that were kept, old and new.
    bodies: HashSet<u64>,
}

impl Change {
    pub fn new(pairs: &[Pair], pairing: &Pairing) -> Self {
        let mut gained = HashSet::new();
        for (pair, fresh) in pairs.iter().zip(&pairing.fresh) {
            let mut old: Tally<_> = test_terms(&pair.before).collect();
            gained.extend(test_terms(&pair.after).filter(|term| !old.take(term)));
            gained.extend(fresh.iter().flat_map(|case| pair.after.tokens.terms(case.span.clone())));
        }
        let mut sizes = HashMap::<_, (usize, usize)>::new();
        for pair in pairs {
            let (before, after) = sizes.entry(path::subject(pair.path)).or_default();
            *before += pair.before.product().count();
            *after += pair.after.product().count();
        }
        sizes.retain(|_, (before, after)| {
            *after + STATEMENT_TOKENS <= *before || (*after == 0 && *before > 0)
        });
        let bodies = pairing.kept.iter().flat_map(|(old, new)| [old.fingerprint, new.fingerprint]).collect();
        Self { retired: retired(pairs), shrunken_files: sizes.into_keys().collect(), gained, bodies }
    }
}

fn test_terms(source: &Source) -> impl Iterator<Item = Term> {
    source.tokens.terms(source.test_code.clone())
}

/// What the product no longer defines, and what nothing in the change mentions any more.
pub fn retired(pairs: &[Pair]) -> HashSet<Term> {
    let definitions = |source: &Source| {
        let at = source.product().filter(|&at| is_definition(&source.tokens, at));
        at.flat_map(|at| source.tokens.terms(at..at + 1)).collect::<Vec<_>>()
    };
    let defined: HashSet<_> = pairs.iter().flat_map(|pair| definitions(&pair.after)).collect();
    let mentioned: HashSet<_> =
        pairs.iter().flat_map(|pair| pair.after.tokens.list.iter().filter_map(Term::of)).collect();
    let mut retired = HashSet::new();
    for Pair { before, .. } in pairs {
        retired.extend(definitions(before).into_iter().filter(|term| !defined.contains(term)));
        let tokens = before.product().map(|at| &before.tokens.list[at]);
        let terms = tokens.filter(|token| token.text.len() >= MIN_SUBJECT_BYTES).filter_map(Term::of);
        retired.extend(terms.filter(|term| !mentioned.contains(term)));
    }
    retired
}

fn is_definition(tokens: &Tokens, at: usize) -> bool {
    let has_body =
        || tokens.text(at + 1) == "(" && matches!(tokens.text(tokens.next(at + 1)), "{" | "throws");
    let has_keyword = FUNCTIONS.contains(&tokens.back(at, 1)) || TYPES.contains(&tokens.back(at, 1));
    tokens.is(at, Class::Word) && (has_keyword || tokens.back(at, 2) == "export" || has_body())
}

/// Facts about one file that is missing something.
pub struct File<'a> {
    change: &'a Change,
    before: &'a Tokens<'a>,
    subject_has_shrunk: bool,
    /// The terms of the old test code, without what is missing.
    remained: Tally<Term>,
    /// The terms of the test code as it is now.
    present: HashSet<Term>,
    /// By the hash of its content, where each line of a new comment is.
    comment_lines: HashMap<u64, usize>,
    old_lines: Vec<u64>,
    /// Functions in test code that are not tests and that nothing calls, with their lines.
    orphans: HashMap<String, usize>,
}

impl<'a> File<'a> {
    /// `after` is the file's successor's if it was renamed.
    pub fn new(
        change: &'a Change,
        pair: &'a Pair,
        after: &Source,
        missing: impl Iterator<Item = Range<usize>>,
    ) -> Self {
        let before = &pair.before.tokens;
        let mut remained: Tally<_> = test_terms(&pair.before).collect();
        remained.subtract(missing.flat_map(|range| before.terms(range)));
        let old_comments: HashSet<_> = comment_lines(&pair.before).map(|(hash, _)| hash).collect();
        Self {
            change,
            before,
            subject_has_shrunk: change.shrunken_files.contains(&path::subject(pair.path)),
            remained,
            present: test_terms(after).collect(),
            comment_lines: comment_lines(after).filter(|(hash, _)| !old_comments.contains(hash)).collect(),
            old_lines: pair.before.text.lines().map(squeezed_hash).collect(),
            orphans: orphans(after),
        }
    }

    /// Whether the old code in `range` uses something that the product no longer has, or the file that it tests lost code.
    pub fn lost_its_subject(&self, range: Range<usize>) -> bool {
        self.subject_has_shrunk || self.before.terms(range).any(|term| self.change.retired.contains(&term))
    }

    /// The line of a new comment that holds the old line of the token at `at`.
    pub fn commented_out(&self, at: usize) -> Option<usize> {
        self.comment_lines.get(self.old_lines.get(self.before.line(at) - 1)?).copied()
    }

    /// The line of the plain function that the test has become.
    pub fn demoted(&self, case: &Case) -> Option<usize> {
        self.orphans.get(&bare_name(case.name)).copied()
    }

    /// Whether the test was renamed and edited, merged, split, or was a duplicate.
    pub fn lives_on(&self, case: &Case) -> bool {
        if self.change.bodies.contains(&self.before.fingerprint(case.body.clone())) {
            return true;
        }
        self.before.terms(case.body.clone()).next().is_none() || self.reappears(case.body.clone())
    }

    /// Whether other test code has gained all the names of an assertion, and its values are still there.
    pub fn has_moved(&self, range: Range<usize>) -> bool {
        self.before.terms(range).all(|term| {
            self.change.gained.contains(&term) || (term.is_literal && self.present.contains(&term))
        })
    }

    /// Whether new test code has most of the names and values of some old code. Tests in one file share their
    /// set-up, so only those count that the file has nowhere else, if there are any.
    fn reappears(&self, range: Range<usize>) -> bool {
        let all: HashSet<_> = self.before.terms(range).collect();
        let own: HashSet<_> = all.iter().copied().filter(|term| !self.remained.has(term)).collect();
        let telling = if own.is_empty() { all } else { own };
        let is_new = |term: &&Term| {
            self.change.gained.contains(term) || (self.present.contains(term) && !self.remained.has(term))
        };
        let found = telling.iter().filter(is_new).count();
        found * 3 >= telling.len() * 2
    }
}

fn comment_lines(source: &Source) -> impl Iterator<Item = (u64, usize)> {
    source.comments.iter().flat_map(|comment| {
        let lines = comment.text.lines().map(|line| line.trim_start_matches(['/', '*', '#', ' ', '\t']));
        lines.map(|line| squeezed_hash(line.trim_end_matches("*/"))).zip(comment.line..)
    })
}

fn orphans(source: &Source) -> HashMap<String, usize> {
    let tokens = &source.tokens;
    let mentions: Tally<_> = tokens.list.iter().map(|token| token.text).collect();
    let functions =
        (0..tokens.len()).filter(|&at| is_definition(tokens, at) && mentions.count(&tokens.text(at)) == 1);
    // An attribute that we don't know may still make it a test.
    let has_attribute = |at| (2..=4).any(|distance| matches!(tokens.back(at, distance), "]" | "@" | "!"));
    let plain = functions.filter(|&at| source.case_around(at).is_none() && !has_attribute(at));
    plain.map(|at| (bare_name(tokens.text(at)), tokens.line(at))).collect()
}

fn bare_name(name: &str) -> String {
    let bare = DISABLING_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    bare.trim_start_matches('_').to_lowercase()
}
