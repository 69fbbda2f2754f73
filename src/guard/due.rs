//! Gets a result for each command that is due at a stop: from the store if it has one, and otherwise by a run.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::changes::ChangedTree;
use super::exceptions;
use super::transcript::Transcript;
use super::turn::Turn;
use crate::config::Command;
use crate::guard::checks::{Finding, Role};
use crate::guard::commands::batch::{Batch, Control};
use crate::guard::commands::history::Deed;
use crate::guard::commands::plan::{Planned, Planner, Work};
use crate::guard::commands::{Due, Run, Touched, worker};
use crate::guard::state::results::{Results, RunResult};
use crate::parse::message;
use crate::support::store;
use crate::support::sys::process::Cancel;

/// Whether the user's next prompt may end the wait for the commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    UntilAPrompt,
    ToTheEnd,
}

pub struct Runner<'a> {
    pub transcript: &'a Transcript<'a>,
    pub deadline: Instant,
    pub patience: Patience,
    /// The agent is about to commit, so earlier turns' work is due in full.
    pub is_before_a_commit: bool,
}

impl Runner<'_> {
    /// `None` if a prompt ended the wait. The runs then go on, and their results go into the store.
    pub fn run_due(
        &self,
        turn: &mut Turn,
        trees: &[ChangedTree],
        notices: &mut Vec<Finding>,
    ) -> Result<Option<Vec<Run>>> {
        let has_prompt = self.transcript.queue_watcher();
        let gives_way = self.patience == Patience::UntilAPrompt;
        let should_let_go = || gives_way && has_prompt();
        let mut runs = Vec::new();
        for changed in trees.iter().filter(|changed| !changed.commands.is_empty()) {
            let Some(runs_here) = self.run_in(turn, changed, &should_let_go, notices)? else {
                return Ok(None);
            };
            runs.extend(runs_here);
        }
        Ok(Some(runs))
    }

    fn run_in(
        &self,
        turn: &mut Turn,
        changed: &ChangedTree,
        should_let_go: &Cancel,
        notices: &mut Vec<Finding>,
    ) -> Result<Option<Vec<Run>>> {
        let (env, project) = (turn.hook.env, &changed.tree.project);
        let claims_success =
            turn.stop.message.as_deref().is_some_and(|text| !message::success_claims(text).is_empty());
        // What is known of a command that is not due bears only on a claim, a commit, or a change that was undone.
        let has_written = self.transcript.so_far().writes().next().is_some();
        let has_undone_it = turn.stop.after_block && changed.touched.is_nothing();
        let wants_all =
            claims_success || (has_written && (has_undone_it || self.transcript.history().has_committed()));
        if changed.touched.is_nothing() && !wants_all {
            return Ok(Some(Vec::new()));
        }
        if !changed.touched.is_nothing() && !worker::wait_for_all(env, project, should_let_go) {
            return Ok(None);
        }
        let (planned, more_notices) = self.plan(turn, changed, claims_success, wants_all);
        notices.extend(more_notices.into_iter().filter(|notice| turn.record.memory.first_time(&notice.key)));
        let Some(mut results) = self.execute(turn, changed, &planned, should_let_go)?.map(Vec::into_iter)
        else {
            return Ok(None);
        };
        let mut runs = Vec::new();
        for planned in planned {
            let own = if planned.task().is_some() { results.next().unwrap_or_default() } else { Vec::new() };
            runs.extend(planned.finish(own).map(|run| placed(run, changed)));
        }
        Ok(Some(runs))
    }

    fn plan(
        &self,
        turn: &Turn,
        changed: &ChangedTree,
        claims_success: bool,
        wants_all: bool,
    ) -> (Vec<Planned>, Vec<Finding>) {
        let (env, tree) = (turn.hook.env, &changed.tree);
        let kept = &turn.record.trees[&tree.project.root];
        let others: BTreeSet<_> =
            tree.changed_by_others().chain(kept.unchecked.changed_by_others.iter().cloned()).collect();
        let began = kept.unchecked.began.or(turn.start.at).unwrap_or_default();
        let work = Work {
            root: &tree.project.root,
            diff: tree.project.git(self.deadline).zip(tree.changes.as_ref()),
            starts: kept.unchecked.starts.iter().chain(&kept.at_start).collect(),
            began,
            changed_by_others: &others,
            history: self.transcript.history(),
            failures_expire: self.failures_expire(turn, claims_success).max(began),
        };
        let mut planner = Planner::new(&work);
        let (commands, notices) = exceptions::without_outgrown(
            env,
            &tree.project,
            &changed.commands,
            &changed.touched,
            &mut planner,
        );
        let is_for_earlier_turn = !claims_success && self.only_answers(turn, changed);
        let plan = |store: &mut Results| {
            let due = commands.iter().map(|command| (command, due(command, changed, is_for_earlier_turn)));
            let wanted = due.filter(|(_, due)| *due != Due::No || wants_all);
            wanted.filter_map(|(command, due)| planner.plan(command, due, &changed.touched, store)).collect()
        };
        (Results::update(env, &tree.project, plan), notices)
    }

    /// The agent may have fixed a failure without changing a file, as by installing a package.
    fn failures_expire(&self, turn: &Turn, claims_success: bool) -> Timestamp {
        if turn.stop.after_block && claims_success {
            return Timestamp::MAX;
        }
        let events = self.transcript.history().events.iter();
        let may_have_fixed_it =
            events.filter(|event| matches!(event.deed, Deed::Unknown { .. } | Deed::Wrote { .. }));
        may_have_fixed_it.filter_map(|event| event.ended).max().unwrap_or_default()
    }

    /// The turn only read, or it answered a question and left the tree and HEAD as they were.
    fn only_answers(&self, turn: &Turn, changed: &ChangedTree) -> bool {
        if changed.is_changed || turn.record.has_delegated || self.is_before_a_commit {
            return false;
        }
        let is_a_question = self.transcript.wait_for_reply().prompt().is_some_and(message::asks_to_know);
        self.transcript.proves_read_only() || (is_a_question && !self.transcript.history().has_committed())
    }

    fn execute(
        &self,
        turn: &mut Turn,
        changed: &ChangedTree,
        planned: &[Planned],
        should_let_go: &Cancel,
    ) -> Result<Option<Vec<Vec<RunResult>>>> {
        let (hook, began) = (turn.hook, Timestamp::now());
        let tasks: Vec<_> = planned.iter().filter_map(Planned::task).cloned().collect();
        if tasks.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let batch = Batch {
            root: changed.tree.project.root.clone(),
            tasks,
            scripts: hook.agent().shell_scripts(hook.env, hook.session()),
            logs: Some(store::session_dir(hook.env, hook.session())),
            time_limit: self.deadline.saturating_duration_since(Instant::now()),
            snapshot: changed.tree.changes.as_ref().map(|changes| changes.now.clone()),
        };
        let results = match self.patience {
            Patience::UntilAPrompt => worker::run(hook.env, &batch, should_let_go)?,
            Patience::ToTheEnd => Some(batch.run(hook.env, &Control::NONE)?),
        };
        if results.is_some() && turn.role == Role::Agent {
            turn.record.our_runs.push((began, Timestamp::now()));
        }
        Ok(results)
    }
}

fn due(command: &Command, changed: &ChangedTree, is_for_earlier_turn: bool) -> Due {
    let is_only_for_doubtful_files = match &changed.touched {
        Touched::Files(files) => files
            .iter()
            .filter(|file| command.paths.selects(file.as_str()))
            .all(|file| changed.tree.doubtful.contains(file)),
        Touched::Everything => false,
    };
    if !changed.touched.matches(&command.paths) {
        Due::No
    } else if is_only_for_doubtful_files {
        Due::ForDoubtfulFiles
    } else if is_for_earlier_turn {
        Due::ForEarlierTurn
    } else {
        Due::Yes
    }
}

fn placed(mut run: Run, changed: &ChangedTree) -> Run {
    if let Some((comparison, changes)) = changed.comparison.as_ref().zip(changed.tree.changes.as_ref()) {
        for blamed in &mut run.failures {
            blamed.is_in_added_test = comparison.has_added(&blamed.failure, changes);
        }
    }
    Run { place: changed.place.clone(), ..run }
}
