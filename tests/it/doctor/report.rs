//! The doctor's advice names the right install, and its report says what was not examined.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

fn findings(sandbox: &Sandbox, flags: &str, rule: &str) -> Vec<Value> {
    let report = sandbox.json(&format!("stopguard doctor --json {flags}"));
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule).cloned().collect()
}

#[test]
#[cfg(unix)]
fn the_advised_init_repairs_the_broken_install() {
    for (file, line) in [
        (".codex/hooks.json", "stopguard init --agent codex --scope project"),
        (".github/hooks/stopguard.json", "stopguard init --agent copilot --scope project"),
        ("~/.claude/settings.json", "stopguard init --agent claude --scope user"),
    ] {
        let sandbox = Sandbox::project("--agent claude --agent codex --agent copilot");
        sandbox.ok("stopguard init --yes --no-verify --scope user");
        let mut settings: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        settings["hooks"].as_object_mut().unwrap().remove("Stop");
        sandbox.write(file, settings.to_string());
        assert_eq!(findings(&sandbox, "", "install-incomplete")[0]["help"], format!("run `{line}`"));
        if !line.contains("claude") {
            assert_has(&sandbox.refused("stopguard status"), &[line]);
            assert_has(&sandbox.refused("stopguard verify"), &[line]);
        }
        sandbox.ok(&format!("{line} --yes --no-verify"));
        assert_eq!(findings(&sandbox, "", "install-incomplete"), [Value::Null; 0]);
    }
}

#[test]
fn the_doctor_says_what_it_could_not_examine() {
    let sandbox = Sandbox::new();
    let group =
        |matcher: &str| json!({"matcher": matcher, "hooks": [{"type": "command", "command": "true"}]});
    let known =
        json!({"hooks": {"PreToolUse": [group("Bash"), group("mcp__.*")], "SubagentStart": [group("*")]}});
    sandbox.write(".claude/settings.json", known.to_string());
    assert_eq!(findings(&sandbox, "--run --yes", "not-examined"), [Value::Null; 0]);

    let unknown = json!({"hooks": {
        "PreToolUse": [group("mcp__gihtub__.*")], "SubagentStart": [group("reveiwer")],
        "Stop": [{"hooks": [{"type": "prompt", "prompt": "Is it done?"}]}],
    }});
    sandbox.write(".claude/settings.json", unknown.to_string());
    sandbox.write("~/.claude/remote-settings.json", json!({"hooks": {"Stop": [group("")]}}).to_string());
    let notes = json!(findings(&sandbox, "--run --yes", "not-examined")).to_string();
    assert_has(&notes, &["mcp__gihtub__.*, reveiwer", "left out", "at Stop", "organisation's policy"]);
    assert_eq!(findings(&sandbox, "", "wrong-file"), [Value::Null; 0]);
}

#[test]
#[cfg(unix)]
fn the_doctor_runs_no_script_that_the_client_cannot_start() {
    let sandbox = Sandbox::new();
    sandbox.script("stop.sh", "touch ~/ran; exit 2\n");
    let hook = json!({"type": "command", "command": "${CLAUDE_PROJECT_DIR}/stop.sh", "args": []});
    sandbox.write(".claude/settings.json", json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string());
    let report = sandbox.json("stopguard doctor --run --yes --json");
    assert_eq!((&report["hooks"][0]["verdict"], sandbox.exists("~/ran")), (&json!("never-runs"), false));
}

#[test]
fn a_wiped_install_is_named_until_it_is_restored_or_uninstalled() {
    for (scope, file) in [
        ("user", "~/.claude/settings.json"),
        ("project", ".claude/settings.json"),
        ("local", ".claude/settings.local.json"),
    ] {
        let sandbox = Sandbox::project(&format!("--scope {scope}"));
        let init = format!("stopguard init --agent claude --scope {scope}");
        let uninstall = format!("stopguard uninstall --agent claude --scope {scope}");
        for remedy in [format!("{init} --yes --no-verify"), format!("{uninstall} --yes")] {
            sandbox.write(file, r#"{"model": "opus"}"#);
            assert_has(&sandbox.refused("stopguard doctor"), &["install-wiped", &init, &uninstall]);
            assert_has(&sandbox.refused("stopguard status"), &["entries are gone", &init]);
            sandbox.ok(&remedy);
            assert_eq!(findings(&sandbox, "", "install-wiped"), [Value::Null; 0]);
        }
    }
}

#[test]
fn a_branch_from_before_the_install_is_not_a_wiped_install() {
    Sandbox::project("").ok("git checkout -q HEAD~1 && stopguard doctor && stopguard status");
}
