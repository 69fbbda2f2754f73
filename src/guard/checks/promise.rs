//! `promise`: the last message announces more work, and the agent stops instead.

use anyhow::Result;

use crate::config::Mode;
use crate::guard::Finding;
use crate::guard::record::Memory;
use crate::guard::turn::Turn;
use crate::prose::Ending;

#[expect(clippy::unnecessary_wraps, reason = "every check has this signature")]
pub fn check(turn: &Turn, memory: &mut Memory) -> Result<Vec<Finding>> {
    let (Ending::Promise(sentence), mode @ (Mode::Block | Mode::Warn)) =
        (&turn.ending, turn.config.promise.mode)
    else {
        return Ok(Vec::new());
    };
    // Saying it again would bring the same answer again, unless work followed.
    let work = (turn.transcript.wait_for_reply().calls().count(), turn.tree_key());
    let mode = if memory.turn.promised_at.replace(work.clone()) == Some(work) { Mode::Warn } else { mode };
    let finding =
        Finding::new("promise", mode, "the last message announces more work", &format!("\"{sentence}\""))
            .advising(
                "Do it now. If nothing is left, or you need something from the user, say that instead.",
            );
    Ok(vec![finding.known_as("promise").insisting()])
}
