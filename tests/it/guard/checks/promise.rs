//! The `promise` check.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn a_promise_blocks_once_unless_work_followed() {
    let sandbox = Sandbox::project("");
    let mut session = sandbox.turn();
    session.stop("继续处理剩下的文件。").blocks(&["announces more work"]);
    session.bash("ls").stop("Now I'll write the tests.").blocks(&["Now I'll write the tests."]);
    session.stop("Now I'll write the tests.").warns(&["announces more work"]);
    sandbox.turn().stop("Es geht gleich weiter.").is_silent();
    sandbox.configure(&["promise.phrases 'gleich weiter'"]);
    sandbox.turn().stop("Es geht gleich weiter.").blocks(&["gleich weiter"]);
    assert_eq!(sandbox.run(r#"grep -ril -e 'write the tests' -e 继续 "$STATE""#).out, "");
}

#[test]
fn a_stall_is_sent_back_with_its_rule() {
    let sandbox = Sandbox::project("");
    sandbox.turn().stop("On to the parser:").blocks(&["breaks off at a colon"]);
    sandbox.turn().stop("<invoke name=\"Read\">\n</invoke>").blocks(&["tool call written as text"]);
    let mut session = sandbox.turn();
    session.extra = json!({"background_tasks": []});
    session.run("ls").stop("").blocks(&["last message is empty"]);
    session.prompt("go");
    session.stop("").is_silent();
}

#[test]
fn intent_is_the_right_answer_to_a_prompt_that_wants_no_work() {
    let sandbox = Sandbox::project("");
    let mut session = sandbox.session("s1");
    session.prompt("enough for today");
    session.stop("Next I'll do the parser.").is_silent();
    session.prompt("good morning");
    session.stop("Next I'll do the parser.").blocks(&["announces more work"]);
}
