//! Searches the code of every hook for things that a hook doesn't have.

use super::{fields, matcher, start, variables};
use crate::agent::claude::client::Version;
use crate::doctor::Setup;
use crate::doctor::code::Code;
use crate::doctor::report::{Finding, Hook, Report};

rules! {
    ["The hook opens a device that it doesn't have"]
    NO_TERMINAL "no-terminal" Warning
        "The hook uses `/dev/tty`, but the client starts hooks without a terminal."
        "it can neither ask the user nor write to the screen"
        "print JSON with `systemMessage` for a text, or with `terminalSequence` for a bell or a title";
    STREAM_IS_A_SOCKET "stream-is-a-socket" Warning
        "The hook opens `/dev/stdin`, `/dev/stdout` or `/dev/stderr`. The client gives it sockets, and Linux can't open those by name."
        "that step fails with \"No such device or address\", though it works in a terminal"
        "use the stream itself, as in `$(cat)`, `>&2` or `readFileSync(0)`";
}

pub fn examine(setup: &Setup, report: &mut Report) {
    let loaded = report.hooks.iter().filter(|hook| hook.is_loaded());
    let codes: Vec<_> = loaded.flat_map(|hook| Code::all(setup, hook)).collect();
    let mut findings = variables::not_expanded(setup, &codes);
    findings.extend(matcher::unwatched_files(setup, &codes));
    for code in &codes {
        // One script may serve several events, and take from each what that one has.
        let users: Vec<&Hook> =
            codes.iter().filter(|other| other.text == code.text).map(|other| other.hook).collect();
        let is_first_user = std::ptr::eq(users[0], code.hook);
        if code.is_script() && !is_first_user {
            continue;
        }
        let is_unexpanded = |finding: &Finding| {
            finding.rule == start::UNEXPANDED && finding.location.as_ref() == Some(&code.hook.location)
        };
        if !report.findings.iter().any(is_unexpanded) {
            findings.extend(variables::never_set(setup, code, &users));
        }
        findings.extend(fields::examine(code, &users.iter().map(|hook| hook.event).collect::<Vec<_>>()));
        findings.extend(devices(setup, code));
    }
    report.add_all(findings);
}

fn devices(setup: &Setup, code: &Code) -> Vec<Finding> {
    let mut findings = Vec::new();
    let has_a_way_round = code.has(r"terminalSequence|-o ?tty|pane_tty");
    if setup.version >= Version::EXEC_FORM
        && !has_a_way_round
        && let Some(found) = code.find(r"/dev/tty(?![\w$*{])").first()
    {
        findings.push(code.fault(NO_TERMINAL, found.span.clone(), "a hook can't open /dev/tty"));
    }
    // awk has its own meaning for these names, and it writes them in quotes.
    let opened = code.find(r#"(?:[<>] ?|\b(?:cat|tee|tee -a) |(?:open|Sync|readFile|Stream)\(["'])(/dev/std(?:in|out|err))\b(?![^\n]*\|\| *cat\b)"#);
    if std::env::consts::OS == "linux"
        && let Some(found) = opened.first()
    {
        let message = format!("a hook can't open {}", found.text);
        findings.push(code.fault(STREAM_IS_A_SOCKET, found.span.clone(), message));
    }
    findings
}
