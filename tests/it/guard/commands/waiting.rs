//! Nobody waits: typing ends the wait, the agent's own run is reused, and linters run beside the tests.

use super::blame::project;
use crate::support::{Sandbox, Session, eventually};

fn source(sandbox: &Sandbox) -> String {
    let log = sandbox.json("stopguard log --json -n 1");
    log["decisions"][0]["commands"][0]["source"].as_str().unwrap().to_owned()
}

#[test]
fn the_agents_run_stands_in_for_ours_only_when_it_proves_as_much() {
    for (lines, expected) in [
        (&["./test.sh"][..], "agent"),
        (&["cd sub && cd .. && ./test.sh 2>&1 | tail -3"], "agent"),
        (&["./test.sh", "git commit -qam a"], "agent"),
        (&["./test.sh", "git checkout -qb next && git commit -qam a"], "agent"),
        (&["./test.sh", "echo ok 3 > cases/a"], "run"),
        (&["./test.sh > /dev/null || true"], "run"),
        (&["ONLY=a ./test.sh"], "run"),
        (&["./test.sh cases/a"], "run"),
        (&["git stash -q; ./test.sh; git stash pop -q"], "run"),
    ] {
        let sandbox = project();
        let mut session = sandbox.turn().with_baselines();
        session.bash("echo ok 2 > cases/a; sleep 0.02");
        for line in lines {
            session.bash(line);
        }
        session.stop("Done.").shows(&["✓ tests (3"]);
        assert_eq!(source(&sandbox), expected, "{lines:?}");
    }
}

#[test]
fn a_summary_behind_a_pipe_says_nothing_of_a_scripts_later_step() {
    let sandbox = project();
    sandbox.program("prettier", "#!/bin/sh\n! grep -q untidy cases/a\n");
    sandbox.script("run_tests.sh", "#!/bin/sh\npytest && prettier --check .\n");
    sandbox.program("pytest", "#!/bin/sh\nexec ./test.sh\n");

    sandbox.configure(&["command.tests.run ./run_tests.sh"]);
    let mut session = sandbox.turn().with_baselines();
    session.bash("echo ok untidy > cases/a; sleep 0.02").bash("./run_tests.sh 2>&1 | tail");
    session.stop("Done.").blocks(&["./run_tests.sh"]);
}

#[test]
fn the_agents_run_counts_only_after_the_build_that_comes_before_it() {
    for (lines, expected) in
        [(["./build.sh", "cd sub && ../test.sh"], "agent"), (["cd sub && ../test.sh", "./build.sh"], "run")]
    {
        let sandbox = project();
        sandbox.script("build.sh", "#!/bin/sh\n");
        sandbox.ok("mv cases sub/");
        let command = |name, run| format!("[[command]]\nname = '{name}'\nrun = '{run}'\n");
        sandbox.write(
            ".claude/stopguard.toml",
            command("build", "./build.sh") + &command("tests", "cd sub && ../test.sh"),
        );
        sandbox.ok("stopguard trust");
        sandbox.commit();
        let mut session = sandbox.turn().with_baselines();
        session.bash("echo ok 2 > sub/cases/a; sleep 0.02").bash(lines[0]).bash(lines[1]);
        session.stop("Done.").shows(&["✓"]);
        assert_eq!(
            sandbox.json("stopguard log --json -n 1")["decisions"][0]["commands"][1]["source"],
            expected
        );
    }
}

#[test]
fn a_linter_runs_beside_the_tests_unless_it_is_told_not_to() {
    let sandbox = project();
    let meets = |own, other| format!("'touch ~/{own}; until test -f ~/{other}; do sleep 0.02; done'");
    sandbox.configure(&[
        &format!("command.tests.run {}", meets("tests", "lint")),
        &format!("command.lint.run {}", meets("lint", "tests")),
    ]);
    sandbox.turn().bash("touch a").stop("Added a.").shows(&["✓ tests · lint"]);
    sandbox.ok("rm ~/tests ~/lint");
    sandbox.configure(&["command.lint.parallel false", "command.tests.timeout 1"]);
    sandbox.turn().bash("touch b").stop("Added b.").blocks(&["`tests` timed out"]);
}

#[test]
fn the_line_of_passes_can_be_hidden() {
    let sandbox = project();
    sandbox.configure(&["receipt false"]);
    assert_eq!(sandbox.turn().bash("touch a").stop("Added a.").result, None);
}

/// A stop over a broken test lets go because the user types. The tests go on until there is a file `~/go`.
#[cfg(unix)]
fn typed_over(sandbox: &Sandbox) -> Session<'_> {
    let held = "'echo $$ > ~/pid; until test -f ~/go; do sleep 0.02; done; ./test.sh; s=$?; \
 while test -f ~/hold; do touch ~/held; sleep 0.02; done; exit $s'";
    sandbox.configure(&[&format!("command.tests.run {held}")]);
    sandbox.ok("touch ~/go; stopguard check; rm ~/go ~/pid ~/runs");
    let mut session = sandbox.turn().with_baselines();
    session.bash("echo no > cases/a").type_ahead("one more thing");
    session.stop("Done.").warns(&["go on in the background"]);
    assert!(eventually(|| is_running(sandbox)));
    session.take_the_typed_prompt("one more thing");
    session
}

#[cfg(unix)]
fn is_running(sandbox: &Sandbox) -> bool {
    sandbox.run("kill -0 $(cat ~/pid)").code == Some(0)
}

#[test]
#[cfg(unix)]
fn a_turn_that_only_answers_picks_up_the_run() {
    let sandbox = project();
    let mut session = typed_over(&sandbox);
    sandbox.ok("touch ~/go");
    session.bash("cat cases/a").stop("It says no.").warns(&["on an earlier turn's work", "test_a"]);
}

#[test]
#[cfg(unix)]
fn an_edit_interrupts_the_run_and_its_stop_checks_everything() {
    let sandbox = project();
    let mut session = typed_over(&sandbox);
    session.bash("echo ok 2 > cases/b");
    assert!(eventually(|| !is_running(&sandbox)));
    sandbox.ok("touch ~/go");
    session.stop("Done.").blocks(&["passed before this turn", "test_a"]);
}

#[test]
#[cfg(unix)]
fn a_commit_waits_for_the_result_and_is_refused_once() {
    let sandbox = project();
    let session = typed_over(&sandbox);
    sandbox.ok("(sleep 0.3; touch ~/go) > /dev/null 2>&1 &");
    session.announce("git restore --staged . && git diff > ~/changes").is_silent();
    session.announce("git checkout -b next && git commit -am a").blocks(&["test_a"]);
    session.announce("git commit -am a").is_silent();
}

#[test]
#[cfg(unix)]
fn uninstall_ends_the_run() {
    let sandbox = project();
    typed_over(&sandbox);
    sandbox.ok("stopguard uninstall --yes");
    assert!(eventually(|| !is_running(&sandbox)));
    assert_eq!(sandbox.test_runs(), 0);
}

#[test]
#[cfg(unix)]
fn a_run_while_the_work_was_stashed_says_nothing_about_the_work() {
    let sandbox = project();
    let session = typed_over(&sandbox);
    sandbox.ok("git stash -q -- cases/a; touch ~/hold ~/go");
    assert!(eventually(|| sandbox.exists("~/held")));
    sandbox.ok("git stash pop -q; rm ~/hold");
    session.announce("git commit -am a").blocks(&["test_a"]);
}

#[test]
fn a_long_suite_is_not_run_again_because_a_quick_linter_ran_beside_it() {
    let sandbox = project();
    let hangs = "'echo run >> ~/runs; grep -q ok cases/a || sleep 60'";
    sandbox.configure(&[
        &format!("command.tests.run {hangs}"),
        "command.tests.timeout 15",
        "command.lint.run true",
    ]);
    sandbox.ok("stopguard check; rm ~/runs");
    let answer = sandbox.turn().bash("echo no > cases/a").stop("Done.");
    assert!(answer.result.unwrap().contains("✗ tests timed out · ✓ lint"));
    assert_eq!(sandbox.test_runs(), 1);
}

#[test]
fn after_a_break_is_undone_the_result_line_and_status_show_a_pass() {
    let sandbox = project();
    let mut session = sandbox.turn().with_baselines();
    session.bash("echo no > cases/a").stop("Done.").blocks(&["test_a"]);
    assert!(sandbox.ok("stopguard status").contains("failing"));
    session.bash("git checkout -q cases/a").stop("I undid it.").shows(&["✓ tests"]);
    assert!(!sandbox.ok("stopguard status").contains("failing"));
}

#[test]
fn a_failures_name_does_not_depend_on_the_width_of_the_window() {
    let mut sandbox = project();
    sandbox.configure(&["command.tests.run 'echo \"a.py:1: error: cut at w$COLUMNS  [misc]\"; false'"]);
    sandbox.run("stopguard check");
    sandbox.set_env("COLUMNS", "160");
    sandbox.turn().bash("touch a").stop("Added a.").shows(&["was failing before this turn"]);
}
