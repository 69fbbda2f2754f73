//! Runs the commands that need a run in one work tree, and puts their results into the store.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::launch::Launch;
use super::overlap::Slot;
use super::{attempt, disturbance, schedule};
use crate::config::Command;
use crate::guard::state::results::{End, Results, RunResult};
use crate::guard::worktree::snapshot::Snapshot;
use crate::support::git::{Project, RepoPath};
use crate::support::store;
use crate::support::sys::Env;
use crate::support::sys::process::{Cancel, Signals};

/// A failure that would block is run again if the command is quicker than this.
pub const QUICK: Duration = Duration::from_secs(15);
const INSTANT: Duration = Duration::from_secs(1);

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Batch {
    pub root: PathBuf,
    pub tasks: Vec<Task>,
    /// Shell scripts that export the session's variables.
    pub scripts: Vec<PathBuf>,
    /// The folder for the output of commands that don't pass.
    pub logs: Option<PathBuf>,
    /// For all of them together.
    pub time_limit: Duration,
    /// The work tree as it is before they run. `None` outside git.
    pub snapshot: Option<Snapshot>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Task {
    pub command: Command,
    /// What `{files}` stands for. `None` for a run over everything.
    pub files: Option<Vec<RepoPath>>,
    /// The key that its result is stored under.
    pub tree: Option<String>,
    pub retry: Retry,
}

/// When a command that has failed is run once more, alone.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Retry {
    Never,
    /// For a failure that is not one of these, if the command is quick or had company.
    ForAFailureBesides(Vec<String>),
    /// If it had company, which may have been the cause, or for one of these flaky failures if it is quick.
    InDoubt(Vec<String>),
}

/// How the process that runs a batch hears from outside.
pub struct Control<'a> {
    pub is_cancelled: &'a Cancel<'a>,
    /// Nobody is waiting any more, so people may be changing files.
    pub is_unattended: &'a Cancel<'a>,
}

impl Control<'_> {
    pub const NONE: Control<'static> = Control { is_cancelled: &|| false, is_unattended: &|| false };
}

struct Running<'a> {
    env: &'a Env,
    batch: &'a Batch,
    project: Project,
    control: &'a Control<'a>,
    began: Timestamp,
    deadline: Instant,
}

impl Batch {
    /// For each task, its result and then that of any second run.
    pub fn run(&self, env: &Env, control: &Control) -> Result<Vec<Vec<RunResult>>> {
        let _signals = Signals::hold();
        let (began, deadline) = (Timestamp::now(), Instant::now() + self.time_limit);
        let running =
            Running { env, batch: self, project: Project::around(&self.root), control, began, deadline };
        let lanes = if self.tasks.len() > 1 {
            std::thread::available_parallelism().map_or(2, usize::from) + 1
        } else {
            2
        };
        let mut results = vec![Vec::new(); self.tasks.len()];
        for stage in schedule::stages(self.tasks.iter().map(|task| &task.command), lanes) {
            for (index, first, had_company) in running.run_stage(&stage)? {
                let task = &self.tasks[index];
                let wants_retry = task.wants_retry(&first, had_company) && running.has_time_for(first.took);
                results[index].push(first);
                if wants_retry {
                    let slot = Slot::alone(
                        env,
                        &running.project,
                        deadline.checked_sub(results[index][0].took).unwrap_or(deadline),
                        control.is_cancelled,
                    );
                    results[index].push(running.run_once(task)?);
                    drop(slot);
                }
                running.keep(task, &mut results[index]);
            }
        }
        Ok(results)
    }
}

impl Task {
    fn wants_retry(&self, result: &RunResult, had_company: bool) -> bool {
        match &self.retry {
            _ if result.failures.is_empty() || result.end == End::CannotStart => false,
            Retry::Never => false,
            Retry::InDoubt(flaky) => {
                had_company
                    || (result.took < QUICK
                        && result.failures.iter().any(|failure| flaky.contains(&failure.name)))
            }
            Retry::ForAFailureBesides(excused) => {
                (had_company || result.took < QUICK)
                    && result.failures.iter().any(|failure| !excused.contains(&failure.name))
            }
        }
    }
}

impl Running<'_> {
    /// Each task's index, its result, and whether another run was beside it.
    fn run_stage(&self, lanes: &[Vec<usize>]) -> Result<Vec<(usize, RunResult, bool)>> {
        let slot = Slot::beside_others(self.env, &self.project, self.control.is_cancelled);
        let by_lane = self.run_side_by_side(lanes)?;
        let met_another_batch = slot.had_company();
        let times: Vec<Duration> =
            by_lane.iter().map(|lane| lane.iter().map(|result| result.took).sum()).collect();
        let mut all = Vec::new();
        for (own, results) in by_lane.into_iter().enumerate() {
            let others = times.iter().enumerate().filter(|(other, _)| *other != own);
            let longest_beside = others.map(|(_, time)| *time).max().unwrap_or_default();
            for (index, result) in lanes[own].iter().zip(results) {
                // A linter that was soon done is no reason to wait for a long suite twice.
                let had_company = met_another_batch || longest_beside > result.took / 2;
                all.push((*index, result, had_company));
            }
        }
        Ok(all)
    }

    /// The results of each lane.
    fn run_side_by_side(&self, lanes: &[Vec<usize>]) -> Result<Vec<Vec<RunResult>>> {
        let run_lane = |lane: &Vec<usize>| -> Result<Vec<_>> {
            lane.iter().map(|index| self.run_once(&self.batch.tasks[*index])).collect()
        };
        if let [only] = lanes {
            return Ok(vec![run_lane(only)?]);
        }
        std::thread::scope(|threads| {
            let started: Vec<_> = lanes.iter().map(|lane| threads.spawn(|| run_lane(lane))).collect();
            started
                .into_iter()
                .map(|thread| thread.join().map_err(|_| anyhow!("a bug in stopguard"))?)
                .collect()
        })
    }

    fn has_time_for(&self, duration: Duration) -> bool {
        Instant::now() + duration < self.deadline
    }

    fn run_once(&self, task: &Task) -> Result<RunResult> {
        let log = self.batch.logs.as_ref().map(|folder| {
            let tree = &store::path_name(&self.project.root)[..8];
            folder.join(format!("{}-{tree}.log", store::safe_name(&task.command.name)))
        });
        let launch = Launch {
            root: &self.project.root,
            command: &task.command,
            files: task.files.as_deref(),
            scripts: &self.batch.scripts,
            timeout: task.command.timeout.get().min(self.deadline.saturating_duration_since(Instant::now())),
            log: log.as_deref(),
        };
        Ok(RunResult { tree: task.tree.clone(), ..attempt::make(launch, self.control.is_cancelled)? })
    }

    /// A result belongs to its tree only if the files stayed as they were.
    fn keep(&self, task: &Task, results: &mut Vec<RunResult>) {
        if self.was_disturbed(&task.command, results) {
            // Two runs that differ show a flaky test only if they ran on the same code.
            results.drain(..results.len() - 1);
            results[0].tree = None;
        }
        Results::update(self.env, &self.project, |store| {
            store.ran = Some((self.began, Timestamp::now()));
            let past = store.past_mut(&task.command);
            for result in &*results {
                // Our own time ran out, which says nothing but that the command is slow.
                if result.end == End::TimedOut && result.took < task.command.timeout.get() {
                    past.took = past.took.max(result.took);
                } else {
                    past.add(result.clone());
                }
            }
        });
    }

    /// Finding out costs a `git status`, which is skipped after a pass that was too quick for anyone to edit a file.
    fn was_disturbed(&self, command: &Command, results: &[RunResult]) -> bool {
        let git = self.project.git(Instant::now() + QUICK);
        let Some((git, before)) = git.zip(self.batch.snapshot.as_ref()) else { return false };
        let is_unattended = (self.control.is_unattended)();
        let is_quick_pass = results.iter().all(|result| result.passed() && result.took <= INSTANT);
        if is_quick_pass && !is_unattended {
            return false;
        }
        let disagree =
            matches!(results, [first, second] if (first.end, first.tally) != (second.end, second.tally));
        disturbance::has_changed(git, before, &command.paths)
            || ((is_unattended || disagree)
                && disturbance::was_written(git, before, &command.paths, self.began))
    }
}
