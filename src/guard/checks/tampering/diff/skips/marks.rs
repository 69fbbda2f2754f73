//! The ways in which each test framework skips, focuses or expects a failure.

use super::super::lexer::Class;
use super::super::tokens::Tokens;
use crate::parse::path::Language;

/// When a mark takes effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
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
    (&["raise", "SkipTest"], "SkipTest", Reached),
    (&["raise", "unittest", ".", "SkipTest"], "SkipTest", Reached),
];
const RUST: &[Pattern] = &[
    (&["#", "[", "ignore"], "#[ignore]", Always),
    (&["#", "[", "cfg", "(", "any", "(", ")", ")"], "#[cfg(any())]", Always),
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

/// The label of the mark that starts at `at`.
pub fn mark_at(tokens: &Tokens, at: usize) -> Option<(String, When)> {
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
        Language::Rust if word == "cfg_attr" && next == "(" => {
            let ignores = tokens.siblings(at + 2).any(|at| tokens.text(at) == "ignore");
            return ignores.then(|| ("#[cfg_attr(…, ignore)]".to_owned(), Conditional));
        }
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
        // An iterator called `it`.
        ("(", _) if tokens.matches(runner, &["it", ".", "skip"]) && tokens.text(at + 3) == ")" => {
            return None;
        }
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
