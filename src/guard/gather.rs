//! Gathers what a stop is judged on: each work tree that the turn worked in, and the commands due there.

use std::time::Instant;

use anyhow::Result;

use super::case::Case;
use super::rules::Rules;
use super::transcript::Transcript;
use super::trees::{Survey, Tree};
use super::{authorship, places};
use crate::config::{self, Command, Config};
use crate::guard::checks::{Finding, Role};
use crate::guard::commands::{self, Gate, Reuse, Run, Session, Touched};
use crate::parse::message;
use crate::support::git;
use crate::support::sys::process;

/// A work tree, with what its commands are due for.
#[derive(Debug)]
pub struct Subject {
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
pub fn subjects(
    case: &mut Case,
    config: &Config,
    survey: &Survey,
    transcript: &Transcript,
    notices: &mut Vec<Finding>,
) -> Result<Vec<Subject>> {
    if case.role != Role::Agent && commands_for(case.role, config).is_empty() {
        let (tree, touched) = (Tree::unexamined(case.project.clone()), Touched::default());
        return Ok(vec![Subject { tree, touched, is_changed: false, commands: Vec::new(), place: None }]);
    }
    if case.role == (Role::Subagent { own_worktree: true }) {
        case.start_own_worktree(survey.deadline)?;
    }
    let projects = if case.role == Role::Agent {
        let timeline = transcript.with_calls(case.start.at.unwrap_or_default());
        places::worked_in(case.hook, case.project, &case.record, &timeline)
    } else {
        vec![case.project.clone()]
    };
    let mut subjects = Vec::new();
    for project in projects {
        let is_same_repository = project == *case.project || project.shares_repository_with(case.project);
        if !is_same_repository && !config::exists_in(case.hook.env, &project.root) {
            continue;
        }
        let mut tree = survey.look(project, &mut case.record, &transcript.so_far());
        if let Some(error) = tree.error.take() {
            notices.extend(git_notice(case, error)?);
        }
        let mut touched = authorship::narrow(case, config.since, &mut tree, transcript);
        let is_changed = !touched.is_nothing();
        touched.add(case.record.trees.get(&tree.project.root).map(|it| it.owed.clone()).unwrap_or_default());
        let commands = if is_same_repository {
            commands_for(case.role, config)
        } else if touched.is_nothing() {
            Vec::new()
        } else {
            commands_of_another_repository(case, &tree, notices)
        };
        let place = (tree.project != *case.project).then(|| case.hook.env.short(&tree.project.root));
        subjects.push(Subject { tree, touched, is_changed, commands, place });
    }
    let has_the_work =
        |it: &Subject| it.tree.has_changes() && it.tree.project.shares_repository_with(case.project);
    let first = subjects.iter().position(has_the_work).unwrap_or(0);
    subjects.swap(0, first);
    Ok(subjects)
}

/// Runs what is due in each work tree.
pub fn run_commands(
    case: &Case,
    subjects: &[Subject],
    transcript: &Transcript,
    deadline: Instant,
) -> Result<Vec<Run>> {
    let (env, session) = (case.hook.env, case.hook.session());
    let mut runs = Vec::new();
    for subject in subjects {
        if subject.touched.is_nothing() || subject.commands.is_empty() {
            continue;
        }
        let claims_success =
            case.stop.message.as_deref().is_some_and(|it| !message::success_claims(it).is_empty());
        let is_only_owed = !subject.is_changed
            && !claims_success
            && !case.record.has_delegated
            && (transcript.proves_read_only() || only_answers(subject, transcript));
        let may_reuse_failures = is_only_owed || (case.stop.after_block && !claims_success);
        let gate = Gate {
            env,
            project: &subject.tree.project,
            commands: &subject.commands,
            touched: &subject.touched,
            keys: subject.tree.keys(),
            baseline: case.record.trees.get(&subject.tree.project.root).map(|tree| &tree.baseline),
            reuse: if may_reuse_failures { Reuse::PassesAndFailures } else { Reuse::Passes },
            session: Some(Session { id: session, scripts: case.hook.agent().shell_scripts(env, session) }),
            deadline,
            began: case.hook.began_at,
        };
        let placed = |run| Run { place: subject.place.clone(), is_only_owed, ..run };
        runs.extend(gate.run_due()?.into_iter().map(placed));
    }
    Ok(runs)
}

/// The user asked a question, and whatever the agent ran to answer it left the tree and HEAD as they were.
fn only_answers(subject: &Subject, transcript: &Transcript) -> bool {
    let is_as_it_was = subject.tree.changes.as_ref().is_some_and(|it| it.key == it.now.fingerprint());
    is_as_it_was && transcript.wait_for_reply().prompt().is_some_and(message::asks_to_know)
}

/// What is known of the commands that are not due.
pub fn recall_runs(case: &Case, subject: &Subject) -> Vec<Run> {
    let not_due = subject.commands.iter().filter(|command| !subject.touched.matches(&command.paths));
    commands::recall(
        case.hook.env,
        &subject.tree.project,
        not_due,
        &subject.tree.keys(),
        case.record.times.first(),
    )
}

fn commands_for(role: Role, config: &Config) -> Vec<Command> {
    let is_for_role = |command: &&Command| match role {
        Role::Subagent { own_worktree } => command.subagents.unwrap_or(own_worktree),
        _ => true,
    };
    config.active_commands().filter(is_for_role).cloned().collect()
}

fn commands_of_another_repository(case: &mut Case, tree: &Tree, notices: &mut Vec<Finding>) -> Vec<Command> {
    match Rules::read(case.hook, &tree.project) {
        Ok(Rules { config, withheld }) => {
            notices.extend(withheld.filter(|notice| case.record.memory.first_time(&notice.key)));
            commands_for(case.role, &config)
        }
        Err(error) => {
            notices.push(Finding::notice("another repository is not checked", &format!("{error:#}")));
            Vec::new()
        }
    }
}

/// Without git's word, the commands run after any call that may have written.
fn git_notice(case: &mut Case, error: anyhow::Error) -> Result<Option<Finding>> {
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
    Ok(case.record.memory.first_time(&notice.key).then_some(notice))
}
