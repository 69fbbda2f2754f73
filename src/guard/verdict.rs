//! Turns a stop's findings into the answer for the client and the line for the log. Nothing here does any I/O.

use std::collections::BTreeSet;

use super::budget::Ruling;
use super::{report, result_line};
use crate::config::{Config, Style};
use crate::guard::checks::{CheckId, Finding, Needs};
use crate::guard::commands::{Due, Run};
use crate::guard::state::log::{CommandRun, Verdict};
use crate::model::{Directive, Reply};

pub struct Judgement {
    pub verdict: Verdict,
    pub why: String,
    pub reply: Reply,
    /// The checks behind the verdict.
    pub checks: Vec<CheckId>,
    pub skipped: Vec<(CheckId, Needs)>,
    pub runs: Vec<CommandRun>,
}

/// All that a verdict rests on, besides the budget's ruling.
pub struct Facts {
    pub findings: Vec<Finding>,
    pub skipped: Vec<(CheckId, Needs)>,
    pub runs: Vec<Run>,
    /// The tests that failed in this turn, and that the agent changed.
    pub edited_tests: Vec<String>,
    /// The keys of the findings that the user has been shown earlier in this turn.
    pub shown: BTreeSet<String>,
    pub did_work: bool,
    pub is_subagent: bool,
    /// Whoever reads the answer gets only the reply after the last block.
    pub keeps_last_reply_only: bool,
}

impl Judgement {
    pub fn unjudged(verdict: Verdict, why: &str) -> Self {
        let (checks, skipped, runs) = Default::default();
        Self { verdict, why: why.to_owned(), reply: Reply::default(), checks, skipped, runs }
    }
}

pub fn decide(config: &Config, ruling: &Ruling, facts: Facts) -> Judgement {
    let Facts { mut findings, skipped, mut runs, shown, .. } = facts;
    if *ruling == Ruling::Block {
        findings.retain(|finding| finding.blocks() || !shown.contains(&finding.key));
    }
    // A pass that was only looked up is news after a block, as when the agent has undone its change.
    runs.retain(|run| run.due != Due::No || run.is_red() || !shown.is_empty());
    let feedback = || report::for_agent(&findings, facts.keeps_last_reply_only);
    let directive = match (ruling, config.style) {
        (Ruling::Block, Style::Block) => Directive::SendBack(feedback()),
        (Ruling::Block, Style::Feedback) => Directive::SendBackGently(feedback()),
        _ => Directive::NoOpinion,
    };
    let results = result_line::of(&runs, &facts.edited_tests, config.receipt).filter(|_| !facts.is_subagent);
    let lines: Vec<_> = results.into_iter().chain(report::for_user(ruling, &findings)).collect();
    // A subagent's changes are only looked for when a command would run on them.
    let (verdict, why) =
        report::for_log(ruling, &findings, facts.did_work || facts.is_subagent || !runs.is_empty());
    Judgement {
        verdict,
        why,
        reply: Reply { directive, notice: (!lines.is_empty()).then(|| lines.join("\n")) },
        checks: report::checks_behind(ruling, &findings),
        skipped,
        runs: runs.iter().map(Run::for_log).collect(),
    }
}
