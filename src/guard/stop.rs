//! A stop, from start to end.

use anyhow::Result;
use jiff::Timestamp;

use super::audience::Unguarded;
use super::budget::Ruling;
use super::changes::ChangedTree;
use super::due::{Patience, Runner};
use super::record::{Phase, Record, Unchecked};
use super::rules::Rules;
use super::transcript::Transcript;
use super::trees::{Survey, Tree};
use super::turn::{Edits, Turn};
use super::verdict::{self, Facts, Judgement};
use super::{Hook, changes, checking, scopes, unattended, unchecked};
use crate::agent::entries::JUDGE_SECONDS;
use crate::guard::checks::{self, Finding, Role};
use crate::guard::commands::{Due, Run};
use crate::guard::state::log::{self, Decision, Verdict};
use crate::guard::state::results::Source;
use crate::guard::state::run::GuardedRun;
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
    match consider(hook, stop, &project, record) {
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

fn consider(hook: &Hook, stop: &Stop, project: &Project, record: Option<Record>) -> Result<Judgement> {
    let (env, session) = (hook.env, hook.session());
    let running = record.as_ref().filter(|record| !matches!(record.phase, Phase::Ended { .. }));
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
    // After a failure the record still has a running turn, so its work counts as unchecked at the next prompt.
    judge(&mut turn)
}

fn judge(turn: &mut Turn) -> Result<Judgement> {
    let (hook, start, mut findings) = (turn.hook, turn.start.clone(), Vec::new());
    let Rules { mut config, withheld } = Rules::at_start(hook, &start, turn.role, &mut findings)?;
    config.max_blocks_per_turn = config.max_blocks_per_turn.min(hook.agent().most_blocks());
    let (transcript, deadline) = (turn.transcript(), hook.deadline(JUDGE_SECONDS));
    let is_subagent = turn.role != Role::Agent;
    let keeps_last_reply_only = is_subagent || hook.agent().keeps_last_reply_only(hook.env, hook.request);

    let survey = turn.survey(&start, &config, deadline);
    let trees = changes::find(turn, &config, &survey, &transcript, &mut findings)?;
    let did_work = trees.iter().any(|changed| changed.is_changed);
    // A subagent's notices may never reach the screen.
    if did_work && !is_subagent {
        findings.extend(withheld.filter(|notice| turn.record.memory.first_time(&notice.key)));
    }

    let may_be_typed_over =
        hook.agent().shows_its_queue() && !keeps_last_reply_only && GuardedRun::current(hook.env).is_none();
    let patience = if may_be_typed_over { Patience::UntilAPrompt } else { Patience::ToTheEnd };
    let runner = Runner { transcript: &transcript, deadline, patience, is_before_a_commit: false };
    let Some(runs) = runner.run_due(turn, &trees, &mut findings)? else {
        return give_way(turn, &trees, &transcript);
    };

    let checked = checking::run(turn, &config, &trees, &runs, &transcript, deadline)?;
    findings.extend(checked.findings);
    let edited_tests = checking::edited_after_failing(turn, &config, &trees, &runs, &transcript);

    if GuardedRun::current(hook.env).is_some() {
        turn.record.budget.renew_for_closed_tasks(&findings);
    }
    let work = work_key(trees.iter().map(|changed| &changed.tree), &transcript);
    let mut ruling = turn.record.budget.rule(&config, &findings, &work);
    let shown = turn.record.shown.clone();
    turn.record.shown.extend(findings.iter().map(|finding| finding.key.clone()));

    // The record is saved before the answer, since a block that can't be counted could go on for ever.
    turn.record.has_written |= transcript.so_far().writes().next().is_some();
    let saved = if ruling == Ruling::Block {
        keep_open(turn, &survey, &trees, &runs, &transcript)
    } else {
        settle(turn, &trees, &runs)
    };
    if ruling == Ruling::Block && turn.stop.after_block && (saved.is_err() || !turn.has_state) {
        ruling = Ruling::Release("there is no record of how often the agent was sent back".into());
    }
    if let Err(error) = saved {
        findings.push(Finding::notice("the state could not be saved", &format!("{error:#}")));
    }
    if !is_subagent {
        unattended::note_verdict(hook.env, &findings, &runs, &ruling)?;
    }
    let facts = Facts {
        findings,
        skipped: checked.skipped,
        runs,
        edited_tests,
        shown,
        did_work,
        is_subagent,
        keeps_last_reply_only,
    };
    Ok(verdict::decide(&config, &ruling, facts))
}

/// Stays the same as long as the agent changes nothing. Without git, any call that may write is a change.
fn work_key<'a>(trees: impl Iterator<Item = &'a Tree>, transcript: &Transcript) -> String {
    let key = |tree: &Tree| tree.key().unwrap_or_else(|| transcript.so_far().writes().count().to_string());
    text::digest(trees.map(key).collect::<Vec<_>>().join(" "))
}

/// After a block. What our own commands have just written is no answer to it.
fn keep_open(
    turn: &mut Turn,
    survey: &Survey,
    trees: &[ChangedTree],
    runs: &[Run],
    transcript: &Transcript,
) -> Result<()> {
    if runs.iter().any(|run| run.source == Source::Run) {
        let look =
            |changed: &ChangedTree| survey.look(changed.tree.project.clone(), &mut turn.record, transcript);
        let afterwards: Vec<_> = trees.iter().map(look).collect();
        turn.record.budget.last_tree = work_key(afterwards.iter(), transcript);
    }
    turn.record.phase = Phase::Running;
    turn.save()
}

/// The verdict settles all work, but for a failure that this turn was not asked to answer for.
fn settle(turn: &mut Turn, trees: &[ChangedTree], runs: &[Run]) -> Result<()> {
    for changed in trees {
        let Some(kept) = turn.record.trees.get_mut(&changed.tree.project.root) else { continue };
        let stays_open =
            |run: &Run| run.place == changed.place && run.due == Due::ForEarlierTurn && run.has_new_failure();
        if runs.iter().any(stays_open) {
            unchecked::keep(kept, &turn.start, &changed.tree);
        } else {
            kept.unchecked = Unchecked::default();
            kept.at_end = changed.tree.changes.as_ref().map(|changes| changes.now.clone());
        }
    }
    turn.end_turn(if trees.iter().any(|changed| changed.is_changed) { Edits::Possible } else { Edits::None })
}

/// The user has typed their next prompt. The commands go on, and the work stays unchecked.
fn give_way(turn: &mut Turn, trees: &[ChangedTree], transcript: &Transcript) -> Result<Judgement> {
    for changed in trees {
        if let Some(comparison) = changed.comparison.as_ref().filter(|_| changed.is_primary) {
            checks::note_unjudged_weakenings(comparison, &transcript.so_far(), &mut turn.record.memory);
        }
        unchecked::keep(
            turn.record.trees.entry(changed.tree.project.root.clone()).or_default(),
            &turn.start,
            &changed.tree,
        );
    }
    turn.record.has_written = true;
    turn.end_turn(Edits::Possible)?;
    let reply =
        Reply::notice("stopguard: the commands go on in the background, and a commit will wait for them.");
    Ok(Judgement {
        reply,
        ..Judgement::unjudged(Verdict::StoodDown, "you typed, so the commands went on in the background")
    })
}

/// The agent can run `stopguard pause` too, so the user is told of one that began in the turn.
fn paused(pause: Pause, turn_began: Option<Timestamp>) -> Judgement {
    let mut judgement = Judgement::unjudged(Verdict::StoodDown, "paused");
    if turn_began.is_some_and(|began| pause.since > began) {
        judgement.reply = Reply::notice(format!("stopguard was {}.", pause.describe()));
    }
    judgement
}

/// The user asked for no verdict, so nothing stays unchecked.
fn waive(turn: &mut Turn) -> Result<()> {
    for tree in turn.record.trees.values_mut() {
        (tree.unchecked, tree.at_end) = (Unchecked::default(), None);
    }
    turn.end_turn(Edits::Possible)
}

fn suspend(turn: &mut Turn, why: &str) -> Result<Judgement> {
    if turn.role == Role::Agent {
        unchecked::note_turn(turn.hook, &mut turn.record, turn.hook.deadline(JUDGE_SECONDS));
        turn.record.phase = Phase::Suspended;
        turn.record.times.end(Timestamp::now());
        turn.save()?;
    }
    Ok(Judgement::unjudged(Verdict::StoodDown, why))
}

/// A message that waits with nothing running would never be woken.
fn waits_for_a_job(turn: &Turn) -> bool {
    let says_so = || {
        turn.stop.message.as_deref().is_some_and(|message| message::ending(message, &[]) == Ending::Waiting)
    };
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
