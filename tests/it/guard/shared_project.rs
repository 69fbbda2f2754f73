//! Random days on which the agent shares a project with the user, their teammates and a second session.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::commands::blame::{project, statuses};
use crate::support::{Sandbox, Session};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Author {
    Agent,
    SecondSession,
    User,
    /// Their commit is pulled.
    Teammate,
}

/// Someone makes a test pass or fail.
#[derive(Debug, Clone)]
struct Edit {
    author: Author,
    test: &'static str,
    passes: bool,
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let authors = [Author::Agent, Author::Agent, Author::SecondSession, Author::User, Author::Teammate];
    let edit =
        (prop::sample::select(authors.to_vec()), prop::sample::select(vec!["a", "b", "c"]), any::<bool>())
            .prop_map(|(author, test, passes)| Edit { author, test, passes });
    prop::collection::vec(edit, 4..10)
}

/// One turn. It must be sent back if it broke a test that passed, and only then.
fn play_turn(sandbox: &Sandbox, session: &mut Session, line: &str, broken: Option<&str>) {
    session.prompt("go");
    let answer = session.bash(line).stop("Done.");
    assert_eq!(answer.block.is_some(), broken.is_some(), "{line}: {answer:?}");
    let new: Vec<_> = statuses(sandbox).into_iter().filter(|status| !status.ends_with(" old")).collect();
    assert_eq!(new, Vec::from_iter(broken.map(|test| format!("test_{test} new"))));
    if broken.is_some() {
        session.stop("It stays so.").warns(&["passed before this turn"]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_session_is_sent_back_for_exactly_the_tests_that_it_broke(edits in edits()) {
        let sandbox = project();
        sandbox.ok("git clone -q . ../teammate");
        let (mut first, mut second) = (sandbox.session("s1").with_baselines(), sandbox.session("s2").with_baselines());
        let mut failing = BTreeSet::new();
        for (number, Edit { author, test, passes }) in edits.into_iter().enumerate() {
            let line = format!("echo {} {number} > cases/{test}", if passes { "ok" } else { "no" });
            let broken = (!passes && !failing.contains(test)).then_some(test);
            match author {
                Author::Agent => play_turn(&sandbox, &mut first, &line, broken),
                Author::SecondSession => play_turn(&sandbox, &mut second, &line, broken),
                Author::User => drop(sandbox.ok(&line)),
                Author::Teammate => {
                    sandbox.commit();
                    sandbox.ok(&format!("cd ../teammate; git pull -q; {line}; git commit -qam theirs"));
                    sandbox.ok("git pull -q ../teammate main");
                }
            }
            if passes {
                failing.remove(test);
            } else {
                failing.insert(test);
            }
        }
    }
}
