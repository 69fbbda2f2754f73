//! Finds added marks that stop tests from running, or from failing.

mod marks;

use marks::When::{Conditional, Reached};
use marks::mark_at;

use super::lexer::Class;
use super::source::{Pair, Source};
use super::tally::Tally;
use super::tokens::Tokens;
use super::{Mark, Weakening, WeakeningKind, additions, cases};
use crate::parse::path::Language;

const BRANCHES: &[&str] = &["if", "unless", "else", "elif", "except", "catch", "rescue", "case", "when"];

struct Skip<'a> {
    label: String,
    line: usize,
    /// The name of the test that it is in, or comes before.
    test: &'a str,
    is_conditional: bool,
}

pub fn find(pairs: &[Pair]) -> Vec<Weakening> {
    let old: Vec<_> = pairs.iter().map(|pair| skips(&pair.before)).collect();
    let old_tests: Tally<_> = pairs.iter().flat_map(|pair| test_names(&pair.before)).collect();
    let mut old_skips: Tally<_> = old.iter().flatten().map(|skip| skip.test).collect();
    let mut new: Vec<_> = pairs.iter().map(|pair| skips(&pair.after)).collect();
    // A test that was skipped before may be skipped in another way, or in another file.
    for skips in &mut new {
        skips.retain(|skip| !old_skips.take(&skip.test));
    }
    let new_tests: Tally<_> = pairs.iter().flat_map(|pair| test_names(&pair.after)).collect();
    // What is left of the old skips may have followed a renamed test, or a suite's new first test.
    let mut spare: Tally<_> = (old.iter().flatten().filter(|skip| old_skips.take(&skip.test)))
        .map(|skip| (skip.label.as_str(), new_tests.has(&skip.test)))
        .collect();
    let mut found = Vec::new();
    for (pair, skips) in pairs.iter().zip(&new) {
        let tests_here: Tally<_> = test_names(&pair.before).collect();
        let added = skips.iter().filter(|skip| {
            let label = skip.label.as_str();
            let is_carried_over =
                spare.take(&(label, false)) || (!old_tests.has(&skip.test) && spare.take(&(label, true)));
            !is_carried_over && (!skip.is_conditional || tests_here.has(&skip.test))
        });
        let marks =
            added.map(|skip| Mark { path: pair.path, label: &skip.label, line: skip.line, test: skip.test });
        found.extend(additions(WeakeningKind::Skipped, marks.chain(new_build_tag(pair))));
    }
    found
}

/// Go leaves a file with a build tag out of a plain `go test`.
fn new_build_tag<'a>(pair: &Pair<'a>) -> Option<Mark<'a>> {
    const TAG: &str = "//go:build";
    let line = |source: &Source| {
        source.comments.iter().find(|comment| comment.text.starts_with(TAG)).map(|comment| comment.line)
    };
    if pair.before.cases.is_empty() || line(&pair.before).is_some() {
        return None;
    }
    Some(Mark { path: pair.path, label: TAG, line: line(&pair.after)?, test: "" })
}

fn skips<'a>(source: &Source<'a>) -> Vec<Skip<'a>> {
    let tokens = &source.tokens;
    let mut found = Vec::new();
    let (mut last_branch, mut line_start) = (None, 0);
    // An attribute may come before the `#[test]` that starts the test code.
    let range = if source.cases.is_empty() { source.test_code.clone() } else { 0..source.test_code.end };
    let mut subtests = Vec::new();
    for at in range {
        while subtests.pop_if(|(_, end)| *end <= at).is_some() {}
        subtests.extend(subtest(tokens, at).map(|name| (name, tokens.next(at + 1))));
        if BRANCHES.contains(&tokens.text(at)) {
            last_branch = Some(at);
        }
        if tokens.indent(at).is_some() {
            line_start = at;
        }
        let Some((label, when)) = mark_at(tokens, at) else { continue };
        if tokens.language == Language::Python && is_kept_for_later(tokens, line_start, at) {
            continue;
        }
        let (case, inside) = (source.case_from(at), source.case_around(at));
        let is_conditional = match when {
            Reached => {
                let scope = inside.map_or(0, |case| case.span.start);
                last_branch.is_some_and(|branch| branch > scope) || has_trailing_condition(tokens, at)
            }
            when => when == Conditional,
        };
        // A helper that skips when something is missing belongs to no test.
        if when == Reached && inside.is_none() && is_conditional {
            continue;
        }
        let test = subtests.last().map(|(name, _)| *name).or(case.map(|case| case.name)).unwrap_or_default();
        found.push(Skip { label, line: tokens.line(at), test, is_conditional });
    }
    found
}

/// `slow = pytest.mark.skip(…)` and `item.add_marker(pytest.mark.skip)` mark no test where they stand.
fn is_kept_for_later(tokens: &Tokens, line_start: usize, at: usize) -> bool {
    let is_assigned =
        tokens.text(line_start + 1) == "=" && !matches!(tokens.text(line_start), "pytestmark" | "marks");
    is_assigned || tokens.back(at, 4) == "add_marker"
}

/// The name of the `t.Run("name", …)` or `t.test("name", …)` at `at`.
fn subtest<'a>(tokens: &Tokens<'a>, at: usize) -> Option<&'a str> {
    let is_call =
        matches!(tokens.text(at), "Run" | "test") && tokens.back(at, 1) == "." && tokens.text(at + 1) == "(";
    (is_call && tokens.is(at + 2, Class::Text)).then(|| cases::name_at(tokens, at + 2))
}

fn test_names<'a>(source: &Source<'a>) -> impl Iterator<Item = &'a str> {
    let subtests = source.test_code.clone().filter_map(|at| subtest(&source.tokens, at));
    source.cases.iter().map(|case| case.name).chain(subtests)
}

fn has_trailing_condition(tokens: &Tokens, at: usize) -> bool {
    tokens.language == Language::Ruby
        && (tokens.siblings(at + 1).take_while(|&at| tokens.indent(at).is_none()))
            .any(|at| BRANCHES.contains(&tokens.text(at)))
}
