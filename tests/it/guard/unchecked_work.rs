//! Work stays unchecked until a stop checks it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::{Answer, Sandbox, Session};

const BREAK: &str = "echo no > state.txt";

/// Each prompt has an id of its own, as it has from a current client.
fn ask(session: &mut Session, prompt: &str) {
    let id = session.extra["prompt_id"].as_str().unwrap_or_default().to_owned() + "x";
    session.extra = json!({"prompt_id": id, "background_tasks": []});
    session.prompt(prompt);
}

/// A session in a project whose tests have passed.
fn session(sandbox: &Sandbox) -> Session<'_> {
    sandbox.ok("stopguard check; rm ~/runs");
    let mut session = sandbox.session("s1");
    ask(&mut session, "go");
    session
}

#[test]
fn nothing_but_a_verdict_settles_work() {
    let running = json!([{"type": "shell", "status": "running"}]);
    let interrupt = |_: &mut Session| {};
    let plan = |session: &mut Session| {
        session.extra["permission_mode"] = "plan".into();
        session.stop("Here is the plan.").is_silent();
    };
    let wait = |session: &mut Session| {
        session.extra["background_tasks"] = running.clone();
        session.stop("Waiting for the build to finish.").is_silent();
    };
    let interrupt_a_repair = |session: &mut Session| session.stop("Changed state.txt.").blocks(&["FAIL"]);
    let ways: [&dyn Fn(&mut Session); 4] = [&interrupt, &plan, &wait, &interrupt_a_repair];
    for leave_unjudged in ways {
        let sandbox = Sandbox::project("");
        let mut session = session(&sandbox);
        leave_unjudged(session.bash(BREAK));
        for _ in 0..2 {
            ask(&mut session, "why that?");
            session.bash("cat state.txt").stop("It is half done.").warns(&["on an earlier turn's work"]);
        }
        assert_eq!(sandbox.test_runs(), 2, "a failure is tried twice");
        ask(&mut session, "commit it");
        session.bash("git commit -qam work").stop("Committed.").blocks(&["FAIL"]);
    }
}

#[test]
fn a_claim_of_success_answers_for_unchecked_work() {
    let sandbox = Sandbox::project("");
    let mut session = session(&sandbox);
    ask(session.bash(BREAK), "how does it stand?");
    session.stop("All tests pass.").blocks(&["FAIL"]);
}

#[test]
fn owed_work_that_passes_is_settled_and_an_interrupted_read_owes_nothing() {
    let sandbox = Sandbox::project("");
    let mut session = session(&sandbox);
    ask(session.bash("echo ok 2 > state.txt"), "why that?");
    session.stop("To tell them apart.").is_silent();
    ask(&mut session, "look around");
    session.bash("ls");
    sandbox.ok(BREAK);
    ask(&mut session, "never mind");
    session.stop("All right.").is_silent();
    assert_eq!(sandbox.test_runs(), 1);
}

#[test]
fn what_a_background_job_may_have_written_is_told_when_it_wakes_the_agent() {
    let sandbox = Sandbox::project("");
    let mut session = session(&sandbox);
    session
        .call("Bash", &json!({"command": "make generate", "run_in_background": true}))
        .stop("Started.")
        .is_silent();
    sandbox.ok(BREAK);
    ask(&mut session, "<task-notification>");
    session.stop("The job has ended.").shows(&["✗ tests", "a job may have changed"]);
}

#[derive(Debug, Clone)]
enum Move {
    Agent(&'static str),
    Interrupt,
    Stop,
    PlanStop,
}

/// Any of these may fail, as it would for an agent. Branch `theirs` passes, and conflicts with any edit.
const WORK: &[&str] = &[
    "echo no $$ > state.txt",
    "echo no $$ > state.txt",
    "echo ok $$ > state.txt",
    "echo $$ > sub/keep.txt",
    "git commit -qam work",
    "git commit -qa --amend -m again",
    "git checkout -qB side",
    "git checkout -q side",
    "git checkout -q main",
    "git merge -q --no-edit side",
    "git merge -q --no-edit theirs",
    "git rebase -q theirs",
    "git add -A; GIT_EDITOR=: git rebase --continue",
    "git cherry-pick side",
    "git revert --no-edit HEAD",
    "git reset -q --hard side",
    "git stash -q",
    "git stash pop -q",
    "git add -A; git reset -q --hard $(git commit-tree -p HEAD -m tool $(git write-tree))",
];
const READS: &[&str] =
    &["cat state.txt", "git status | head -3", "git log -1; git branch -a", "grep -rn ok sub"];

fn moves(lines: &'static [&'static str]) -> impl Strategy<Value = Vec<Move>> {
    let one = prop_oneof![
        8 => prop::sample::select(lines).prop_map(Move::Agent),
        1 => Just(Move::Interrupt),
        2 => Just(Move::Stop),
        1 => Just(Move::PlanStop),
    ];
    prop::collection::vec(one, 4..16)
}

/// Plays the moves and a last stop. `judge` gets each answer to a stop that is the guard's to judge.
fn play(moves: &[Move], mut between: impl FnMut(&Sandbox), mut judge: impl FnMut(&Sandbox, &Answer)) {
    let sandbox = Sandbox::project("");
    // A revert must not take the guard with it.
    sandbox.ok("echo >> sub/keep.txt; git commit -qam first");
    sandbox
        .ok("git checkout -qb theirs; echo ok theirs > state.txt; git commit -qam t; git checkout -q main");
    let mut session = session(&sandbox);
    for step in moves.iter().chain([&Move::Stop]) {
        between(&sandbox);
        match step {
            Move::Agent(line) => {
                session.bash(&format!("{line}; true"));
                continue;
            }
            Move::Interrupt => {}
            Move::PlanStop => {
                session.extra["permission_mode"] = "plan".into();
                session.stop("A plan.").is_silent();
            }
            Move::Stop => {
                let answer = session.stop("Done.");
                judge(&sandbox, &answer);
                if answer.block.is_some() {
                    judge(&sandbox, &session.stop("It stays so."));
                }
            }
        }
        ask(&mut session, "go on");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn red_tests_are_never_left_in_silence(moves in moves(WORK)) {
        // Nobody has to be told again until they have passed in between.
        let mut is_known = false;
        play(&moves, |_| {}, |sandbox, answer| {
            let is_red = !sandbox.read("state.txt").lines().any(|line| line.starts_with("ok"));
            let is_told = ["`tests`", "✗ tests"].iter().any(|sign| format!("{answer:?}").contains(sign));
            assert!(is_told || is_known || !is_red, "{answer:?}");
            assert!(is_red || !is_told, "{answer:?}");
            is_known = is_red;
        });
    }

    #[test]
    fn a_session_that_only_reads_is_never_sent_back(moves in moves(READS), first in 0..WORK.len()) {
        let mut users_work = WORK.iter().cycle().skip(first).step_by(5);
        let users_turn = |sandbox: &Sandbox| drop(sandbox.run(users_work.next().unwrap()));
        play(&moves, users_turn, |_, answer| answer.is_silent());
    }
}

#[test]
fn a_question_after_an_interrupt_may_be_answered_by_running_something() {
    let sandbox = Sandbox::project("");
    sandbox.ok("stopguard check");
    let mut session = sandbox.turn();
    session.bash("echo no > state.txt");
    session.extra = json!({"prompt_id": "second"});
    session.prompt("Why that?");
    session.run("./test.sh").stop("It is half done.").warns(&["on an earlier turn's work"]);
    session.extra = json!({"prompt_id": "third"});
    session.prompt("Go on.");
    session.run("./test.sh").stop("Done.").blocks(&["FAIL"]);
}
