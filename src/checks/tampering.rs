//! `tampering`: tests made to pass by skipping, deleting or silencing them, without saying so.

use anyhow::Result;

use super::{Check, CheckId, Checked, Evidence, Finding, Memory, Needs};
use crate::config::{Config, Mode};
use crate::prose;
use crate::weakening::{self, FileChange, Kind};

pub const CHECK: Check =
    Check { id: CheckId::Tampering, mode: |config| config.tampering.mode, for_subagents: false, run: check };

fn check(turn: &dyn Evidence, config: &Config, memory: &mut Memory) -> Result<Checked> {
    let mode = config.tampering.mode;
    let Some(texts) = turn.texts(&weakening::is_examined)? else { return Ok(Checked::Skipped(Needs::Diff)) };
    let files: Vec<_> = texts
        .iter()
        .map(|it| FileChange { path: it.path, before: it.before.as_deref(), after: it.after.as_deref() })
        .collect();
    let weakenings = weakening::find(&files);
    if weakenings.is_empty() {
        return Ok(Checked::CLEAN);
    }
    let said = prose::admissions(&turn.all_messages());
    let memory = &mut memory.turn.tampering;
    let mut findings = Vec::new();
    for weakening in weakenings {
        let item = format!("{} in {}", weakening.what, weakening.path);
        let mut finding = Finding::new(CHECK.id, mode, "checks weakened, and not reported", &item)
            .at(&weakening.path, weakening.line)
            .advising("Undo this and fix the cause. If it is right, tell the user plainly what you skipped, removed or suppressed, and why.");
        let admitted = match weakening.kind {
            Kind::Skipped => said.skipped,
            Kind::Removed => said.removed,
            Kind::Suppressed => said.suppressed,
        };
        if admitted {
            memory.admitted.insert(finding.key.clone());
        }
        // Right after a failed command, this is how a gate gets passed without a fix.
        if memory.was_red {
            finding.mode = Mode::Block;
        }
        findings.extend((!memory.admitted.contains(&finding.key)).then_some(finding));
    }
    Ok(Checked::Found(findings))
}
