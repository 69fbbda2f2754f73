//! Judges a stop: gathers the evidence, runs the checks, has the budget rule, and stores what follows.

use anyhow::Result;

use super::budget::Ruling;
use super::case::{Case, Edits};
use super::rules::Rules;
use super::trees::Survey;
use super::{authorship, checking, gather, report, settlement, unattended};
use crate::agent::entries::JUDGE_SECONDS;
use crate::config::{Config, Style};
use crate::guard::checks::{CheckId, Finding, Needs, Role};
use crate::guard::commands::Run;
use crate::guard::state::log::{CommandRun, Verdict};
use crate::guard::state::run::GuardedRun;
use crate::model::{Directive, Reply};

pub struct Outcome {
    pub verdict: Verdict,
    pub why: String,
    pub reply: Reply,
    /// The checks behind the verdict.
    pub checks: Vec<CheckId>,
    pub skipped: Vec<(CheckId, Needs)>,
    pub runs: Vec<CommandRun>,
}

impl Outcome {
    pub fn unjudged(verdict: Verdict, why: &str) -> Self {
        let (checks, skipped, runs) = Default::default();
        Self { verdict, why: why.to_owned(), reply: Reply::default(), checks, skipped, runs }
    }
}

pub fn judge(case: &mut Case) -> Result<Outcome> {
    let (hook, start) = (case.hook, case.start.clone());
    let mut findings = Vec::new();
    let Rules { mut config, withheld } = Rules::at_start(hook, &start, case.role, &mut findings)?;
    config.max_blocks_per_turn = config.max_blocks_per_turn.min(hook.agent().most_blocks());
    let transcript = case.transcript();
    let deadline = hook.deadline(JUDGE_SECONDS);
    let survey =
        Survey { hook, start: &start, times: case.record.times.clone(), since: config.since, deadline };
    let subjects = gather::subjects(case, &config, &survey, &transcript, &mut findings)?;
    let did_work = subjects.iter().any(|subject| subject.is_changed);
    // A subagent's notices may never reach the screen.
    if did_work && case.role == Role::Agent {
        findings.extend(withheld.filter(|notice| case.record.memory.first_time(&notice.key)));
    }

    let (checked, runs) = checking::run(case, &config, &subjects, &transcript, deadline)?;
    findings.extend(checked.findings);
    for subject in &subjects {
        let about_it = findings.iter_mut().filter(|finding| finding.place == subject.place);
        authorship::excuse_others_work(case, &subject.tree, &transcript, about_it);
    }

    let keys: Vec<_> = subjects.iter().map(|subject| subject.tree.keys()).collect();
    let blocks = findings.iter().any(Finding::blocks);
    let tree_key = if blocks { settlement::joint_key(&keys, &transcript) } else { String::new() };
    if GuardedRun::current(hook.env).is_some() {
        case.record.budget.renew_for_closed_tasks(&findings);
    }
    let mut ruling = case.record.budget.rule(&config, &findings, &tree_key);
    let shown = case.record.shown.clone();
    case.record.shown.extend(findings.iter().map(|finding| finding.key.clone()));
    case.record.has_written |= transcript.so_far().writes().next().is_some();

    let saved = if ruling == Ruling::Block {
        settlement::keep_turn_open(case, &survey, &subjects, &runs, &transcript)
    } else {
        settlement::settle(case, subjects, &runs);
        case.end_turn(if did_work { Edits::Possible } else { Edits::None })
    };
    if ruling == Ruling::Block && case.stop.after_block && (saved.is_err() || !case.has_state) {
        ruling = Ruling::Release("there is no record of how often the agent was sent back".into());
    }
    if let Err(error) = saved {
        findings.push(Finding::notice("the state could not be saved", &format!("{error:#}")));
    }
    if case.role == Role::Agent {
        unattended::note_verdict(hook.env, &findings, &runs, &ruling)?;
    }
    if ruling == Ruling::Block {
        findings.retain(|finding| finding.blocks() || !shown.contains(&finding.key));
    }
    // A subagent's changes are only looked for when a command would run on them.
    let (verdict, why) = report::for_log(&ruling, &findings, did_work || case.role != Role::Agent);
    Ok(Outcome {
        verdict,
        why,
        reply: reply(case, &config, &ruling, &findings),
        checks: report::checks_behind(&ruling, &findings),
        skipped: checked.skipped,
        runs: runs.iter().filter_map(Run::for_log).collect(),
    })
}

fn reply(case: &Case, config: &Config, ruling: &Ruling, findings: &[Finding]) -> Reply {
    let last_reply_only =
        case.role != Role::Agent || case.hook.agent().keeps_last_reply_only(case.hook.env, case.hook.request);
    let directive = match (ruling, config.style) {
        (Ruling::Block, Style::Block) => Directive::SendBack(report::for_agent(findings, last_reply_only)),
        (Ruling::Block, Style::Feedback) => {
            Directive::SendBackGently(report::for_agent(findings, last_reply_only))
        }
        _ => Directive::NoOpinion,
    };
    Reply { directive, notice: report::for_user(ruling, findings) }
}
