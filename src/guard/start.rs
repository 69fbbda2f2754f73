//! The events before a stop: a session starts, its settings reload, a prompt begins a turn.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::audience::{self, Unguarded};
use super::lifecycle::{self, Signal, Transition};
use super::record::{self, Phase, Record, Start};
use super::rules::Rules;
use super::task_sources::TaskDigests;
use super::transcript::{self, Transcript};
use super::{Hook, scopes};
use crate::checks::tasks;
use crate::claude;
use crate::claude::entries::PROMPT_SECONDS;
use crate::config::{Layers, trust};
use crate::git::Project;
use crate::model::{Origin, Prompt, Reply, Step};
use crate::state::{self, presence};
use crate::worktree::snapshot::Snapshot;

pub fn session(hook: &Hook) -> Result<Reply> {
    claude::audience::mark_children(hook.env, hook.session())?;
    state::prune(hook.env);
    Ok(match unguarded(hook) {
        Some(Unguarded::Paused(pause)) if scopes::is_the_judge(hook, &std::collections::BTreeMap::new()) => {
            Reply::notice(format!("stopguard is {}.", pause.describe()))
        }
        _ => Reply::default(),
    })
}

pub fn reloaded(hook: &Hook) -> Result<Reply> {
    state::save(&state::reload_receipt(hook.env, hook.session(), hook.scope), &Timestamp::now())?;
    Ok(Reply::default())
}

pub fn prompt(hook: &Hook, prompt: &Prompt) -> Result<Reply> {
    // A pause may end before the turn does.
    if unguarded(hook).is_some_and(|why| !matches!(why, Unguarded::Paused(_))) {
        return Ok(Reply::default());
    }
    let (env, session) = (hook.env, hook.session());
    let now = Timestamp::now();
    let _lock =
        state::lock(&state::session_dir(env, session).join("lock"), Duration::from_secs(PROMPT_SECONDS - 1))?;
    let mut record = Record::load(env, session, None).unwrap_or_default();
    record.seen.insert(hook.scope, now);

    let is_wake = prompt.origin == Origin::Wake;
    let signal = match &record.start {
        _ if is_wake => Signal::Wake,
        Some(start) if is_mid_turn(hook, start) => Signal::MidTurnPrompt,
        _ => Signal::NewPrompt,
    };
    let noted = match lifecycle::next(record.stage(), signal) {
        Transition::Begin => begin(hook, &mut record, None),
        Transition::Resume => resume(hook, &mut record),
        Transition::Extend => {
            record.budget = super::budget::Budget::default();
            Ok(())
        }
        Transition::Continue | Transition::Improvise => Ok(()),
    };
    record.phase = Phase::Running;
    if let Some(start) = &mut record.start {
        start.prompt_id.clone_from(&hook.request.prompt_id);
        if !is_wake {
            record.memory.turn.tasks.held_to.extend(tasks::named_in(&prompt.text, start.tasks.files()));
        }
        presence::begin_turn(env, &Project::around(&start.root), session)?;
    }
    record.save(env, session, None)?;
    noted.context("the turn's starting point could not be noted in full")?;
    Ok(Reply::default())
}

/// Starts a turn that no person prompted from where the last one ended.
pub fn resume(hook: &Hook, record: &mut Record) -> Result<()> {
    let Phase::Ended { snapshot, offset } = std::mem::take(&mut record.phase) else { return Ok(()) };
    let result = begin(hook, record, snapshot);
    if let Some(start) = &mut record.start {
        start.offset = Some(offset);
    }
    result
}

/// Replaces the record's turn, whatever fails: an old starting point would blame the agent for the user's work.
fn begin(hook: &Hook, record: &mut Record, left: Option<Snapshot>) -> Result<()> {
    let (env, session, project) = (hook.env, hook.session(), hook.project());
    let earlier = record.start.take().filter(|earlier| earlier.root == project.root);
    record.forget_turn();
    let start = record.start.insert(Start {
        at: Some(Timestamp::now()),
        prompt_id: hook.request.prompt_id.clone(),
        root: project.root.clone(),
        offset: Some(transcript::length(hook.request.transcript.as_deref())),
        // A config that can't be read is reported at the stop.
        layers: Layers::read(env, &project).unwrap_or_default(),
        ..Start::default()
    });
    // One that can't be migrated now stays as good as it was.
    let _ = trust::migrate(env, &project, &start.layers);
    let config = Rules::of(hook, &project, &start.layers).map(|rules| rules.config).unwrap_or_default();
    start.tasks = TaskDigests::take(env, session, &project, &config);
    let Some(git) = project.git(hook.deadline(PROMPT_SECONDS)) else { return Ok(()) };
    let snapshot = match left.filter(|_| earlier.is_some()) {
        Some(snapshot) => snapshot,
        None => match Snapshot::take(git, earlier.and_then(|earlier| earlier.snapshot).as_ref()) {
            Err(_) if !crate::git::is_installed() => return Ok(()),
            taken => taken?.0,
        },
    };
    record::copies(env, session).keep(&project.root, start.snapshot.insert(snapshot))
}

/// A message typed while the agent works belongs to the running turn. So does the same prompt, seen by
/// another scope's entry.
fn is_mid_turn(hook: &Hook, start: &Start) -> bool {
    let by_transcript = || {
        let transcript = Transcript::new(hook.env, hook.request.transcript.as_deref(), start.offset, None);
        matches!(transcript.so_far().steps.last(), Some(Step::Did(_)))
    };
    hook.request.prompt_id.as_ref().map_or_else(by_transcript, |id| Some(id) == start.prompt_id.as_ref())
}

/// A config that can't be read guards no script; the stop says why.
fn unguarded(hook: &Hook) -> Option<Unguarded> {
    let headless = || Ok(Rules::read(hook, &hook.project())?.config.headless);
    audience::unguarded(hook.env, Some(hook.session()), headless).unwrap_or(Some(Unguarded::Headless))
}
