//! The code that a hook runs, for rules that search it without running it.

use std::ops::Range;

use regress::Regex;

use super::report::{Finding, Hook};
use super::rules::Rule;
use super::rules::script::Script;
use crate::support::diagnostic::Location;

/// A longer script is a bundle, and most of it is other people's libraries.
const LONGEST_SCRIPT: usize = 100_000;

/// A hook's command line, or its script.
pub struct Code<'a> {
    pub hook: &'a Hook,
    /// Comment lines are blanked, so offsets stay true.
    pub text: String,
    script: Option<&'a Script>,
}

/// A place where a pattern matches.
pub struct Found<'a> {
    /// The pattern's first group, or else all that it matched.
    pub text: &'a str,
    pub span: Range<usize>,
}

impl<'a> Code<'a> {
    pub fn all(hook: &'a Hook, script: Option<&'a Script>) -> Vec<Self> {
        if hook.command().is_none() || hook.is_ours() {
            return Vec::new();
        }
        let mut all = vec![Self { hook, text: hook.action(), script: None }];
        if let Some(script) = script.filter(|script| script.text.len() <= LONGEST_SCRIPT) {
            all.push(Self { hook, text: without_comments(&script.text), script: Some(script) });
        }
        all
    }

    pub fn is_script(&self) -> bool {
        self.script.is_some()
    }

    /// `pattern` is a regular expression.
    pub fn find(&self, pattern: &str) -> Vec<Found<'_>> {
        let pattern = Regex::new(pattern).expect("the rules' own patterns are valid");
        let spans = pattern.find_iter(&self.text).map(|found| found.group(1).unwrap_or(found.range));
        spans.map(|span| Found { text: &self.text[span.clone()], span }).collect()
    }

    pub fn has(&self, pattern: &str) -> bool {
        !self.find(pattern).is_empty()
    }

    pub fn fault(&self, rule: &'static Rule, span: Range<usize>, message: impl Into<String>) -> Finding {
        match self.script {
            Some(Script { path, text, .. }) => {
                Finding::at(rule, Location::in_text(path, text, span), message)
            }
            None => self.hook.fault(rule, message),
        }
    }
}

fn without_comments(script: &str) -> String {
    let mut code = String::new();
    for line in script.split_inclusive('\n') {
        if ["#", "//", "/*", "* "].iter().any(|mark| line.trim_start().starts_with(mark)) {
            code.push_str(&" ".repeat(line.len() - 1));
            code.push('\n');
        } else {
            code.push_str(line);
        }
    }
    code
}
