//! Gathers what a stop is judged on: each work tree that the turn worked in, and the commands due there.

use std::time::Instant;

use anyhow::Result;

use super::rules::Rules;
use super::transcript::Transcript;
use super::trees::{Survey, Tree};
use super::turn::Turn;
use super::{authorship, places};
use crate::config::{self, Command, Config};
use crate::guard::checks::{Finding, Role};
use crate::guard::commands::{self, Gate, Reuse, Run, Session, Touched};
use crate::parse::message;
use crate::support::git;
use crate::support::sys::process;

/// A work tree, with what its commands are due for.
#[derive(Debug)]
pub struct ChangedTree {
    pub tree: Tree,
    /// This turn's changes, and what is owed from earlier ones.
    pub touched: Touched,
    /// This turn changed something here, or may have.
    pub is_changed: bool,
    pub commands: Vec<Command>,
    /// Its path, unless the agent is in it.
    pub place: Option<String>,
}

/// The first is one that has the turn's work, if any has. What could not be looked at goes to `notices`.
pub fn trees(
    turn: &mut Turn,
    config: &Config,
    survey: &Survey,
    transcript: &Transcript,
    notices: &mut Vec<Finding>,
) -> Result<Vec<ChangedTree>> {
    if turn.role != Role::Agent && commands_for(turn.role, config).is_empty() {
        let (tree, touched) = (Tree::unexamined(turn.project.clone()), Touched::default());
        return Ok(vec![ChangedTree { tree, touched, is_changed: false, commands: Vec::new(), place: None }]);
    }
    if turn.role == (Role::Subagent { own_worktree: true }) {
        turn.start_own_worktree(survey.deadline)?;
    }
    let projects = if turn.role == Role::Agent {
        let timeline = transcript.with_calls(turn.start.at.unwrap_or_default());
        places::worked_in(turn.hook, turn.project, &turn.record, &timeline)
    } else {
        vec![turn.project.clone()]
    };
    let mut trees = Vec::new();
    for project in projects {
        let is_same_repository = project == *turn.project || project.shares_repository_with(turn.project);
        if !is_same_repository && !config::exists_in(turn.hook.env, &project.root) {
            continue;
        }
        let mut tree = survey.look(project, &mut turn.record, &transcript.so_far());
        if let Some(error) = tree.error.take() {
            notices.extend(git_notice(turn, error)?);
        }
        let mut touched = authorship::narrow(turn, config.since, &mut tree, transcript);
        let is_changed = !touched.is_nothing();
        touched.add(turn.record.trees.get(&tree.project.root).map(|it| it.owed.clone()).unwrap_or_default());
        let commands = if is_same_repository {
            commands_for(turn.role, config)
        } else if touched.is_nothing() {
            Vec::new()
        } else {
            commands_of_another_repository(turn, &tree, notices)
        };
        let place = (tree.project != *turn.project).then(|| turn.hook.env.short(&tree.project.root));
        trees.push(ChangedTree { tree, touched, is_changed, commands, place });
    }
    let has_the_work =
        |it: &ChangedTree| it.tree.has_changes() && it.tree.project.shares_repository_with(turn.project);
    let first = trees.iter().position(has_the_work).unwrap_or(0);
    trees.swap(0, first);
    Ok(trees)
}

/// Runs what is due in each work tree.
pub fn run_commands(
    turn: &Turn,
    trees: &[ChangedTree],
    transcript: &Transcript,
    deadline: Instant,
) -> Result<Vec<Run>> {
    let (env, session) = (turn.hook.env, turn.hook.session());
    let mut runs = Vec::new();
    for changed in trees {
        if changed.touched.is_nothing() || changed.commands.is_empty() {
            continue;
        }
        let claims_success =
            turn.stop.message.as_deref().is_some_and(|it| !message::success_claims(it).is_empty());
        let is_only_owed = !changed.is_changed
            && !claims_success
            && !turn.record.has_delegated
            && (transcript.proves_read_only() || only_answers(changed, transcript));
        let may_reuse_failures = is_only_owed || (turn.stop.after_block && !claims_success);
        let gate = Gate {
            env,
            project: &changed.tree.project,
            commands: &changed.commands,
            touched: &changed.touched,
            keys: changed.tree.keys(),
            baseline: turn.record.trees.get(&changed.tree.project.root).map(|tree| &tree.baseline),
            reuse: if may_reuse_failures { Reuse::PassesAndFailures } else { Reuse::Passes },
            session: Some(Session { id: session, scripts: turn.hook.agent().shell_scripts(env, session) }),
            deadline,
            began: turn.hook.began_at,
        };
        let placed = |run| Run { place: changed.place.clone(), is_only_owed, ..run };
        runs.extend(gate.run_due()?.into_iter().map(placed));
    }
    Ok(runs)
}

/// The user asked a question, and whatever the agent ran to answer it left the tree and HEAD as they were.
fn only_answers(changed: &ChangedTree, transcript: &Transcript) -> bool {
    let is_as_it_was = changed.tree.changes.as_ref().is_some_and(|it| it.key == it.now.fingerprint());
    is_as_it_was && transcript.wait_for_reply().prompt().is_some_and(message::asks_to_know)
}

/// What is known of the commands that are not due.
pub fn recall_runs(turn: &Turn, changed: &ChangedTree) -> Vec<Run> {
    let not_due = changed.commands.iter().filter(|command| !changed.touched.matches(&command.paths));
    commands::recall(
        turn.hook.env,
        &changed.tree.project,
        not_due,
        &changed.tree.keys(),
        turn.record.times.first(),
    )
}

fn commands_for(role: Role, config: &Config) -> Vec<Command> {
    let is_for_role = |command: &&Command| match role {
        Role::Subagent { own_worktree } => command.subagents.unwrap_or(own_worktree),
        _ => true,
    };
    config.active_commands().filter(is_for_role).cloned().collect()
}

fn commands_of_another_repository(turn: &mut Turn, tree: &Tree, notices: &mut Vec<Finding>) -> Vec<Command> {
    match Rules::read(turn.hook, &tree.project) {
        Ok(Rules { config, withheld }) => {
            notices.extend(withheld.filter(|notice| turn.record.memory.first_time(&notice.key)));
            commands_for(turn.role, &config)
        }
        Err(error) => {
            notices.push(Finding::notice("another repository is not checked", &format!("{error:#}")));
            Vec::new()
        }
    }
}

/// Without git's word, the commands run after any call that may have written.
fn git_notice(turn: &mut Turn, error: anyhow::Error) -> Result<Option<Finding>> {
    if process::is_interruption(&error) {
        return Err(error);
    }
    if git::is_installed() {
        return Ok(Some(Finding::notice(
            "the checks that read the diff could not look",
            &format!("{error:#}"),
        )));
    }
    let notice = Finding::notice("git is not on PATH", "the checks that read the diff are off");
    Ok(turn.record.memory.first_time(&notice.key).then_some(notice))
}
