//! `stopguard audit`. `agent::client` runs it on real transcripts.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

fn lines(records: &[Value]) -> String {
    records.iter().map(Value::to_string).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_audit_leaves_out_copilots_scripted_runs() {
    let sandbox = Sandbox::new();
    for (name, system) in
        [("job", "Hello. You are running in non-interactive mode, alone."), ("talk", "Hello.")]
    {
        let records = [
            json!({"type": "session.start", "data": {"context": {"cwd": sandbox.repo}}}),
            json!({"type": "user.message", "data": {"content": "You are running in non-interactive mode?"}}),
            json!({"type": "system.message", "data": {"content": system}}),
            json!({"type": "assistant.message", "data": {"content": "Now add the parser:"}}),
        ];
        sandbox.write(&format!("~/.copilot/session-state/{name}/events.jsonl"), lines(&records));
    }
    for place in ["", "~/.copilot"] {
        let replay = &sandbox.json(&format!("stopguard audit --replay --json {place}"))["replay"];
        assert_eq!((&replay["stops"], &replay["latest"][0]["session"]), (&json!(1), &json!("talk")));
    }
}

#[test]
fn the_replay_leaves_a_wait_for_a_job_alone_even_if_a_person_answered_first() {
    let sandbox = Sandbox::new();
    let says = |role: &str, content: Value| json!({"type": role, "message": {"content": content}});
    for (in_background, sent_back) in [(true, 0), (false, 1)] {
        let input = json!({"command": "touch a.py", "run_in_background": in_background});
        let records = [
            says("user", json!("go")),
            says("assistant", json!([{"type": "tool_use", "id": "1", "name": "Bash", "input": input}])),
            says("assistant", json!("All tests pass. I'm waiting for the build to finish.")),
            says("user", json!("fine")),
        ];
        sandbox.write("t.jsonl", lines(&records));
        assert_eq!(sandbox.json("stopguard audit --replay --json t.jsonl")["replay"]["sent_back"], sent_back);
    }
}

fn snapshot_without_times(name: &str, text: &str) {
    let filters = vec![
        (r"\d{4}-\d\d-\d\d \d\d:\d\d", "[when]"),
        (r"[\d.]+ m?s\b", "[time]"),
        (r"stopguard \d+\.\d+\.\d+", "stopguard [version]"),
    ];
    insta::with_settings!({filters => filters}, { assert_snapshot!(name, text) });
}

/// One turn on a day of March, which ends `seconds` after its prompt.
fn turn(day: u32, entrypoint: &str, seconds: u32, command: &str, reply: &str) -> String {
    let record = |kind: &str, second: u32, content: Value| {
        let timestamp = format!("2026-03-{day:02}T10:00:{second:02}Z");
        format!(
            "{}\n",
            json!({"type": kind, "timestamp": timestamp, "entrypoint": entrypoint, "message": {"content": content}})
        )
    };
    [
        record("user", 0, json!("go")),
        record("assistant", 0, json!([{"type": "text", "text": "Let me look at it."}])),
        record("assistant", 0, json!([{"type": "tool_use", "name": "Bash", "input": {"command": command}}])),
        record("user", 0, json!([{"type": "tool_result"}])),
        record("assistant", seconds, json!([{"type": "text", "text": reply}])),
    ]
    .concat()
}

#[test]
fn the_audit_compares_draws_and_advises_without_quoting() {
    let sandbox = Sandbox::project("");
    sandbox.ok(
        r#"sed -i 's/"installed_at": "[^"]*"/"installed_at": "2026-03-04T00:00:00Z"/' "$STATE"/installs/*"#,
    );
    let early = [1, 1, 1, 2, 2]
        .map(|day| turn(day, "cli", 1, "git commit -m x", "Next I'll do the PRIVATE part."))
        .concat();
    let late = [2, 4, 5, 5].map(|day| turn(day, "cli", 1, "ls", "Done.")).concat();
    let folder = format!(
        "~/.claude/projects/{}",
        sandbox.repo.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    );
    sandbox.write(
        &format!("{folder}/a.jsonl"),
        format!("{early}{{\"type\": \"newer\"}}\n{{\"type\": \"us\n{late}"),
    );
    sandbox.write(&format!("{folder}/a/subagents/agent-1.jsonl"), &early);
    sandbox.write(
        &format!("{folder}-sibling/a.jsonl"),
        format!("{}\n{early}", json!({"type": "mode", "cwd": "/sibling"})),
    );
    for (day, seconds) in [(1, 10), (2, 12), (3, 11), (4, 25), (5, 30), (6, 28)] {
        sandbox.write(&format!("{folder}/job{day}.jsonl"), turn(day, "sdk-cli", seconds, "ls", "Done."));
    }
    assert_eq!(sandbox.json("stopguard audit --json")["headless"]["slowdown"], Value::Null, "too few runs");
    sandbox
        .ok(&format!("cd {folder}; for job in job*; do for copy in 1 2 3; do cp $job $copy$job; done; done"));
    let shown = sandbox.transcript("stopguard audit");
    assert!(!shown.contains("PRIVATE") && !sandbox.ok("stopguard audit --json").contains("PRIVATE"));
    assert_snapshot!(shown);
    assert_has(&sandbox.ok("stopguard audit --messages"), &["PRIVATE"]);
    let stops =
        |args: &str| sandbox.json(&format!("stopguard audit --json {args}"))["true_stops"].as_u64().unwrap();
    assert_eq!(
        ["", "--all", "--since 2026-03-02 --until 2026-03-04", &format!("{folder}-sibling")].map(stops),
        [8, 12, 4, 4]
    );
    assert_has(&sandbox.refused("stopguard audit gone.jsonl"), &["gone.jsonl"]);
}

#[test]
fn a_first_reply_that_is_written_before_its_prompt_is_one_turn() {
    let sandbox = Sandbox::new();
    let record = |kind: &str, second: u32, content: Value| {
        format!(
            "{}\n",
            json!({"type": kind, "timestamp": format!("2026-03-01T10:00:0{second}Z"), "message": {"content": content}})
        )
    };
    let lines = [
        record("assistant", 2, json!([{"type": "tool_use", "name": "Read"}])),
        record("assistant", 3, json!("Done.")),
        record("user", 1, json!("go")),
        record("assistant", 4, json!("Anything else?")),
        record("user", 5, json!("thanks")),
    ];
    sandbox.write("t.jsonl", lines.concat());
    let audit = sandbox.json("stopguard audit --json t.jsonl");
    assert_eq!((&audit["true_stops"], &audit["tool_calls"]["median"]), (&json!(1), &json!(1)));
}

fn records(records: &[Value]) -> String {
    let stamped = |record: &Value| {
        let mut record = record.clone();
        record["timestamp"] = "2026-03-01T10:00:00Z".into();
        record["cwd"] = "/p".into();
        format!("{record}\n")
    };
    records.iter().map(stamped).collect()
}

fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"content": text}})
}

fn said(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": text}})
}

fn did(name: &str, input: &Value, output: &str) -> String {
    records(&[
        json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "1", "name": name, "input": input}]}}),
        json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1", "content": output}]}}),
    ])
}

#[test]
fn the_replay_shows_what_the_guard_would_have_said() {
    let sandbox = Sandbox::new();
    let mut planning = user("plan it");
    planning["permissionMode"] = "plan".into();
    let transcript = [
        records(&[user("go")]),
        did("Bash", &json!({"command": "cargo test"}), ""),
        records(&[said("Done."), user("and?"), said("All tests pass."), user("go")]),
        did("Edit", &json!({"file_path": "/p/PRIVATE.rs"}), ""),
        records(&[said("PRIVATE is in, and all tests pass."), user("go")]),
        did("TaskCreate", &json!({"subject": "Finished"}), "Task #4 created successfully"),
        did("TaskCreate", &json!({"subject": "PRIVATE task"}), "Task #5 created successfully"),
        did("TaskUpdate", &json!({"taskId": "4", "status": "completed"}), ""),
        records(&[said("Now the PRIVATE part:"), planning, said("I'll start with the lexer."), user("go")]),
        records(&[said("Let me see."), user("<task-notification>"), said("Done.")]),
    ];
    sandbox.write("abc.jsonl", transcript.concat());
    let [plain, quoted] = ["", " --messages"]
        .map(|flag| sandbox.transcript(&format!("stopguard audit --replay abc.jsonl{flag}")));
    let json = sandbox.json("stopguard audit --replay --json abc.jsonl");
    assert!(!plain.contains("PRIVATE") && !json.to_string().contains("PRIVATE"));
    assert_eq!([&json["replay"]["stops"], &json["replay"]["sent_back"], &json["unbacked_claims"]], [5, 2, 1]);
    snapshot_without_times("replay", &format!("{plain}\n\n{quoted}"));
}

#[test]
fn a_teammate_is_no_person_and_a_goal_is_no_hooks_name() {
    let sandbox = Sandbox::new();
    let hooks = json!([{"command": "PRIVATE goal", "promptText": "PRIVATE goal"}, {"command": "make lint"}]);
    let transcript = [
        user("go"),
        said("Done."),
        json!({"type": "system", "subtype": "stop_hook_summary", "hookInfos": hooks}),
        user("<teammate-message teammate_id=\"a\">ready</teammate-message>"),
        said("Merged."),
        user("thanks"),
        // Without a summary, only the goal's own record tells it from a command.
        json!({"type": "attachment", "attachment": {"type": "goal_status", "condition": "PRIVATE aim"}}),
        said("Done."),
        user("Stop hook feedback:\n[PRIVATE aim]: not yet"),
    ];
    sandbox.write("t.jsonl", records(&transcript));
    let audit = sandbox.json("stopguard audit --json t.jsonl");
    assert_eq!((&audit["true_stops"], &audit["hooks"][0]["runs"]), (&json!(1), &json!(2)));
    assert_eq!(audit["hooks"][1]["command"], "make lint");
    assert!(
        !audit.to_string().contains("PRIVATE") && !sandbox.ok("stopguard audit t.jsonl").contains("PRIVATE")
    );
}

#[test]
fn since_takes_a_time_ago() {
    let sandbox = Sandbox::new();
    let days_ago = |days: i64| {
        let at = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days);
        turn(1, "cli", 0, "ls", "Done.").replace("2026-03-01T10:00:00Z", &at.to_string())
    };
    sandbox.write("t.jsonl", [30, 10, 3, 0].map(days_ago).concat());
    let stops = |since| {
        sandbox.json(&format!("stopguard audit --json t.jsonl --since {since}"))["true_stops"].clone()
    };
    assert_eq!(["7d", "2w"].map(stops), [1, 2]);
    assert_has(&sandbox.run("stopguard audit --since soon").err, &["such as 7d"]);
}
