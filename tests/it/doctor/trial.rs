//! `--run` treats a hook as the client does, and shows what it saw.

use serde_json::{Value, json};

use super::events::{verdict, with_hook};
use crate::support::assert_has;

const RUN: &str = "--run --yes";

fn answer(event: &str, mut fields: Value) -> String {
    fields["hookEventName"] = event.into();
    format!("echo '{}'", json!({"hookSpecificOutput": fields}))
}

#[test]
fn the_exit_code_the_time_and_the_masked_output_are_shown() {
    let sandbox = with_hook("PreToolUse", "", r#"sleep 1; seq 5; echo "sent $DB_PASSWORD" >&2"#);
    sandbox.write(".claude/settings.local.json", r#"{"env": {"DB_PASSWORD": "k9Xq2mZr7Tw4"}}"#);
    let shown = sandbox.ok("stopguard doctor --run --yes");
    assert_has(&shown, &["exit 0 after", "stdout | 3", "and 2 more lines", "stderr | sent ************"]);
    let run = &sandbox.json("stopguard doctor --run --yes --json")["hooks"][0]["run"];
    assert_eq!((&run["exit_code"], &run["stdout"]), (&json!(0), &json!("1\n2\n3\n4\n5")));
    assert!(run["millis"].as_u64() >= Some(1_000), "{run}");
}

#[test]
#[cfg(unix)]
fn a_hook_gets_sockets_and_leads_a_session_of_its_own() {
    let line = "test -S /dev/fd/0 && test -S /dev/fd/1 && test -S /dev/fd/2 && ps -o stat= -p $$ | grep -q s";
    assert_eq!(verdict(&with_hook("PreToolUse", "", line), RUN), "runs");
}

#[test]
fn a_hook_at_session_end_has_a_second_and_a_half_unless_it_asks_for_more() {
    let sandbox = with_hook("SessionEnd", "", "sleep 2");
    assert_eq!(verdict(&sandbox, RUN), "runs, timed-out");
    sandbox.ok(r#"sed -i 's/"type"/"timeout": 60, "type"/' .claude/settings.json"#);
    assert_eq!(verdict(&sandbox, RUN), "runs");
}

#[test]
fn output_is_held_to_the_clients_limits_and_shapes() {
    let (start, before, after) = ("SessionStart", "PreToolUse", "PostToolUse");
    let context = |length| answer(after, json!({"additionalContext": "x".repeat(length)}));
    let (invalid, ignored) = ("does-not-block, invalid-output", "does-not-block, output-ignored");
    for (event, command, expected) in [
        (start, format!("echo {}", "é".repeat(10_000)), "runs"),
        (start, format!("echo {}", "x".repeat(10_001)), "runs, context-cut"),
        (after, format!("echo {}", "x".repeat(10_001)), "runs"),
        (after, context(10_000), "runs"),
        (after, context(10_001), "runs, context-cut"),
        (start, answer(start, json!({"additionalContext": ["a"]})), "runs, invalid-output"),
        (
            before,
            answer(before, json!({"permissionDecision": "deny", "permissionDecisionReason": null})),
            invalid,
        ),
        (before, answer(before, json!({"updatedInput": "ls"})), invalid),
        (before, answer(before, json!({"updatedInput": {"timeout": 5}})), ignored),
        (before, answer(before, json!({"updatedInput": {"command": "ls"}})), "runs"),
        (after, answer(after, json!({"updatedToolOutput": "short"})), ignored),
        ("Stop", answer("Stop", json!({"decision": "block"})), ignored),
        ("PermissionRequest", answer("PermissionRequest", json!({"decision": "allow"})), invalid),
        (
            "PermissionRequest",
            answer("PermissionRequest", json!({"decision": {"behavior": "allow"}})),
            "runs",
        ),
        (before, "true; if then".to_owned(), "never-runs, syntax-error"),
        (before, "echo 'deploy.sh: line 3: syntax error' >&2; exit 2".to_owned(), "blocks"),
    ] {
        assert_eq!(verdict(&with_hook(event, "", &command), RUN), expected, "{event} {command:.200}");
    }
    assert_has(
        &with_hook(start, "", r#"echo '{"text": "hi"}'"#).ok("stopguard doctor --run --yes"),
        &["output-unseen"],
    );
}

#[test]
fn a_syntax_error_in_a_program_on_the_path_is_no_block() {
    let sandbox = with_hook("Stop", "", "notifier done");
    sandbox.program("notifier", "#!/bin/sh\nif then\n");
    assert_eq!(verdict(&sandbox, RUN), "never-runs, syntax-error");
}

#[test]
fn a_stop_hook_that_only_notifies_gets_no_warning() {
    assert_eq!(verdict(&with_hook("Stop", "", "touch ~/done"), RUN), "does-not-block");
}
