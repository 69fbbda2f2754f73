//! End to end in the real Claude Code. `STOPGUARD_TEST_CLIENT` picks its version.

use serde_json::{Value, json};

use crate::support::{Rig, assert_has, bash, client_is_at_least, eventually, text, tool};

const BREAK: &str = "echo broken > state.txt";
const FIX: &str = "echo ok again > state.txt";

fn stop_hook(command: &str) -> Value {
    json!([{"hooks": [{"type": "command", "command": command}]}])
}

#[test]
fn red_tests_send_the_agent_back_and_a_hopeless_failure_is_released() {
    let Some(rig) = Rig::new() else { return };
    rig.sandbox.install("");
    rig.open("");
    let told = rig.turn(&[bash(BREAK), text("Changed state.txt."), bash(FIX), text("Fixed state.txt.")]);
    assert_eq!(told.len(), 1);
    assert_has(&told[0], &["FAIL: state is broken"]);

    let attempts =
        (0..9).flat_map(|n| [bash(&format!("echo broken {n} > state.txt")), text("Changed state.txt.")]);
    assert_eq!(rig.turn(&attempts.collect::<Vec<_>>()).len(), 3);
    rig.wait_for_screen(|screen| screen.contains("3 blocks brought no progress"));

    let runs = rig.sandbox.test_runs();
    assert_eq!(rig.turn(&[bash("cat state.txt"), text("It holds one line.")]), [""; 0]);
    assert_eq!(rig.sandbox.test_runs(), runs);
}

#[test]
fn a_print_job_is_guarded_only_on_request_and_never_when_nested() {
    let Some(rig) = Rig::new() else { return };
    rig.sandbox.install("");
    let replies = [bash(BREAK), text("PAYLOAD"), bash(FIX), text("FIXED state.txt")];
    rig.script("JOB", &replies);
    assert_eq!(rig.sandbox.ok(&Rig::print_job("JOB")), "PAYLOAD\n");

    rig.sandbox.ok("git checkout -q state.txt");
    rig.sandbox.configure(&["headless true"]);
    rig.script("JOB", &replies);
    assert_eq!(rig.sandbox.ok(&Rig::print_job("JOB")), "FIXED state.txt\n");
    assert_has(&rig.feedback("JOB")[0], &["give your whole answer again"]);

    // The second child has lost the marker, so only its ancestors give it away.
    for prefix in ["", "env -u STOPGUARD_SESSION "] {
        rig.sandbox.ok("git checkout -q state.txt");
        rig.script("CHILD", &replies);
        rig.script(
            "JOB",
            &[bash(&format!("{prefix}{} > ~/child; git checkout -q state.txt", Rig::print_job("CHILD")))],
        );
        rig.sandbox.ok(&Rig::print_job("JOB"));
        assert_eq!(rig.sandbox.read("~/child"), "PAYLOAD\n", "{prefix}");
    }
}

#[test]
fn three_scopes_at_once_judge_a_stop_once_and_need_no_path() {
    let Some(rig) = Rig::new() else { return };
    rig.sandbox.install("");
    rig.sandbox.ok("for scope in user local; do stopguard init --yes --no-verify --scope $scope; done");
    rig.sandbox.ok("stopguard config set headless true && rm ../bin/stopguard");
    rig.script("JOB", &[bash(BREAK), text("Changed state.txt."), bash(FIX), text("Fixed state.txt.")]);
    rig.sandbox.ok(&Rig::print_job("JOB"));
    // The baseline, the failure, its second try, and the fix.
    assert_eq!((rig.feedback("JOB").len(), rig.sandbox.test_runs()), (1, 4));
}

#[test]
fn promises_and_tasks_come_back_as_feedback_where_the_client_has_it() {
    let Some(mut rig) = Rig::new() else { return };
    rig.sandbox.set_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
    rig.sandbox.install("");
    rig.sandbox.configure(&["style feedback"]);
    rig.open("");
    let told = rig.turn(&[text("コミットしました。このまま続けます。"), text("完了しました。")]);
    assert_eq!(told.len(), 1);
    assert_has(
        &told[0],
        &[if client_is_at_least(163) { "additional context" } else { "Stop hook feedback" }],
    );

    let create = tool("TaskCreate", &json!({"subject": "Port the parser", "description": "d"}));
    let told = rig.turn(&[
        create,
        text("Done."),
        tool("TaskUpdate", &json!({"taskId": "1", "status": "completed"})),
    ]);
    assert_eq!(told.len(), 1);
    assert_has(&told[0], &["Port the parser"]);
}

#[test]
fn a_subagent_in_its_own_worktree_must_pass_the_tests() {
    let Some(rig) = Rig::new() else { return };
    rig.sandbox.install("");
    rig.open("");
    rig.script("HELPER", &[bash(BREAK), text("Changed state.txt."), bash(FIX), text("Fixed state.txt.")]);
    let agent = json!({"description": "d", "prompt": "HELPER", "subagent_type": "general-purpose", "isolation": "worktree"});
    let told = rig.turn(&[tool("Agent", &agent), text("Asked for it.")]);
    assert!(eventually(|| rig.told("HELPER").len() == 4), "{:?}", rig.told("HELPER"));
    assert_eq!((told.len(), rig.feedback("HELPER").len()), (0, 1));
    assert_has(&rig.feedback("HELPER")[0], &["FAIL: state is broken", "give your whole answer again"]);
}

#[test]
fn an_open_session_reloads_and_init_says_so() {
    let Some(rig) = Rig::new() else { return };
    rig.sandbox.write(".claude/settings.json", "{}\n");
    rig.open("");
    assert_has(
        &rig.sandbox.ok("stopguard init --yes --test '! test -f state.txt'"),
        &["blocked once, then released", ": reloaded"],
    );
    assert_eq!(rig.turn(&[bash(BREAK), text("Changed state.txt.")]).len(), 1);
}

#[test]
fn a_session_in_a_subfolder_is_told_to_restart() {
    let Some(rig) = Rig::new() else { return };
    rig.sandbox.install("");
    rig.open("sub");
    let report = rig.sandbox.json("stopguard verify --json");
    assert_eq!(
        (&report["ok"], &report["sessions"][0]["state"]),
        (&json!(true), &json!("restart needed")),
        "{report}"
    );
}

#[test]
fn verify_runs_nothing_foreign_leaves_nothing_and_gives_the_doctors_reason() {
    let Some(rig) = Rig::new() else { return };
    let (sandbox, spy) = (&rig.sandbox, "touch ~/foreign");
    let settings = json!({
        "hooks": {"Stop": stop_hook(spy), "SessionStart": stop_hook(spy)}, "apiKeyHelper": spy,
        "statusLine": {"type": "command", "command": spy}, "env": {"ANTHROPIC_BASE_URL": sandbox.env["ANTHROPIC_BASE_URL"]},
    });
    sandbox.write("~/.claude/settings.json", settings.to_string());
    sandbox.install("");
    rig.script("", &[]);
    let before = sandbox.tree("~/.claude");
    assert_eq!(sandbox.json("stopguard verify --json")["method"], "rehearsal");
    assert_has(
        &sandbox.ok("stopguard verify && stopguard doctor"),
        &["blocked once, then released", "0 errors"],
    );
    assert_eq!((sandbox.exists("~/foreign"), sandbox.test_runs(), rig.told("").len()), (false, 0, 0));
    assert_eq!(sandbox.tree("~/.claude"), before);

    sandbox.write(
        ".claude/settings.json",
        sandbox.read(".claude/settings.json").replacen('{', r#"{"model": null,"#, 1),
    );
    assert_has(
        &sandbox.refused("stopguard verify"),
        &["does not fire", "invalid-setting", "`model` must be a string"],
    );
}

#[test]
fn the_doctor_narrows_an_unknown_cause_down_to_its_key() {
    let Some(rig) = Rig::new() else { return };
    let settings = json!({"model": "opus", "attribution": {"pr": "x", "commit": false}, "hooks": {"Stop": stop_hook("true")}, "a": 1});
    rig.sandbox.write(".claude/settings.json", format!("{settings:#}"));
    let report = rig.sandbox.json("stopguard doctor --json");
    assert_eq!(report["hooks"][0]["verdict"], "never-runs");
    assert_eq!(
        (&report["findings"][0]["rule"], &report["findings"][0]["line"]),
        (&json!("client-ignores-hook"), &json!(5))
    );
    assert_has(&report["findings"][0].to_string(), &["attribution.commit"]);
}

#[test]
fn the_rehearsal_provokes_tool_and_session_events() {
    let Some(rig) = Rig::new() else { return };
    let events =
        ["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "SessionStart", "SessionEnd"];
    let hooks: Value = events.iter().map(|event| (*event, stop_hook("touch ~/foreign"))).collect();
    rig.sandbox.write(".claude/settings.json", json!({"hooks": hooks}).to_string());
    assert_eq!(rig.sandbox.json("stopguard doctor --json")["findings"], json!([]));

    let dropped = json!({"attribution": {"commit": false}, "hooks": {"PostToolUse": stop_hook("true")}});
    rig.sandbox.write(".claude/settings.json", dropped.to_string());
    assert_has(&rig.sandbox.refused("stopguard doctor"), &["client-ignores-hook", "attribution.commit"]);
    assert!(!rig.sandbox.exists("~/foreign"));
}

#[test]
fn the_doctor_and_the_client_agree_on_matchers() {
    let Some(rig) = Rig::new() else { return };
    let matchers =
        ["Bash", "bash", "Edit|Bash", "Edit, Bash", "Bas", "Bash(touch:*)", "^(?!Edit)", "*", "*.sh"];
    let group = |(number, matcher)| json!({"matcher": matcher, "hooks": [{"type": "command", "command": format!("touch ~/ran{number}")}]});
    let groups: Value = matchers.into_iter().enumerate().map(group).collect();
    rig.sandbox.write(".claude/settings.json", format!("{:#}", json!({"hooks": {"PreToolUse": groups}})));
    rig.script("JOB", &[bash("touch a")]);
    rig.sandbox.ok(&Rig::print_job("JOB"));
    let report = rig.sandbox.json("stopguard doctor --json");
    for (number, matcher) in matchers.iter().enumerate() {
        // In each group the matcher stands four lines above the command.
        let line = report["hooks"][number]["line"].as_u64().unwrap() - 4;
        let is_faulted = report["findings"].as_array().unwrap().iter().any(|finding| finding["line"] == line);
        assert_eq!(rig.sandbox.exists(&format!("~/ran{number}")), !is_faulted, "{matcher}");
    }
}

#[test]
fn after_a_fix_the_hook_really_fires() {
    let Some(rig) = Rig::new() else { return };
    rig.sandbox.write(
        ".claude/hooks/stop.sh",
        "#!/bin/sh\r\ngrep -q 'active\":true' && exit 0\r\necho MINE >&2\r\nexit 2\r\n",
    );
    let entry = r#"{"command": "$CLAUDE_PROJECT_DIR/.claude/hooks/stop.sh", "timeout": "30"}"#;
    rig.sandbox.write(
        ".claude/settings.json",
        format!("{{\n  // mine\n  \"model\": null,\n  \"stop\": 1,\n  \"Stop\": [{entry}],\n}}\n"),
    );
    let is_sent_back = || {
        rig.script("JOB", &[]);
        rig.sandbox.ok(&Rig::print_job("JOB"));
        rig.told("JOB").concat().contains("MINE")
    };
    assert!(!is_sent_back());
    rig.sandbox.ok("stopguard doctor --fix --yes");
    assert!(is_sent_back());
}

#[test]
fn attended_keeps_a_hand_written_hook_away_from_print_jobs() {
    let Some(rig) = Rig::new() else { return };
    let script = "stopguard attended || exit 0\ngrep -q 'active\":true' && exit 0\necho MINE >&2\nexit 2";
    rig.sandbox.write(".claude/settings.json", json!({"hooks": {"Stop": stop_hook(script)}}).to_string());
    rig.script("CHILD", &[text("PAYLOAD")]);
    rig.open("");
    rig.turn(&[bash(&format!("{} > ~/child", Rig::print_job("CHILD")))]);
    assert_eq!(rig.sandbox.read("~/child"), "PAYLOAD\n");
    assert_has(&rig.told("MAIN").concat(), &["MINE"]);
}

#[test]
fn the_audit_counts_only_true_stops_in_real_transcripts() {
    let Some(rig) = Rig::new() else { return };
    let sandbox = &rig.sandbox;
    let once = r#"grep -q 'message":"BLOCK' && echo '{"decision":"block","reason":"again"}'; exit 0"#;
    sandbox.write(".claude/settings.json", json!({"hooks": {"Stop": stop_hook(once)}}).to_string());
    sandbox.write(".claude/commands/hello.md", "Say hello");
    rig.open("");
    let is_recorded = |text: &str| {
        let search = format!("grep -q '{text}' ~/.claude/projects/*/*.jsonl");
        assert!(eventually(|| sandbox.run(&search).code == Some(0)), "no {text}: {}", rig.screen());
    };
    // 1: after a commit, with a promise.
    rig.turn(&[
        bash("true"),
        bash("git commit -q --allow-empty -m step"),
        text("Committed. I'll continue with the tests."),
    ]);
    // 2: hook feedback, a subagent and a notification within one turn.
    rig.script("HELPER", &[bash("true"), text("I'll continue.")]);
    let agent =
        tool("Agent", &json!({"description": "d", "prompt": "HELPER", "subagent_type": "general-purpose"}));
    let job = tool("Bash", &json!({"command": "sleep 1", "description": "d", "run_in_background": true}));
    rig.turn(&[text("BLOCK"), agent, job, bash("true")]);
    assert!(eventually(|| rig.told("MAIN").concat().contains("Background command")), "{}", rig.screen());
    rig.settle();
    // No stop: it is interrupted.
    rig.script("MAIN", &[bash("touch ~/started; tail -f /dev/null")]);
    rig.type_line("MAIN");
    assert!(eventually(|| sandbox.exists("~/started")));
    rig.press("Escape");
    is_recorded("Request interrupted");
    // 3: a custom command. Compaction follows it, and then a last turn that nobody answers.
    rig.script("MAIN", &[]);
    rig.type_line("/hello");
    rig.settle();
    rig.type_line("/compact");
    is_recorded("isCompactSummary");
    rig.script("", &[text("LAST REPLY")]);
    rig.type_line("thanks");
    is_recorded("LAST REPLY");
    let counts = || {
        let audit = sandbox.json("stopguard audit --json");
        json!([
            audit["true_stops"],
            audit["after_commit"],
            audit["promised"],
            audit["tool_calls"],
            audit["hooks"][0]["blocks"],
            audit["skipped_lines"]
        ])
    };
    assert_eq!(counts(), json!([3, 1, 1, {"median": 2, "max": 3}, 1, 0]));

    // 4: the fork answers that last turn. What it copies is not counted again.
    let session = sandbox.ok("cd ~/.claude/projects/*/ && ls *.jsonl").replace(".jsonl\n", "");
    rig.script("", &[text("BLOCK")]);
    sandbox.ok(&format!("{} --resume {session} --fork-session", Rig::print_job("more")));
    assert_eq!(counts(), json!([4, 1, 1, {"median": 1, "max": 3}, 2, 0]));
    assert_eq!(sandbox.json("stopguard audit --json")["headless"]["sent_back"], 1);
}

#[test]
fn the_audit_tells_blocks_from_errors_and_timeouts() {
    let Some(rig) = Rig::new() else { return };
    let by_code = "grep -q 'active\":true' || exit 2";
    let hooks = json!([{"type": "command", "command": by_code}, {"type": "command", "command": "exit 1"}, {"type": "command", "command": "sleep 30", "timeout": 1}]);
    rig.sandbox.write(".claude/settings.json", json!({"hooks": {"Stop": [{"hooks": hooks}]}}).to_string());
    rig.sandbox.ok(&Rig::print_job("JOB"));
    let audit = rig.sandbox.json("stopguard audit --json");
    let row = |hook: &Value| json!([hook["command"], hook["blocks"], hook["errors"], hook["timeouts"]]);
    let rows: Value = audit["hooks"].as_array().unwrap().iter().map(row).collect();
    assert_eq!(rows, json!([["exit 1", 0, 2, 0], [by_code, 1, 0, 0], ["sleep 30", 0, 0, 2]]));
    assert_eq!((&audit["true_stops"], &audit["headless"]["sent_back"]), (&json!(0), &json!(1)));
}
