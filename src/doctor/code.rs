//! The code that a hook runs, for rules that search it without running it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use regress::Regex;

use super::Setup;
use super::hook_program::HookProgram;
use super::report::{Finding, Hook};
use super::rules::Rule;
use crate::support::diagnostic::Location;
use crate::support::sys::{fs, platform};

/// A longer script is a bundle, and most of it is other people's libraries.
const LONGEST_SCRIPT: usize = 100_000;

/// A hook's own script.
pub struct Script {
    pub path: PathBuf,
    pub text: String,
    /// The command that starts it.
    pub invocation: HookProgram,
}

impl Script {
    /// `None` if the hook has none that exists.
    pub fn of(setup: &Setup, hook: &Hook) -> Option<Self> {
        HookProgram::all(setup, hook).into_iter().find_map(|invocation| {
            let name = invocation.file_word()?.expand(|name| setup.var_of(hook, name))?;
            let path: PathBuf = platform::file_from_shell(&invocation.cwd, &name).components().collect();
            Some(Self { text: read_script(setup, &path)?, path, invocation })
        })
    }
}

/// `None` for a binary, or a file that can't be read.
pub fn read_script(setup: &Setup, path: &Path) -> Option<String> {
    let bytes = match setup.planned_change(path) {
        Some(change) => change.after.clone()?,
        None => fs::read(path, fs::MB).ok()??,
    };
    if bytes.contains(&0) { None } else { Some(String::from_utf8_lossy(&bytes).into_owned()) }
}

/// A hook's command line, or its script.
pub struct Code<'a> {
    pub hook: &'a Hook,
    /// Comment lines are blanked, so offsets stay true.
    pub text: String,
    script: Option<Script>,
}

/// A place where a pattern matches.
pub struct Found<'a> {
    /// The pattern's first group, or else all that it matched.
    pub text: &'a str,
    pub span: Range<usize>,
}

impl<'a> Code<'a> {
    pub fn all(setup: &Setup, hook: &'a Hook) -> Vec<Self> {
        if hook.command().is_none() || hook.is_ours() {
            return Vec::new();
        }
        let mut all = vec![Self { hook, text: hook.action(), script: None }];
        if let Some(script) = Script::of(setup, hook).filter(|script| script.text.len() <= LONGEST_SCRIPT) {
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
        match &self.script {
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
