//! Codex and Copilot CLI, with their parts played by hand. `other_clients` drives the real ones.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, assert_has};

const CODEX: &str = ".codex/hooks.json";
const COPILOT: &str = ".github/hooks/stopguard.json";
const NOW: &str = "2026-03-01T10:00:00Z";

/// Runs the installed entry for an event, and gives the lines that it printed.
fn fire(sandbox: &Sandbox, file: &str, event: &str, mut payload: Value) -> Vec<Value> {
    let hooks: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    let command = hooks["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
    payload["hook_event_name"] = event.into();
    payload["session_id"] = "s1".into();
    payload["transcript_path"] = json!(sandbox.path("~/events.jsonl"));
    let run = Run::of(&mut sandbox.shell(command), payload.to_string().as_bytes());
    assert_eq!((run.code, run.err.as_str()), (Some(0), ""));
    run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn record(sandbox: &Sandbox, record: &Value) {
    let mut file =
        std::fs::File::options().create(true).append(true).open(sandbox.path("~/events.jsonl")).unwrap();
    writeln!(file, "{record}").unwrap();
}

fn codex_item(sandbox: &Sandbox, item: &Value) {
    record(
        sandbox,
        &json!({"timestamp": NOW, "type": "event_msg", "payload": {"type": "item_completed", "item": item}}),
    );
}

/// A project in which a session from `source` has just been asked for something.
fn codex_turn(source: &str) -> Sandbox {
    let sandbox = Sandbox::project("--agent codex");
    record(&sandbox, &json!({"type": "session_meta", "payload": {"cwd": sandbox.repo, "source": source}}));
    assert!(fire(&sandbox, CODEX, "UserPromptSubmit", json!({"prompt": "go", "turn_id": "t1"})).is_empty());
    codex_item(&sandbox, &json!({"type": "UserMessage", "content": [{"text": "go"}]}));
    sandbox
}

fn codex_runs(sandbox: &Sandbox, line: &str) {
    let run = sandbox.run(line);
    let command = ["/bin/bash", "-lc", line];
    codex_item(
        sandbox,
        &json!({"type": "CommandExecution", "command": command, "exit_code": run.code, "aggregated_output": run.out}),
    );
}

fn codex_stops(sandbox: &Sandbox, message: &str) -> Vec<Value> {
    codex_item(sandbox, &json!({"type": "AgentMessage", "content": [{"text": message}]}));
    fire(sandbox, CODEX, "Stop", json!({"last_assistant_message": message, "turn_id": "t1"}))
}

fn copilot_prompt(sandbox: &Sandbox, prompt: &str) {
    assert!(
        fire(sandbox, COPILOT, "UserPromptSubmit", json!({"prompt": prompt, "timestamp": NOW})).is_empty()
    );
    record(sandbox, &json!({"type": "user.message", "timestamp": NOW, "data": {"content": prompt}}));
}

fn copilot_turn() -> Sandbox {
    let sandbox = Sandbox::tried("--agent copilot");
    record(&sandbox, &json!({"type": "session.start", "data": {"context": {"cwd": sandbox.repo}}}));
    copilot_prompt(&sandbox, "go");
    sandbox
}

fn copilot_runs(sandbox: &Sandbox, line: &str) {
    let call = json!({"toolCallId": "c", "name": "bash", "arguments": {"command": line}});
    record(sandbox, &json!({"type": "assistant.message", "data": {"toolRequests": [call]}}));
    let result =
        json!({"toolCallId": "c", "success": true, "shellExecution": {"exitCode": sandbox.run(line).code}});
    record(sandbox, &json!({"type": "tool.execution_complete", "data": result}));
}

/// Plays attempts that each end in a stop, as long as it blocks. Gives the number of blocks and the last answer.
fn copilot_tries(sandbox: &Sandbox) -> (usize, Vec<Value>) {
    for blocks in 0..30 {
        copilot_runs(sandbox, &format!("echo broken {blocks} > state.txt"));
        record(
            sandbox,
            &json!({"type": "assistant.message", "timestamp": NOW, "data": {"content": "Changed state.txt."}}),
        );
        let answer =
            fire(sandbox, COPILOT, "Stop", json!({"timestamp": NOW, "stop_hook_active": blocks > 0}));
        let Some(reason) = answer.last().and_then(|last| last["reason"].as_str()) else {
            return (blocks, answer);
        };
        record(sandbox, &json!({"type": "hook.end", "data": {"output": answer.last()}}));
        copilot_prompt(sandbox, reason);
    }
    panic!("the blocks don't end");
}

#[test]
fn codex_is_sent_back_with_no_key_that_would_void_the_block() {
    let sandbox = codex_turn("cli");
    codex_runs(&sandbox, "echo broken > state.txt");
    let answer = codex_stops(&sandbox, "Changed state.txt.");
    assert_eq!(
        answer[0].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["decision", "reason", "systemMessage"]
    );
    assert_has(answer[0]["reason"].as_str().unwrap(), &["FAIL: state is broken"]);
    assert_eq!(sandbox.json("stopguard log --json")["decisions"][0]["client"], "codex");
}

#[test]
fn codex_is_held_to_its_plan() {
    let sandbox = codex_turn("cli");
    let plan = json!({"plan": [{"step": "write the lexer", "status": "pending"}]}).to_string();
    record(
        &sandbox,
        &json!({"payload": {"type": "function_call", "name": "update_plan", "arguments": plan}}),
    );
    codex_runs(&sandbox, "echo ok 2 > state.txt");
    assert_has(&codex_stops(&sandbox, "Changed state.txt.")[0].to_string(), &["block", "write the lexer"]);
}

#[test]
fn codex_is_left_alone_in_a_script_and_in_plan_mode() {
    for (source, mode, why) in [("exec", "default", "a scripted run"), ("cli", "plan", "plan mode")] {
        let sandbox = codex_turn(source);
        record(&sandbox, &json!({"payload": {"type": "task_started", "collaboration_mode_kind": mode}}));
        codex_runs(&sandbox, "echo broken > state.txt");
        assert!(codex_stops(&sandbox, "Changed state.txt.").is_empty());
        assert_has(&sandbox.ok("stopguard log"), &[why]);
    }
}

#[test]
fn a_switch_in_the_environment_of_codexs_shared_server_holds_for_no_session() {
    for (source, blocks) in [("cli", 0), ("vscode", 1)] {
        let mut sandbox = codex_turn(source);
        sandbox.set_env("STOPGUARD_DISABLE", "1");
        codex_runs(&sandbox, "echo broken > state.txt");
        assert_eq!(codex_stops(&sandbox, "Changed state.txt.").len(), blocks);
    }
}

#[test]
fn feedback_that_copilot_plays_as_a_prompt_does_not_renew_the_budget() {
    let (blocks, answer) = copilot_tries(&copilot_turn());
    assert_eq!((blocks, &answer[0]["type"]), (3, &json!("progress")));
    assert_has(answer[0]["message"].as_str().unwrap(), &["3 blocks brought no progress"]);
}

#[test]
fn the_guard_gives_up_aloud_before_copilot_would_drop_a_block() {
    let sandbox = Sandbox::project("--agent copilot");
    sandbox.configure(&["max_blocks 20"]);
    sandbox.try_commands();
    copilot_prompt(&sandbox, "go");
    let (blocks, answer) = copilot_tries(&sandbox);
    assert_eq!(blocks, 8);
    assert_has(&answer[0].to_string(), &["the limit of 8 blocks"]);
}

#[test]
fn copilots_last_message_comes_from_the_transcript_and_a_subagents_stop_is_not_the_sessions() {
    let sandbox = copilot_turn();
    copilot_runs(&sandbox, "ls");
    record(
        &sandbox,
        &json!({"type": "assistant.message", "timestamp": NOW, "data": {"content": "Now I'll write the parser."}}),
    );
    record(
        &sandbox,
        &json!({"type": "assistant.message", "agentId": "kid", "data": {"content": "All done."}}),
    );
    assert!(fire(&sandbox, COPILOT, "Stop", json!({"timestamp": NOW, "agent_id": "kid"})).is_empty());
    assert_has(
        &fire(&sandbox, COPILOT, "Stop", json!({"timestamp": NOW}))[0].to_string(),
        &["block", "write the parser"],
    );
}

#[test]
fn without_the_binary_a_session_gets_one_notice() {
    let sandbox = Sandbox::project("--agent codex");
    sandbox.remove_program("stopguard");
    assert_has(&fire(&sandbox, CODEX, "Stop", json!({"cwd": 1}))[0].to_string(), &["not a Codex payload"]);
    sandbox.ok(r#"rm -r "$DATA""#);
    assert_has(&fire(&sandbox, CODEX, "SessionStart", json!({}))[0].to_string(), &["not installed"]);
    assert!(fire(&sandbox, CODEX, "Stop", json!({})).is_empty());
}

/// Every user of Codex would have to approve a changed entry again, and be unguarded until then.
#[test]
fn codexs_entries_never_change() {
    insta::assert_snapshot!(Sandbox::project("--agent codex").read(CODEX));
}

#[test]
fn agents_share_one_config_which_goes_with_the_last_of_them() {
    for (order, config) in [
        (["codex", "copilot", "claude"], ".stopguard.toml"),
        (["claude", "codex", "copilot"], ".claude/stopguard.toml"),
    ] {
        let sandbox = Sandbox::new();
        for agent in order {
            sandbox.ok(&format!("stopguard init --yes --no-verify --test true --agent {agent}"));
        }
        assert_eq!(sandbox.ok("find . -name '*stopguard.toml'"), format!("./{config}\n"));
        for agent in order {
            assert!(sandbox.exists(config) && sandbox.exists("$COPY"));
            sandbox.ok(&format!("stopguard uninstall --yes --agent {agent}"));
        }
        assert_eq!(sandbox.ok("ls -A"), ".git\n");
    }
}

#[test]
fn uninstall_gives_back_each_agents_files_as_they_were() {
    for scope in ["project", "user"] {
        let sandbox = Sandbox::new();
        let theirs = "{\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"true\"}]}]}\r\n}";
        sandbox.write(CODEX, theirs);
        sandbox.write("~/.codex/hooks.json", theirs);
        let files = || [".", "~/.codex", "~/.copilot"].map(|path| sandbox.tree(path));
        let (before, init) =
            (files(), format!("stopguard init --yes --scope {scope} --agent codex --agent copilot"));
        assert_has(
            &sandbox.ok(&init),
            &["the command for Codex blocked once", "`copilot` was not found", "Trust all"],
        );
        assert_has(&sandbox.ok(&init), &["no file changed"]);
        assert_has(&sandbox.ok("stopguard uninstall --dry-run"), &[".toml (removed)"]);
        sandbox.ok("stopguard uninstall --yes");
        assert_eq!(files(), before);
        assert!(sandbox.is_gone("$CONFIG"));
    }
}

#[test]
fn uninstall_leaves_a_later_codex_hook_in_the_place_where_it_was_approved() {
    let sandbox = Sandbox::project("--agent codex");
    let mut hooks: Value = serde_json::from_str(&sandbox.read(CODEX)).unwrap();
    let theirs = json!({"hooks": [{"type": "command", "command": "true"}]});
    hooks["hooks"]["Stop"].as_array_mut().unwrap().push(theirs.clone());
    sandbox.write(CODEX, hooks.to_string());
    sandbox.ok("stopguard uninstall --yes");
    assert_eq!(sandbox.json(&format!("cat {CODEX}")), json!({"hooks": {"Stop": [{"hooks": []}, theirs]}}));
}

#[test]
fn what_can_not_work_is_refused() {
    let sandbox = Sandbox::project("");
    assert_has(&sandbox.refused("stopguard init --yes --agent codex --scope local"), &["no local scope"]);
    assert_has(&sandbox.refused("stopguard run -- codex exec go"), &["stopguard init --agent codex"]);
    sandbox.ok("stopguard init --yes --no-verify --agent codex");
    assert_has(&sandbox.refused("stopguard run -- codex exec go"), &["doesn't trust this folder"]);
    sandbox.write(".stopguard.toml", "version = 1\n");
    assert_has(&sandbox.refused("stopguard check"), &["both the project's config"]);
    assert_has(&sandbox.turn().stop("Done.").notice.unwrap(), &["both the project's config"]);
}

#[test]
fn doctor_status_and_verify_name_what_keeps_an_entry_from_firing() {
    let edit = |change: &str, file: &str| format!("sed -i '{change}' {file}");
    for (agent, fault, rule, words) in [
        ("codex", "true".to_owned(), "agent-awaits-consent", "have not approved"),
        (
            "codex",
            "mkdir ~/.codex; echo features.hooks=false > ~/.codex/config.toml".to_owned(),
            "agent-hooks-off",
            "features.hooks",
        ),
        ("codex", edit(r#"1s/{/{"note": 1,/"#, CODEX), "agent-drops-file", "`note`"),
        ("codex", edit("1s/^/\u{feff}/", CODEX), "agent-drops-file", "byte order mark"),
        ("codex", edit(r#"s/"timeout"/"async": true, &/"#, CODEX), "agent-hooks-off", "`async`"),
        ("copilot", "true".to_owned(), "agent-awaits-consent", "doesn't trust"),
        ("copilot", edit(r#"s/"Stop"/"stop"/"#, COPILOT), "install-incomplete", "Stop"),
        ("copilot", edit("1s,$, // ours,", COPILOT), "agent-drops-file", "line 1"),
        ("copilot", edit(r#"s/900/"900"/"#, COPILOT), "agent-drops-file", "`timeout`"),
        (
            "copilot",
            r#"mkdir .claude; echo '{"disableAllHooks": true}' > .claude/settings.local.json"#.to_owned(),
            "agent-hooks-off",
            "disableAllHooks",
        ),
    ] {
        let sandbox = Sandbox::project(&format!("--agent {agent}"));
        sandbox.ok(&fault);
        assert_has(&sandbox.refused("stopguard doctor --json"), &[rule, words]);
        assert_has(&sandbox.refused("stopguard status"), &["never fires", words]);
        assert_has(&sandbox.refused("stopguard verify"), &["does not fire", words]);
    }
}

#[test]
fn verify_names_what_a_rehearsal_can_not_show() {
    let sandbox = Sandbox::project("--agent copilot");
    sandbox
        .write("~/.copilot/config.json", format!("// theirs\n{}", json!({"trustedFolders": [sandbox.repo]})));
    assert_eq!(sandbox.json("stopguard verify --json")["ok"], true);
    assert_has(&sandbox.ok("stopguard doctor"), &["nothing keeps the guard's entries"]);
    sandbox.write(".stopguard.toml", "version = 1\nheadles = true\n");
    assert_has(&sandbox.refused("stopguard verify"), &["config-broken", "headless"]);
}

#[test]
fn the_audit_replays_both_agents_sessions() {
    let codex = codex_turn("cli");
    codex_runs(&codex, "ls");
    codex_stops(&codex, "Now I'll write the parser.");
    codex.ok(
        "mkdir -p ~/.codex/sessions/2026/03/01 && mv ~/events.jsonl ~/.codex/sessions/2026/03/01/mine.jsonl",
    );
    let copilot = copilot_turn();
    copilot_runs(&copilot, "ls");
    record(
        &copilot,
        &json!({"type": "assistant.message", "timestamp": NOW, "data": {"content": "Now I'll write the parser."}}),
    );
    copilot.ok("mkdir -p ~/.copilot/session-state/mine && mv ~/events.jsonl ~/.copilot/session-state/mine");
    for sandbox in [codex, copilot] {
        assert_has(&sandbox.ok("stopguard audit --replay"), &["would have sent back 1", " mine\n"]);
    }
}
