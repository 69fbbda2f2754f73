//! Failures have names: new ones block, and old ones never do.

use crate::support::{Answer, Sandbox, assert_has};

/// Writes a `JUnit` report in which each line of `red.txt` is a failure, and prints something new each time.
const RUNNER: &str = r#"#!/bin/sh
echo run >> ~/runs; echo "noise $$"
{ echo '<testsuite><testcase name="fine"/>'
  sed 's|.*|<testcase name="&"><failure message="why & fails"/></testcase>|' red.txt
  echo '</testsuite>'; } > ~/report.xml
[ ! -s red.txt ]
"#;

/// A project whose first result has these failures.
fn project(red: &str) -> Sandbox {
    let sandbox = Sandbox::project("");
    sandbox.script("test.sh", RUNNER);
    sandbox.write("red.txt", red);
    sandbox.configure(&["command.tests.report ../home/report.xml"]);
    sandbox.run("stopguard check");
    sandbox
}

fn work(sandbox: &Sandbox, line: &str) -> Answer {
    sandbox.turn().bash(line).stop("Done.")
}

const HARMLESS: &str = "echo >> sub/keep.txt";

#[test]
fn an_old_failure_is_named_in_the_result_line_and_hides_no_new_one() {
    let sandbox = project("old\n");
    work(&sandbox, HARMLESS).shows(&["✗ tests: old was failing before this turn"]);
    let told = work(&sandbox, "echo fresh >> red.txt").block.unwrap();
    assert_has(
        &told,
        &["exited with 1, at fresh\n| fresh\n|     why fresh fails\n| Failing before this turn too: old"],
    );
    let log = told.lines().find_map(|line| line.strip_prefix("The whole output is in ")).unwrap();
    assert!(sandbox.read(log).starts_with("noise "));
}

#[test]
fn a_failure_that_the_session_caused_is_shown_at_every_stop_until_it_is_fixed() {
    let sandbox = project("");
    let mut session = sandbox.turn();
    session.bash("echo mine > red.txt").stop("Done.").blocks(&["mine"]);
    session.stop("It is red on purpose.").warns(&["changed nothing", "mine"]);
    for _ in 0..2 {
        work(&sandbox, HARMLESS).shows(&["mine was failing before this turn"]);
    }
    work(&sandbox, ": > red.txt").is_silent();
    work(&sandbox, "echo mine > red.txt").blocks(&["mine"]);
}

#[test]
fn with_no_earlier_result_one_turn_is_sent_back_and_told_so() {
    let sandbox = project("old\n");
    sandbox.ok(r#"rm -r "$STATE/trees""#);
    let mut session = sandbox.turn();
    session.bash(HARMLESS).stop("Done.").blocks(&["cause is not known", "may have been failing already"]);
    session.stop("It was failing already.").warns(&["cause is not known"]);
    work(&sandbox, HARMLESS).shows(&["old was failing before this turn"]);
}

#[test]
fn a_check_in_the_middle_of_a_turn_makes_no_failure_old() {
    work(&project(""), "echo mine > red.txt; stopguard check; true").blocks(&["mine"]);
}

#[test]
fn the_same_failure_twice_is_a_new_one_and_fixing_some_is_progress() {
    let sandbox = project("twin\n");
    let mut session = sandbox.turn();
    session.bash("seq 5 >> red.txt; echo twin >> red.txt").stop("Done.").blocks(&["and 3 more"]);
    for _ in 0..5 {
        session.bash("sed -i 2d red.txt").stop("Done.").blocks(&["twin"]);
    }
}

#[test]
fn a_command_that_has_worked_and_now_cannot_start_or_hangs_is_a_failure() {
    for (line, told) in [
        ("git rm -q test.sh", "could not start"),
        ("sed -i '2s/^/echo so far; sleep 9; /' test.sh", "| so far"),
    ] {
        let sandbox = project("");
        sandbox.configure(&["command.tests.timeout 2"]);
        work(&sandbox, line).blocks(&[told]);
    }
}

#[test]
fn a_worktree_without_its_dependencies_is_the_users_notice() {
    let sandbox = Sandbox::project("");
    sandbox.script("deps/run", "#!/bin/sh\n");
    sandbox.write(".gitignore", "deps\n");
    sandbox.configure(&["command.tests.run deps/run"]);
    sandbox.ok("stopguard check");
    work(&sandbox, "git worktree add -q ../tree; touch ../tree/new").warns(&["could not start", "unchecked"]);
}

#[test]
fn the_log_names_the_checks_behind_each_verdict() {
    let sandbox = project("");
    let mut session = sandbox.turn();
    session
        .bash("echo mine > red.txt; rm sub/keep.txt")
        .stop("Nothing else changed. Next I'll fix it.")
        .blocks(&["mine"]);
    session.bash("git checkout -q .").stop("Undone.").is_silent();
    let log = sandbox.json("stopguard log --json");
    let mut checks: Vec<_> =
        log["decisions"].as_array().unwrap().iter().map(|it| it["checks"].to_string()).collect();
    checks.sort();
    assert_eq!(checks, [r#"["command","promise"]"#, "[]"]);
}
