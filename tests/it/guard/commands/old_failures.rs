//! What an earlier result may not excuse.

use crate::support::Sandbox;

fn project(script: &str, settings: &[&str]) -> Sandbox {
    let sandbox = Sandbox::project("");
    sandbox.script("test.sh", script);
    sandbox.configure(settings);
    sandbox
}

#[test]
fn a_run_that_only_warns_leaves_no_failure_old() {
    let sandbox =
        project("#!/bin/sh\ngrep -q ^ok state.txt && exit 1\nexit 2\n", &["command.tests.warn_on 1"]);
    for round in 0..2 {
        let mut session = sandbox.turn().with_baselines();
        session.bash("echo no > state.txt").stop("Done.").blocks(&["exited with 2"]);
        session.bash(&format!("echo ok {round} > state.txt")).stop("Done.").warns(&["warns"]);
    }
}

#[test]
fn a_script_of_unknown_steps_may_have_stopped_at_the_old_failure() {
    let sandbox = project("#!/bin/sh\necho 'not ok 1 - old'; exit 1\n", &["command.tests.run 'sh all'"]);
    sandbox.run("cp test.sh all; stopguard check");
    sandbox
        .turn()
        .bash("echo >> state.txt")
        .stop("Done.")
        .shows(&["old was failing", "a later step may not have run"]);
}

#[test]
fn a_failure_that_was_thrown_away_is_new_when_it_comes_back() {
    for by_the_agent in [true, false] {
        let sandbox = Sandbox::tried("");
        let mut session = sandbox.turn();
        session.bash("echo no > state.txt").stop("Done.").blocks(&["FAIL"]);
        if by_the_agent {
            session.bash("git checkout -q .").stop("Undone.").is_silent();
        } else {
            session.stop("It is red on purpose.").warns(&["changed nothing"]);
            sandbox.ok("git checkout -q .");
        }
        sandbox.turn().bash("echo bad > state.txt").stop("Done.").blocks(&["FAIL"]);
    }
}

#[test]
fn an_old_failure_stays_old_when_its_file_moves() {
    let sandbox = project("#!/bin/sh\necho \"FAILED $(ls test_*.py)::test_old\"; exit 1\n", &[]);
    sandbox.run("touch test_a.py; stopguard check");
    sandbox
        .turn()
        .bash("mv test_a.py test_b.py")
        .stop("Done.")
        .shows(&["test_old was failing before this turn"]);
}

#[test]
fn a_pipe_hides_no_failure() {
    let script = "#!/bin/sh\ngrep -q ^ok state.txt || echo '1 failed, 1 passed in 0.1s'\n";
    let sandbox = project(script, &["command.tests.run './test.sh | tail'"]);
    sandbox.turn().bash("echo ok 2 > state.txt").stop("Done.").is_silent();
    sandbox.turn().bash("echo no > state.txt").stop("Done.").blocks(&["printed failures"]);
}
