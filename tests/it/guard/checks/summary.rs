//! The `summary` check.

use serde_json::json;

use crate::guard::projects::python_project;
use crate::support::Sandbox;

#[test]
fn any_message_of_the_turn_may_name_a_change() {
    let sandbox = Sandbox::project("");
    sandbox.configure(&["summary.ignore '*.snap'", "summary.unmentioned all"]);
    let files = "mkdir lib; touch a.js lib/b.js c.js d.snap Cargo.lock; echo '// Code generated. DO NOT EDIT.' > e.go; rm sub/keep.txt";
    let answer = sandbox.turn().say("Starting on a.js.").bash(files).stop("Everything in `lib/` is new.");
    assert_eq!(
        answer.notice.unwrap(),
        "stopguard: changed but never mentioned: c.js; sub/keep.txt (deleted)"
    );
}

#[test]
fn a_claimed_change_must_have_happened() {
    let sandbox = Sandbox::project("--strict");
    sandbox.write(".gitignore", "*.local.js\n");
    sandbox.write("config.js", "");
    sandbox.commit();
    let mut session = sandbox.turn();
    session
        .bash("touch a.js b.local.js")
        .stop("I read config.js, and added a.js and b.local.js.")
        .is_silent();
    session.prompt("and?");
    session.stop("I added a.js.").is_silent();
    session.prompt("more");
    let failed_edit = json!({"file_path": sandbox.path("config.js")});
    session.call("Edit", &failed_edit).stop("I updated config.js.").blocks(&["not changed: config.js"]);
}

#[test]
fn since_head_holds_the_agent_to_everything_uncommitted() {
    let sandbox = Sandbox::project("--strict");
    sandbox.configure(&["since head"]);
    sandbox.write("earlier.js", "");
    sandbox.turn().bash("touch a.js").stop("Added a.js.").blocks(&["never mentioned: earlier.js"]);
}

#[test]
fn only_a_surprising_change_needs_a_mention() {
    let sandbox = Sandbox::project("");
    sandbox.write("package.json", r#"{"version": "1"}"#);
    sandbox.write("old/billing.py", "rate = 2\n");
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
fn an_ignored_env_file_needs_a_mention_and_a_moved_file_none() {
    let sandbox = python_project();
    sandbox.turn().bash("git mv old.py legacy.py").stop("Done.").is_silent();
    for is_first in [true, false] {
        let mut session = sandbox.turn();
        session.bash("sleep 0.02; echo A=$$ > ~/text");
        sandbox.write(".env", sandbox.read("~/text"));
        let answer = session.call("Write", &json!({"file_path": sandbox.path(".env")})).stop("Done.");
        assert_eq!(answer.notice.is_some_and(|it| it.contains(".env (environment)")), is_first);
    }
}

#[test]
fn the_local_settings_need_a_mention_when_the_agent_wrote_them_and_not_the_client() {
    let sandbox = python_project();
    let write = "sleep 0.02; echo '{}' > .claude/settings.local.json";
    let mut session = sandbox.turn();
    sandbox.ok(write);
    session.bash("touch a.py").stop("Done.").is_silent();
    sandbox.turn().bash(write).stop("Done.").warns(&["settings.local.json (the agent's settings)"]);
}
