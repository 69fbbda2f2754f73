//! Judges a stop: gathers the evidence, runs the checks, has the budget rule, and stores what follows.

use anyhow::Result;

use super::budget::Ruling;
use super::rules::Rules;
use super::trees::Survey;
use super::turn::{Edits, Turn};
use super::{authorship, checking, gather, report, settlement, unattended};
use crate::agent::entries::JUDGE_SECONDS;
use crate::config::{Config, Style};
use crate::guard::checks::{CheckId, Finding, Needs, Role};
use crate::guard::commands::Run;
use crate::guard::state::log::{CommandRun, Verdict};
use crate::guard::state::run::GuardedRun;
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

impl Judgement {
    pub fn unjudged(verdict: Verdict, why: &str) -> Self {
        let (checks, skipped, runs) = Default::default();
        Self { verdict, why: why.to_owned(), reply: Reply::default(), checks, skipped, runs }
    }
}

pub fn judge(turn: &mut Turn) -> Result<Judgement> {
    let (hook, start) = (turn.hook, turn.start.clone());
    let mut findings = Vec::new();
    let Rules { mut config, withheld } = Rules::at_start(hook, &start, turn.role, &mut findings)?;
    config.max_blocks_per_turn = config.max_blocks_per_turn.min(hook.agent().most_blocks());
    let transcript = turn.transcript();
    let deadline = hook.deadline(JUDGE_SECONDS);
    let survey =
        Survey { hook, start: &start, times: turn.record.times.clone(), since: config.since, deadline };
    let trees = gather::trees(turn, &config, &survey, &transcript, &mut findings)?;
    let did_work = trees.iter().any(|changed| changed.is_changed);
    // A subagent's notices may never reach the screen.
    if did_work && turn.role == Role::Agent {
        findings.extend(withheld.filter(|notice| turn.record.memory.first_time(&notice.key)));
    }

    let (checked, runs) = checking::run(turn, &config, &trees, &transcript, deadline)?;
    findings.extend(checked.findings);
    for changed in &trees {
        let about_it = findings.iter_mut().filter(|finding| finding.place == changed.place);
        authorship::excuse_others_work(turn, &changed.tree, &transcript, about_it);
    }

    let keys: Vec<_> = trees.iter().map(|changed| changed.tree.keys()).collect();
    let blocks = findings.iter().any(Finding::blocks);
    let tree_key = if blocks { settlement::joint_key(&keys, &transcript) } else { String::new() };
    if GuardedRun::current(hook.env).is_some() {
        turn.record.budget.renew_for_closed_tasks(&findings);
    }
    let mut ruling = turn.record.budget.rule(&config, &findings, &tree_key);
    let shown = turn.record.shown.clone();
    turn.record.shown.extend(findings.iter().map(|finding| finding.key.clone()));
    turn.record.has_written |= transcript.so_far().writes().next().is_some();

    let saved = if ruling == Ruling::Block {
        settlement::keep_turn_open(turn, &survey, &trees, &runs, &transcript)
    } else {
        settlement::settle(turn, trees, &runs);
        turn.end_turn(if did_work { Edits::Possible } else { Edits::None })
    };
    if ruling == Ruling::Block && turn.stop.after_block && (saved.is_err() || !turn.has_state) {
        ruling = Ruling::Release("there is no record of how often the agent was sent back".into());
    }
    if let Err(error) = saved {
        findings.push(Finding::notice("the state could not be saved", &format!("{error:#}")));
    }
    if turn.role == Role::Agent {
        unattended::note_verdict(hook.env, &findings, &runs, &ruling)?;
    }
    if ruling == Ruling::Block {
        findings.retain(|finding| finding.blocks() || !shown.contains(&finding.key));
    }
    // A subagent's changes are only looked for when a command would run on them.
    let (verdict, why) = report::for_log(&ruling, &findings, did_work || turn.role != Role::Agent);
    Ok(Judgement {
        verdict,
        why,
        reply: reply(turn, &config, &ruling, &findings),
        checks: report::checks_behind(&ruling, &findings),
        skipped: checked.skipped,
        runs: runs.iter().filter_map(Run::for_log).collect(),
    })
}

fn reply(turn: &Turn, config: &Config, ruling: &Ruling, findings: &[Finding]) -> Reply {
    let last_reply_only =
        turn.role != Role::Agent || turn.hook.agent().keeps_last_reply_only(turn.hook.env, turn.hook.request);
    let directive = match (ruling, config.style) {
        (Ruling::Block, Style::Block) => Directive::SendBack(report::for_agent(findings, last_reply_only)),
        (Ruling::Block, Style::Feedback) => {
            Directive::SendBackGently(report::for_agent(findings, last_reply_only))
        }
        _ => Directive::NoOpinion,
    };
    Reply { directive, notice: report::for_user(ruling, findings) }
}
