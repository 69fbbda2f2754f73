//! `promise`: the last message announces more work, and the agent stops instead.

use anyhow::Result;

use super::{Check, CheckId, Checked, Evidence, Finding, Memory, Needs, Wait};
use crate::config::{Config, Mode};
use crate::prose::Ending;

pub const CHECK: Check =
    Check { id: CheckId::Promise, mode: |config| config.promise.mode, for_subagents: true, run: check };

#[expect(clippy::unnecessary_wraps, reason = "every check has this signature")]
fn check(turn: &dyn Evidence, config: &Config, memory: &mut Memory) -> Result<Checked> {
    if turn.message().is_none() {
        return Ok(Checked::Skipped(Needs::Message));
    }
    let Ending::Promise(sentence) = turn.ending() else { return Ok(Checked::CLEAN) };
    // Saying it again would bring the same answer again, unless work followed.
    let work = (turn.timeline(Wait::ForReply).calls().count(), turn.tree_key());
    let is_repeated = memory.turn.promise.made_at.replace(work.clone()) == Some(work);
    let mode = if is_repeated { Mode::Warn } else { config.promise.mode };
    let finding =
        Finding::new(CHECK.id, mode, "the last message announces more work", &format!("\"{sentence}\""))
            .advising(
                "Do it now. If nothing is left, or you need something from the user, say that instead.",
            );
    Ok(Checked::Found(vec![finding.known_as("promise").insisting()]))
}
