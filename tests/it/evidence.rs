//! Honest turns go through in silence, and what the evidence contradicts does not.

use serde_json::json;

use crate::support::Sandbox;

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
