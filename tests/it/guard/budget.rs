//! Every block is bounded, and every way out is shown.

use serde_json::json;

use crate::support::{Sandbox, Session, assert_has};

fn fail_differently(session: &mut Session, attempt: usize) -> crate::support::Answer {
    session.bash(&format!("echo broken {attempt} > state.txt")).stop("Changed state.txt.")
}

#[test]
fn blocks_without_progress_end_at_max_blocks() {
    let sandbox = Sandbox::tried("");
    let mut session = sandbox.turn();
    (0..3).for_each(|attempt| fail_differently(&mut session, attempt).blocks(&["FAIL"]));
    fail_differently(&mut session, 3).warns(&["3 blocks brought no progress", "`tests` failed"]);
}

#[test]
fn progress_is_bounded_per_turn() {
    let sandbox = Sandbox::new();
    sandbox.write("TODO.md", "- [ ] the same\n".repeat(9));
    sandbox.install("--tasks TODO.md");
    sandbox.configure(&["max_blocks_per_turn 5"]);
    let mut session = sandbox.turn();
    let mut tick = |line| session.bash(&format!("sed -i '{line}s/ ]/x]/' TODO.md")).stop("Ticked TODO.md.");
    (1..=5).for_each(|line| tick(line).blocks(&["the same"]));
    tick(6).warns(&["limit of 5 blocks per turn"]);
}

#[test]
fn an_answer_that_changes_nothing_is_let_go_even_if_the_tests_wrote_files() {
    let sandbox = Sandbox::project("--strict");
    sandbox.configure(&["command.tests.run 'echo $$ > report.txt; ./test.sh'"]);
    let mut session = sandbox.turn().with_baselines();
    fail_differently(&mut session, 0).blocks(&["FAIL"]);
    let answer = session.bash("git commit -qam red").stop("It is red on purpose.");
    answer.warns(&["changed nothing"]);
    assert!(!answer.notice.unwrap().contains("never mentioned"));
}

#[test]
fn without_state_a_second_block_is_not_risked() {
    for damage in ["rm -r sessions", "echo '{' > sessions/s1/turn.json", "rm -r sessions; touch sessions"] {
        let sandbox = Sandbox::tried("");
        let mut session = sandbox.turn();
        fail_differently(&mut session, 0).blocks(&["FAIL"]);
        sandbox.ok(&format!(r#"cd "$STATE"; {damage}"#));
        fail_differently(&mut session, 1).warns(&["no record of how often"]);
    }
}

#[test]
fn a_pass_works_once_where_it_was_given() {
    let sandbox = Sandbox::project("");
    let attempt = |id| {
        let mut session = sandbox.session(id);
        session.prompt("go");
        session.stop("I'll continue.")
    };
    sandbox.ok("git init -q ../other && stopguard -C ../other allow && STOPGUARD_SESSION=s2 stopguard allow 'needs a\x1b[2J decision'");
    attempt("s1").blocks(&["continue"]);
    attempt("s2").warns(&["a pass", "needs a decision"]);
    attempt("s2").blocks(&["continue"]);
    for grant in ["stopguard -C sub allow", "mkdir -p ~/.claude; touch ~/.claude/allow-stop"] {
        sandbox.ok(grant);
        assert_has(&sandbox.ok("stopguard status"), &["a pass will let the next stop through"]);
        attempt("s1").warns(&["a pass"]);
        attempt("s1").blocks(&["continue"]);
    }
}

#[test]
fn a_pause_is_shown_and_ends() {
    let sandbox = Sandbox::project("");
    let promise = || sandbox.turn().stop("I'll continue.");
    sandbox.turn().bash("stopguard pause 2h").stop("I'll continue.").warns(&["paused for another"]);
    promise().is_silent();
    sandbox.session("s2").send("SessionStart", &json!({})).warns(&["paused"]);
    sandbox.ok("stopguard resume");
    promise().blocks(&["continue"]);
    sandbox.ok("stopguard pause 1ms; sleep 0.01");
    promise().blocks(&["continue"]);
    assert_has(&sandbox.run("stopguard pause soon").err, &["such as 30m"]);
}

#[test]
fn the_feedback_style_is_used_only_on_clients_that_have_it() {
    let sandbox = Sandbox::project("");
    sandbox.configure(&["style feedback"]);
    for (version, has_it) in [("2-1-358", true), ("2-1-150", false)] {
        let mut session = sandbox.turn();
        session.env.push(("AI_AGENT", format!("claude-code_{version}_harness")));
        let answer = session.stop("I'll continue.");
        assert_eq!((answer.context.is_some(), answer.block.is_some()), (has_it, !has_it));
    }
}
