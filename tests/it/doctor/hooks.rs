//! `stopguard hooks`: disabling, enabling and testing one hook.

use serde_json::{Value, json};

use super::events::with_hook;
use crate::support::{Sandbox, assert_has, sha256};

const SETTINGS: &str = ".claude/settings.json";
/// Odd spacing, a mark, CRLF, a copy of a hook, and a group with only one.
const ORIGINAL: &str = "\u{feff}{\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [ {\"hooks\": [ {\"type\":\"command\",\"command\":\"echo one\"} ]} ],\r\n\
    \t\t\"PreToolUse\": [{\"matcher\": \"Bash\", \"hooks\": [\r\n\t\t\t{\"type\": \"command\",  \"command\": \"echo tw\\u006f\"},\r\n\
    \t\t\t{\"type\": \"command\", \"command\": \"echo copy\"} , {\"type\": \"command\", \"command\": \"echo copy\"}]}]\r\n\t}\r\n}";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, ORIGINAL);
    sandbox
}

/// One field of each hook that is enabled, or of each that is disabled.
fn listed(sandbox: &Sandbox, field: &str, enabled: bool) -> Vec<String> {
    let list = sandbox.json("stopguard hooks --json");
    let hooks = list["hooks"].as_array().unwrap().iter().filter(|hook| hook["enabled"] == enabled);
    hooks.map(|hook| hook[field].as_str().unwrap().to_owned()).collect()
}

#[test]
fn hooks_come_back_byte_for_byte_in_any_order() {
    let sandbox = project();
    let ids = listed(&sandbox, "id", true);
    for (off, on) in [([0, 1, 2, 3], [0, 1, 2, 3]), ([2, 0, 3, 1], [3, 1, 0, 2])] {
        for (done, index) in off.into_iter().enumerate() {
            sandbox.ok(&format!("stopguard hooks disable {}", ids[index]));
            assert_eq!(sandbox.read(SETTINGS).matches("echo").count(), 3 - done);
        }
        assert_eq!(listed(&sandbox, "id", false), ids);
        for index in on {
            sandbox.ok(&format!("stopguard hooks enable {}", ids[index]));
        }
        assert_eq!(
            (sandbox.read(SETTINGS).as_str(), sandbox.tree("$STATE/disabled-hooks").len()),
            (ORIGINAL, 1)
        );
    }
}

#[test]
fn a_hook_comes_back_into_a_file_that_has_changed() {
    let two = json!({"type": "command", "command": "echo two"});
    let group = |matcher: &str, handlers: Value| json!({"matcher": matcher, "hooks": handlers});
    let (own, mine) = (group("Bash", json!([two])), json!({"type": "command", "command": "mine"}));
    let events = |groups: Value| json!({"hooks": {"PreToolUse": groups}});
    for (changed, expected) in [
        (json!({"model": "opus"}), json!({"model": "opus", "hooks": {"PreToolUse": [own]}})),
        (events(json!([group("Bash", json!([mine]))])), events(json!([group("Bash", json!([mine, two]))]))),
        (events(json!([group("Edit", json!([mine]))])), events(json!([group("Edit", json!([mine])), own]))),
        (events(json!([own])), events(json!([own]))),
    ] {
        let sandbox = project();
        sandbox.ok("stopguard hooks disable two");
        sandbox.write(SETTINGS, changed.to_string());
        sandbox.ok("stopguard hooks enable two");
        assert_eq!(sandbox.read(SETTINGS), expected.to_string());
    }
}

#[test]
fn a_kill_between_the_two_writes_neither_loses_nor_doubles_a_hook() {
    let sandbox = project();
    sandbox.ok("stopguard hooks disable one");
    // Both commands pass through this state: the hook is in the record, and in the file.
    sandbox.write(SETTINGS, ORIGINAL);
    assert_eq!(listed(&sandbox, "id", false), [""; 0]);
    sandbox.ok("stopguard hooks disable one && stopguard hooks enable one");
    assert_eq!(sandbox.read(SETTINGS), ORIGINAL);
}

#[test]
fn a_purge_puts_disabled_hooks_back_or_removes_nothing() {
    let sandbox = project();
    sandbox
        .ok("stopguard init --yes --no-verify && stopguard hooks disable two && stopguard upgrade --refresh");
    let purge = "stopguard -C ~ uninstall --all --purge --yes";
    let installed = sandbox.read(SETTINGS);
    assert_has(&sandbox.ok(&format!("{purge} --dry-run")), &["gets 1 disabled hook back"]);
    sandbox.ok("stopguard init --yes --no-verify --scope user");
    sandbox.write(SETTINGS, "{,");
    sandbox.refused(purge);
    assert_eq!(listed(&sandbox, "command", false), ["echo two"]);
    sandbox.write(SETTINGS, installed);
    sandbox.ok(purge);
    assert_eq!((sandbox.read(SETTINGS).as_str(), sandbox.exists("$STATE")), (ORIGINAL, false));
}

#[test]
fn a_purge_neither_doubles_a_hook_that_came_back_changed_nor_restores_a_deleted_project() {
    let sandbox = project();
    sandbox.ok("cp -R . ../gone && stopguard -C ../gone hooks disable one && rm -rf ../gone");
    sandbox.ok("stopguard hooks disable one");
    let changed = ORIGINAL.replace(r#""echo one""#, r#""echo one","timeout":5"#);
    sandbox.write(SETTINGS, &changed);
    sandbox.ok("stopguard uninstall --all --purge --yes");
    assert_eq!((sandbox.read(SETTINGS), sandbox.exists("../gone")), (changed, false));
}

#[test]
fn a_record_of_format_1_opens_whole_and_a_damaged_one_is_kept() {
    let sandbox = Sandbox::new();
    let whole = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;
    let file = sandbox.path(SETTINGS);
    let record = format!("$STATE/disabled-hooks/{}.json", &sha256(file.to_str().unwrap())[..32]);
    sandbox.write(SETTINGS, r#"{"hooks": {}}"#);
    sandbox.write(&record, "{");
    assert_has(&sandbox.refused("stopguard uninstall --all --purge --yes"), &["holds disabled hooks"]);
    let hooks = json!({"0123abcd": ["hooks", "Stop", "0", "hooks", "0"]});
    sandbox.write(&record, json!({"version": 1, "file": file, "whole": whole, "hooks": hooks}).to_string());
    sandbox.ok("stopguard hooks enable 0123abcd");
    assert_eq!(sandbox.read(SETTINGS), whole);
}

#[test]
fn a_hook_that_cannot_be_disabled_gets_advice_that_works() {
    let sandbox = project();
    sandbox.ok("stopguard init --yes --no-verify");
    let stop = |command: &str| json!({"Stop": [{"hooks": [{"type": "command", "command": command}]}]});
    sandbox.write("../managed/managed-settings.json", json!({"hooks": stop("echo policy")}).to_string());
    sandbox.write(
        ".claude/skills/p/.claude-plugin/plugin.json",
        json!({"name": "p", "hooks": stop("echo plugin")}).to_string(),
    );
    let before = sandbox.tree(".claude");
    let own = listed(&sandbox, "id", true)[1].clone();
    for (hook, advice) in [
        ("policy", "your administrator"),
        ("plugin", "claude plugin disable p@skills-dir"),
        (&own, "stopguard pause"),
        ("copy", "2 hooks have `copy`"),
        ("nothing", "no hook has"),
    ] {
        assert_has(&sandbox.refused(&format!("stopguard hooks disable {hook}")), &[advice]);
    }
    assert_eq!(sandbox.tree(".claude"), before);
}

#[test]
fn one_hook_is_tested_with_the_fields_of_a_file() {
    let sandbox =
        with_hook("PreToolUse", "", "tee ~/payload | grep -q 'rm -r' || exit 0; echo no >&2; exit 2");
    sandbox.program("tee", "#!/bin/sh\ncat > \"$1\"; cat \"$1\"\n");
    sandbox.write(".claude/settings.local.json", ORIGINAL.replace("echo one", "touch ~/ran"));
    assert_has(&sandbox.ok("stopguard hooks test payload"), &["runs", "exit 0"]);
    sandbox.write("p.json", r#"{"tool_input": {"command": "rm -r a"}}"#);
    assert_has(
        &sandbox.ok("stopguard hooks test payload --payload p.json"),
        &["blocks", "exit 2", "stderr | no"],
    );
    assert_has(&sandbox.read("~/payload"), &[r#""tool_name":"Bash""#, "session_id"]);
    sandbox.ok("stopguard hooks disable payload && stopguard hooks test payload");
    sandbox.write("p.json", "[]");
    assert_has(
        &sandbox.refused("stopguard hooks test payload --payload p.json"),
        &["p.json must hold one JSON object"],
    );
    assert!(!sandbox.exists("~/ran"));
}

#[test]
fn a_hook_behind_a_duplicate_key_is_not_taken_for_its_live_copy() {
    let sandbox = Sandbox::new();
    let stop = r#""Stop": [{"hooks": [{"type": "command", "command": "true"}]}]"#;
    sandbox.write(SETTINGS, format!(r#"{{"hooks": {{{stop}, {stop}}}}}"#));
    let ids = listed(&sandbox, "id", true);
    assert_has(&sandbox.refused(&format!("stopguard hooks disable {}", ids[0])), &["misplaced"]);
    sandbox.ok(&format!("stopguard hooks disable {}", ids[1]));
    assert_eq!(sandbox.read(SETTINGS), format!(r#"{{"hooks": {{{stop}, "Stop": []}}}}"#));
}

#[test]
fn the_half_written_file_of_a_killed_enable_is_not_listed() {
    let sandbox = project();
    sandbox.ok("stopguard hooks disable one");
    sandbox.write(".claude/.settings.json.stopguard-new", ORIGINAL);
    sandbox.ok("stopguard hooks enable one");
    assert_eq!((sandbox.read(SETTINGS).as_str(), sandbox.tree(".claude").len()), (ORIGINAL, 2));
}

#[test]
fn a_settings_file_that_cannot_be_read_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", "```json\n{}\n```\n");
    assert_has(&sandbox.ok("stopguard hooks"), &[".claude/settings.json can't be read"]);
    assert_eq!(sandbox.json("stopguard hooks --json")["hooks"], serde_json::json!([]));
}
