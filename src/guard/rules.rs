//! The config that holds for a hook in a work tree, given what the user has approved.

use anyhow::Result;

use super::Hook;
use super::record::Start;
use crate::config::trust::{self, TrustRequest};
use crate::config::{Config, Layers, Mode};
use crate::guard::checks::{Finding, Role};
use crate::guard::state::run::GuardedRun;
use crate::model::Scope;
use crate::support::git::Project;
use crate::support::text;

#[derive(Debug)]
pub struct Rules {
    pub config: Config,
    /// The notice, if a config or commands were left out for want of approval.
    pub withheld: Option<Finding>,
}

impl Rules {
    pub fn read(hook: &Hook, project: &Project) -> Result<Self> {
        match Layers::read(hook.env, project) {
            Ok(layers) => Self::of(hook, project, &layers),
            Err(error) if is_vouched_for(hook, project) || trust::was_ever_given(hook.env, project) => {
                Err(error)
            }
            Err(_) => Self::without_repository(project, &Layers::read_users_own(hook.env)?),
        }
    }

    pub fn of(hook: &Hook, project: &Project, layers: &Layers) -> Result<Self> {
        if is_vouched_for(hook, project) || trust::is_approved(hook.env, project, layers) {
            let mut config = layers.config()?;
            if let Some(run) = GuardedRun::current(hook.env).filter(|run| !run.tasks.is_empty()) {
                config.tasks.mode = Mode::Block;
                config.tasks.files.retain(|file| {
                    run.tasks.iter().all(|assigned| assigned != file.trim_start_matches("./"))
                });
                config.tasks.files.extend(run.tasks);
            }
            return Ok(Self { config, withheld: None });
        }
        // A mistake in a config that the user approved once is the user's to hear of.
        if trust::was_ever_given(hook.env, project) {
            layers.config()?;
        }
        Self::without_repository(project, layers)
    }

    /// Those at the turn's start judge it, unless they were broken. A change since then goes to `notices`.
    pub fn at_start(hook: &Hook, start: &Start, role: Role, notices: &mut Vec<Finding>) -> Result<Self> {
        let project = Project::around(&start.root);
        let current = Layers::read(hook.env, &project);
        let rules = match Self::of(hook, &project, &start.layers) {
            Ok(rules) if !start.layers.0.is_empty() || current.is_ok() => rules,
            _ => return Self::read(hook, &project),
        };
        let (before, now) = (&start.layers.0, current.unwrap_or_default().0);
        let changed = now.iter().chain(before).find(|layer| !(before.contains(layer) && now.contains(layer)));
        if let (Some(layer), Role::Agent) = (changed, role) {
            let item =
                format!("{}; the new version applies from your next message", hook.env.short(&layer.path));
            notices.push(Finding::notice("the guard's config changed during this turn", &item));
        }
        Ok(rules)
    }

    fn without_repository(project: &Project, layers: &Layers) -> Result<Self> {
        let item = format!("run `stopguard trust` in {} to approve them", project.main_root().display());
        // It is news again whenever there is something else to approve.
        let key = text::digest(format!("{item} {:?}", TrustRequest::of(project, layers).ok()));
        let notice =
            Finding::notice("this repository's config and commands are not used", &item).known_as(key);
        Ok(Self { config: trust::unapproved_config(layers)?, withheld: Some(notice) })
    }
}

/// A hook from the project's own settings only runs once the user has told the client to trust that folder.
fn is_vouched_for(hook: &Hook, project: &Project) -> bool {
    if hook.scope == Scope::User {
        return false;
    }
    let home = Project::around(&hook.request.project_dir);
    // A plain folder may hold the repository.
    home.shares_repository_with(project)
        || (home.repository.is_none() && project.root.starts_with(&home.root))
}
