//! The checks that a shell line runs, and what becomes of their failures.

use std::collections::HashSet;

use super::super::options;
use super::read::{Line, Script};
use crate::parse::output::{self, Purpose};
use crate::parse::shell::{self, Simple};

/// A command that runs tests, a linter or a type checker.
pub struct Command {
    pub line: usize,
    pub text: String,
    pub runs_tests: bool,
    /// What makes its failure not count, such as `|| true`.
    pub excuse: Option<String>,
    pub exclusions: Vec<String>,
    pub strict_options: Vec<&'static str>,
}

pub fn checks(line: &Line) -> Vec<Command> {
    let all = shell::split(&line.text);
    let mut found = Vec::new();
    let mut excuse = None;
    // Backwards, since an excuse covers the commands before it.
    for (at, simple) in all.iter().enumerate().rev() {
        let (before, text) = place(&line.text, simple);
        let purposes = output::purposes(text);
        if purposes.iter().any(|purpose| *purpose != Purpose::Build) {
            let args: Vec<_> = simple.literal_args().collect();
            found.push(Command {
                line: line.number,
                text: text.to_owned(),
                runs_tests: purposes.contains(&Purpose::Tests),
                excuse: excuse.clone().or(line.excuse.map(str::to_owned)),
                exclusions: options::exclusions(&args),
                strict_options: options::strict(&args),
            });
        }
        let opens_group = before.trim_end().ends_with(['(', '{']);
        let is_last = at + 1 == all.len();
        let succeeds = matches!(text, "true" | ":" | "exit 0" | "/bin/true");
        let only_remarks = simple.program() == Some("echo") && simple.redirects.is_empty() && is_last;
        excuse = match simple.after.as_str() {
            _ if opens_group => None,
            "||" if succeeds => Some(format!("|| {text}")),
            "||" if only_remarks => Some("|| echo".to_owned()),
            ";" if succeeds && is_last => Some(format!("; {text}")),
            // It is the search that may find nothing.
            "|" if simple.program() == Some("grep") => None,
            "&&" | "|" => excuse,
            _ => None,
        };
    }
    found.reverse();
    found
}

/// Whether the script ends, with success, before it has started any program that does work.
pub fn does_nothing(script: &Script) -> bool {
    for simple in script.lines.iter().flat_map(|line| shell::split(&line.text)) {
        match simple.program() {
            Some("exit") => return simple.literal_args().all(|code| code == "0"),
            Some("true" | ":" | "echo" | "printf" | "set" | "cd") => {}
            None if simple.words.is_empty() => {}
            _ => return false,
        }
    }
    !script.has_prerequisites
}

/// Of all its commands.
pub fn texts(script: &Script) -> HashSet<&str> {
    let mut texts = HashSet::new();
    for line in &script.lines {
        texts.extend(shell::split(&line.text).iter().map(|simple| place(&line.text, simple).1));
    }
    texts
}

/// The text before a command's words, and the words.
fn place<'a>(line: &'a str, simple: &Simple) -> (&'a str, &'a str) {
    let Some((first, last)) = simple.words.first().zip(simple.words.last()) else { return ("", "") };
    (&line[..first.span.start], &line[first.span.start..last.span.end])
}
