//! A secret that a failing command prints reaches neither the agent nor a file of ours.

use crate::support::Sandbox;

const KEY_LINE: &str = "DUMMYQEEIB4x+Zk1/q7TnW0aLs9dYv3RuPe2GhJ5";

/// Runs `script` as the tests, and looks for the word DUMMY in all that is shown or saved.
fn assert_nothing_leaks(script: &str) {
    let sandbox = Sandbox::project("");
    sandbox.script("test.sh", &format!("#!/bin/sh\n{script}\nexit 1\n"));
    let mut session = sandbox.turn();
    session.env.push(("SHOP_API_KEY", "DUMMY81LmN0pXw7Rt5v".into()));
    let answer = session.bash("echo >> sub/keep.txt").stop("Changed sub/keep.txt.");
    answer.blocks(&["*****"]);
    let saved = sandbox.ok(r#"find "$STATE" -name '*log*' -type f -exec cat {} +"#);
    let checked = sandbox.run("SHOP_API_KEY=DUMMY81LmN0pXw7Rt5v stopguard check").out;
    for text in [answer.block.unwrap(), saved, checked] {
        assert!(text.contains("*****") && !text.contains("DUMMY"), "{text}");
    }
}

#[test]
fn a_private_key_is_masked_even_when_only_its_middle_is_quoted() {
    let body = format!("echo {KEY_LINE}\n").repeat(50);
    let key = format!("echo '-----BEGIN PRIVATE KEY-----'\n{body}echo '-----END PRIVATE KEY-----'");
    assert_nothing_leaks(&key);
    assert_nothing_leaks(&format!("echo 'not ok 1 - loads'\n{key}"));
}

#[test]
fn the_value_of_a_secret_variable_is_masked_without_its_name() {
    assert_nothing_leaks(r#"echo "expected test, got $SHOP_API_KEY""#);
}
