//! The doctor on events other than Stop, and on hooks outside settings.

use serde_json::{Value, json};

use super::rules::diagnosis;
use crate::support::{Sandbox, assert_has};

const SETTINGS: &str = ".claude/settings.json";
const MANIFEST: &str = ".claude/skills/p/.claude-plugin/plugin.json";

pub fn events(event: &str, matcher: &str, command: &str) -> Value {
    json!({event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]})
}

pub fn with_hook(event: &str, matcher: &str, command: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, format!("{:#}", json!({"hooks": events(event, matcher, command)})));
    sandbox
}

pub fn verdict(sandbox: &Sandbox, flags: &str) -> String {
    diagnosis(sandbox, &format!("stopguard doctor --json {flags}")).replace(" in settings.json", "")
}

#[test]
fn a_hook_of_any_event_is_examined() {
    for (event, matcher, command, expected) in [
        ("PostToolUse", "Edit|Write", "true", "runs"),
        ("PostToolUse", "", "ls $CLAUDE_PROJECT_DIR", "runs"),
        ("SubagentStop", "", "true", "runs"),
        ("SessionEnd", "", "echo stop", "runs"),
        ("PreToolUse", "Bash", "~/gone.sh", "never-runs, script-missing"),
        ("PostToolUSe", "", "true", "never-runs, unknown-event"),
        ("BeforeCommit", "", "true", "never-runs, unknown-event"),
        ("SessionStart", "start", "true", "never-runs, matcher-matches-nothing"),
    ] {
        assert_eq!(verdict(&with_hook(event, matcher, command), ""), expected, "{event} {matcher} {command}");
    }
    let sandbox = with_hook("PreToolUse", "Bash", "sh ~/gone.sh");
    assert_has(&sandbox.refused("stopguard doctor"), &["block every time"]);
    let asks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "prompt", "prompt": "Ready?"}]}]}});
    sandbox.write(SETTINGS, asks.to_string());
    assert_eq!(verdict(&sandbox, ""), "never-runs, type-unsupported");
}

#[test]
fn a_listed_hook_shows_no_word_of_a_passphrase() {
    let shown = with_hook("SessionEnd", "", "PASSWORD='open sesame' true").ok("stopguard doctor");
    assert!(shown.contains("PASSWORD") && !shown.contains("sesame"), "{shown}");
}

#[test]
fn an_answer_is_read_by_its_event() {
    let specific = |event: &str, field: &str| {
        format!(r#"echo '{{"hookSpecificOutput": {{"hookEventName": "{event}", {field}}}}}'"#)
    };
    let deny = r#""permissionDecision": "deny""#;
    for (event, command, expected) in [
        ("PreToolUse", "grep -q 'tool_name\":\"Bash'".to_owned(), "runs"),
        ("PreToolUse", specific("PreToolUse", deny), "blocks"),
        ("PreToolUse", "exit 1".into(), "does-not-block, wrong-exit-code"),
        ("PreToolUse", format!("echo '{{{deny}}}'"), "does-not-block, output-ignored"),
        ("PreToolUse", specific("PostToolUse", deny), "does-not-block, invalid-output"),
        ("PostToolUse", specific("PostToolUse", deny), "does-not-block, output-ignored"),
        ("PermissionRequest", "exit 2".into(), "does-not-block, output-ignored"),
        ("SessionStart", "exit 2".into(), "runs, output-ignored"),
        ("SessionStart", "echo Record each decision".into(), "runs"),
        ("UserPromptSubmit", specific("UserPromptSubmit", r#""additionalContext": "a""#), "runs"),
        ("WorktreeRemove", "exit 1".into(), "runs"),
    ] {
        assert_eq!(verdict(&with_hook(event, "", &command), "--run --yes"), expected, "{event} {command}");
    }
}

#[test]
fn fix_corrects_a_misspelled_event_and_its_matcher() {
    let mut filtered = events("PreToolUse", "Bash", "true");
    filtered["PreToolUse"][0]["hooks"][0]["if"] = "Bash(git push:*)".into();
    for (event, matcher, expected) in [
        ("post_tool_use", "edit|write", events("PostToolUse", "Edit|Write", "true")),
        ("PreToolUse", "mcp__db", events("PreToolUse", "mcp__db__.*", "true")),
        ("PreToolUse", "Bash(git push:*)", filtered),
        ("PostToolUsed", "Edit", events("PostToolUsed", "Edit", "true")),
    ] {
        let sandbox = with_hook(event, matcher, "true");
        sandbox.run("stopguard doctor --fix --yes");
        assert_eq!(serde_json::from_str::<Value>(&sandbox.read(SETTINGS)).unwrap()["hooks"], expected);
    }
}

#[test]
fn hooks_are_found_in_manifests_and_front_matter() {
    let good = events("Stop", "", r#"sh "${CLAUDE_PLUGIN_ROOT}/a.sh" "${CLAUDE_PLUGIN_DATA}""#);
    let page = |event: &str| {
        format!(
            "---\ndescription: For: all\nhooks:\n  {event}:\n    - hooks:\n        - {{type: command, command: 'true'}}\n---\n"
        )
    };
    for (path, content, expected) in [
        (MANIFEST, json!({"hooks": good}).to_string(), "runs"),
        (MANIFEST, json!({"hooks": ["./more.json"]}).to_string(), "runs"),
        (MANIFEST, json!({"hooks": "more.json"}).to_string(), "never-runs, invalid-manifest in plugin.json"),
        (MANIFEST, json!({"hooks": "./gone.json"}).to_string(), "none, unreadable-file in plugin.json"),
        (MANIFEST, "{\"hooks\": ".into(), "none, invalid-json in plugin.json"),
        (".claude/skills/s/SKILL.md", page("PreToolUse"), "runs"),
        ("~/.claude/agents/team/a.md", page("stop"), "never-runs, unknown-event in a.md"),
        (".claude/commands/c.md", page("[Stop"), "none, invalid-json in c.md"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(".claude/skills/p/more.json", json!({"hooks": good}).to_string());
        sandbox.write(".claude/skills/p/a.sh", "true");
        sandbox.write(path, &content);
        assert_eq!(verdict(&sandbox, "--fix --yes"), expected, "{content}");
        assert_eq!(sandbox.read(path), content);
    }
}

#[test]
fn a_bad_manifest_is_an_error_whichever_of_its_files_has_the_hooks() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/skills/p/hooks/hooks.json", "{}");
    sandbox.write(".claude/skills/p/more.json", json!({"hooks": events("Stop", "", "true")}).to_string());
    sandbox.write(MANIFEST, r#"{"hooks": "more.json"}"#);
    assert_has(&sandbox.refused("stopguard doctor"), &["error[invalid-manifest]"]);
}

#[test]
fn a_plugin_that_managed_settings_force_on_runs_where_no_other_hook_does() {
    let sandbox = Sandbox::new();
    sandbox.write("~/p/hooks/hooks.json", json!({"hooks": events("Stop", "", "true")}).to_string());
    let installed = json!({"plugins": {"p@m": [{"installPath": sandbox.path("~/p")}]}});
    sandbox.write("~/.claude/plugins/installed_plugins.json", installed.to_string());
    sandbox.write(SETTINGS, r#"{"enabledPlugins": {"p@m": true}}"#);
    let policy = "../managed/managed-settings.json";
    sandbox.write(policy, r#"{"allowManagedHooksOnly": true}"#);
    assert_eq!(verdict(&sandbox, ""), "never-runs, managed-hooks-only in managed-settings.json");
    sandbox.write(policy, r#"{"allowManagedHooksOnly": true, "enabledPlugins": {"p@m": true}}"#);
    assert_eq!(verdict(&sandbox, ""), "runs");
}

#[test]
fn a_powershell_line_is_not_read_as_a_posix_one() {
    let sandbox = Sandbox::new();
    let handler =
        json!({"type": "command", "shell": "powershell", "command": "Write-Output $env:CLAUDE_PROJECT_DIR"});
    sandbox.write(SETTINGS, json!({"hooks": {"Stop": [{"hooks": [handler]}]}}).to_string());
    assert_eq!(verdict(&sandbox, ""), "never-runs, program-missing");
    sandbox.program("pwsh", "#!/bin/sh\n");
    assert_eq!(verdict(&sandbox, ""), "runs");
}
