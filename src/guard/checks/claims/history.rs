//! Reads the session backwards from a claim, to the last run of its check or the last change to the code.

use std::collections::HashSet;
use std::path::Path;

use super::calls::{self, Seen};
use crate::guard::checks::{Evidence, Wait};
use crate::model::{Call, Step, Timeline};
use crate::parse::command::Purpose;
use crate::parse::message::{self, Extent, SuccessClaim};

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
    let name = |path: &str| Path::new(path).file_name().map(ToOwned::to_owned);
    let changed: Option<HashSet<_>> = turn.changes().map(|changes| changes.paths().map(name).collect());
    let remains = |file: &str| changed.as_ref().is_none_or(|names| names.contains(&name(file)));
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
    // What a hook of git's prints is often cut off, so the message is believed that one ran. "All checks" are those.
    let credits_a_hook = claim.purpose.is_none() || turn.message().is_some_and(message::credits_a_git_hook);
    let mut was_undone = false;
    for step in timeline.steps.iter().rev() {
        let call = match step {
            Step::Did(call) if credits_a_hook && calls::runs_git_hooks(call) => {
                return Some(Backing::Possible);
            }
            Step::Did(call) => call,
            // The user may have run it.
            Step::Asked(prompt) if !message::success_claims_with_subsets(prompt).is_empty() => {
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
            None if claim.extent == Extent::Subset && calls::tries_something_out(call) => {
                return Some(Backing::Possible);
            }
            None => {}
        }
    }
    None
}

fn has_number(sentence: &str, number: usize) -> bool {
    sentence.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.parse() == Ok(number))
}

/// Whether a claim with this backing is of a kind that real sessions show to be nearly always harmless.
pub fn is_slight(turn: &dyn Evidence, claim: &SuccessClaim, backing: &Backing) -> bool {
    if !matches!(backing, Backing::Stale(_) | Backing::Nothing) {
        return false;
    }
    let (timeline, earlier) = (turn.timeline(Wait::ForReply), turn.earlier());
    let session = || earlier.calls().chain(timeline.calls());
    let seen = |call| calls::read(call, claim.purpose, turn.root());
    if *backing == Backing::Nothing {
        // A session that has only read may be repeating what it read.
        return session().next().is_some() && !session().any(Call::may_write);
    }
    // The result was true once. Either this turn only recalls it, or the tests have passed on the new code.
    let last_run = session().rev().filter_map(seen).find(|it| matches!(it, Seen::Run { .. } | Seen::Red(_)));
    let only_recalls = || !timeline.calls().filter_map(seen).any(|it| matches!(it, Seen::Change(_)));
    let tests = SuccessClaim { purpose: Some(Purpose::Tests), ..claim.clone() };
    let is_tested = || matches!(self::backing(turn, &tests), Backing::Possible | Backing::Counted);
    matches!(last_run, Some(Seen::Run { .. })) && (only_recalls() || is_tested())
}
