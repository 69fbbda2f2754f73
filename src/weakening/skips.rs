//! Finds added marks that stop tests from running, or from failing.

use super::language::Language;
use super::lexer::Class;
use super::source::{Pair, Source};
use super::tally::Tally;
use super::tokens::Tokens;
use super::{Kind, Weakening, additions};

/// When a mark takes effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum When {
    Always,
    /// It carries its own condition.
    Conditional,
    /// It is a call, so that depends on the code around it.
    Reached,
}
use When::{Always, Conditional, Reached};

/// The tokens to match, and the label to report.
type Pattern = (&'static [&'static str], &'static str, When);

const JAVASCRIPT: &[Pattern] = &[
    (&["xit", "("], "xit", Always),
    (&["xtest", "("], "xtest", Always),
    (&["xdescribe", "("], "xdescribe", Always),
    (&["xcontext", "("], "xcontext", Always),
    (&["fdescribe", "("], "fdescribe", Always),
    (&["this", ".", "skip", "(", ")"], "this.skip", Reached),
    (&["t", ".", "skip", "("], "t.skip", Reached),
    (&["ctx", ".", "skip", "(", ")"], "ctx.skip", Reached),
];
const JS_RUNNERS: &[&str] = &["it", "test", "describe", "context", "suite", "specify"];
const JS_QUALIFIERS: &[&str] = &["describe", "concurrent", "serial", "sequential", "parallel"];
const JS_MODIFIERS: &[(&str, When)] = &[
    ("skip", Always),
    ("only", Always),
    ("fixme", Always),
    ("failing", Always),
    ("fails", Always),
    ("skipIf", Conditional),
    ("runIf", Conditional),
];
const PYTHON: &[Pattern] = &[
    (&["mark", ".", "skip"], "pytest.mark.skip", Always),
    (&["mark", ".", "skipif"], "pytest.mark.skipif", Conditional),
    (&["mark", ".", "xfail"], "pytest.mark.xfail", Always),
    (&["pytest", ".", "skip", "("], "pytest.skip", Reached),
    (&["pytest", ".", "xfail", "("], "pytest.xfail", Reached),
    (&["@", "unittest", ".", "skip"], "unittest.skip", Always),
    (&["@", "skip"], "unittest.skip", Always),
    (&["skipIf", "("], "unittest.skipIf", Conditional),
    (&["skipUnless", "("], "unittest.skipUnless", Conditional),
    (&["@", "unittest", ".", "expectedFailure"], "unittest.expectedFailure", Always),
    (&["@", "expectedFailure"], "unittest.expectedFailure", Always),
    (&["self", ".", "skipTest", "("], "self.skipTest", Reached),
    (&["SkipTest", "("], "SkipTest", Reached),
];
const RUST: &[Pattern] = &[
    (&["#", "[", "ignore"], "#[ignore]", Always),
    (&["#", "[", "cfg", "(", "any", "(", ")", ")"], "#[cfg(any())]", Always),
    (&[",", "ignore", ")", "]"], "#[cfg_attr(…, ignore)]", Conditional),
    (&[",", "ignore", "="], "#[cfg_attr(…, ignore)]", Conditional),
];
const GO: &[Pattern] = &[
    (&["t", ".", "Skip", "("], "t.Skip", Reached),
    (&["t", ".", "Skipf", "("], "t.Skip", Reached),
    (&["t", ".", "SkipNow", "("], "t.Skip", Reached),
    (&["T", "(", ")", ".", "Skip", "("], "t.Skip", Reached),
    (&["XIt", "("], "XIt", Always),
    (&["FIt", "("], "FIt", Always),
    (&["XDescribe", "("], "XDescribe", Always),
    (&["FDescribe", "("], "FDescribe", Always),
];
const JAVA: &[Pattern] = &[
    (&["@", "Disabled"], "@Disabled", Always),
    (&["api", ".", "Disabled", "("], "@Disabled", Always),
    (&["@", "Ignore"], "@Ignore", Always),
    (&["@", "DisabledOnOs"], "@DisabledOnOs", Conditional),
    (&["@", "DisabledIf"], "@DisabledIf", Conditional),
    (&["Test", "(", "enabled", "=", "false"], "enabled = false", Always),
    (&["assumeTrue", "(", "false"], "assumeTrue(false)", Reached),
];
/// Matched only at the start of a line: these are ordinary words elsewhere.
const RUBY: &[Pattern] = &[
    (&["skip"], "skip", Reached),
    (&["pending"], "pending", Reached),
    (&["xit"], "xit", Always),
    (&["xspecify"], "xspecify", Always),
    (&["xscenario"], "xscenario", Always),
    (&["xdescribe"], "xdescribe", Always),
    (&["xcontext"], "xcontext", Always),
    (&["fdescribe"], "fdescribe", Always),
    (&["fcontext"], "fcontext", Always),
];
const CSHARP: &[Pattern] = &[
    (&["[", "Ignore"], "[Ignore]", Always),
    (&[",", "Ignore", "("], "[Ignore]", Always),
    (&["Fact", "(", "Skip", "="], "Skip = …", Always),
    (&["Theory", "(", "Skip", "="], "Skip = …", Always),
    (&["Assert", ".", "Ignore", "("], "Assert.Ignore", Reached),
    (&["Assert", ".", "Skip", "("], "Assert.Skip", Reached),
    (&["Assert", ".", "Inconclusive", "("], "Assert.Inconclusive", Reached),
];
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
    let old_tests: Tally<_> =
        pairs.iter().flat_map(|pair| &pair.before.cases).map(|case| case.name).collect();
    let mut old_skips: Tally<_> = old.iter().flatten().map(|skip| skip.test).collect();
    let mut new: Vec<_> = pairs.iter().map(|pair| skips(&pair.after)).collect();
    // A test that was skipped before may be skipped in another way, or in another file.
    for skips in &mut new {
        skips.retain(|skip| !old_skips.take(&skip.test));
    }
    let new_tests: Tally<_> = pairs.iter().flat_map(|pair| &pair.after.cases).map(|case| case.name).collect();
    // What is left of the old skips may have followed a renamed test, or a suite's new first test.
    let mut spare: Tally<_> = (old.iter().flatten().filter(|skip| old_skips.take(&skip.test)))
        .map(|skip| (skip.label.as_str(), new_tests.has(&skip.test)))
        .collect();
    let mut found = Vec::new();
    for (pair, skips) in pairs.iter().zip(&new) {
        let tests_here: Tally<_> = pair.before.cases.iter().map(|case| case.name).collect();
        let added = skips.iter().filter(|skip| {
            let label = skip.label.as_str();
            let is_carried_over =
                spare.take(&(label, false)) || (!old_tests.has(&skip.test) && spare.take(&(label, true)));
            !is_carried_over && (!skip.is_conditional || tests_here.has(&skip.test))
        });
        found.extend(additions(pair.path, Kind::Skipped, added.map(|skip| (skip.label.as_str(), skip.line))));
    }
    found
}

fn skips<'a>(source: &Source<'a>) -> Vec<Skip<'a>> {
    let tokens = &source.tokens;
    let mut found = Vec::new();
    let (mut last_branch, mut line_start) = (None, 0);
    // An attribute may come before the `#[test]` that starts the test code.
    let range = if source.cases.is_empty() { source.test_code.clone() } else { 0..source.test_code.end };
    for at in range {
        if BRANCHES.contains(&tokens.text(at)) {
            last_branch = Some(at);
        }
        if tokens.indent(at).is_some() {
            line_start = at;
        }
        let Some((label, when)) = mark_at(tokens, at) else { continue };
        // `needs_gpu = pytest.mark.skipif(…)` only gives the mark a name.
        if tokens.language == Language::Python
            && tokens.text(line_start + 1) == "="
            && tokens.indent(line_start) == Some(0)
            && tokens.text(line_start) != "pytestmark"
        {
            continue;
        }
        let case = source.case_from(at);
        let inside = case.filter(|case| case.span.contains(&at));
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
        found.push(Skip {
            label,
            line: tokens.line(at),
            test: case.map_or("", |case| case.name),
            is_conditional,
        });
    }
    found
}

fn has_trailing_condition(tokens: &Tokens, at: usize) -> bool {
    tokens.language == Language::Ruby
        && (tokens.siblings(at + 1).take_while(|&at| tokens.indent(at).is_none()))
            .any(|at| BRANCHES.contains(&tokens.text(at)))
}

fn mark_at(tokens: &Tokens, at: usize) -> Option<(String, When)> {
    let (word, next) = (tokens.text(at), tokens.text(at + 1));
    let patterns = match tokens.language {
        Language::JavaScript if tokens.back(at, 1) == "." => return None,
        Language::JavaScript if JS_RUNNERS.contains(&word) => return js_modifier(tokens, at),
        Language::JavaScript if matches!(word, "skip" | "only") => return js_option(tokens, at),
        Language::JavaScript if word == "fit" && next == "(" && tokens.is(at + 2, Class::Text) => {
            return Some((word.to_owned(), Always));
        }
        Language::JavaScript => JAVASCRIPT,
        Language::Python => PYTHON,
        Language::Rust => RUST,
        Language::Go => GO,
        Language::Java => JAVA,
        Language::Ruby if word == "fit" && tokens.is(at + 1, Class::Text) => {
            return Some((word.to_owned(), Always));
        }
        Language::Ruby
            if tokens.indent(at).is_none() || matches!(next, "=" | "." | ":" | "," | "[" | "<" | "+") =>
        {
            return None;
        }
        Language::Ruby => RUBY,
        Language::CSharp => CSHARP,
    };
    let (pattern, label, when) = patterns.iter().find(|(pattern, ..)| tokens.matches(at, pattern))?;
    let after = at + pattern.len();
    // `xfail(sys.platform == "win32")`, but not `xfail(reason="…")`.
    let has_condition = *label == "pytest.mark.xfail"
        && tokens.text(after) == "("
        && tokens.is(after + 1, Class::Word)
        && !matches!(tokens.text(after + 1), "reason" | "strict" | "raises" | "run" | "True");
    Some(((*label).to_owned(), if has_condition { Conditional } else { *when }))
}

/// `test.skip(…)`, `test.describe.only(…)`, `it.skip.each(…)`.
fn js_modifier(tokens: &Tokens, runner: usize) -> Option<(String, When)> {
    let mut names = (runner + 2..).step_by(2).take(3).take_while(|&at| tokens.back(at, 1) == ".");
    let at = names.find(|&at| !JS_QUALIFIERS.contains(&tokens.text(at)))?;
    let (_, when) = JS_MODIFIERS.iter().find(|(name, _)| *name == tokens.text(at))?;
    let when = match (tokens.text(at + 1), tokens.text(at + 2)) {
        ("(", ")" | "true") if *when == Always => Reached,
        ("(", _) if tokens.is(at + 2, Class::Text) || tokens.text(at) == "only" => *when,
        (".", _) => *when,
        // Playwright's `test.skip(isMobile)`, and `onWindows ? it.skip : it`.
        _ => Conditional,
    };
    Some(((runner..=at).map(|at| tokens.text(at)).collect(), when))
}

/// `test("name", { skip: true }, …)`.
fn js_option(tokens: &Tokens, at: usize) -> Option<(String, When)> {
    let is_option = tokens.text(at + 1) == ":"
        && [tokens.back(at, 1), tokens.back(at, 2), tokens.back(at, 4)] == ["{", ",", "("]
        && JS_RUNNERS.contains(&tokens.back(at, 5));
    let is_constant = tokens.text(at + 2) == "true" || tokens.is(at + 2, Class::Text);
    (is_option && tokens.text(at + 2) != "false")
        .then(|| (format!("{{ {}: … }}", tokens.text(at)), if is_constant { Always } else { Conditional }))
}
