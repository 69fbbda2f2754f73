//! The doctor's advice names the right install, and its report says what was not examined.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

fn findings(sandbox: &Sandbox, flags: &str, rule: &str) -> Vec<Value> {
    let report = sandbox.json(&format!("stopguard doctor --json {flags}"));
    report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == rule).cloned().collect()
}

#[test]
#[cfg(unix)]
fn the_advised_init_mends_the_install_that_is_broken() {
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
