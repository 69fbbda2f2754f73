//! Finds what a turn changed in each work tree that it worked in. Files are read here, before any command runs.

use anyhow::Result;

use super::rules::Rules;
use super::transcript::Transcript;
use super::trees::{Survey, Tree};
use super::turn::Turn;
use super::{places, record};
use crate::config::{self, Command, Config};
use crate::guard::checks::tampering::Comparison;
use crate::guard::checks::{Finding, Role};
use crate::guard::commands::Touched;
use crate::guard::worktree::changes::Changes;
use crate::support::git;
use crate::support::sys::process;

pub struct ChangedTree {
    pub tree: Tree,
    /// This turn's changes, and the unchecked work of earlier ones.
    pub touched: Touched,
    /// This turn changed something here, or may have.
    pub is_changed: bool,
    /// `None` without a diff.
    pub comparison: Option<Comparison>,
    pub commands: Vec<Command>,
    /// Its path, unless the agent is in it.
    pub place: Option<String>,
    /// It is also judged on all that is in no diff, such as the last message. Exactly one tree is.
    pub is_primary: bool,
}

/// What could not be looked at goes to `notices`.
pub fn find(
    turn: &mut Turn,
    config: &Config,
    survey: &Survey,
    transcript: &Transcript,
    notices: &mut Vec<Finding>,
) -> Result<Vec<ChangedTree>> {
    if turn.role != Role::Agent && commands_for(turn.role, config).is_empty() {
        let (tree, touched, commands) =
            (Tree::unexamined(turn.project.clone()), Touched::default(), Vec::new());
        return Ok(vec![ChangedTree {
            tree,
            touched,
            is_changed: false,
            comparison: None,
            commands,
            place: None,
            is_primary: true,
        }]);
    }
    if turn.role == (Role::Subagent { own_worktree: true }) {
        turn.start_own_worktree(survey.deadline)?;
    }
    let projects = if turn.role == Role::Agent {
        places::worked_in(turn.hook, turn.project, &turn.record, &transcript.with_calls())
    } else {
        vec![turn.project.clone()]
    };
    let mut trees = Vec::new();
    for project in projects {
        let is_same_repository = project == *turn.project || project.shares_repository_with(turn.project);
        if !is_same_repository && !config::exists_in(turn.hook.env, &project.root) {
            continue;
        }
        let mut tree = survey.look(project, &mut turn.record, transcript);
        if let Some(error) = tree.error.take() {
            notices.extend(git_notice(turn, error)?);
        }
        let mut touched = tree.touched();
        let is_changed = !touched.is_nothing();
        touched.add(turn.record.trees[&tree.project.root].unchecked.files.clone());
        let commands = if is_same_repository {
            commands_for(turn.role, config)
        } else if touched.is_nothing() {
            Vec::new()
        } else {
            commands_of_another_repository(turn, &tree, notices)
        };
        let comparison = if is_same_repository { compare(turn, &tree, survey, notices)? } else { None };
        let place = (tree.project != *turn.project).then(|| turn.hook.env.short(&tree.project.root));
        trees.push(ChangedTree { tree, touched, is_changed, comparison, commands, place, is_primary: false });
    }
    let primary = trees.iter().position(|changed| changed.tree.has_changes() && changed.comparison.is_some());
    trees[primary.unwrap_or(0)].is_primary = true;
    Ok(trees)
}

fn compare(
    turn: &Turn,
    tree: &Tree,
    survey: &Survey,
    notices: &mut Vec<Finding>,
) -> Result<Option<Comparison>> {
    let Some((git, changes)) = tree.project.git(survey.deadline).zip(tree.changes.as_ref()) else {
        return Ok(None);
    };
    let copies = record::copies(turn.hook.env, turn.hook.session());
    match Comparison::of(changes, git.root, &|batch| Changes::texts(git, &copies, batch)) {
        Ok(comparison) => Ok(Some(comparison)),
        Err(error) if process::is_interruption(&error) => Err(error),
        Err(error) => {
            notices.push(Finding::notice("the changed files could not be read", &format!("{error:#}")));
            Ok(None)
        }
    }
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
