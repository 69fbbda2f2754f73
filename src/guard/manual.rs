//! The same checks, run by hand or in CI, and the trial of a command at `init`.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::live::LiveFiles;
use super::task_sources::TaskDigests;
use super::transcript::Transcript;
use super::trees::Tree;
use crate::config::{Command, Config, Layers};
use crate::guard::checks::tampering::Comparison;
use crate::guard::checks::{self, CheckId, Diff, Evidence, Files, Finding, Memory, Role, tasks};
use crate::guard::commands::batch::{Batch, Control, Retry, Task};
use crate::guard::commands::history::History;
use crate::guard::commands::plan::{Planned, Planner, Work};
use crate::guard::commands::{Due, Run, Touched, leftovers};
use crate::guard::state::results::{Results, RunResult};
use crate::guard::worktree::changes::Changes;
use crate::guard::worktree::snapshot::Snapshot;
use crate::guard::worktree::tree_key::TreeKeys;
use crate::model::Pending;
use crate::parse::message::{self, Ending};
use crate::support::diagnostic::SourceError;
use crate::support::git::{Git, Project};
use crate::support::sys::Env;

/// No client is waiting, so only each command's own timeout counts.
const NO_HURRY: Duration = Duration::from_hours(24);

/// What `stopguard check` found.
#[derive(Default)]
pub struct Checked {
    pub findings: Vec<Finding>,
    pub runs: Vec<Run>,
}

pub fn check(env: &Env, project: &Project, message: Option<&str>, since: Option<&str>) -> Result<Checked> {
    let config = match Layers::read(env, project).and_then(|layers| layers.config()) {
        Ok(config) => config,
        Err(error) => return Ok(Checked { findings: vec![broken_config(&error)], runs: Vec::new() }),
    };
    let deadline = Instant::now() + NO_HURRY;
    let git = project.git(deadline);
    ensure!(git.is_some() || since.is_none(), "--since needs a git repository");
    let tree = look(env, project, git.map(|git| changes_since(git, since)).transpose()?)?;
    let files = LiveFiles { env, project, session: "none", deadline };
    let compare = |changes| Comparison::of(changes, &project.root, &|batch| files.texts(batch));
    let comparison = tree.changes.as_ref().map(compare).transpose()?;
    let tasks = files.tasks(&config, &TaskDigests::default());

    let commands: Vec<_> = config.active_commands().cloned().collect();
    let planned = plan(env, &tree, &commands, &tree.touched());
    let snapshot = tree.changes.as_ref().map(|changes| changes.now.clone());
    let batch = Batch {
        root: project.root.clone(),
        tasks: planned,
        time_limit: NO_HURRY,
        snapshot,
        ..Batch::default()
    };
    let runs = run(env, &batch)?;

    let ending = message.map_or(Ending::Done, |message| message::ending(message, &config.promise.phrases));
    let transcript = Transcript::default();
    let diff = tree.changes.as_ref().zip(comparison.as_ref());
    let evidence = Evidence {
        role: Role::Manual,
        pending: Pending::Nothing,
        root: Some(&project.root),
        diff: diff.map(|(changes, comparison)| Diff { changes, comparison, ignored_edits: &[] }),
        runs: Some(&runs),
        tasks,
        files: &files,
        ..Evidence::of_transcript(&transcript, message, ending)
    };
    let findings = checks::run(&evidence, &config, &mut Memory::default())?.findings;
    Ok(Checked { findings, runs })
}

/// What is known of one command.
pub struct Standing<'a> {
    pub command: &'a Command,
    pub result: RunResult,
    /// The result is for the files as they are. Otherwise it is only the latest.
    pub is_current: bool,
}

pub fn standings<'a>(env: &Env, project: &Project, config: &'a Config) -> Result<Vec<Standing<'a>>> {
    let mut store = Results::load(env, project);
    let mut in_git = None;
    if let Some(git) = project.git(Instant::now() + NO_HURRY) {
        let (mut now, _) = Snapshot::take(git, None)?;
        now.watch(git, &store.watched)?;
        in_git = Some((TreeKeys::new(git), now));
    }
    let mut all = Vec::new();
    for command in config.active_commands() {
        let key = in_git.as_mut().map(|(keys, now)| keys.of(now, &command.paths, &mut store));
        let past = store.past_mut(command);
        let current = past.on(key.as_deref()).next_back();
        if let Some(result) = current.or(past.results.last()) {
            all.push(Standing {
                command,
                result: result.clone(),
                is_current: current.is_some() || key.is_none(),
            });
        }
    }
    Ok(all)
}

fn look(env: &Env, project: &Project, mut changes: Option<Changes>) -> Result<Tree> {
    if let Some((git, changes)) = project.git(Instant::now() + NO_HURRY).zip(changes.as_mut()) {
        let watched = Results::update(env, project, |store| {
            leftovers::learn(store, project, &changes.now);
            store.watched.clone()
        });
        changes.now.watch(git, &watched)?;
    }
    Ok(Tree::with_changes(project.clone(), changes))
}

/// A task for each command, whatever is known of it.
fn plan(env: &Env, tree: &Tree, commands: &[Command], touched: &Touched) -> Vec<Task> {
    let work = Work {
        root: &tree.project.root,
        diff: tree.project.git(Instant::now() + NO_HURRY).zip(tree.changes.as_ref()),
        starts: Vec::new(),
        began: Timestamp::now(),
        changed_by_others: &BTreeSet::new(),
        history: &History::default(),
        failures_expire: Timestamp::MAX,
    };
    let mut planner = Planner::new(&work);
    Results::update(env, &tree.project, |store| {
        commands
            .iter()
            .filter_map(|command| planner.plan(command, Due::Yes, touched, store))
            .map(Planned::into_plain_task)
            .collect()
    })
}

fn run(env: &Env, batch: &Batch) -> Result<Vec<Run>> {
    let results = batch.run(env, &Control::NONE)?;
    let runs = batch
        .tasks
        .iter()
        .zip(results)
        .filter_map(|(task, mut results)| Some(Run::alone(&task.command, results.pop()?)));
    Ok(runs.collect())
}

/// What the other branch has gained since is no change of this one's, so the merge base is compared with.
fn changes_since(git: Git, revision: Option<&str>) -> Result<Changes> {
    let base = match revision {
        Some(revision) => Some(git.merge_base(revision)?),
        None => git.head()?,
    };
    Changes::find(git, &Snapshot::of_commit(base), None)
}

/// The first run of the commands that `init` proposes. It leaves no state until it is remembered.
#[derive(Debug, Default)]
pub struct Trial {
    pub runs: Vec<Run>,
    began: Timestamp,
}

impl Trial {
    pub fn run(env: &Env, project: &Project, commands: Vec<Command>) -> Result<Self> {
        let (began, scratch) = (Timestamp::now(), tempfile::tempdir()?);
        let task = |command| Task { command, files: None, tree: None, retry: Retry::Never };
        let tasks = commands.into_iter().map(task).collect();
        let batch = Batch { root: project.root.clone(), tasks, time_limit: NO_HURRY, ..Batch::default() };
        Ok(Self { runs: run(&Env { state_dir: scratch.path().to_owned(), ..env.clone() }, &batch)?, began })
    }

    /// Stores the results for the tree as the install has left it, so that no turn is blamed for what fails in them.
    pub fn remember(&self, env: &Env, project: &Project) -> Result<()> {
        let Some(ended) = self.runs.iter().map(|run| run.result.at).max() else { return Ok(()) };
        Results::update(env, project, |store| store.ran = Some((self.began, ended)));
        let changes =
            project.git(Instant::now() + NO_HURRY).map(|git| changes_since(git, None)).transpose()?;
        let commands: Vec<_> = self.runs.iter().map(|run| run.command.clone()).collect();
        let tasks = plan(env, &look(env, project, changes)?, &commands, &Touched::Everything);
        Results::update(env, project, |store| {
            for (task, run) in tasks.into_iter().zip(&self.runs) {
                store.past_mut(&run.command).add(RunResult { tree: task.tree, ..run.result.clone() });
            }
        });
        Ok(())
    }
}

fn broken_config(error: &anyhow::Error) -> Finding {
    let heading = "the config is broken";
    match error.downcast_ref::<SourceError>() {
        Some(SourceError { location, message }) => {
            Finding::notice(heading, message).at(&location.file.to_string_lossy(), Some(location.line))
        }
        None => Finding::notice(heading, &format!("{error:#}")),
    }
}

/// What could not be checked has not passed.
pub fn fails_the_check(finding: &Finding) -> bool {
    finding.blocks() || finding.check == CheckId::Config || tasks::is_unread(finding)
}
