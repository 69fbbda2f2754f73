//! Findings from what the client recorded in recent sessions.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

const SETTINGS: &str = ".claude/settings.json";
const COMMAND: &str = r#""$CLAUDE_PROJECT_DIR"/check.sh"#;
const HOUR: Duration = Duration::from_hours(1);

fn set_hooks(sandbox: &Sandbox, handlers: &Value) {
    let hooks = json!({"PostToolUse": [{"matcher": "Bash", "hooks": handlers}]});
    sandbox.write(SETTINGS, format!("{:#}", json!({"env": {"DB_PASSWORD": "k9Xq2mZr7Tw4"}, "hooks": hooks})));
}

fn backdate(sandbox: &Sandbox, path: &str, age: Duration) {
    let file = std::fs::File::options().append(true).open(sandbox.path(path)).unwrap();
    file.set_modified(SystemTime::now() - age).unwrap();
}

/// A project whose hooks and script are a month old.
fn project(handlers: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    set_hooks(&sandbox, handlers);
    sandbox.script("check.sh", "#!/bin/sh\n");
    backdate(&sandbox, "check.sh", 720 * HOUR);
    backdate(&sandbox, SETTINGS, 720 * HOUR);
    sandbox
}

fn transcript(sandbox: &Sandbox, name: &str) -> String {
    let folder = sandbox.repo.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    format!("~/.claude/projects/{folder}/{name}.jsonl")
}

fn record(age: Duration, fields: &Value) -> String {
    let mut attachment = json!({"hookEvent": "PostToolUse", "hookName": "PostToolUse:Bash"});
    attachment.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let at = jiff::Timestamp::now() - age;
    format!("{}\n", json!({"type": "attachment", "uuid": at, "timestamp": at, "attachment": attachment}))
}

fn failure(command: &str, stderr: &str) -> Value {
    let stderr = format!("Failed with non-blocking status code: {stderr}");
    json!({"type": "hook_non_blocking_error", "command": command, "exitCode": 1, "stderr": stderr, "durationMs": 40})
}

fn warnings(sandbox: &Sandbox) -> String {
    let report = sandbox.json("stopguard doctor --json");
    let found =
        report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == "failed-recently");
    found.map(|finding| finding["message"].as_str().unwrap()).collect()
}

#[test]
fn a_failure_is_quoted_and_masked_until_the_script_or_the_command_changes() {
    let handlers = json!([{"type": "command", "command": COMMAND}]);
    let sandbox = project(&handlers);
    let failed = record(HOUR, &failure(COMMAND, "Traceback:\nKeyError: k9Xq2mZr7Tw4 was refused\nbye"));
    let too_old = record(400 * HOUR, &failure(COMMAND, "old"));
    sandbox.write(&transcript(&sandbox, "a"), format!("{too_old}{{\"torn\n{failed}"));
    sandbox.write(&transcript(&sandbox, "resumed"), &failed);
    assert_has(
        &warnings(&sandbox),
        &["failed 1 time, last 60 min ago", "KeyError: ************ was refused"],
    );

    set_hooks(&sandbox, &json!([{"type": "command", "command": format!("{COMMAND} --fixed")}]));
    assert_eq!(warnings(&sandbox), "");
    set_hooks(&sandbox, &handlers);
    assert_has(&warnings(&sandbox), &["KeyError"]);
    sandbox.ok("touch check.sh");
    assert_eq!(warnings(&sandbox), "");
}

#[test]
fn each_kind_of_record_reaches_its_hook() {
    let sandbox = project(&json!([
        {"type": "command", "command": "true 1", "statusMessage": "Linting"},
        {"type": "command", "command": "sh", "args": ["-c", "true"]},
        {"type": "command", "command": "true 2", "timeout": 5},
        {"type": "command", "command": "true 3", "async": true},
        {"type": "command", "command": COMMAND},
    ]));
    let timeout = |limit: u32| json!({"type": "hook_cancelled", "command": "true 2", "timedOut": true, "timeoutMs": limit});
    let rejected = json!({"type": "hook_non_blocking_error", "command": "true 2", "exitCode": 0, "stderr": "Bad field\n\nIts output"});
    let before_chmod = format!("sh: 1: {}: Permission denied", sandbox.path("check.sh").display());
    for (fields, expected) in [
        (failure("Linting", "no config"), "exited with 1. no config"),
        (failure("sh -c true", "No stderr output"), "exited with 1.;"),
        (rejected, "ago: Bad field;"),
        (timeout(5_000), "timed out after 5.0 s"),
        (json!({"type": "hook_cancelled"}), "the hook failed 1 time, last 60 min ago: it timed out"),
        (json!({"type": "async_hook_response", "exitCode": 3, "stderr": "offline"}), "the hook failed"),
        (json!({"type": "hook_error_during_execution", "content": "Bad shape"}), "one of the hooks at"),
        (timeout(1_000), ""),
        (json!({"type": "hook_cancelled", "command": "true 2", "timedOut": false}), ""),
        (json!({"type": "hook_blocking_error", "blockingError": {"command": "true 2"}}), ""),
        (json!({"type": "hook_cancelled", "hookName": "PostToolUse:Edit"}), ""),
        (failure(COMMAND, &before_chmod), ""),
    ] {
        sandbox.write(&transcript(&sandbox, "a"), "");
        sandbox.write(&transcript(&sandbox, "a/subagents/agent-1"), record(HOUR, &fields));
        let found = warnings(&sandbox);
        assert!(found.contains(expected) && found.is_empty() == expected.is_empty(), "{fields}: {found}");
    }
}

#[test]
fn only_the_end_of_a_long_transcript_is_read() {
    let sandbox = project(&json!([{"type": "command", "command": COMMAND}]));
    let filler = format!("{}\n", json!({"type": "other", "text": "x".repeat(1 << 16)})).repeat(257);
    let [early, late] = ["early", "late"].map(|stderr| record(HOUR, &failure(COMMAND, stderr)));
    sandbox.write(&transcript(&sandbox, "a"), early + &filler + &late);
    assert_has(&warnings(&sandbox), &["failed 1 time,", "late"]);
}

#[test]
fn the_list_of_hooks_has_their_failures_and_times() {
    let sandbox = project(&json!([{"type": "command", "command": COMMAND}]));
    let passed = |millis: u32| {
        record(2 * HOUR, &json!({"type": "hook_success", "command": COMMAND, "durationMs": millis}))
    };
    sandbox.write(
        &transcript(&sandbox, "a"),
        passed(7_000) + &passed(90) + &record(HOUR, &failure(COMMAND, "no disk")),
    );
    assert_has(&sandbox.ok("stopguard hooks"), &["3 recorded runs: usually 90 ms, at most 7.0 s", "no disk"]);
    let recent = &sandbox.json("stopguard hooks --json")["hooks"][0]["recent"];
    assert_eq!((&recent["failures"], &recent["longest_millis"]), (&json!(1), &json!(7_000)));
}

#[test]
fn an_answer_that_the_client_ignored_or_cut_is_found_in_a_recorded_success() {
    let sandbox = project(&json!([{"type": "command", "command": COMMAND}]));
    let context = |length| json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "x".repeat(length)}});
    for (stdout, expected) in [
        (json!({"additionalContext": "x"}), "runs, output-ignored"),
        (context(10_001), "runs, context-cut"),
        (context(10), "runs"),
    ] {
        let success = json!({"type": "hook_success", "command": COMMAND, "stdout": stdout.to_string()});
        sandbox.write(&transcript(&sandbox, "a"), record(HOUR, &success));
        assert_eq!(super::events::verdict(&sandbox, ""), expected);
    }
}
