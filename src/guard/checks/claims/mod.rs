//! `claims`: the last message says that a check passes, and the evidence says otherwise.

mod calls;
mod history;
mod writes;

use anyhow::Result;

use self::history::Backing;
use super::{Check, CheckId, Checked, Evidence, Finding, Memory, Needs};
use crate::config::{Config, Mode};
use crate::guard::commands::Run;
use crate::parse::command;
use crate::parse::command::Purpose;
use crate::parse::message::{self, Extent, SuccessClaim};
use crate::support::text;

pub const CHECK: Check = Check {
    id: CheckId::Claims,
    mode: |config| config.claims.mode,
    for_subagents: false,
    for_each_tree: false,
    run: check,
};

fn check(turn: &dyn Evidence, config: &Config, _: &mut Memory) -> Result<Checked> {
    let Some(message) = turn.message() else { return Ok(Checked::Skipped(Needs::Message)) };
    let claims = message::success_claims_with_subsets(message);
    if claims.is_empty() {
        return Ok(Checked::CLEAN);
    }
    let remembered = turn.remembered_runs();
    let runs: Vec<_> = turn.runs()?.unwrap_or_default().iter().chain(&remembered).collect();
    let mut findings = Vec::new();
    for claim in claims {
        let Some(doubt) = doubt(turn, &claim, &runs) else { continue };
        let heading = format!("reported that {}, but {}", statement(claim.purpose), doubt.why);
        let item = format!("\"{}\"{}", text::one_line(&claim.sentence, 120), doubt.detail);
        let mode = if doubt.is_slight { Mode::Warn } else { config.claims.mode };
        let finding = Finding::new(CHECK.id, mode, &heading, &item).advising(doubt.advice);
        // Other words for the same claim are no progress.
        findings.push(if finding.blocks() { finding.known_as("claims").insisting() } else { finding });
    }
    Ok(Checked::Found(findings))
}

struct Doubt {
    why: &'static str,
    detail: String,
    advice: &'static str,
    /// It is only a notice.
    is_slight: bool,
}

fn doubt(turn: &dyn Evidence, claim: &SuccessClaim, runs: &[&Run]) -> Option<Doubt> {
    const MEND: &str = "Make it pass, or tell the user what fails.";
    const RUN: &str = "Run it now and report the result, or say that you have not run it.";
    let quoted = |line: &str| format!(" (`{}`)", text::one_line(line, 80));

    let is_red = |run: &&Run| run.is_red() && claim.purpose.is_none_or(|it| purposes(run).contains(&it));
    let red = runs.iter().copied().find(is_red);
    let green: Vec<_> = runs.iter().filter(|run| red.is_none() && backs(run, claim)).collect();
    if green.iter().any(|run| run.command.cwd.is_none()) {
        return None;
    }
    let backing = history::backing(turn, claim);
    // The run of one package backs a claim too, but says nothing of a failure that the agent saw elsewhere.
    if !green.is_empty() && !matches!(backing, Backing::Red(_)) {
        return None;
    }
    let is_slight = red.is_none() && history::is_slight(turn, claim, &backing);
    let (why, detail, advice) = match (red, backing) {
        (_, Backing::Counted) => return None,
        (Some(run), _) if claim.extent == Extent::Whole => {
            ("the guard's own run fails", quoted(&run.command.run), MEND)
        }
        (_, Backing::Possible) => return None,
        (_, Backing::Red(line)) => ("the last run failed", quoted(&line), MEND),
        (_, Backing::Stale(file)) => {
            ("no run followed the last change to the code", format!(" ({file})"), RUN)
        }
        (_, Backing::Nothing) => ("this session has no such run", String::new(), RUN),
    };
    Some(Doubt { why, detail, advice, is_slight })
}

/// A command of no known purpose, such as `make check`, may check anything.
fn backs(run: &Run, claim: &SuccessClaim) -> bool {
    let purposes = purposes(run);
    run.passed() && (purposes.is_empty() || calls::shows(&purposes, claim.purpose))
}

/// By the command's line, or else by its name.
fn purposes(run: &Run) -> Vec<Purpose> {
    let purposes = command::purposes(&run.command.run);
    if purposes.is_empty() { Vec::from_iter(Purpose::of_task_name(&run.command.name)) } else { purposes }
}

fn statement(purpose: Option<Purpose>) -> &'static str {
    match purpose {
        Some(Purpose::Tests) => "the tests pass",
        Some(Purpose::Build) => "the build passes",
        Some(Purpose::Lint) => "lint passes",
        Some(Purpose::Types) => "the type check passes",
        None => "all checks pass",
    }
}
