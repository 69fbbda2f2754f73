//! Faults in a command line that will break it one day, or that hide its result.

use super::{Level, script, skipped, start};
use crate::agent::claude::client::Version;
use crate::agent::claude::places::Owner;
use crate::doctor::code::Script;
use crate::doctor::hook_program::HookProgram;
use crate::doctor::report::{Finding, Hook, Report, below};
use crate::doctor::{Setup, events};
use crate::parse::shell::{Join, Part, Word};
use crate::support::text;

rules! {
    ["The command starts, but is fragile"]
    WRONG_EVENT "wrong-event" Warning
        "There is no Stop hook, but a script named for Stop, or one that blocks at SubagentStop, runs at another event."
        "the main agent is never sent back when it stops"
        "register the hook for `Stop` as well";
    RESULT_SWALLOWED "result-swallowed" Warning
        "The script can block, but the command line hides its result: `|| true`, a pipe, a later command, `&` or a redirection."
        "the client never sees the exit code or the JSON"
        "let the script be the whole command";
    RELATIVE_PATH "relative-path" Warning
        "The script's path is relative."
        "hooks run in the agent's current folder, so it breaks after a `cd`"
        "begin the path with \"$CLAUDE_PROJECT_DIR\"/";
    TIMEOUT_IN_MILLISECONDS "timeout-in-milliseconds" Warning
        "`timeout` looks like milliseconds, but it is in seconds."
        "a hook that hangs holds the session that long"
        "divide it by 1000";
    PINNED_PATH "version-pinned-path" Warning
        "The command's path holds a version number or a build folder."
        "it breaks at the next upgrade or clean build"
        "use the program's name, or a path that stays";
    BACKSLASHES "backslash-path" Warning
        "The command has a Windows path with backslashes, outside quotes."
        "Git Bash drops the backslashes"
        "write the path with forward slashes";
}

pub fn examine(setup: &Setup, report: &mut Report) {
    let has_stop_hook = report.hooks.iter().any(|hook| hook.event == events::STOP);
    // The guard's entries share one command, so its faults are reported at its Stop entry.
    let is_reported_at_stop = |hook: &Hook| hook.is_ours() && hook.event != events::STOP && has_stop_hook;
    for index in 0..report.hooks.len() {
        let hook = report.hooks[index].clone();
        if hook.source.is_none() || is_reported_at_stop(&hook) {
            continue;
        }
        let programs = HookProgram::all(setup, &hook);
        let script = Script::of(setup, &hook);
        let mut findings = start::faults(setup, &hook, &programs);
        if let Some(fault) = findings.first().filter(|fault| fault.level == Level::Error) {
            let finding = report.add(fault.clone());
            report.hooks[index].stopped_by.push(finding);
        }
        // These do no harm today. Only a Stop hook is worth a warning then, since it fails unseen.
        let harmless = if hook.event.is_stop() { Level::Warning } else { Level::Note };
        if findings.iter().all(|finding| finding.rule != start::UNQUOTED_PATH) {
            findings.extend(start::unquoted_variable(&hook).map(|finding| finding.at_most(harmless)));
        }
        findings.extend(skipped::examine(setup, &hook));
        findings.extend(programs.iter().flat_map(|program| fragile(&hook, program)));
        findings.extend(script.as_ref().and_then(|script| result_swallowed(&hook, script)));
        findings.extend(in_milliseconds(setup, &hook).map(|finding| finding.at_most(harmless)));
        findings.extend(script::syntax(setup, &hook, script.as_ref()));
        if !has_stop_hook {
            findings.extend(meant_for_stop(setup, &hook, script.as_ref()));
        }
        report.add_all(findings);
    }
    let guards: Vec<_> =
        report.hooks.iter().filter(|hook| hook.is_ours() && hook.event == events::STOP).cloned().collect();
    for hook in report.hooks.iter_mut().filter(|hook| is_reported_at_stop(hook)) {
        let same = guards.iter().find(|guard| guard.source == hook.source);
        hook.stopped_by = same.map(|guard| guard.stopped_by.clone()).unwrap_or_default();
    }
}

/// With no Stop hook at all, one that is named for Stop, or that blocks only subagents, was probably meant as one.
fn meant_for_stop(setup: &Setup, hook: &Hook, script: Option<&Script>) -> Option<Finding> {
    let name = script.and_then(|script| script.path.file_name()).unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    let is_named_so = name.split(|c: char| !c.is_alphabetic()).any(|word| word == "stop");
    let blocks_subagents =
        hook.event == events::SUBAGENT_STOP && hook.matcher.is_empty() && script::means_to_block(setup, hook);
    let is_deliberate = ["agent", "fail", "session"].iter().any(|word| name.contains(word));
    if is_deliberate || !(is_named_so || blocks_subagents) || !matches!(hook.owner, Owner::Scope(_)) {
        return None;
    }
    let message = format!("there is a {} hook, but no Stop hook", hook.event_name());
    Some(setup.source_of(hook)?.fault_at(WRONG_EVENT, hook.pointer.get(..2)?, message))
}

fn fragile(hook: &Hook, invocation: &HookProgram) -> Vec<Finding> {
    let line = hook.command().unwrap_or_default();
    let mut findings = Vec::new();
    let has_backslashes = |word: &Word| {
        let mut unquoted = line[word.span.clone()].split(['"', '\'']).step_by(2);
        unquoted.any(|text| {
            text.split('\\').skip(1).any(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '.'))
        })
    };
    let is_relative = |path: &&str| !path.starts_with(['/', '~', '$']) && !path.contains(':');
    if invocation.program_and_script().chain(invocation.args.first()).any(has_backslashes) {
        findings.push(hook.fault(BACKSLASHES, "the path has backslashes outside quotes"));
    } else if !invocation.moved
        && let Some(path) = invocation.file_word().and_then(Word::literal).filter(is_relative)
    {
        findings.push(hook.fault(RELATIVE_PATH, format!("`{path}` is a relative path")));
    }
    let mut parts = invocation.program_and_script().flat_map(|word| &word.parts);
    if let Some(folder) = parts.find_map(pinned_folder) {
        findings.push(hook.fault(PINNED_PATH, format!("the path goes through `{folder}`")));
    }
    findings
}

/// Whether the command line hides the exit code or the output with which its script would block.
fn result_swallowed(hook: &Hook, Script { text, invocation, .. }: &Script) -> Option<Finding> {
    let by_code = text.contains("exit 2") || text.contains("exit(2)");
    let by_json = text.contains("decision") || text.contains("permissionDecision");
    let is_redirected =
        invocation.redirects.iter().any(|(operator, _)| operator.contains('>') && !operator.starts_with('2'));
    let loses_json = by_json && is_redirected;
    let passes_it_on = invocation
        .rest
        .iter()
        .any(|simple| simple.program() == Some("exit") && !simple.literal_args().eq(["0"]));
    let next = invocation.rest.iter().map(|simple| simple.join).find(|join| *join != Join::And);
    let (matters, message) = match if passes_it_on { None } else { next } {
        Some(Join::Background) => (by_code || by_json, "the script is sent to the background"),
        Some(Join::Pipe) => (by_code || loses_json, "a pipe replaces the script's exit code"),
        Some(_) => (by_code || loses_json, "a later command replaces the script's exit code"),
        None => (loses_json, "the script's output is redirected"),
    };
    (matters && hook.event.can_block()).then(|| hook.fault(RESULT_SWALLOWED, message))
}

fn pinned_folder(part: &Part) -> Option<&str> {
    let Part::Text(path) = part else { return None };
    let is_version = |folder: &&str| folder.split('.').count() > 2 && Version::find(folder).is_some();
    ["target/debug", "target/release"]
        .into_iter()
        .find(|folder| path.contains(folder))
        .or_else(|| path.rsplit('/').skip(1).find(is_version))
}

fn in_milliseconds(setup: &Setup, hook: &Hook) -> Option<Finding> {
    let timeout = hook.node.get("timeout")?.as_f64()?;
    // Half an hour and an hour are plausible as seconds; round thousands are not.
    if !(timeout > 7_200.0 || (timeout >= 1_000.0 && timeout % 500.0 == 0.0)) {
        return None;
    }
    let length = text::duration(std::time::Duration::try_from_secs_f64(timeout).ok()?);
    let message = format!("a timeout of {timeout} is {length}");
    Some(setup.source_of(hook)?.fault_at(TIMEOUT_IN_MILLISECONDS, &below(&hook.pointer, "timeout"), message))
}
