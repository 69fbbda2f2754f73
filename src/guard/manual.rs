//! The same checks, run by hand or in CI, and the trial of a command at `init`.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::live::Live;
use super::record::Start;
use super::transcript::Transcript;
use super::trees::Tree;
use crate::config::{Command, Layers};
use crate::guard::checks::{self, CheckId, Finding, Memory, Role, tasks};
use crate::guard::commands::{self, Gate, Reuse, Run};
use crate::guard::worktree::changes::Changes;
use crate::guard::worktree::snapshot::Snapshot;
use crate::model::{AgentId, Pending};
use crate::parse::message::{self, Ending};
use crate::support::diagnostic::SourceError;
use crate::support::git::{Git, Project};
use crate::support::sys::Env;

/// No client is waiting, so only each command's own timeout counts.
const NO_HURRY: Duration = Duration::from_hours(24);

pub fn check(
    env: &Env,
    project: &Project,
    message: Option<&str>,
    since: Option<&str>,
) -> Result<Vec<Finding>> {
    let began = Timestamp::now();
    let config = match Layers::read(env, project).and_then(|layers| layers.config()) {
        Ok(config) => config,
        Err(error) => return Ok(vec![broken_config(&error)]),
    };
    let deadline = Instant::now() + NO_HURRY;
    let git = project.git(deadline);
    ensure!(git.is_some() || since.is_none(), "--since needs a git repository");
    let changes = git.map(|git| changes_since(git, since)).transpose()?;
    let tree = Tree { changes, ..Tree::unexamined(project.clone()) };
    let (commands, touched): (Vec<_>, _) = (config.active_commands().cloned().collect(), tree.touched());
    let gate = Gate {
        env,
        project,
        commands: &commands,
        touched: &touched,
        keys: tree.keys(),
        baseline: None,
        reuse: Reuse::Nothing,
        session: None,
        deadline,
        began,
    };
    let turn = Live {
        agent: AgentId::default(),
        env,
        tree: &tree,
        place: None,
        is_first_tree: true,
        session: "none",
        role: Role::Manual,
        start: &Start::default(),
        message,
        ending: message.map_or(Ending::Done, |message| message::ending(message, &config.promise.phrases)),
        pending: Pending::Nothing,
        transcript: &Transcript::default(),
        deadline,
        run_commands: &|| gate.run_due(),
        recall_runs: &Vec::new,
        runs: &OnceCell::new(),
    };
    Ok(checks::run(&turn, &config, &mut Memory::default())?.findings)
}

/// What the other branch has gained since is no change of this one's, so the merge base is compared with.
fn changes_since(git: Git, revision: Option<&str>) -> Result<Changes> {
    let base = match revision {
        Some(revision) => Some(git.merge_base(revision)?),
        None => git.head()?,
    };
    Changes::find(git, &Snapshot::of_commit(base), None)
}

/// A command's first run, which leaves no state until it is remembered.
#[derive(Debug)]
pub struct Trial {
    pub run: Run,
    began: Timestamp,
}

pub fn try_command(project: &Project, command: &Command, limit: Duration) -> Result<Trial> {
    Ok(Trial { began: Timestamp::now(), run: commands::try_out(project, command, limit)? })
}

impl Trial {
    /// Keeps it as the command's first result, so that no turn is blamed for what fails in it.
    pub fn remember(&self, env: &Env, project: &Project) {
        commands::remember(env, project, &self.run, &[], &[], self.began);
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
