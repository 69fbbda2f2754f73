//! A stop: whether it is ours to judge, and the log's line about it.

use anyhow::Result;
use jiff::Timestamp;

use super::audience::Unguarded;
use super::judge::{self, Judgement};
use super::record::{Phase, Record};
use super::rules::Rules;
use super::turn::{Edits, Turn};
use super::{Hook, owed, scopes, unattended};
use crate::agent::entries::JUDGE_SECONDS;
use crate::guard::checks::Role;
use crate::guard::commands::Touched;
use crate::guard::state::log::{self, Decision, Verdict};
use crate::guard::state::switches::{self, Pause};
use crate::model::{Action, Pending, Reply, Stop};
use crate::parse::message::{self, Ending};
use crate::support::git::Project;
use crate::support::sys::process;
use crate::support::text;

pub fn answer(hook: &Hook, stop: &Stop) -> Result<Reply> {
    let record = Record::load(hook.env, hook.session(), None);
    let seen = record.as_ref().map(|record| record.seen.clone()).unwrap_or_default();
    if !scopes::is_the_judge(hook, &seen) {
        return Ok(Reply::default());
    }
    let project = match record.as_ref().and_then(|record| record.start.as_ref()) {
        Some(start) if start.root.exists() => hook.project_near(Project::around(&start.root)),
        _ => hook.project(),
    };
    if stop.subagent.is_none() {
        // The hook may be killed before its verdict. If this can't be saved, no verdict stands either.
        let _ = unattended::note_unjudged(hook.env, "the last stop was cut short");
    }
    match decide(hook, stop, &project, record) {
        Ok(judgement) => {
            write_log(hook, stop, &project, &judgement);
            Ok(judgement.reply)
        }
        Err(error) => {
            let judgement = if process::is_interruption(&error) {
                Judgement::unjudged(Verdict::StoodDown, "interrupted")
            } else {
                Judgement::unjudged(Verdict::Failed, &text::one_line(&format!("{error:#}"), 300))
            };
            write_log(hook, stop, &project, &judgement);
            Err(error)
        }
    }
}

fn write_log(hook: &Hook, stop: &Stop, project: &Project, judgement: &Judgement) {
    let skipped =
        judgement.skipped.iter().map(|(check, needs)| format!("{} needs {}", check.name(), needs.name()));
    let decision = Decision {
        agent: stop.subagent.as_ref().map(|subagent| subagent.id.clone()),
        checks: Some(judgement.checks.iter().map(|check| check.name().to_owned()).collect()),
        commands: judgement.runs.clone(),
        skipped: skipped.collect(),
        ..hook.decision(project, judgement.verdict, judgement.why.clone())
    };
    if stop.subagent.is_none()
        && matches!(judgement.verdict, Verdict::StoodDown | Verdict::Allowed | Verdict::Failed)
    {
        let _ = unattended::note_unjudged(hook.env, &judgement.why);
    }
    // Where the log can't be written the record can't either, and that has been reported.
    let _ = log::append(hook.env, &decision);
}

fn decide(hook: &Hook, stop: &Stop, project: &Project, record: Option<Record>) -> Result<Judgement> {
    let (env, session) = (hook.env, hook.session());
    let running = record.as_ref().filter(|it| !matches!(it.phase, Phase::Ended { .. }));
    let start = running.and_then(|record| record.start.as_ref());
    let began = start.and_then(|start| start.at);
    let headless = || {
        let at_start = start.and_then(|start| Rules::of(hook, project, &start.layers).ok());
        Ok(at_start.map_or_else(|| Rules::read(hook, project), Ok)?.config.headless)
    };
    let pause = match hook.unguarded(project, &headless)? {
        Some(Unguarded::Paused(pause)) => Some(pause),
        Some(other) => return Ok(Judgement::unjudged(Verdict::StoodDown, &other.why())),
        None => None,
    };

    let mut turn = Turn::open(hook, stop, project, record)?;
    let is_agent = turn.role == Role::Agent;
    if let Some(pause) = pause {
        waive(&mut turn)?;
        return Ok(paused(pause, began.filter(|_| is_agent)));
    }
    if is_agent && stop.pending == Pending::Agent {
        // The turn runs on, and is judged when the other agent has reported back.
        turn.record.has_delegated |= !turn.transcript().proves_read_only();
        turn.record.phase = Phase::Running;
        turn.save()?;
        return Ok(Judgement::unjudged(Verdict::StoodDown, "a background agent is still working"));
    }
    if stop.planning {
        return suspend(&mut turn, "plan mode");
    }
    if is_agent && waits_for_a_job(&turn) {
        return suspend(&mut turn, "the agent is waiting for a running job");
    }
    if is_agent && let Some(reason) = switches::take_pass(env, project, session) {
        waive(&mut turn)?;
        let reason = if reason.is_empty() { "no reason was given" } else { &reason };
        let reply = Reply::notice(format!("stopguard: a pass let this stop through unchecked: {reason}"));
        return Ok(Judgement { reply, ..Judgement::unjudged(Verdict::Allowed, "a pass was used") });
    }
    // After a failure the record still has a running turn, so its work is owed at the next prompt.
    judge::judge(&mut turn)
}

/// The agent can run `stopguard pause` too, so the user is told of one that began in the turn.
fn paused(pause: Pause, turn_began: Option<Timestamp>) -> Judgement {
    let mut judgement = Judgement::unjudged(Verdict::StoodDown, "paused");
    if turn_began.is_some_and(|began| pause.since > began) {
        judgement.reply = Reply::notice(format!("stopguard was {}.", pause.describe()));
    }
    judgement
}

/// The user asked for no verdict, so none is owed.
fn waive(turn: &mut Turn) -> Result<()> {
    for tree in turn.record.trees.values_mut() {
        (tree.owed, tree.at_end) = (Touched::default(), None);
    }
    turn.end_turn(Edits::Possible)
}

fn suspend(turn: &mut Turn, why: &str) -> Result<Judgement> {
    if turn.role == Role::Agent {
        owed::note_unjudged_turn(turn.hook, &mut turn.record, turn.hook.deadline(JUDGE_SECONDS));
        turn.record.phase = Phase::Suspended;
        turn.record.times.end(Timestamp::now());
        turn.save()?;
    }
    Ok(Judgement::unjudged(Verdict::StoodDown, why))
}

/// A message that waits with nothing running would never be woken.
fn waits_for_a_job(turn: &Turn) -> bool {
    let says_so =
        || turn.stop.message.as_deref().is_some_and(|it| message::ending(it, &[]) == Ending::Waiting);
    let started_one = || {
        let timeline = turn.transcript().wait_for_reply();
        timeline
            .calls()
            .any(|call| matches!(call.action, Action::Shell { background: true, .. } | Action::Delegate))
    };
    match turn.stop.pending {
        Pending::Job => says_so(),
        Pending::Unknown => says_so() && started_one(),
        Pending::Nothing | Pending::Agent => false,
    }
}
