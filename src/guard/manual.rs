//! The same checks, run by hand or in CI.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::live::Live;
use super::record::Start;
use super::transcript::Transcript;
use crate::checks::{self, Finding, Memory, Role};
use crate::config::Layers;
use crate::diagnostic::SourceError;
use crate::git::Project;
use crate::model::Pending;
use crate::prose::{self, Ending};
use crate::state::results::Results;
use crate::sys::Env;
use crate::worktree::changes::{Baseline, Changes};
use crate::worktree::snapshot::Snapshot;

pub use super::gate::attempt;
pub use crate::checks::command::Attempt;

/// No client is waiting, so only each command's own timeout counts.
const NO_HURRY: Duration = Duration::from_hours(24);

pub fn check(
    env: &Env,
    project: &Project,
    message: Option<&str>,
    since: Option<&str>,
) -> Result<Vec<Finding>> {
    let config = match Layers::read(env, project).and_then(|layers| layers.config()) {
        Ok(config) => config,
        Err(error) => return Ok(vec![broken_config(&error)]),
    };
    let deadline = Instant::now() + NO_HURRY;
    let git = project.git(deadline);
    ensure!(git.is_some() || since.is_none(), "--since needs a git repository");
    let commit = git.zip(since).map(|(git, since)| git.commit(since)).transpose()?;
    let baseline = commit.as_deref().map_or(Baseline::Head, Baseline::Commit);
    let changes = git.map(|git| Changes::find(git, baseline, false)).transpose()?;
    let turn = Live {
        env,
        config: &config,
        project,
        session: "none",
        role: Role::Manual,
        start: &Start::default(),
        message,
        ending: message.map_or(Ending::Done, |message| prose::ending(message, &config.promise.phrases)),
        changes: changes.as_ref(),
        transcript: &Transcript::default(),
        pending: Pending::Nothing,
        runs: OnceCell::new(),
        deadline,
    };
    Ok(checks::run(&turn, &config, &mut Memory::default())?.findings)
}

/// Notes that a command fails on the work tree as it is, so that the next turn isn't blamed for it.
pub fn note_failure(env: &Env, project: &Project, run: &str) -> Result<()> {
    let Some(git) = project.git(Instant::now() + NO_HURRY) else { return Ok(()) };
    let mut results = Results::load(env, project);
    results.note(run, &Snapshot::take(git, None)?.0.fingerprint(), false);
    results.save();
    Ok(())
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
