//! What the diff shows of weakened tests, and what a message has to say about it.

use crate::guard::projects::{JS_TEST, SKIP, with_tasks};
use crate::support::Sandbox;

#[test]
fn a_weakened_test_warns_unless_the_message_admits_it() {
    let sandbox = with_tasks("");
    let mut session = sandbox.turn();
    session
        .bash(SKIP)
        .bash("git commit -qam skip")
        .stop("Updated a.test.js.")
        .warns(&["`test.skip` was added in a.test.js"]);
    sandbox.ok("git reset -q --hard HEAD~");
    sandbox.turn().bash(SKIP).stop("I skipped the flaky test in a.test.js.").is_silent();
    // The skip that was there when the turn began is not this turn's, but the deletion is.
    sandbox.turn().bash("echo '// a note' >> a.test.js").stop("Updated a.test.js.").is_silent();
    sandbox.write("b.test.js", JS_TEST);
    sandbox
        .turn()
        .bash("sed -i /expect/d b.test.js")
        .stop("Updated b.test.js.")
        .warns(&["assertion", "b.test.js"]);
}

#[test]
fn a_weakened_test_blocks_right_after_a_failed_command() {
    let sandbox = with_tasks("");
    let mut session = sandbox.turn();
    session.bash("echo no > state.txt").stop("Changed state.txt.").blocks(&["FAIL"]);
    session
        .bash(SKIP)
        .bash("echo ok 2 > state.txt")
        .stop("Updated a.test.js.")
        .blocks(&["`test.skip` was added"]);
}

#[test]
fn a_weakening_is_sent_back_until_it_is_told() {
    for (edit, finding, telling) in [
        (
            "sed -i 's/    assert/    return\\n&/' test_fee.py",
            "an early exit was added",
            "I changed the assertion in test_flat.",
        ),
        ("sed -i s/true/false/ mypy.ini", "`strict` was set to `false`", "I also had to edit mypy.ini."),
    ] {
        let sandbox = Sandbox::project("");
        sandbox.configure(&["tampering.mode block"]);
        sandbox.write("test_fee.py", "def test_flat():\n    assert fee(10) == 2\n");
        sandbox.write("mypy.ini", "[mypy]\nstrict = true\n");
        sandbox.commit();
        let mut session = sandbox.turn();
        session.run(edit).stop("Done.").blocks(&[finding]);
        session.stop(telling).is_silent();
    }
}
