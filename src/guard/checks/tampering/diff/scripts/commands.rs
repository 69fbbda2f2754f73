//! The checks that a script runs, and what becomes of their failures.

use std::collections::HashSet;

use super::super::options;
use crate::parse::command::{self, Invocation, Purpose};
use crate::parse::scripts::Script;
use crate::parse::shell::Word;

/// A command that runs tests, a linter or a type checker.
pub struct Command {
    pub text: String,
    pub runs_tests: bool,
    /// What makes its failure not count, such as `|| true`.
    pub excuse: Option<String>,
    pub exclusions: Vec<String>,
    pub strict_options: Vec<&'static str>,
}

pub fn checks(script: &Script) -> Vec<Command> {
    let mut found = Vec::new();
    for line in &script.lines {
        for invocation in command::read(&line.text) {
            let purposes = invocation.purposes();
            if purposes.iter().all(|purpose| *purpose == Purpose::Build) {
                continue;
            }
            let args: Vec<_> = invocation.args.iter().map(String::as_str).collect();
            // A later `wait` may collect the result of a run in the background.
            let excuse = invocation.excuse.clone().filter(|excuse| excuse != "&");
            found.push(Command {
                text: text(&invocation),
                runs_tests: purposes.contains(&Purpose::Tests),
                excuse: excuse.or(line.excuse.map(str::to_owned)),
                exclusions: options::exclusions(&args),
                strict_options: options::strict(&args),
            });
        }
    }
    found
}

/// Whether the script ends, with success, before it has started any program that does work.
pub fn does_nothing(script: &Script) -> bool {
    for invocation in invocations(script) {
        match invocation.program.as_str() {
            "exit" => return invocation.args.iter().all(|code| code == "0"),
            "true" | ":" | "echo" | "printf" | "set" | "cd" => {}
            _ if invocation.words().is_empty() => {}
            _ => return false,
        }
    }
    script.needs.is_empty()
}

/// Of all its commands.
pub fn texts(script: &Script) -> HashSet<String> {
    invocations(script).map(|invocation| text(&invocation)).collect()
}

fn invocations(script: &Script) -> impl Iterator<Item = Invocation> {
    script.lines.iter().flat_map(|line| command::read(&line.text))
}

fn text(invocation: &Invocation) -> String {
    invocation.written.words.iter().map(Word::text).collect::<Vec<_>>().join(" ")
}
