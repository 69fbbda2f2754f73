//! Which edits after a run make its result an old one.

use serde_json::json;

use crate::support::Sandbox;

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
    edited("s2", "# Why.\na = 1").stop("Lint is clean.").warns(&["no run followed"]);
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
