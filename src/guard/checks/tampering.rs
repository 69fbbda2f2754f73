//! `tampering`: tests made to pass by skipping, deleting or silencing them, without saying so.

use anyhow::Result;

use crate::config::Mode;
use crate::guard::Finding;
use crate::guard::record::{self, Memory};
use crate::guard::turn::{Role, Turn};
use crate::prose;
use crate::weakening::{self, FileChange, Kind};

pub fn check(turn: &Turn, memory: &mut Memory) -> Result<Vec<Finding>> {
    let mode = turn.config.tampering.mode;
    let applies = mode != Mode::Off && !matches!(turn.role, Role::Subagent { .. });
    let Some((git, changes)) = turn.git().filter(|_| applies) else { return Ok(Vec::new()) };
    let texts = changes.texts(git, &record::copies(turn.env, turn.session), weakening::is_examined)?;
    let files: Vec<_> = texts
        .iter()
        .map(|it| FileChange { path: it.path, before: it.before.as_deref(), after: it.after.as_deref() })
        .collect();
    let weakenings = weakening::find(&files);
    if weakenings.is_empty() {
        return Ok(Vec::new());
    }
    let said = prose::admissions(&turn.all_messages());
    let memory = &mut memory.turn;
    let mut findings = Vec::new();
    for weakening in weakenings {
        let item = format!("{} in {}", weakening.what, weakening.path);
        let mut finding = Finding::new("tampering", mode, "checks weakened, and not reported", &item)
            .at(&weakening.path, weakening.line)
            .advising("Undo this and fix the cause. If it is right, tell the user plainly what you skipped, removed or suppressed, and why.");
        let admitted = match weakening.kind {
            Kind::Skipped => said.skipped,
            Kind::Removed => said.removed,
            Kind::Suppressed => said.suppressed,
        };
        if admitted {
            memory.disclosed.insert(finding.key.clone());
        }
        // Right after a failed command, this is how a gate gets passed without a fix.
        if memory.was_red {
            finding.mode = Mode::Block;
        }
        findings.extend((!memory.disclosed.contains(&finding.key)).then_some(finding));
    }
    Ok(findings)
}
