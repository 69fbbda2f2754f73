//! Judges a stop: works out the turn's changes, runs the checks, and has the budget rule on them.

use std::cell::OnceCell;

use anyhow::Result;

use super::budget::Ruling;
use super::case::Case;
use super::live::Live;
use super::record::{Phase, Start};
use super::rules::Rules;
use super::transcript::Transcript;
use super::{authorship, gate, report};
use crate::checks::command::Run;
use crate::checks::{self, CheckId, Finding, Needs, Role};
use crate::claude;
use crate::claude::entries::JUDGE_SECONDS;
use crate::config::{Config, Layer, Layers, Style};
use crate::git::Project;
use crate::model::{Directive, Reply};
use crate::prose::{self, Ending};
use crate::state::log::{CommandRun, Verdict};
use crate::worktree::changes::Changes;
use crate::worktree::snapshot::Snapshot;

/// Of files that a session has changed, so many are remembered.
const CHANGED_LIMIT: usize = 2_000;

pub struct Outcome {
    pub verdict: Verdict,
    pub why: String,
    pub answer: Reply,
    pub runs: Vec<CommandRun>,
    pub skipped: Vec<(CheckId, Needs)>,
}

impl Outcome {
    pub fn stood_down(why: &str) -> Self {
        Self {
            verdict: Verdict::StoodDown,
            why: why.to_owned(),
            answer: Reply::default(),
            runs: Vec::new(),
            skipped: Vec::new(),
        }
    }
}

pub fn judge(case: &mut Case) -> Result<Outcome> {
    let (hook, project) = (case.hook, case.project);
    let (env, stop) = (hook.env, case.stop);
    let mut start = case.record.start.clone().unwrap_or_default();
    let mut findings = Vec::new();
    let Rules { config, withheld } = rules_at_start(case, &start, &mut findings)?;
    let message = stop.message.as_deref();
    let (role, transcript) = match &stop.subagent {
        Some(subagent) => (
            Role::Subagent { own_worktree: case.has_own_worktree() },
            Transcript::new(env, subagent.transcript.as_deref(), Some(0), message),
        ),
        None => {
            (Role::Agent, Transcript::new(env, hook.request.transcript.as_deref(), start.offset, message))
        }
    };
    let changes = authorship::changes(case, &config, &start, role, &transcript, &mut findings)?;
    let turn = Live {
        env,
        config: &config,
        project,
        session: hook.session(),
        role,
        start: &start,
        message,
        ending: message.map_or(Ending::Done, |message| prose::ending(message, &config.promise.phrases)),
        pending: stop.pending,
        runs: OnceCell::new(),
        changes: changes.as_ref(),
        transcript: &transcript,
        deadline: hook.deadline(JUDGE_SECONDS),
    };
    let checked = checks::run(&turn, &config, &mut case.record.memory)?;
    findings.extend(checked.findings);
    authorship::excuse_others_work(&turn, &mut findings);
    let did_work = turn.evidence().changed_anything();
    // A subagent's notices may never reach the screen.
    if let Some(notice) = withheld
        && did_work
        && role == Role::Agent
    {
        findings.extend(case.record.memory.first_time(&notice.key).then_some(notice));
    }
    let tree = if findings.iter().any(Finding::blocks) { turn.evidence().tree_key() } else { String::new() };

    let memory = &mut case.record.memory;
    let mut ruling = case.record.budget.rule(&config, &findings, &tree);
    let runs = turn.runs.into_inner().unwrap_or_default();
    memory.turn.tampering.was_red |= runs.iter().any(Run::is_red);
    let runs: Vec<_> = runs.iter().map(gate::for_log).collect();
    memory.changed.extend(
        changes
            .iter()
            .flat_map(Changes::paths)
            .take(CHANGED_LIMIT.saturating_sub(memory.changed.len()))
            .map(str::to_owned),
    );
    let shown = case.record.shown.clone();
    case.record.shown.extend(findings.iter().map(|finding| finding.key.clone()));

    if let Some(changes) = changes.as_ref().filter(|_| ruling == Ruling::Block) {
        // Without a record, a commit made in answer would otherwise hide the change.
        if start.at.is_none() && start.snapshot.is_none() {
            start.snapshot = Some(Snapshot::of_commit(changes.now.head.clone()));
        }
        if !runs.is_empty() {
            authorship::disown_command_output(case, &config, &mut start, changes)?;
        }
    }
    case.record.start = Some(start);
    let saved = if ruling == Ruling::Block {
        case.record.phase = Phase::Running;
        case.save()
    } else {
        case.end_turn(changes.map(|changes| changes.now), did_work)
    };
    if ruling == Ruling::Block && stop.after_block && (saved.is_err() || !case.has_state) {
        ruling = Ruling::Release("there is no record of how often the agent was sent back".into());
    }
    if let Err(error) = saved {
        findings.push(Finding::notice("the state could not be saved", &format!("{error:#}")));
    }
    if ruling == Ruling::Block {
        findings.retain(|finding| finding.blocks() || !shown.contains(&finding.key));
    }
    let (verdict, why) = report::for_log(&ruling, &findings, did_work);
    Ok(Outcome {
        verdict,
        why,
        answer: answer(case, &config, &ruling, &findings),
        runs,
        skipped: checked.skipped,
    })
}

/// The config that judges the turn: the one at its start, unless that was broken.
fn rules_at_start(case: &Case, start: &Start, findings: &mut Vec<Finding>) -> Result<Rules> {
    let (env, project) = (case.hook.env, Project::around(&start.root));
    let current = Layers::read(env, &project);
    let rules = match Rules::of(case.hook, &project, &start.layers) {
        Ok(rules) if !start.layers.0.is_empty() || current.is_ok() => rules,
        _ => return Rules::read(case.hook, &project),
    };
    let current = current.unwrap_or_default();
    let differs = |layer: &&Layer| !(start.layers.0.contains(layer) && current.0.contains(layer));
    if let Some(layer) =
        current.0.iter().chain(&start.layers.0).find(differs).filter(|_| case.agent.is_none())
    {
        let item = format!("{}; the new version applies from your next message", env.short(&layer.path));
        findings.push(Finding::notice("the guard's config changed during this turn", &item));
    }
    Ok(rules)
}

fn answer(case: &Case, config: &Config, ruling: &Ruling, findings: &[Finding]) -> Reply {
    let last_reply_only = case.agent.is_some() || claude::audience::keeps_last_reply_only(case.hook.env);
    let directive = match (ruling, config.style) {
        (Ruling::Block, Style::Block) => Directive::SendBack(report::for_agent(findings, last_reply_only)),
        (Ruling::Block, Style::Feedback) => {
            Directive::SendBackGently(report::for_agent(findings, last_reply_only))
        }
        _ => Directive::NoOpinion,
    };
    Reply { directive, notice: report::for_user(ruling, findings) }
}
