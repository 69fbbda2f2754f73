//! A stop: whether it is ours to judge, and the log's line about it.

use anyhow::Result;
use jiff::Timestamp;

use super::audience::{self, Unguarded};
use super::case::Case;
use super::judge::{self, Outcome};
use super::lifecycle::{self, Signal, Stage, Transition};
use super::record::{Phase, Record, Start};
use super::rules::Rules;
use super::{Hook, authorship, scopes, start};
use crate::config::Layers;
use crate::git::Project;
use crate::model::{Pending, Reply, Stop};
use crate::prose::{self, Ending};
use crate::state::log::{self, Decision, Verdict};
use crate::state::switches;
use crate::sys::process;
use crate::text;

const AWAITS_AGENT: &str = "a background agent is still working";

pub fn answer(hook: &Hook, stop: &Stop) -> Result<Reply> {
    let agent = stop.subagent.as_ref().map(|it| it.id.as_str());
    let record = Record::load(hook.env, hook.session(), None);
    let seen = record.as_ref().map(|record| record.seen.clone()).unwrap_or_default();
    if !scopes::is_the_judge(hook, &seen) {
        return Ok(Reply::default());
    }
    let recorded_root = record.as_ref().and_then(|record| record.start.as_ref()).map(|start| &start.root);
    let project = recorded_root
        .filter(|root| root.exists())
        .map_or_else(|| hook.project(), |root| hook.project_near(Project::around(root)));

    let result = decide(hook, stop, &project, record, agent);
    let (verdict, why, commands) = match &result {
        Ok(outcome) => (outcome.verdict, outcome.why.clone(), outcome.runs.clone()),
        Err(error) if process::is_interruption(error) => {
            (Verdict::StoodDown, "interrupted".into(), Vec::new())
        }
        Err(error) => (Verdict::Failed, text::one_line(&format!("{error:#}"), 300), Vec::new()),
    };
    let decision = Decision {
        at: Timestamp::now(),
        project: project.main_root().to_string_lossy().into_owned(),
        session: hook.session().to_owned(),
        agent: agent.map(str::to_owned),
        verdict,
        why,
        commands,
        skipped: result
            .iter()
            .flat_map(|it| &it.skipped)
            .map(|(check, needs)| format!("{} needs {}", check.name(), needs.name()))
            .collect(),
        millis: hook.began.elapsed().as_millis().try_into().unwrap_or(u64::MAX),
    };
    // Where the log can't be written the record can't either, and that has been reported.
    let _ = log::append(hook.env, &decision);
    Ok(result?.answer)
}

fn decide(
    hook: &Hook,
    stop: &Stop,
    project: &Project,
    session_record: Option<Record>,
    agent: Option<&str>,
) -> Result<Outcome> {
    let (env, session) = (hook.env, hook.session());
    let recorded = session_record.as_ref().filter(|it| !matches!(it.phase, Phase::Ended { .. }));
    let recorded = recorded.and_then(|record| record.start.as_ref());
    let began = recorded.and_then(|start| start.at);
    let headless = || {
        let at_start = recorded.and_then(|start| Rules::of(hook, project, &start.layers).ok());
        Ok(at_start.map_or_else(|| Rules::read(hook, project), Ok)?.config.headless)
    };
    let pause = match audience::unguarded(env, Some(session), headless)? {
        Some(Unguarded::Paused(pause)) => Some(pause),
        Some(other) => return Ok(Outcome::stood_down(&other.why())),
        None => None,
    };

    let (record, has_state) = open_record(hook, stop, project, session_record, agent)?;
    let mut case = Case { hook, stop, project, agent, record, has_state };
    let unjudged = if let Some(pause) = pause {
        // The agent can run `stopguard pause` too.
        let is_news = agent.is_none() && began.is_some_and(|began| pause.since > began);
        let notice = is_news.then(|| format!("stopguard was {}.", pause.describe()));
        Outcome { answer: Reply { notice, ..Reply::default() }, ..Outcome::stood_down("paused") }
    } else if stop.planning {
        Outcome::stood_down("plan mode")
    } else if let Some(why) = agent.is_none().then(|| awaited_work(stop)).flatten() {
        case.record.phase =
            Phase::Deferred { has_work: why == AWAITS_AGENT || authorship::has_changes(&case) };
        case.save()?;
        return Ok(Outcome::stood_down(why));
    } else if let Some(reason) = agent.is_none().then(|| switches::take_pass(env, project, session)).flatten()
    {
        let reason = if reason.is_empty() { "no reason was given".to_owned() } else { reason };
        let answer = Reply::notice(format!("stopguard: a pass let this stop through unchecked: {reason}"));
        Outcome {
            verdict: Verdict::Allowed,
            why: "a pass was used".into(),
            answer,
            ..Outcome::stood_down("")
        }
    } else {
        return judge::judge(&mut case).inspect_err(|_| drop(case.end_turn(None, true)));
    };
    case.end_turn(None, true)?;
    Ok(unjudged)
}

/// The record that this stop is judged by, and whether it was there to be read.
fn open_record(
    hook: &Hook,
    stop: &Stop,
    project: &Project,
    session_record: Option<Record>,
    agent: Option<&str>,
) -> Result<(Record, bool)> {
    let (stored, inherited) = match agent {
        Some(_) => (Record::load(hook.env, hook.session(), agent), session_record.and_then(|it| it.start)),
        None => (session_record, None),
    };
    let has_state = stored.is_some();
    let mut record = stored.unwrap_or_default();
    let prompt_id = &hook.request.prompt_id;
    let signal = match &record.start {
        _ if stop.after_block => Signal::AnswerToBlock,
        Some(start) if prompt_id.is_some() && start.prompt_id != *prompt_id => Signal::StopOfUnseenTurn,
        _ => Signal::Stop,
    };
    if signal != Signal::AnswerToBlock {
        record.budget.start_over();
    }
    // A subagent's prompts are never seen.
    let stage = if agent.is_some() { Stage::NoTurn } else { record.stage() };
    match lifecycle::next(stage, signal) {
        Transition::Improvise => {
            record.start = None;
            if matches!(record.phase, Phase::Ended { .. }) {
                record.forget_turn();
            }
        }
        Transition::Resume => start::resume(hook, &mut record)?,
        Transition::Begin | Transition::Continue | Transition::Extend => {}
    }
    if record.start.is_none() {
        // A config that can't be read is reported when the stop is judged.
        let layers = || Layers::read(hook.env, project).unwrap_or_default();
        let unprompted = || Start { root: project.root.clone(), layers: layers(), ..Start::default() };
        record.start = Some(inherited.unwrap_or_else(unprompted));
    }
    Ok((record, has_state))
}

/// Why the turn isn't over yet, if it isn't. A message that waits with nothing running would never be woken.
fn awaited_work(stop: &Stop) -> Option<&'static str> {
    match stop.pending {
        Pending::Nothing => None,
        Pending::Agent => Some(AWAITS_AGENT),
        Pending::Job | Pending::Unknown => {
            let waits = prose::ending(stop.message.as_deref()?, &[]) == Ending::Waiting;
            waits.then_some("the agent is waiting for a running job")
        }
    }
}
