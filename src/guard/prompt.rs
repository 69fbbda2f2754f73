//! The events before a stop: a session starts, its settings reload, a prompt begins a turn.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::audience::Unguarded;
use super::lifecycle::{self, Signal, Transition};
use super::record::{self, Phase, Record, Start, TreeRecord};
use super::rules::Rules;
use super::task_sources::TaskDigests;
use super::transcript::{self, Expecting, Transcript};
use super::{Hook, baseline, scopes, unattended, unchecked};
use crate::agent::entries::PROMPT_SECONDS;
use crate::config::{Layers, trust};
use crate::guard::checks::tampering::diff;
use crate::guard::checks::tasks;
use crate::guard::commands::leftovers;
use crate::guard::state::presence;
use crate::guard::state::results::Results;
use crate::guard::worktree::changes::Changes;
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

pub fn answer(hook: &Hook, prompt: &Prompt) -> Result<Reply> {
    // A pause may end before the turn does.
    if unguarded(hook).is_some_and(|why| !matches!(why, Unguarded::Paused(_))) {
        return Ok(Reply::default());
    }
    let (env, session) = (hook.env, hook.session());
    let _lock = hook.lock_record()?;
    unattended::note_unjudged(env, "the client ended in the middle of a turn")?;
    let mut record = Record::load(env, session, None).unwrap_or_default();
    record.seen.insert(hook.scope, hook.began_at);

    let signal = match &record.start {
        _ if prompt.origin == Origin::Wake => Signal::Wake,
        Some(start) if is_mid_turn(hook, start) => Signal::MidTurnPrompt,
        _ => Signal::NewPrompt,
    };
    let noted = match lifecycle::next(record.stage(), signal) {
        Transition::Begin => begin(hook, &mut record, LastLook::Outdated),
        Transition::BeginAfterUnchecked => {
            for tree in record.trees.values_mut() {
                tree.at_end = None;
            }
            unchecked::note_turn(hook, &mut record, hook.deadline(PROMPT_SECONDS / 2));
            record.times.end(hook.began_at);
            begin(hook, &mut record, LastLook::Current)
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

/// Whether a turn can start from the snapshot that the last one left.
#[derive(Clone, Copy, PartialEq)]
enum LastLook {
    Current,
    Outdated,
}

/// Starts a turn from the work trees as they are. Whatever fails, the old turn is replaced: its starting
/// point would blame the agent for the user's work.
fn begin(hook: &Hook, record: &mut Record, last_look: LastLook) -> Result<()> {
    record.times.begin(hook.began_at);
    open_turn(hook, record, last_look)
}

/// Starts a turn whose prompt was not seen from where the last one ended.
pub fn resume(hook: &Hook, record: &mut Record, signal: Signal) -> Result<()> {
    let Phase::Ended { offset, at } = std::mem::take(&mut record.phase) else { return Ok(()) };
    let result = open_turn(hook, record, LastLook::Current);
    if let Some(start) = &mut record.start {
        (start.at, start.offset, start.is_wake) = (Some(at), Some(offset), signal == Signal::Wake);
    }
    result
}

fn open_turn(hook: &Hook, record: &mut Record, last_look: LastLook) -> Result<()> {
    let (env, session, project) = (hook.env, hook.session(), hook.project());
    // A config that can't be read is reported at the stop.
    let layers = Layers::read(env, &project).unwrap_or_default();
    // An approval that can't be migrated now stays as good as it was.
    let _ = trust::migrate(env, &project, &layers);
    let config = Rules::of(hook, &project, &layers).map(|rules| rules.config).unwrap_or_default();
    record.forget_turn();
    baseline::forget(env, session);
    record.start = Some(Start {
        at: Some(hook.began_at),
        prompt_id: hook.request.prompt_id.clone(),
        is_wake: false,
        root: project.root.clone(),
        offset: Some(transcript::length(hook.request.transcript.as_deref())),
        tasks: TaskDigests::take(hook, &project, &config),
        layers,
    });

    record
        .trees
        .retain(|root, tree| *root == project.root || (!tree.unchecked.is_nothing() && root.exists()));
    record.trees.entry(project.root.clone()).or_default();
    let mut noted = Ok(());
    for (root, tree) in &mut record.trees {
        noted = noted.and(open_tree(hook, &Project::around(root), tree, last_look));
    }
    match &record.trees[&project.root].at_start {
        Some(snapshot) => {
            noted.and(record::copies(env, session).keep(&project.root, snapshot, diff::is_examined))
        }
        None => noted,
    }
}

fn open_tree(hook: &Hook, project: &Project, tree: &mut TreeRecord, last_look: LastLook) -> Result<()> {
    let (earlier, left) = (tree.at_start.take(), tree.at_end.take());
    tree.agents_files.clear();
    if last_look == LastLook::Current && left.is_some() {
        tree.at_start = left;
        return Ok(());
    }
    let Some(git) = project.git(hook.deadline(PROMPT_SECONDS)) else { return Ok(()) };
    let looked = match left.as_ref().filter(|_| !tree.unchecked.is_nothing()) {
        Some(left) => Changes::find(git, left, None).map(|changes| (changes.now, changes.files)),
        None => Snapshot::take(git, left.or(earlier).as_ref()).map(|(snapshot, _)| (snapshot, Vec::new())),
    };
    let (mut snapshot, changed_since) = match looked {
        Err(_) if !git::is_installed() => return Ok(()),
        looked => looked?,
    };
    let watched = Results::update(hook.env, project, |store| {
        leftovers::learn(store, project, &snapshot);
        let by_others = changed_since
            .into_iter()
            .map(|change| change.path)
            .filter(|path| !store.leftovers.contains(path));
        tree.unchecked.changed_by_others.extend(by_others);
        store.watched.clone()
    });
    snapshot.watch(git, &watched)?;
    tree.at_start = Some(snapshot);
    Ok(())
}

/// A message typed while the agent works belongs to the running turn. So does the same prompt, seen by
/// another scope's entry.
fn is_mid_turn(hook: &Hook, start: &Start) -> bool {
    if hook.request.prompt_id.is_some() {
        return hook.request.prompt_id == start.prompt_id;
    }
    let transcript = Transcript::of_session(hook, start.offset, Expecting::Nothing);
    matches!(transcript.so_far().steps.last(), Some(Step::Did(_)))
}

/// A config that can't be read guards no script; the stop says why.
fn unguarded(hook: &Hook) -> Option<Unguarded> {
    let project = hook.project();
    let headless = || Ok(Rules::read(hook, &project)?.config.headless);
    hook.unguarded(&project, &headless).unwrap_or(Some(Unguarded::Headless))
}
