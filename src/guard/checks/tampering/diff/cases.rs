//! Finds the tests in a file. A nested test counts as part of the one around it, so tests never
//! overlap and no token is read twice.

use std::ops::Range;

use super::lexer::Class;
use super::tokens::Tokens;
use crate::parse::path::Language;
use crate::support::text::{clip, is_listed, single_spaced};

const JS_TESTS: &[&str] = &["it", "test", "specify", "xit", "xtest", "fit"];
/// `test.x(…)` that declares a test, unlike `test.describe` and `test.beforeEach`.
const JS_MODIFIERS: &str = "only skip each for concurrent serial sequential failing fails fail fixme \
    skipIf runIf";
const RUBY_TESTS: &[&str] =
    &["it", "test", "specify", "scenario", "example", "xit", "fit", "xspecify", "xscenario"];
/// Beside those that end in `test` or `Test`.
const TEST_ATTRIBUTES: &str = "test_case quickcheck TestFactory TestTemplate Property Fact Theory \
    SkippableFact SkippableTheory TestCase TestCaseSource TestMethod DataTestMethod";
/// How far a declaration's parts may be apart; the bound keeps a failed match cheap.
const MAX_HEAD: usize = 64;
/// Names are hashed and compared many times, so they are cut to this.
const MAX_NAME_BYTES: usize = 256;
const MAX_SHOWN_CHARS: usize = 80;

#[derive(Debug, Clone)]
pub struct Case<'a> {
    /// Empty for a one-line spec.
    pub name: &'a str,
    /// From the token that marks it as a test.
    pub span: Range<usize>,
    /// What follows the name.
    pub body: Range<usize>,
}

impl Case<'_> {
    /// For a message.
    pub fn describe(&self) -> String {
        match single_spaced(self.name).as_str() {
            "" => "an unnamed test".to_owned(),
            name => format!("test `{}`", clip(name, MAX_SHOWN_CHARS)),
        }
    }

    /// The name in no convention: `test_add_up`, `testAddUp` and "should add up" are the same.
    pub fn plain_name(&self) -> String {
        let name: String = self.name.to_lowercase().matches(char::is_alphanumeric).collect();
        name.trim_start_matches("test").trim_start_matches("should").to_owned()
    }
}

pub fn find<'a>(tokens: &Tokens<'a>, is_test_file: bool) -> Vec<Case<'a>> {
    let read = |at| match tokens.language {
        Language::Rust => rust(tokens, at),
        Language::Java | Language::CSharp => annotated(tokens, at),
        _ if !is_test_file => None,
        Language::JavaScript => javascript(tokens, at),
        Language::Python => python(tokens, at),
        Language::Go => go(tokens, at),
        Language::Ruby => ruby(tokens, at),
    };
    let (mut cases, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        let case = read(at);
        at = case.as_ref().map_or(at + 1, |case| case.span.end);
        cases.extend(case);
    }
    cases
}

fn case<'a>(tokens: &Tokens<'a>, start: usize, name: usize, end: usize) -> Case<'a> {
    Case { name: name_at(tokens, name), span: start..end, body: name + 1..end }
}

pub fn name_at<'a>(tokens: &Tokens<'a>, at: usize) -> &'a str {
    let text = tokens.text(at).trim_matches(['"', '\'', '`']);
    &text[..text.floor_char_boundary(MAX_NAME_BYTES)]
}

fn is_test_attribute(name: &str) -> bool {
    name.ends_with("test") || name.ends_with("Test") || is_listed(TEST_ATTRIBUTES, name)
}

/// The end of the function called `name`, whose body is in braces or is one expression.
fn function_end(tokens: &Tokens, name: usize) -> Option<usize> {
    let body = tokens.siblings(name).take(MAX_HEAD).find(|&at| matches!(tokens.text(at), "{" | "=" | ";"))?;
    Some(if tokens.text(body) == "=" {
        tokens.statement_end(body + 1, tokens.len())
    } else {
        tokens.next(body)
    })
}

fn javascript<'a>(tokens: &Tokens<'a>, start: usize) -> Option<Case<'a>> {
    let is_method =
        tokens.back(start, 1) == "." && !matches!(tokens.back(start, 2), "t" | "tap" | "Deno" | "QUnit");
    if !JS_TESTS.contains(&tokens.text(start)) || is_method || tokens.back(start, 1) == "function" {
        return None;
    }
    let mut call = start + 1;
    while tokens.text(call) == "." && is_listed(JS_MODIFIERS, tokens.text(call + 1)) {
        let takes_argument = matches!(tokens.text(call + 1), "each" | "for" | "skipIf" | "runIf");
        call = if takes_argument { tokens.next(call + 2) } else { call + 2 };
    }
    let is_named = tokens.is(call + 1, Class::Text) && matches!(tokens.text(call + 2), "," | "+");
    (tokens.text(call) == "(" && is_named).then(|| case(tokens, start, call + 1, tokens.next(call)))
}

fn python<'a>(tokens: &Tokens<'a>, start: usize) -> Option<Case<'a>> {
    let def = start + usize::from(tokens.text(start) == "async");
    let indent = tokens.indent(start)?;
    let is_fixture = || (1..=2).any(|distance| tokens.back(start, distance) == "fixture");
    (tokens.text(def) == "def" && tokens.text(def + 1).starts_with("test") && !is_fixture())
        .then(|| case(tokens, start, def + 1, tokens.block_end(def, indent)))
}

fn ruby<'a>(tokens: &Tokens<'a>, start: usize) -> Option<Case<'a>> {
    let indent = tokens.indent(start)?;
    let end = || tokens.block_end(start, indent);
    if tokens.text(start) == "def" && tokens.text(start + 1).starts_with("test_") {
        return Some(case(tokens, start, start + 1, end()));
    }
    if !RUBY_TESTS.contains(&tokens.text(start)) {
        return None;
    }
    let name = start + 1 + usize::from(tokens.text(start + 1) == "(");
    if matches!(tokens.text(name), "{" | "do") {
        return Some(Case { name: "", ..case(tokens, start, start, end()) });
    }
    tokens.is(name, Class::Text).then(|| case(tokens, start, name, end()))
}

fn go<'a>(tokens: &Tokens<'a>, start: usize) -> Option<Case<'a>> {
    if tokens.text(start) != "func" || tokens.indent(start).is_none() {
        return None;
    }
    let name = if tokens.text(start + 1) == "(" { tokens.next(start + 1) } else { start + 1 };
    let text = tokens.text(name);
    let is_test = (text.starts_with("Test") || text.starts_with("Fuzz")) && text != "TestMain";
    if !is_test {
        return None;
    }
    Some(case(tokens, start, name, function_end(tokens, name)?))
}

fn rust<'a>(tokens: &Tokens<'a>, start: usize) -> Option<Case<'a>> {
    if !tokens.matches(start, &["#", "["]) {
        return None;
    }
    let path = (start + 2..).take_while(|&at| tokens.is(at, Class::Word) || tokens.text(at) == ":");
    let attribute = tokens.text(path.last()?);
    // `#[cfg_attr(not(target_family = "wasm"), test)]`
    let conditional = attribute == "cfg_attr" && tokens.back(tokens.next(start + 1), 3) == "test";
    if !is_test_attribute(attribute) && !conditional {
        return None;
    }
    let keyword =
        tokens.siblings(start).take(MAX_HEAD).find(|&at| matches!(tokens.text(at), "fn" | "{" | ";"))?;
    let name = (tokens.text(keyword) == "fn").then_some(keyword + 1)?;
    Some(case(tokens, start, name, function_end(tokens, name)?))
}

/// `@Test void name()`, ``@Test fun `name`()``, `[Fact] void Name()`, and `JUnit` 3's `void testName()`.
fn annotated<'a>(tokens: &Tokens<'a>, start: usize) -> Option<Case<'a>> {
    if tokens.matches(start, &["public", "void"]) && tokens.text(start + 2).starts_with("test") {
        let name = Some(start + 2).filter(|name| tokens.matches(name + 1, &["(", ")"]))?;
        return Some(case(tokens, start, name, function_end(tokens, name)?));
    }
    let opener = if tokens.language == Language::Java { "@" } else { "[" };
    if tokens.text(start) != opener {
        return None;
    }
    let qualifiers = (start + 2..).step_by(2).take(MAX_HEAD).take_while(|&at| tokens.text(at) == ".").count();
    if !is_test_attribute(tokens.text(start + 1 + 2 * qualifiers)) {
        return None;
    }
    let mut head = tokens
        .siblings(start)
        .take(MAX_HEAD)
        .take_while(|&at| !matches!(tokens.text(at), "class" | "{" | ";"));
    let name = head
        .find(|&at| tokens.text(at + 1) == "(" && !matches!(tokens.back(at, 1), "@" | ".") && at != start)?;
    Some(case(tokens, start, name, function_end(tokens, name)?))
}
