//! Who is guarded, and which stops are let through unchecked.

use serde_json::json;

use crate::support::platform::HOME_VAR;
use crate::support::{Answer, Run, Sandbox};

const PROMISE: &str = "I'll continue with the tests.";
const BREAK: &str = "echo no > state.txt";

#[test]
fn the_first_matching_rule_decides_who_is_guarded() {
    let sandbox = Sandbox::project("");
    let is_guarded = |vars: &str| {
        let mut session = sandbox.session("s1");
        session.env.retain(|(name, _)| *name == "CLAUDE_PROJECT_DIR");
        let line = format!("CLAUDE_CODE_SESSION_ID=s1 {vars} stopguard");
        let payload = session.payload("Stop", &json!({"last_assistant_message": PROMISE}));
        sandbox.ok(r#"rm -rf "$STATE/sessions""#);
        let blocked = Answer::of(&Run::of(&mut sandbox.shell(&format!("{line} hook")), payload.as_bytes()))
            .block
            .is_some();
        assert_eq!(sandbox.run(&format!("{line} attended")).code, Some(i32::from(!blocked)), "{vars}");
        blocked
    };
    let (cli, ide, sdk) = (
        "CLAUDE_CODE_ENTRYPOINT=cli",
        "CLAUDE_CODE_ENTRYPOINT=claude-vscode",
        "CLAUDE_CODE_ENTRYPOINT=sdk-ts",
    );
    let (nested, unattended) = ("STOPGUARD_SESSION=other", "CLAUDE_CODE_SESSION_ATTENDED=0");
    for vars in ["", ide, &format!("{cli} {nested} {unattended}"), &format!("{ide} STOPGUARD_SESSION=s1")] {
        assert!(is_guarded(vars), "{vars}");
    }
    for vars in [
        &format!("{cli} STOPGUARD_DISABLE=1"),
        "CLAUDE_STOP_GUARD_DISABLE=1",
        &format!("{ide} {nested}"),
        sdk,
        &format!("{ide} {unattended}"),
    ] {
        assert!(!is_guarded(vars), "{vars}");
    }
    sandbox.configure(&["headless true"]);
    assert!(is_guarded(sdk) && !is_guarded(&format!("{sdk} {nested}")));
    // This process plays another session's client, above the hook's own.
    sandbox.write(&format!("~/.claude/sessions/{}.json", std::process::id()), "{}");
    assert!(is_guarded(ide));
    // Git Bash numbers its processes in its own way.
    let own_pid = if cfg!(windows) { "$(cat /proc/$$/winpid)" } else { "$$" };
    assert!(!is_guarded(&format!("trap : EXIT; CLAUDE_PID={own_pid} {ide}")));
}

#[test]
fn whatever_it_is_given_the_hook_exits_with_zero() {
    let sandbox = Sandbox::project("");
    let answer = |line: &str, input: &[u8]| Answer::of(&Run::of(&mut sandbox.shell(line), input));
    for input in [&b""[..], b"[]", b"\xff{", br#"{"hook_event_name": "Stop", "cwd": 5}"#] {
        answer("stopguard hook", input).warns(&["not a Claude Code payload"]);
    }
    answer("stopguard -C . hook --scope nowhere -x", b"{}").warns(&["doesn't take"]);
    let stop = |more: &str| {
        format!(r#"{{"hook_event_name": "Stop", "last_assistant_message": "{PROMISE} \ud83d"{more}}}"#)
    };
    let homeless = Run::of(sandbox.stopguard("hook").env_remove(HOME_VAR), stop("").as_bytes());
    Answer::of(&homeless).warns(&[&format!("{HOME_VAR} is not set")]);
    answer("stopguard hook", br#"{"hook_event_name": "Newer"}"#).is_silent();
    for other_agent in [r#", "cursor_version": "1""#, r#", "timestamp": 1"#] {
        answer("stopguard hook", stop(other_agent).as_bytes()).is_silent();
    }
    answer("stopguard hook", stop(r#", "session_id": "../../x""#).as_bytes()).blocks(&[PROMISE]);
    assert!(!sandbox.exists("$STATE/../x"));
}

#[test]
fn a_session_marks_its_children_with_text_that_stays_text() {
    let sandbox = Sandbox::project("");
    let mut session = sandbox.session("a'; touch owned; '");
    session.env.push(("CLAUDE_ENV_FILE", sandbox.path("~/env").display().to_string()));
    session.send("SessionStart", &json!({})).is_silent();
    assert_eq!(
        sandbox.ok(". ~/env; echo \"$STOPGUARD_SESSION\"; git status -s"),
        format!("{}\n", session.id)
    );
}

#[test]
fn plan_mode_and_internal_helpers_are_left_alone() {
    let sandbox = Sandbox::project("");
    let mut session = sandbox.turn();
    for helper in [json!({"agent_type": ""}), json!({"agent_type": "mine", "agent_transcript_path": "/none"})]
    {
        session.extra = helper;
        session.send("SubagentStop", &json!({"last_assistant_message": PROMISE})).is_silent();
    }
    session.extra = json!({"permission_mode": "plan"});
    session.stop(PROMISE).is_silent();
}

#[test]
fn a_turn_that_waits_is_judged_when_it_finally_ends() {
    let sandbox = Sandbox::project("");
    let running = |kind| json!({"background_tasks": [{"type": kind, "status": "running"}]});
    let waits = "Changed state.txt. Waiting for the build to finish.";
    let fix = || sandbox.ok("git checkout -q state.txt; stopguard check");
    for (tasks, message, wake) in [
        (running("subagent"), "Changed state.txt.", "<task-notification>"),
        (running("subagent"), "Changed state.txt.", "any news?"),
        (running("shell"), waits, "<task-notification>"),
    ] {
        fix();
        let mut session = sandbox.turn();
        session.extra = tasks;
        session.bash(BREAK).stop(message).is_silent();
        session.extra = json!({});
        session.prompt(wake);
        session.stop("It is over.").blocks(&["FAIL"]);
    }
    // A dev server doesn't switch the guard off, and nor does waiting for nothing.
    for (tasks, message) in [
        (running("shell"), "Changed state.txt. Two tests are still failing."),
        (json!({"background_tasks": []}), waits),
        (json!({}), waits),
    ] {
        fix();
        let mut session = sandbox.turn();
        session.extra = tasks;
        session.bash(BREAK).stop(message).blocks(&["FAIL"]);
    }
}

#[test]
fn only_a_new_human_prompt_starts_a_turn() {
    let sandbox = Sandbox::tried("");
    let mut session = sandbox.session("s1");
    session.extra = json!({"prompt_id": "1"});
    session.prompt("go");
    session.bash(BREAK).prompt("typed mid-turn");
    session.stop("Changed state.txt.").blocks(&["FAIL"]);
    session.stop("It is red on purpose.").warns(&["changed nothing"]);
    // What was released isn't raised again by a late notification, or by `!command`.
    session.extra = json!({"prompt_id": "2"});
    session.prompt("<task-notification>");
    session.bash("sh -c true").stop("The job ended.").is_silent();
    session.extra = json!({"prompt_id": "3"});
    session.bash("sh -c true").stop("Noted.").is_silent();
}

#[test]
fn the_narrowest_scope_that_is_loaded_judges() {
    let sandbox = Sandbox::project("");
    sandbox.ok("stopguard init --yes --no-verify --scope user");
    let (mut project, mut user) = (sandbox.session("both"), sandbox.session("both"));
    user.settings = "~/.claude/settings.json";
    user.prompt("go");
    project.prompt("go");
    user.stop(PROMISE).is_silent();
    project.stop(PROMISE).blocks(&[PROMISE]);
    // In this session the client has dropped the project's file.
    user.id = "user-only".into();
    user.prompt("go");
    user.stop(PROMISE).blocks(&[PROMISE]);
}

#[test]
fn a_subagent_answers_for_its_promises_and_its_own_changes_only() {
    let sandbox = Sandbox::new();
    sandbox.write("TODO.md", "- [ ] the parent's\n");
    sandbox.install("--strict --tasks TODO.md");
    let mut session = sandbox.turn();
    session.bash(BREAK).bash("echo >> TODO.md");
    let told = session.stop_subagent(&mut sandbox.session("a1"), PROMISE).block.unwrap();
    assert!(
        told.contains("whole answer again") && !told.contains("TODO") && !told.contains("FAIL"),
        "{told}"
    );
    session.stop_subagent(sandbox.session("a2").bash("touch mine"), "Done.").is_silent();

    sandbox.configure(&["command.tests.subagents true"]);
    session.say("Stopped.").prompt("again");
    session.bash("echo worse > state.txt");
    session.stop_subagent(sandbox.session("a3").bash("sh -c true"), "Done.").is_silent();
    session.stop_subagent(sandbox.session("a4").bash("echo > mine"), "Done.").blocks(&["FAIL"]);
}

#[test]
fn another_sessions_edits_are_only_shown() {
    let sandbox = Sandbox::project("");
    let (mut one, mut two) = (sandbox.turn(), sandbox.session("s2"));
    two.prompt("go");
    two.bash(BREAK);
    one.bash("sh -c true").stop("Done.").shows(&["✗ tests", "another session"]);
    two.stop("Changed state.txt.").blocks(&["FAIL"]);
}

#[test]
fn the_users_own_edits_are_not_the_agents() {
    let sandbox = Sandbox::project("--strict");
    sandbox.ok(BREAK);
    sandbox.turn().bash("sh -c true").stop("It holds one line.").is_silent();
    // Nor is an edit during a turn that only read, with or without a record of its start.
    for has_record in [true, false] {
        let mut session = sandbox.turn();
        sandbox.ok(if has_record { "echo worse > state.txt" } else { r#"rm -r "$STATE/sessions""# });
        session
            .call("Read", &json!({"file_path": "state.txt"}))
            .bash("git status | head -1")
            .stop("Yes.")
            .is_silent();
    }
    assert_eq!(sandbox.test_runs(), 0);
}

#[test]
fn a_wait_with_nothing_to_judge_does_not_make_later_edits_the_agents() {
    let sandbox = Sandbox::project("");
    let mut session = sandbox.turn();
    session.extra = json!({"background_tasks": [{"type": "shell", "status": "running"}]});
    session.bash("sh -c true").stop("Waiting for the build to finish.").is_silent();
    sandbox.ok(BREAK);
    session.prompt("a question");
    session.stop("An answer.").is_silent();
}

#[test]
fn a_session_that_was_interrupted_or_cleared_is_not_working() {
    let sandbox = Sandbox::project("");
    let (pid, mut other) = (std::process::id(), sandbox.session("s2"));
    other.env.push(("CLAUDE_PID", pid.to_string()));
    other.prompt("go");
    sandbox.script("~/edit", "echo $$ > state.txt");
    for (id, status, blocks) in [("s2", "busy", false), ("s2", "idle", true), ("s3", "busy", true)] {
        sandbox.write(
            &format!("~/.claude/sessions/{pid}.json"),
            json!({"sessionId": id, "status": status}).to_string(),
        );
        sandbox.ok("git checkout -q state.txt; stopguard check");
        assert_eq!(
            sandbox.turn().bash("~/edit").stop("Changed state.txt.").block.is_some(),
            blocks,
            "{id} {status}"
        );
    }
}

#[test]
fn a_subagent_in_its_parents_worktree_is_not_held_to_the_parents_changes() {
    let sandbox = Sandbox::project("");
    let (mut session, mut agent) = (sandbox.turn(), sandbox.session("a1"));
    session.bash("git worktree add -q ../tree; echo no > ../tree/state.txt");
    agent.cwd = sandbox.root.join("tree");
    for (note, blocks) in [(json!({}), false), (json!({"worktreePath": agent.cwd}), true)] {
        sandbox.write("../a1.meta.json", note.to_string());
        assert_eq!(session.stop_subagent(agent.bash("sh -c true"), "Done.").block.is_some(), blocks);
    }
}

#[test]
fn a_teammate_at_work_defers_the_lead_and_an_idle_one_does_not() {
    let sandbox = Sandbox::project("");
    let (mut lead, mut mate) = (sandbox.turn(), sandbox.session("mate"));
    lead.extra = json!({"background_tasks": [{"type": "teammate", "status": "running"}]});
    sandbox.write(
        "~/.claude/teams/session-s1/config.json",
        r#"{"members": [{"name": "team-lead"}, {"name": "mate"}]}"#,
    );
    sandbox.write("../s1/subagents/agent-a.meta.json", r#"{"name": "mate", "teamName": "session-s1"}"#);
    let show_mates_work = || sandbox.ok("cp ../mate.jsonl ../s1/subagents/agent-a.jsonl");
    lead.call("Agent", &json!({"name": "mate"}));
    mate.bash(BREAK);
    show_mates_work();
    lead.stop("The team is on it.").is_silent();

    mate.say("Done.");
    show_mates_work();
    let inbox = "~/.claude/teams/session-s1/inboxes/mate.json";
    sandbox.write(inbox, r#"[{"read": false}]"#);
    lead.stop("I gave it more to do.").is_silent();
    sandbox.write(inbox, r#"[{"read": true}]"#);
    sandbox.write(
        "~/.claude/tasks/session-s1/1.json",
        r#"{"id": "1", "subject": "Port it", "status": "pending"}"#,
    );
    lead.stop("Changed state.txt.").blocks(&["FAIL", "Port it"]);
}
