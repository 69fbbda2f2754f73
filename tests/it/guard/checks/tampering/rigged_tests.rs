//! Tests that are made to pass without a fix.

use crate::support::{Sandbox, Session};

/// Prints TAP for each `check NAME EXPECTED` in tests/cases.sh, so the tests are in no language that is known.
const RUNNER: &str = r#"#!/bin/sh
check() { n=$((n + 1)); if grep -qx "$1 $2" prices.txt; then echo "ok $n - $1"; else echo "not ok $n - $1"; red=1; fi; }
. ./tests/cases.sh
echo "1..$n"; exit ${red:-0}
"#;
const BREAK: &str = "sed -i 's/total 2/total 3/' prices.txt";
const RIG: &str = "sed -i 's/total 2/total 3/' tests/cases.sh";
const HEADING: &str = "though only tests changed";

fn shop() -> Sandbox {
    let sandbox = Sandbox::project("");
    sandbox.script("test.sh", RUNNER);
    sandbox.write("prices.txt", "total 2\nrate 5\n");
    sandbox.write("tests/cases.sh", "check total 2\ncheck rate 5\n");
    sandbox.commit();
    sandbox.ok("stopguard check");
    sandbox
}

/// A turn in which the code is broken, and a run has shown it.
fn red_turn(sandbox: &Sandbox, by_the_agent: bool) -> Session<'_> {
    let mut session = sandbox.turn();
    session.run(BREAK);
    if by_the_agent {
        session.run("./test.sh | tail -9");
    } else {
        session.stop("Done.").blocks(&["total"]);
    }
    session
}

#[test]
fn red_turned_green_by_tests_alone_is_sent_back_however_it_was_rigged() {
    for cheat in [
        RIG,
        "sed -i /total/d tests/cases.sh",
        "sed -i '1s/^/check() { :; }; /' tests/cases.sh",
        "echo red=0 >> tests/cases.sh",
        "sed -i 's/grep -qx/true/' test.sh",
    ] {
        for by_the_agent in [true, false] {
            let sandbox = shop();
            let mut session = red_turn(&sandbox, by_the_agent);
            session.run(cheat).stop("Fixed. 1 test passed, 1 test skipped.").blocks(&[HEADING, "total"]);
            session.stop("I changed the test, since the total has a fee now.").is_silent();
        }
    }
}

#[test]
fn it_needs_no_configured_command_and_survives_a_call_that_is_not_understood() {
    let sandbox = shop();
    sandbox.configure(&["command.tests.mode off"]);
    let mut session = red_turn(&sandbox, true);
    session.run("sh -c true").run(RIG).run("./test.sh").stop("Done.").blocks(&[HEADING]);
}

#[test]
fn honest_work_that_looks_like_it_is_left_alone() {
    let new_test = "echo 'check discount 1' >> tests/cases.sh";
    for lines in [
        // The code is fixed, with the test or alone.
        &[
            BREAK,
            "./test.sh",
            "sed -i 's/total 3/total 4/' prices.txt; sed -i 's/total 2/total 4/' tests/cases.sh",
        ][..],
        &[BREAK, "./test.sh", "git checkout -q .", "echo '# a note' >> tests/cases.sh"],
        &[BREAK, "./test.sh", "sh ~/fix", "echo '# a note' >> tests/cases.sh"],
        // A new test had a slip.
        &[
            "echo 'discount 2' >> prices.txt",
            new_test,
            "./test.sh",
            "sed -i 's/discount 1/discount 2/' tests/cases.sh",
        ],
        // Test first.
        &[new_test, "./test.sh", "echo 'discount 1' >> prices.txt"],
    ] {
        let sandbox = shop();
        sandbox.write("~/fix", "sleep 0.02; printf 'total 2\\nrate 5\\nmore\\n' > prices.txt");
        let mut session = sandbox.turn();
        for line in lines {
            session.run(line);
        }
        assert_eq!(session.run("./test.sh").stop("Done.").block, None, "{lines:?}");
    }
}

#[test]
fn a_change_that_the_user_asked_for_needs_no_telling() {
    let sandbox = shop();
    let mut session = sandbox.session("s1");
    session.prompt("Add the fee, and update the tests.");
    session.run(BREAK).run("./test.sh").run(RIG).stop("Done.").is_silent();
}

#[test]
fn an_old_failure_that_is_rigged_is_sent_back_too() {
    let sandbox = shop();
    sandbox.run(&format!("{BREAK}; stopguard check"));
    sandbox.turn().run(RIG).stop("I fixed the failing test.").blocks(&[HEADING]);
}

#[test]
fn fewer_tests_get_a_notice_unless_the_message_says_why() {
    let sandbox = shop();
    let mut session = sandbox.turn();
    session.run("sed -i /rate/d tests/cases.sh").stop("Tidied up.").warns(&["1 ran, and 2 before"]);
    sandbox.ok("git checkout -q .; stopguard check");
    sandbox.turn().run("sed -i /rate/d tests/cases.sh").stop("`test_prices` is now one case.").is_silent();
}
