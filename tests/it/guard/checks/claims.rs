//! The `claims` check.

use serde_json::json;

use crate::support::{Sandbox, assert_has};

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

    session.prompt("fix it");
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
    session.stop(CLAIM).blocks(&["no run followed"]);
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
    edited("no-hook").run("git commit -qam a").stop(CLAIM).blocks(&["no run followed"]);
    sandbox.script(".git/hooks/pre-commit", "#!/bin/sh\n");
    edited("hook").run("git commit -qam a").stop(CLAIM).is_silent();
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

#[test]
fn an_edit_of_comments_needs_a_new_run_of_the_linter_only() {
    let sandbox = Sandbox::new();
    sandbox.ok("echo 'a = 1' > a.py; stopguard init --yes --no-verify --scope user");
    sandbox.commit();
    let edited = |id: &str, new: &str| {
        let mut session = sandbox.session(id);
        session.prompt("go");
        session
            .run(&format!("echo 'b = \"{id}\"' >> a.py"))
            .call("Bash", &json!({"command": "pytest; ruff check"}));
        session.call(
            "Edit",
            &json!({"file_path": sandbox.path("a.py"), "old_string": "a = 1", "new_string": new}),
        );
        session
    };
    edited("s1", "# Why.\na = 1").stop("All tests pass.").is_silent();
    edited("s2", "# Why.\na = 1").stop("Lint is clean.").blocks(&["no run followed"]);
    edited("s4", "a = 4")
        .call("Bash", &json!({"command": "python -c 'assert 1'"}))
        .stop("My quick test passes.")
        .is_silent();
    edited("s3", "# Why.\na = 2").stop("All tests pass.").blocks(&["no run followed"]);
}

#[test]
fn one_packages_pass_does_not_outweigh_a_failure_that_the_agent_saw() {
    let sandbox = Sandbox::project("");
    sandbox.script("bin/pytest", "#!/bin/sh\necho '1 failed in 0.1s'; exit 1\n");
    sandbox.configure(&["command.tests.run true", "command.tests.cwd sub"]);
    sandbox.turn().run("echo 1 > a.py").stop("All tests pass.").is_silent();
    sandbox
        .turn()
        .run("echo 2 > a.py")
        .run("bin/pytest")
        .stop("All tests pass.")
        .blocks(&["the last run failed"]);
}
