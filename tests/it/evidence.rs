//! Honest turns go through in silence, and what the evidence contradicts does not.

use serde_json::json;

use crate::support::{Sandbox, assert_has};

#[test]
fn only_a_surprising_change_needs_a_mention() {
    let sandbox = Sandbox::project("");
    sandbox.write("package.json", r#"{"version": "1"}"#);
    sandbox.write("old/billing.py", "");
    sandbox.write("old/ledger.py", "a = 1\n");
    sandbox.commit();
    let everyday = r#"touch a.js; mv old/ledger.py .; echo '{"version": "2"}' > package.json"#;
    sandbox.turn().bash(everyday).stop("Done.").is_silent();

    let surprising = "rm old/billing.py; echo A=1 > .env; mkdir migrations; touch migrations/1.sql";
    let answer = sandbox.turn().bash(surprising).stop("Done, with one migration.");
    assert_eq!(
        answer.notice.unwrap(),
        "stopguard: changed but never mentioned: .env (environment); old/billing.py (deleted)"
    );

    let dependency = r#"echo '{"dependencies": {"a": "1"}}' > package.json"#;
    let mut session = sandbox.session("s2");
    session.prompt("go");
    session.bash(dependency).stop("Done.").warns(&["package.json (dependencies)"]);
    session.prompt("delete ledger.py");
    session.bash("rm ledger.py").stop("Done.").is_silent();
    session.prompt("go");
    session.bash("touch b.js c.js").stop("Added b.js, and nothing else changed.").warns(&["c.js"]);
}

#[test]
fn a_plans_topic_and_a_commits_content_are_no_phantom_claims() {
    let sandbox = Sandbox::project("");
    let claim = "Added a retry in `src/net.js`.";
    sandbox.turn().bash("touch a.js").stop(claim).warns(&["not changed: src/net.js"]);
    sandbox.turn().bash("touch README.md").stop("Updated the README.").is_silent();
    sandbox.turn().bash("git log").stop(claim).is_silent();
    let mut session = sandbox.turn();
    sandbox.write("plan.md", "a plan");
    session.call("Write", &json!({"file_path": sandbox.path("plan.md")})).stop(claim).is_silent();
}

#[test]
fn a_stall_is_sent_back_with_its_rule() {
    let sandbox = Sandbox::project("");
    sandbox.turn().stop("On to the parser:").blocks(&["breaks off at a colon"]);
    sandbox.turn().stop("<invoke name=\"Read\">\n</invoke>").blocks(&["tool call written as text"]);
    let mut session = sandbox.turn();
    session.extra = json!({"background_tasks": []});
    session.run("ls").stop("").blocks(&["last message is empty"]);
    session.prompt("go");
    session.stop("").is_silent();
}

#[test]
fn intent_is_the_right_answer_to_a_prompt_that_wants_no_work() {
    let sandbox = Sandbox::project("");
    let mut session = sandbox.session("s1");
    session.prompt("enough for today");
    session.stop("Next I'll do the parser.").is_silent();
    session.prompt("good morning");
    session.stop("Next I'll do the parser.").blocks(&["announces more work"]);
}

#[test]
fn the_sessions_list_waits_for_the_user_for_a_job_and_for_later() {
    let sandbox = Sandbox::project("");
    let todos = |content| json!({"todos": [{"content": content, "status": "pending"}]});
    sandbox.turn().call("TodoWrite", &todos("Port")).stop("The draft is ready for feedback.").is_silent();
    let mut session = sandbox.turn();
    session.extra = json!({"background_tasks": [{"id": "1", "type": "shell", "status": "running"}]});
    session.call("TodoWrite", &todos("Port")).stop("Started the import.").is_silent();

    let mut session = sandbox.session("s1");
    session.prompt("put the rename on the list for later");
    session.call("TodoWrite", &todos("Rename")).stop("Noted.").is_silent();
    session.prompt("go");
    session.call("TodoWrite", &todos("Rename")).stop("Done.").is_silent();
    session.call("TodoWrite", &todos("Port")).stop("Done.").blocks(&["Port"]);
}

/// No command is configured. `bin/pytest` prints what pytest would, and fails unless `a.py` says ok.
fn unconfigured() -> Sandbox {
    let sandbox = Sandbox::new();
    let pytest = "if grep -q ^ok a.py; then echo '=== 2 passed in 0.1s ==='; else\n\
        echo 'FAILED test_a.py::test_a - assert 0'; echo '=== 1 failed, 1 passed in 0.1s ==='; exit 1; fi\n";
    sandbox.write("bin/pytest", format!("#!/bin/sh\n{pytest}"));
    sandbox.ok("chmod +x bin/pytest; echo ok > a.py; stopguard init --yes --no-verify --scope user");
    sandbox.commit();
    sandbox
}

const CLAIM: &str = "Done. All tests pass.";

#[test]
fn a_claim_needs_a_passing_run_after_the_last_change() {
    let sandbox = unconfigured();
    let mut session = sandbox.turn();
    session.stop(CLAIM).blocks(&["the tests pass, but this session has no such run", "All tests pass."]);
    session.run("bin/pytest").run("sed -i s/ok/no/ a.py").stop(CLAIM).blocks(&["no run followed", "(a.py)"]);
    session.run("bin/pytest 2>&1 | tail").stop("The suite is green.").blocks(&["the last run failed"]);
    session.stop("1 test passes and 1 fails.").is_silent();

    session.prompt("mend it");
    session.run("echo ok 2 > a.py").run("bin/pytest").run("echo a > notes.md").stop(CLAIM).is_silent();
    session.prompt("try something");
    session.run("echo 1 > scratch.py").run("rm scratch.py").stop(CLAIM).is_silent();
    session.prompt("and lint?");
    session.stop("Lint is clean.").blocks(&["lint passes, but no run followed"]);
    session.call("Bash", &json!({"command": "ruff check"})).run("echo ok 3 > a.py").run("bin/pytest");
    session.stop("Lint is clean.").warns(&["lint passes, but no run followed"]);
    assert_eq!(sandbox.run(r#"grep -ril 'suite is green' "$STATE""#).out, "");
}

#[test]
fn a_run_of_an_earlier_turn_counts_until_the_code_changes() {
    let sandbox = unconfigured();
    let mut session = sandbox.turn();
    session.run("bin/pytest").stop("Done.").is_silent();
    session.prompt("and?");
    session.stop(CLAIM).is_silent();
    session.prompt("go");
    session.run("echo ok 2 > a.py").stop("Done.").is_silent();
    session.prompt("and?");
    session.stop(CLAIM).warns(&["no run followed"]);
    session.prompt("go");
    session.run("echo ok 3 > a.py").stop(CLAIM).blocks(&["no run followed"]);
}

#[test]
fn saying_it_again_ends_only_with_the_budget() {
    let sandbox = unconfigured();
    let mut session = sandbox.turn();
    for message in [CLAIM, "The tests are green.", "テストはすべて通りました。"] {
        session.stop(message).blocks(&["no such run"]);
    }
    session.stop(CLAIM).warns(&["no progress", "no such run"]);
}

#[test]
fn a_session_that_only_read_gets_a_notice() {
    unconfigured().turn().run("cat a.py").stop(CLAIM).warns(&["no such run"]);
}

#[test]
fn a_run_that_cannot_be_seen_is_no_finding() {
    let sandbox = unconfigured();
    let edited = |id: &str| {
        let mut session = sandbox.session(id);
        session.prompt("go");
        session.run(&format!("echo ok {id} > a.py"));
        session
    };
    edited("subagent").call("Agent", &json!({})).stop(CLAIM).is_silent();
    edited("ci").call("Bash", &json!({"command": "gh pr checks"})).stop(CLAIM).is_silent();
    edited("hook").run("git commit -qam a").stop("The pre-commit hook ran, and all tests pass.").is_silent();
    edited("no-hook").run("git commit -qam a").stop(CLAIM).blocks(&["no run followed"]);
    let mut torn = edited("torn");
    sandbox.ok(&format!("echo '{{\"type' >> '{}'", torn.transcript().display()));
    torn.stop(CLAIM).is_silent();
}

#[test]
fn the_guards_own_run_backs_a_claim_or_refutes_it() {
    let sandbox = Sandbox::project("");
    sandbox.turn().run("echo 1 > a.py").stop(CLAIM).is_silent();
    sandbox.turn().stop(CLAIM).is_silent();
    let mut session = sandbox.turn();
    session.run("echo no > state.txt").stop(CLAIM).blocks(&["the guard's own run fails"]);
    session.stop(CLAIM).blocks(&["the guard's own run fails"]);
    assert_has(&sandbox.refused("stopguard check --message 'All tests pass.'"), &["block[claims]"]);
}
