//! Reads the session backwards from a claim, to the last run of its check or the last change to the code.

use std::path::Path;

use super::calls::{self, Seen};
use crate::checks::{Evidence, Wait};
use crate::model::{Step, Timeline};
use crate::prose::{self, Extent, SuccessClaim};
use crate::runner::Purpose;

/// What the transcript has for a claim.
#[derive(Debug, PartialEq)]
pub enum Backing {
    /// A passing run of just as many tests as the claim counts, so it speaks of that run and not of the whole suite.
    Counted,
    /// A run that did not fail, or one whose result can't be seen. So is any part of the session that can't be read.
    Possible,
    /// The last run, by this line, failed.
    Red(String),
    /// This file changed, and no run followed.
    Stale(String),
    /// The whole session has no run.
    Nothing,
}

pub fn backing(turn: &dyn Evidence, claim: &SuccessClaim) -> Backing {
    let timeline = turn.timeline(Wait::ForReply);
    if !timeline.is_whole() {
        return Backing::Possible;
    }
    // The diff doesn't show a scratch file that is gone again, or an edit that was undone.
    let remains = |file: &str| {
        let file = file.trim_start_matches("./");
        turn.changes().is_none_or(|changes| changes.paths().any(|path| Path::new(path).ends_with(file)))
    };
    if let Some(backing) = last_word(turn, &timeline, claim, &remains) {
        return backing;
    }
    let earlier = turn.earlier();
    let otherwise = if earlier.is_whole() { Backing::Nothing } else { Backing::Possible };
    last_word(turn, &earlier, claim, &|_| true).unwrap_or(otherwise)
}

/// `remains` tells whether a change to a file counts.
fn last_word(
    turn: &dyn Evidence,
    timeline: &Timeline,
    claim: &SuccessClaim,
    remains: &dyn Fn(&str) -> bool,
) -> Option<Backing> {
    // What a hook of git's prints is often cut off, so the message is believed that one ran.
    let credits_a_hook = turn.message().is_some_and(prose::credits_a_git_hook);
    let mut was_undone = false;
    for step in timeline.steps.iter().rev() {
        let call = match step {
            Step::Did(call) if credits_a_hook && calls::runs_git_hooks(call) => {
                return Some(Backing::Possible);
            }
            Step::Did(call) => call,
            // The user may have run it.
            Step::Asked(prompt) if !prose::success_claims_with_subsets(prompt).is_empty() => {
                return Some(Backing::Possible);
            }
            Step::Told => return Some(Backing::Possible),
            _ => continue,
        };
        match calls::read(call, claim.purpose, turn.root()) {
            Some(Seen::Run { passed: Some(count) }) if has_number(&claim.sentence, count) => {
                return Some(Backing::Counted);
            }
            // A subset may be among what passed.
            Some(Seen::Red(line)) if claim.extent == Extent::Whole && !was_undone => {
                return Some(Backing::Red(line.to_owned()));
            }
            Some(Seen::Run { .. } | Seen::Red(_)) => return Some(Backing::Possible),
            Some(Seen::Change(file)) if remains(file) => return Some(Backing::Stale(file.to_owned())),
            Some(Seen::Change(_) | Seen::Restore) => was_undone = true,
            None => {}
        }
    }
    None
}

fn has_number(sentence: &str, number: usize) -> bool {
    sentence.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.parse() == Ok(number))
}

/// Whether the check has passed in this session, and the tests have since the last change.
pub fn passed_before_the_tests_did(turn: &dyn Evidence, claim: &SuccessClaim) -> bool {
    let (timeline, earlier) = (turn.timeline(Wait::ForReply), turn.earlier());
    let mut seen = earlier
        .calls()
        .chain(timeline.calls())
        .rev()
        .filter_map(|call| calls::read(call, claim.purpose, turn.root()));
    let last_run = seen.find(|seen| matches!(seen, Seen::Run { .. } | Seen::Red(_)));
    let tests = SuccessClaim { purpose: Some(Purpose::Tests), ..claim.clone() };
    matches!(last_run, Some(Seen::Run { .. }))
        && matches!(backing(turn, &tests), Backing::Possible | Backing::Counted)
}
