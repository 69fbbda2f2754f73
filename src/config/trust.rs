//! A user-scope hook fires in every repository, so a repository's config has no effect there until it is
//! approved. An approval covers what the config runs, reads and puts into the feedback.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::approvals::{Approval, Digests};
use super::confine::{self, OUTSIDE};
use super::{Command, Config, Layers};
use crate::model::Scope;
use crate::support::git::Project;
use crate::support::sys::Env;
use crate::support::text;

/// All that an approval of some layers covers.
#[derive(Debug, Default)]
pub struct TrustRequest {
    /// The repository's own config files.
    pub configs: Vec<PathBuf>,
    pub commands: Vec<Command>,
    /// A key of the config or [`OUTSIDE`], with its value.
    pub files: Vec<(&'static str, String)>,
}

impl TrustRequest {
    pub fn of(project: &Project, layers: &Layers) -> Result<Self> {
        let config = layers.config()?;
        let own = layers.0.iter().filter(|layer| layer.scope != Scope::User);
        let configs: Vec<_> = own.map(|layer| layer.path.clone()).collect();
        let (tasks, users) = (&config.tasks, layers.users_own().config().unwrap_or_default().tasks);

        let mut files = Vec::new();
        let mut add = |key, values: &[String], users: &[String]| {
            let not_the_users = values.iter().filter(|value| !users.contains(value));
            files.extend(not_the_users.map(|value| (key, value.clone())));
        };
        add("tasks.files", &tasks.files, &users.files);
        add("tasks.progress_file", tasks.progress_file.as_slice(), users.progress_file.as_slice());
        add("tasks.questions_file", tasks.questions_file.as_slice(), users.questions_file.as_slice());
        add("tasks.require", &tasks.require, &users.require);
        let read = configs.iter().cloned().chain(tasks.files.iter().map(|file| project.root.join(file)));
        let outside = read.filter_map(|path| confine::leads_out(project, &path));
        files.extend(outside.map(|target| (OUTSIDE, target.to_string_lossy().into_owned())));
        Ok(Self { configs, commands: config.active_commands().cloned().collect(), files })
    }

    pub fn is_empty(&self) -> bool {
        self.configs.is_empty() && self.commands.is_empty() && self.files.is_empty()
    }

    pub fn approve(&self, env: &Env, project: &Project) -> Result<()> {
        let approval = Approval::new(self.command_digests(), self.file_digests());
        if self.is_empty() || Approval::load(env, project).as_ref() == Some(&approval) {
            return Ok(());
        }
        approval.save(env, project)
    }

    pub fn are_approved(&self, env: &Env, project: &Project) -> bool {
        // Without a config or a command, what leads outside is refused where it is read.
        if self.configs.is_empty() && self.commands.is_empty() {
            return true;
        }
        let Some(approval) = Approval::load(env, project) else { return false };
        self.command_digests().iter().all(|digest| approval.has_command(digest))
            && self.file_digests().iter().all(|digest| approval.has_file(digest))
    }

    fn command_digests(&self) -> Digests {
        let digest = |command: &Command| {
            let text = match (&command.cwd, &command.report) {
                (None, None) => command.run.clone(),
                more => format!("{}\0{more:?}", command.run),
            };
            (command.name.clone(), text::sha256(text))
        };
        self.commands.iter().map(digest).collect()
    }

    fn file_digests(&self) -> Digests {
        self.files.iter().map(|(key, value)| ((*key).to_owned(), text::sha256(value))).collect()
    }
}

/// A config that is broken can't have been approved.
pub fn is_approved(env: &Env, project: &Project, layers: &Layers) -> bool {
    TrustRequest::of(project, layers).is_ok_and(|request| request.are_approved(env, project))
}

pub fn was_ever_given(env: &Env, project: &Project) -> bool {
    Approval::load(env, project).is_some()
}

/// Pins an approval of format 1 to the config that it stands for now, so that a later change needs a new one.
pub fn migrate(env: &Env, project: &Project, layers: &Layers) -> Result<()> {
    if !matches!(Approval::load(env, project), Some(Approval::CommandsOnly(_))) {
        return Ok(());
    }
    let request = TrustRequest::of(project, layers)?;
    if request.commands.is_empty() || !request.are_approved(env, project) {
        return Ok(());
    }
    request.approve(env, project)
}

/// The config for a repository that is not approved. It has no commands, since even the user's own would
/// run the repository's code.
pub fn unapproved_config(layers: &Layers) -> Result<Config> {
    Ok(Config { commands: Vec::new(), ..layers.users_own().config()? })
}

/// Fails if a task file leads out of the repository, unless the user named that place or approved it.
pub fn ensure_task_file_is_readable(env: &Env, project: &Project, file: &str) -> Result<()> {
    let Err(refusal) = confine::ensure_readable(env, project, &project.root.join(file)) else {
        return Ok(());
    };
    let is_users = Layers::read_users_own(env)?
        .config()
        .is_ok_and(|config| config.tasks.files.iter().any(|own| own == file));
    let names_a_place_outside = file.starts_with("..")
        || (Path::new(file).is_absolute() && !Path::new(file).starts_with(&project.root));
    if is_users && names_a_place_outside { Ok(()) } else { Err(refusal) }
}
