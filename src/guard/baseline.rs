//! Before a turn's first change: makes sure that the store has a result for the tree as it stands. Before a
//! commit of unchecked work: waits for its result, and refuses the commit once if something new fails.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::due::{Patience, Runner};
use super::record::{self, Record};
use super::rules::Rules;
use super::transcript::Transcript;
use super::trees::Tree;
use super::turn::Turn;
use super::{Hook, changes, exceptions, report, scopes};
use crate::agent::entries::JUDGE_SECONDS;
use crate::config::{Command, Config};
use crate::guard::checks::tampering::diff;
use crate::guard::checks::{self, CheckId, Finding};
use crate::guard::commands::batch::{Batch, Control, Task};
use crate::guard::commands::history::History;
use crate::guard::commands::plan::{Planner, Work};
use crate::guard::commands::{Due, Touched, leftovers, worker};
use crate::guard::state::log::{self, Decision, Verdict};
use crate::guard::state::results::Results;
use crate::guard::worktree::snapshot::Snapshot;
use crate::model::{Directive, Intent, Reply, Stop};
use crate::parse::command::Purpose;
use crate::support::git::{Project, RepoPath};
use crate::support::store;
use crate::support::sys::{Env, fs, process};

pub fn answer(hook: &Hook, intents: &[Intent]) -> Result<Reply> {
    let marker = markers(hook.env, hook.session()).join(store::path_name(&hook.env.cwd));
    if marker.exists() {
        return Ok(Reply::default());
    }
    let Some(record) = Record::load(hook.env, hook.session(), None) else { return Ok(Reply::default()) };
    let Some(start) = record.start.as_ref().filter(|_| scopes::is_the_judge(hook, &record.seen)) else {
        return Ok(Reply::default());
    };
    let home = Project::around(&start.root);
    // The stop reports a config that can't be read.
    let Ok(Rules { config, .. }) = Rules::of(hook, &home, &start.layers) else { return Ok(Reply::default()) };
    let project = hook.project_near(home);
    let Some(intent) = intents.iter().find(|intent| bears_on_a_command(intent, &project, &config)) else {
        return Ok(Reply::default());
    };
    if hook.unguarded(&project, &|| Ok(config.headless))?.is_some() {
        return Ok(Reply::default());
    }
    // Subagents make their calls side by side, and none may write while the commands run.
    let _lock = store::lock(&marker.with_extension("lock"), Duration::from_secs(JUDGE_SECONDS / 2))?;
    if marker.exists() {
        return Ok(Reply::default());
    }
    let stop = Stop::default();
    let Some(mut turn) = Turn::before_a_call(hook, &stop, &project)? else { return Ok(Reply::default()) };
    let has_unchecked_work = turn.record.trees.values().any(|tree| !tree.unchecked.is_nothing());
    if matches!(intent, Intent::Commit) && has_unchecked_work && !turn.record.has_refused_a_commit {
        return check_before_a_commit(&mut turn, &config);
    }
    worker::cancel_all(hook.env, &project);
    let taken = take(&mut turn, &config, intent);
    store::write(&marker, b"")?;
    match taken {
        Err(error) if process::is_interruption(&error) => Ok(Reply::default()),
        taken => taken.map(|()| Reply::default()),
    }
}

/// Lets the next change be a turn's first again.
pub fn forget(env: &Env, session: &str) {
    let _ = std::fs::remove_dir_all(markers(env, session));
}

/// A file in here says that the turn has made its first change from some folder.
fn markers(env: &Env, session: &str) -> PathBuf {
    store::session_dir(env, session).join("baselines")
}

fn bears_on_a_command(intent: &Intent, project: &Project, config: &Config) -> bool {
    let edited = edited_file(intent, &project.root);
    let reads_it =
        |command: &Command| edited.as_ref().is_some_and(|path| command.paths.selects(path.as_str()));
    config.active_commands().any(|command| !matches!(intent, Intent::Edit(_)) || reads_it(command))
}

/// `None` if it is outside the work tree.
fn edited_file(intent: &Intent, root: &Path) -> Option<RepoPath> {
    let Intent::Edit(path) = intent else { return None };
    let existing = path.ancestors().find(|path| path.exists())?;
    let resolved = fs::resolve(existing).join(path.strip_prefix(existing).ok()?);
    let relative: Vec<_> =
        resolved.strip_prefix(root).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    Some(RepoPath::from_bytes(relative.join("/").as_bytes()))
}

fn take(turn: &mut Turn, config: &Config, intent: &Intent) -> Result<()> {
    let (hook, project, began) = (turn.hook, turn.project, Timestamp::now());
    let budget = Duration::from_secs(config.baseline_seconds.min(JUDGE_SECONDS / 2));
    let Some(git) = project.git(hook.deadline(JUDGE_SECONDS)) else { return Ok(()) };
    let (start, transcript) = (turn.start.clone(), turn.transcript());
    let tree = turn.survey(&start, config, git.deadline).look(project.clone(), &mut turn.record, &transcript);
    let Some(now) = tree.changes.as_ref().map(|changes| &changes.now) else { return Ok(()) };
    if tree.touched().is_nothing() && tree.changed_by_others().next().is_some() && project.root == start.root
    {
        start_from_here(turn, &tree, now)?;
    }
    let tasks = tasks(turn, config, intent, &tree, &transcript, budget);
    if tasks.is_empty() {
        return Ok(());
    }
    let scripts = hook.agent().shell_scripts(hook.env, hook.session());
    let batch = Batch {
        root: project.root.clone(),
        tasks,
        scripts,
        logs: None,
        time_limit: budget,
        snapshot: Some(now.clone()),
    };
    // A typed prompt reaches the agent with this call's result, so it must not wait either.
    let ran =
        batch.run(hook.env, &Control { is_cancelled: &transcript.queue_watcher(), is_unattended: &|| false });
    turn.update_record(|record| record.our_runs.push((began, Timestamp::now())))?;
    let (after, _) = Snapshot::take(git, Some(now))?;
    Results::update(hook.env, project, |store| leftovers::learn(store, project, &after));
    ran.map(drop)
}

/// What others have changed since the prompt is no part of the turn.
fn start_from_here(turn: &mut Turn, tree: &Tree, now: &Snapshot) -> Result<()> {
    let root = &tree.project.root;
    record::copies(turn.hook.env, turn.hook.session()).keep(root, now, diff::is_examined)?;
    turn.update_record(|record| {
        let kept = record.trees.entry(root.clone()).or_default();
        kept.at_start = Some(now.clone());
        if !kept.unchecked.is_nothing() {
            kept.unchecked.changed_by_others.extend(tree.changed_by_others());
        }
    })
}

/// The commands that have no result for the turn's start, could still get one, and fit into the budget.
fn tasks(
    turn: &Turn,
    config: &Config,
    intent: &Intent,
    tree: &Tree,
    transcript: &Transcript,
    budget: Duration,
) -> Vec<Task> {
    let (project, kept) = (turn.project, &turn.record.trees[&turn.project.root]);
    let has_run_something = transcript.so_far().writes().any(|call| call.ended.is_some());
    let no_history = History::default();
    let work = Work {
        root: &project.root,
        diff: project.git(Instant::now() + budget.max(Duration::from_secs(5))).zip(tree.changes.as_ref()),
        starts: kept.unchecked.starts.iter().chain(&kept.at_start).collect(),
        began: turn.start.at.unwrap_or_default(),
        changed_by_others: &BTreeSet::new(),
        history: if has_run_something {
            &History::of_finished_calls(&transcript.wait_for_reply())
        } else {
            &no_history
        },
        failures_expire: Timestamp::MIN,
    };
    // Of the files that the turn will change, only the first is known.
    let first_file = Touched::Files(edited_file(intent, &project.root).into_iter().collect());
    let (mut planner, touched, mut time_left) = (Planner::new(&work), tree.touched(), budget);
    let mut commands: Vec<_> =
        config.active_commands().filter(|command| !touched.matches(&command.paths)).collect();
    // Those that are sure to be due get their share of the time first. The others may need a build.
    commands.sort_by_key(|command| {
        !first_file.matches(&command.paths) && !command.purposes().contains(&Purpose::Build)
    });
    Results::update(turn.hook.env, project, |store| {
        let mut tasks = Vec::new();
        for command in commands {
            let past = store.past_mut(command);
            let (command, took) = (exceptions::without(command, &past.outgrown), past.took);
            let Some(plan) = planner.plan(&command, Due::Yes, &first_file, store) else { continue };
            if plan.needs_a_baseline(kept.unchecked.files.matches(&command.paths)) && took < time_left {
                time_left -= took;
                tasks.push(plan.into_baseline_task());
            }
        }
        tasks
    })
}

fn check_before_a_commit(turn: &mut Turn, config: &Config) -> Result<Reply> {
    let (hook, start, transcript) = (turn.hook, turn.start.clone(), turn.transcript());
    let deadline = hook.deadline(JUDGE_SECONDS);
    let survey = turn.survey(&start, config, deadline);
    // The stop gives any notices.
    let trees = changes::find(turn, config, &survey, &transcript, &mut Vec::new())?;
    let runner =
        Runner { transcript: &transcript, deadline, patience: Patience::ToTheEnd, is_before_a_commit: true };
    let runs = runner.run_due(turn, &trees, &mut Vec::new())?.unwrap_or_default();
    let mut findings = checks::of_commands(&runs, &mut turn.record.memory);
    findings.retain(Finding::blocks);
    let our_runs = turn.record.our_runs.clone();
    // A refusal that can't be noted could go on for ever, so an error here lets the call through.
    turn.update_record(|record| {
        record.our_runs.clone_from(&our_runs);
        record.has_refused_a_commit = !findings.is_empty();
    })?;
    if findings.is_empty() {
        return Ok(Reply::default());
    }
    let decision = Decision {
        checks: Some(vec![CheckId::Command.name().to_owned()]),
        commands: runs.iter().map(super::commands::Run::for_log).collect(),
        ..hook.decision(
            turn.project,
            Verdict::Blocked,
            format!("a commit was refused: {}", findings[0].heading),
        )
    };
    let _ = log::append(hook.env, &decision);
    Ok(Reply { directive: Directive::SendBack(report::before_a_commit(&findings)), notice: None })
}
