//! The entry behind `tasks.require`, which an install has only while a config that it serves sets that key.

use std::path::PathBuf;

use anyhow::Result;

use super::receipt::Receipt;
use super::settings_edit::Settings;
use super::{Target, bundle};
use crate::agent::entries::{self, Entry, NEW_TASKS};
use crate::config::{self, Layers, trust};
use crate::model::Scope;
use crate::setup::transaction::{Change, Kind, Plan};
use crate::support::git::Project;
use crate::support::sys::Env;

/// The entries that an install should have.
#[derive(Debug)]
pub struct Wanted {
    pub entries: Vec<Entry>,
    /// For the user scope: the repositories whose own config needs the task entry there.
    pub on_behalf_of: Vec<PathBuf>,
}

/// `has_it` says whether the install has the task entry now. If a config is broken, that stays as it is.
pub fn wanted(env: &Env, target: &Target, has_it: bool) -> Wanted {
    if !target.uses_launcher() {
        return Wanted { entries: entries::STANDALONE.into(), on_behalf_of: Vec::new() };
    }
    let needs_it = |layers: Result<Layers>| match layers.and_then(|layers| layers.config()) {
        Ok(config) => !config.tasks.require.is_empty(),
        Err(_) => has_it,
    };
    let mut on_behalf_of = Vec::new();
    let is_needed = if target.scope == Scope::User {
        let earlier = Receipt::load(env, target).map(|receipt| receipt.task_entry_for).unwrap_or_default();
        for root in earlier.iter().chain([&config::project_around(env).root]) {
            let project = Project::around(root);
            let has_no_other =
                Target::with_entries(env, &project).iter().all(|other| other.scope == Scope::User);
            let asks = match Layers::read(env, &project) {
                Ok(layers) if layers.config().is_ok() => {
                    let is_approved = earlier.contains(root) || trust::is_approved(env, &project, &layers);
                    is_approved && config::exists_in(env, root) && needs_it(Ok(layers))
                }
                _ => earlier.contains(root),
            };
            if asks && has_no_other && !on_behalf_of.contains(root) {
                on_behalf_of.push(root.clone());
            }
        }
        !on_behalf_of.is_empty() || needs_it(Layers::read_users_own(env))
    } else {
        // The user's own config is served by the user's own entries, where there are any.
        let project = Project::around(&target.root);
        let has_users = Target::with_entries(env, &project).iter().any(|other| other.scope == Scope::User);
        needs_it(Layers::read(env, &project).map(|mut layers| {
            layers.0.retain(|layer| !has_users || layer.scope != Scope::User);
            layers
        }))
    };
    let mut entries = entries::ALWAYS.to_vec();
    if is_needed {
        entries.push(NEW_TASKS);
    }
    Wanted { entries, on_behalf_of }
}

/// Adds or removes this entry alone, as the configs ask.
pub fn plan(env: &Env, target: &Target) -> Result<Plan> {
    let file = Change::of(target.settings_file(), Kind::Settings)?;
    let settings = Settings::of(target.agent, &file.path, file.before.as_deref())?;
    let has_it = settings.has_entry(&NEW_TASKS);
    let wanted = wanted(env, target, has_it);
    let mut plan = Plan::default();
    let mut receipt = Receipt::load(env, target);
    if let Some(receipt) = &mut receipt {
        settings.note_before(&NEW_TASKS, &mut receipt.settings);
        receipt.task_entry_for = wanted.on_behalf_of;
        plan.changes.push(receipt.as_change(env, target)?);
    }
    let before = receipt.map(|receipt| receipt.settings).unwrap_or_default();
    let edited = match (has_it, wanted.entries.contains(&NEW_TASKS)) {
        (false, true) => settings.with_entry(&NEW_TASKS, &bundle::handler(env, target, &NEW_TASKS)?)?,
        (true, false) => settings.without_entry(&NEW_TASKS, &before)?,
        _ => return Ok(plan),
    };
    plan.changes.push(file.to(Some(edited)));
    Ok(plan)
}
