//! Takes a line apart into the recipes that it calls, so that each can be judged and run alone.

use super::ecosystems::node;
use super::follow::{self, Follower};
use super::recipes::{Call, Spread, Tool};
use super::tree::Folder;
use super::{names, script};
use crate::parse::command::Effect;
use crate::parse::shell;

#[derive(Default)]
pub struct Parts<'a> {
    /// Each line with the folder that it runs in.
    pub calls: Vec<(Folder<'a>, String)>,
    /// The whole does more than to run these, each in another folder.
    does_more: bool,
    /// The whole also does work of its own.
    has_other_steps: bool,
}

impl<'a> Parts<'a> {
    pub fn of(follower: &Follower, start: &Folder<'a>, line: &str) -> Self {
        let mut parts = Self::default();
        let Some(step) = script::steps(start, line).into_iter().next() else { return parts };
        let Some(call) = follow::call_in(&step) else { return parts };
        parts.does_more =
            !step.invocation.written.assignments.is_empty() || step.invocation.layers().count() > 1;
        for folder in &call.folders {
            for name in &call.names {
                let Some(lines) = follower.lines(&call, folder, name) else { continue };
                if call.spread == Spread::Here && call.names.len() == 1 {
                    parts.add_calls_in(folder, &lines);
                } else {
                    parts.does_more |= call.spread != Spread::Enters || name.ends_with('*');
                    parts.calls.push((folder.clone(), call_alone(&call, folder, name)));
                }
            }
        }
        // Of several that run tests, the first is picked. A script may start with a special suite.
        let name = |line: &str| line.rsplit(' ').next().unwrap_or_default().to_owned();
        if parts.does_more {
            parts.calls.retain(|(_, line)| !names::is_for_live_tests(&name(line)));
        }
        parts.calls.sort_by_key(|(_, line)| !names::is_usual(&name(line)));
        parts
    }

    /// Whether running each part in its folder does the same as the whole.
    pub fn only_enter_packages(&self) -> bool {
        !self.does_more && !self.calls.is_empty()
    }

    pub fn are_all_of_it(&self) -> bool {
        !self.has_other_steps && !self.calls.is_empty()
    }

    fn add_calls_in(&mut self, folder: &Folder<'a>, lines: &[String]) {
        for step in lines.iter().flat_map(|line| script::steps(folder, line)) {
            let words = step.words();
            let is_plain = !step.invocation.is_nested
                && step.invocation.written.assignments.is_empty()
                && step.invocation.written.redirects.is_empty()
                && step.invocation.written.words.iter().all(|word| word.literal().is_some());
            match step.start.and_then(|there| Some((Call::parse(&there, &words)?, there))) {
                Some((call, there)) if is_plain => {
                    self.does_more |= call.spread != Spread::Enters && there.path == folder.path;
                    self.calls.push((there, shell::join(&words)));
                }
                _ => {
                    self.does_more = true;
                    self.has_other_steps |= step.invocation.effect() != Effect::Reads;
                }
            }
        }
    }
}

fn call_alone(call: &Call, folder: &Folder, name: &str) -> String {
    let line = call.tool.line(folder, name);
    if call.arguments.is_empty() {
        return line;
    }
    let dashes = if call.tool == Tool::Node && node::manager(folder) == "npm" { " --" } else { "" };
    format!("{line}{dashes} {}", shell::join(&call.arguments))
}
