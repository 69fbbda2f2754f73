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
    for _ in 0..2 {
        let mut session = sandbox.turn();
        session.bash("echo no > state.txt").stop("Done.").blocks(&["exited with 2"]);
        session.bash("echo ok $$ > state.txt").stop("Done.").warns(&["warns"]);
    }
}

#[test]
fn a_script_of_unknown_steps_may_have_stopped_at_the_old_failure() {
    let sandbox = project("#!/bin/sh\necho 'not ok 1 - old'; exit 1\n", &["command.tests.run 'sh all'"]);
    sandbox.run("cp test.sh all; stopguard check");
    sandbox.turn().bash("echo >> state.txt").stop("Done.").warns(&["a later step of it may not have run"]);
}
