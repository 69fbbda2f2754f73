//! The events before a stop: a session starts, its settings reload, a prompt begins a turn.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::audience::Unguarded;
use super::lifecycle::{self, Signal, Transition};
use super::record::{self, Phase, Record, Start, TreeRecord};
use super::rules::Rules;
use super::task_sources::TaskDigests;
use super::transcript::{self, Transcript};
use super::{Hook, owed, scopes, unattended};
use crate::agent::entries::PROMPT_SECONDS;
use crate::config::{Layers, trust};
use crate::guard::checks::tampering::diff;
use crate::guard::checks::tasks;
use crate::guard::commands::leftovers;
use crate::guard::state::presence;
use crate::guard::state::results::Results;
use crate::guard::worktree::snapshot::Snapshot;
use crate::model::{Origin, Prompt, Reply, Step};
use crate::support::git::Project;
use crate::support::{git, store};

pub fn session(hook: &Hook) -> Result<Reply> {
    hook.agent().start_session(hook.env, hook.session())?;
    store::prune(hook.env);
    Ok(match unguarded(hook) {
        Some(Unguarded::Paused(pause)) if scopes::is_the_judge(hook, &BTreeMap::new()) => {
            Reply::notice(format!("stopguard is {}.", pause.describe()))
        }
        _ => Reply::default(),
    })
}

pub fn reloaded(hook: &Hook) -> Result<Reply> {
    store::save(&store::reload_receipt(hook.env, hook.session(), hook.scope), &Timestamp::now())?;
    Ok(Reply::default())
}

pub fn prompt(hook: &Hook, prompt: &Prompt) -> Result<Reply> {
    // A pause may end before the turn does.
    if unguarded(hook).is_some_and(|why| !matches!(why, Unguarded::Paused(_))) {
        return Ok(Reply::default());
    }
    let (env, session) = (hook.env, hook.session());
    let _lock =
        store::lock(&store::session_dir(env, session).join("lock"), Duration::from_secs(PROMPT_SECONDS - 1))?;
    unattended::note_unjudged(env, "the client ended in the middle of a turn")?;
    let mut record = Record::load(env, session, None).unwrap_or_default();
    record.seen.insert(hook.scope, hook.began_at);

    let signal = match &record.start {
        _ if prompt.origin == Origin::Wake => Signal::Wake,
        Some(start) if is_mid_turn(hook, start) => Signal::MidTurnPrompt,
        _ => Signal::NewPrompt,
    };
    let noted = match lifecycle::next(record.stage(), signal) {
        Transition::Begin => begin(hook, &mut record),
        Transition::BeginOwing => {
            owed::note_unjudged_turn(hook, &mut record, hook.deadline(PROMPT_SECONDS / 2));
            record.times.end(hook.began_at);
            begin(hook, &mut record)
        }
        Transition::Resume => resume(hook, &mut record, signal),
        Transition::Continue | Transition::Improvise => Ok(()),
    };
    record.phase = Phase::Running;
    record.times.go_on();
    if let Some(start) = &mut record.start {
        start.prompt_id.clone_from(&hook.request.prompt_id);
        if prompt.origin == Origin::Person {
            record.memory.turn.tasks.held_to.extend(tasks::named_in(&prompt.text, start.tasks.files()));
        }
        presence::begin_turn(env, hook.request.agent, &Project::around(&start.root), session)?;
    }
    record.save(env, session, None)?;
    noted.context("the turn's starting point could not be noted in full")?;
    Ok(Reply::default())
}

/// Starts a turn from the work trees as they are. Whatever fails, the old turn is replaced: its starting
/// point would blame the agent for the user's work.
fn begin(hook: &Hook, record: &mut Record) -> Result<()> {
    record.times.begin(hook.began_at);
    record.trees.values_mut().for_each(|tree| tree.at_end = None);
    open_turn(hook, record)
}

/// Starts a turn that no person prompted from where the last one ended.
pub fn resume(hook: &Hook, record: &mut Record, signal: Signal) -> Result<()> {
    let Phase::Ended { offset } = std::mem::take(&mut record.phase) else { return Ok(()) };
    let result = open_turn(hook, record);
    if let Some(start) = &mut record.start {
        (start.offset, start.is_wake) = (Some(offset), signal == Signal::Wake);
    }
    result
}

fn open_turn(hook: &Hook, record: &mut Record) -> Result<()> {
    let (env, session, project) = (hook.env, hook.session(), hook.project());
    // A config that can't be read is reported at the stop.
    let layers = Layers::read(env, &project).unwrap_or_default();
    // An approval that can't be migrated now stays as good as it was.
    let _ = trust::migrate(env, &project, &layers);
    let config = Rules::of(hook, &project, &layers).map(|rules| rules.config).unwrap_or_default();
    record.forget_turn();
    record.start = Some(Start {
        at: Some(hook.began_at),
        prompt_id: hook.request.prompt_id.clone(),
        is_wake: false,
        root: project.root.clone(),
        offset: Some(transcript::length(hook.request.transcript.as_deref())),
        tasks: TaskDigests::take(hook, &project, &config),
        layers,
    });

    record.trees.retain(|root, tree| *root == project.root || (!tree.owed.is_nothing() && root.exists()));
    record.trees.entry(project.root.clone()).or_default();
    let mut noted = Ok(());
    for (root, tree) in &mut record.trees {
        noted = noted.and(open_tree(hook, &Project::around(root), tree));
    }
    match &record.trees[&project.root].at_start {
        Some(snapshot) => {
            noted.and(record::copies(env, session).keep(&project.root, snapshot, diff::is_examined))
        }
        None => noted,
    }
}

/// The turn starts from `at_end`, if the tree has one.
fn open_tree(hook: &Hook, project: &Project, tree: &mut TreeRecord) -> Result<()> {
    let earlier = std::mem::replace(&mut tree.at_start, tree.at_end.take());
    let mut noted = Ok(());
    if let (None, Some(git)) = (&tree.at_start, project.git(hook.deadline(PROMPT_SECONDS))) {
        match Snapshot::take(git, earlier.as_ref()) {
            Ok((snapshot, _)) => tree.at_start = Some(snapshot),
            Err(error) if git::is_installed() => noted = Err(error),
            Err(_) => {}
        }
    }
    let mut results = Results::load(hook.env, project);
    if let Some(snapshot) = &tree.at_start {
        leftovers::learn(hook.env, &mut results, project, snapshot);
    }
    // While work is owed, a failure that it caused must not come to count as old.
    if tree.owed.is_nothing() {
        tree.baseline = results.baseline(tree.at_start.as_ref().map(Snapshot::fingerprint).as_deref());
    }
    noted
}

/// A message typed while the agent works belongs to the running turn. So does the same prompt, seen by
/// another scope's entry.
fn is_mid_turn(hook: &Hook, start: &Start) -> bool {
    if hook.request.prompt_id.is_some() {
        return hook.request.prompt_id == start.prompt_id;
    }
    let transcript = Transcript::of_session(hook, start.offset, None);
    matches!(transcript.so_far().steps.last(), Some(Step::Did(_)))
}

/// A config that can't be read guards no script; the stop says why.
fn unguarded(hook: &Hook) -> Option<Unguarded> {
    let project = hook.project();
    let headless = || Ok(Rules::read(hook, &project)?.config.headless);
    hook.unguarded(&project, &headless).unwrap_or(Some(Unguarded::Headless))
}
