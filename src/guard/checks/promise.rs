//! `promise`: the last message breaks off or announces more work, and the agent stops instead.

use anyhow::Result;

use super::{Check, CheckId, Checked, Evidence, Finding, Memory, Needs, Wait};
use crate::config::{Config, Mode};
use crate::model::{Action, Outcome, Pending, Step, Timeline};
use crate::parse::message::{self, Ending, Promise, PromiseRule};

pub const CHECK: Check = Check {
    id: CheckId::Promise,
    mode: |config| config.promise.mode,
    for_subagents: true,
    for_each_tree: false,
    run: check,
};

const GO_ON: &str = "Do it now. If nothing is left, or you need something from the user, say that instead.";

#[expect(clippy::unnecessary_wraps, reason = "every check has this signature")]
fn check(turn: &Evidence, config: &Config, memory: &mut Memory) -> Result<Checked> {
    let (heading, item, advice) = if let Some(promise) = made_in(turn) {
        let (heading, advice) = wording(promise.rule);
        (heading, format!("\"{}\"", promise.sentence), advice)
    } else if is_silent_after_work(turn) {
        let advice = "Go on, or tell the user where the work stands.";
        ("the last message is empty", "it follows a tool call".to_owned(), advice)
    } else if turn.message.is_none() {
        return Ok(Checked::Skipped(Needs::Message));
    } else {
        return Ok(Checked::CLEAN);
    };
    // Saying it again would bring the same answer again, unless work followed.
    let work = (turn.timeline(Wait::ForReply).calls().count(), turn.tree_key());
    let is_repeated = memory.turn.promise.made_at.replace(work.clone()) == Some(work);
    let mode = if is_repeated { Mode::Warn } else { config.promise.mode };
    let finding = Finding::new(CHECK.id, mode, heading, &item).advising(advice);
    Ok(Checked::Found(vec![finding.known_as("promise").insisting()]))
}

/// The promise that the turn ends on. "I'll…" is none in answer to a prompt that wanted no work now.
pub fn made_in<'a>(turn: &'a Evidence) -> Option<&'a Promise> {
    let Ending::Promise(promise) = &turn.ending else { return None };
    let was_asked_for = || turn.timeline(Wait::ForReply).prompt().is_some_and(message::asks_to_hold);
    if promise.rule == PromiseRule::Intent && was_asked_for() { None } else { Some(promise) }
}

/// The heading, which names the rule, and the advice.
fn wording(rule: PromiseRule) -> (&'static str, &'static str) {
    match rule {
        PromiseRule::Intent => ("the last message announces more work", GO_ON),
        PromiseRule::Phrase => ("the last message announces more work, by one of `promise.phrases`", GO_ON),
        PromiseRule::Colon => ("the last message breaks off at a colon", GO_ON),
        PromiseRule::ToolCall => (
            "the last message ends in a tool call written as text",
            "That call never ran. Make it as a real tool call.",
        ),
    }
}

fn is_silent_after_work(turn: &Evidence) -> bool {
    let is_silent = turn.message.is_none_or(|message| message.trim().is_empty());
    is_silent && turn.pending == Pending::Nothing && ends_in_work(&turn.timeline(Wait::ForReply))
}

/// Another tool may be the agent's way to answer, as a subagent's structured output is.
fn ends_in_work(timeline: &Timeline) -> bool {
    let Some(Step::Did(call)) = timeline.steps.last() else { return false };
    matches!(call.action, Action::Shell { .. } | Action::Edit { .. })
        && matches!(call.outcome, Outcome::Succeeded | Outcome::Failed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guard::checks::tests::{Turn, assert_verdict};

    #[test]
    fn a_promise_blocks_unless_the_user_asked_for_a_halt_or_is_asked_for_something() {
        for (prompt, message, expected) in [
            ("go", "Next I'll write the parser.", "Block: the last message announces more work"),
            ("just outline it, do not code", "Next I'll write the parser.", ""),
            ("go", "Paste the key here. Then I'll deploy.", ""),
            ("go", "The lexer is in.", ""),
        ] {
            assert_verdict(&Turn { prompt, ..Turn::saying(message) }, &CHECK, expected);
        }
    }
}
