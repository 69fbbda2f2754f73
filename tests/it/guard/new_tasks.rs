//! `tasks.require`: its entry, and what it refuses.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, Session, assert_has};

const SET: &str = r#"stopguard config set tasks.require '["Why", "How"]'"#;
const SETTINGS: &str = ".claude/settings.json";

fn call(session: &Session, tool: &str, input: &Value) -> Value {
    let payload = session.payload("PreToolUse", &json!({"tool_name": tool, "tool_input": input}));
    let run = Run::of(&mut session.command("PreToolUse"), payload.as_bytes());
    assert_eq!((run.code, run.err.as_str(), run.out.contains("allow")), (Some(0), "", false));
    serde_json::from_str(&run.out).unwrap_or_default()
}

fn create(session: &Session, subject: &str, description: &str) -> Value {
    call(session, "TaskCreate", &json!({"subject": subject, "description": description}))
}

fn refusal(answer: &Value) -> Option<&str> {
    answer["hookSpecificOutput"]["permissionDecisionReason"].as_str()
}

#[test]
fn the_entry_comes_and_goes_with_the_key() {
    for own in
        ["", r#"{"hooks":{"PreToolUse":[]}}"#, "{\r\n\t\"hooks\": {\"PreToolUse\": [{\"hooks\": []}]}\r\n}"]
    {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, own);
        sandbox.install("");
        let installed = sandbox.tree(".claude");
        assert_has(&sandbox.ok(SET), &["Added the hook"]);
        assert_has(&sandbox.read(SETTINGS), &["TaskCreate|TodoWrite"]);
        sandbox.ok("stopguard doctor && stopguard config unset tasks.require");
        assert_eq!(sandbox.tree(".claude"), installed);
        sandbox.ok(&format!("{SET} && stopguard uninstall --yes"));
        assert_eq!(sandbox.read(SETTINGS), own);
    }
}

#[test]
fn an_edit_by_hand_is_noticed_and_followed() {
    let sandbox = Sandbox::project("");
    let installed = sandbox.read(SETTINGS);
    sandbox.write(".claude/stopguard.toml", "[tasks]\nrequire = ['Why']\n");
    assert_has(&sandbox.refused("stopguard doctor"), &["PreToolUse", "missing"]);
    sandbox.ok("stopguard init --yes --no-verify && stopguard doctor");
    sandbox.write(".claude/stopguard.toml", "");
    sandbox.ok("stopguard upgrade --refresh");
    assert_eq!(sandbox.read(SETTINGS), installed);
}

#[test]
fn the_users_entry_serves_approved_repositories_only_and_stays_while_one_needs_it() {
    let sandbox = Sandbox::new();
    sandbox.ok("stopguard init --yes --no-verify --scope user && git init -q ../other");
    let has_entry = || sandbox.read("~/.claude/settings.json").contains("TaskCreate");
    for repository in [".", "../other"] {
        sandbox.write(&format!("{repository}/.claude/stopguard.toml"), "[tasks]\nrequire = ['Why']\n");
    }
    sandbox.ok("stopguard upgrade --refresh");
    assert!(!has_entry());
    sandbox.ok("stopguard -C ../other trust && stopguard upgrade --refresh");
    assert!(has_entry());
    assert_eq!(create(&sandbox.turn(), "a", ""), Value::Null);
    sandbox.ok("stopguard trust");
    assert!(refusal(&create(&sandbox.turn(), "a", "")).is_some());
    sandbox.ok("stopguard config unset tasks.require");
    assert!(has_entry());
    sandbox.ok("stopguard -C ../other config unset tasks.require");
    assert!(!has_entry());
}

#[test]
fn refusals_name_the_label_and_are_bounded() {
    let sandbox = Sandbox::project("");
    sandbox.ok(&format!("{SET} && stopguard config set max_blocks_per_turn 8"));
    let mut session = sandbox.turn();
    sandbox.program("git", "#!/bin/sh\ntouch ~/git\n");
    assert_eq!(create(&session, "a", "Why: slow. How: by hand."), Value::Null);
    for _ in 0..3 {
        assert_has(refusal(&create(&session, "b", "Why: slow")).unwrap(), &["\"b\" lacks How."]);
    }
    assert_has(create(&session, "b", "")["systemMessage"].as_str().unwrap(), &["let a task through"]);
    let refused = (0..9).filter(|n| refusal(&create(&session, &n.to_string(), "")).is_some());
    assert_eq!((refused.count(), sandbox.exists("~/git")), (5, false));

    session.id = "s2".into();
    let todo = |content, status| json!({"content": content, "status": status});
    let todos = json!({"todos": [todo("old", "completed"), todo("c. Why: x How: y", "pending"), todo("d", "pending")]});
    assert_has(refusal(&call(&session, "TodoWrite", &todos)).unwrap(), &[". \"d\" lacks Why, How."]);
    session.env[0].1 = "sdk-cli".into();
    assert_eq!(create(&session, "e", ""), Value::Null);
    session.env[0].1 = "cli".into();
    sandbox.ok("stopguard pause --here");
    assert_eq!(create(&session, "e", ""), Value::Null);
}

#[test]
#[cfg(target_os = "linux")]
fn the_real_client_passes_the_refusal_on() {
    use crate::support::{Rig, client_is_at_least, text, tool};

    let Some(mut rig) = Rig::new() else { return };
    rig.sandbox.set_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
    rig.sandbox.install("");
    rig.sandbox.configure(&["headless true", "tasks.require Why"]);
    let task = |words: &str| {
        if client_is_at_least(240) {
            tool("TaskCreate", &json!({"subject": "Port it", "description": words}))
        } else {
            tool("TodoWrite", &json!({"todos": [{"content": words, "status": "pending", "activeForm": "a"}]}))
        }
    };
    rig.script("JOB", &[task("Soon."), task("Why: it is slow."), text("Noted.")]);
    rig.sandbox.ok(&Rig::print_job("JOB"));
    let told = rig.told("JOB");
    assert!(told[1].contains("lacks Why") && told[2].contains("successfully"), "{told:?}");
}
