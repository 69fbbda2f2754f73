//! What the doctor can't judge, and says so.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::doctor::Setup;
use crate::doctor::events::Matches;
use crate::doctor::report::{Finding, Hook, Report, Verdict};
use crate::support::sys::Env;
use crate::support::text;

rules! {
    ["What the doctor can't judge"]
    NOT_EXAMINED "not-examined" Note
        "There is policy from a server, a matcher names an agent or an MCP tool that may not exist, or `--run` can't start a hook."
        "a verdict may be too hopeful"
        "";
}

/// Where the client keeps a copy of the policy that it gets from a server.
pub fn server_policy(env: &Env) -> PathBuf {
    env.claude_dir.join("remote-settings.json")
}

pub fn examine(setup: &Setup, report: &mut Report) {
    let policy = server_policy(setup.env);
    if crate::agent::hooks_file::read(&policy).is_some_and(|root| !root.children().is_empty()) {
        let place = setup.env.short(&policy);
        let message = format!(
            "your organisation's policy in {place} may add or switch off hooks, and was not examined"
        );
        report.add(Finding::new(NOT_EXAMINED, Some(&policy), message));
    }
    let can_run = report.hooks.iter().filter(|hook| hook.verdict() != Verdict::NeverRuns);
    let matchers: BTreeSet<_> =
        can_run.filter(|hook| has_own_names(hook)).map(|hook| hook.matcher.as_str()).collect();
    if !matchers.is_empty() {
        let list = text::one_line(&Vec::from_iter(matchers).join(", "), 200);
        let message = format!("the doctor can't tell whether the names in these matchers exist: {list}");
        report.add(Finding::new(NOT_EXAMINED, None, message));
    }
}

/// Whether its matcher names the user's own things, such as an agent or a tool of an MCP server.
fn has_own_names(hook: &Hook) -> bool {
    match hook.event.matches {
        Matches::AnyName => hook.matcher.contains(char::is_alphanumeric),
        Matches::ToolName => {
            hook.matcher.split("mcp__").skip(1).any(|rest| rest.starts_with(char::is_alphanumeric))
        }
        Matches::Nothing | Matches::OneOf(..) | Matches::FileName => false,
    }
}
