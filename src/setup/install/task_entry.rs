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
    let (layers, on_behalf_of) = match target.scope {
        Scope::User => (Layers::read_users_own(env), repositories_that_need_it(env, target)),
        Scope::Project | Scope::Local => (layers_served_in(env, &Project::around(&target.root)), Vec::new()),
    };
    let config = layers.and_then(|layers| layers.config());
    let mut entries = entries::ALWAYS.to_vec();
    if !on_behalf_of.is_empty() || config.map_or(has_it, |config| !config.tasks.require.is_empty()) {
        entries.push(NEW_TASKS);
    }
    Wanted { entries, on_behalf_of }
}

/// The configs that a project or local install serves. A user install, if there is one, serves the user's config.
fn layers_served_in(env: &Env, project: &Project) -> Result<Layers> {
    let mut layers = Layers::read(env, project)?;
    if Target::with_entries(env, project).iter().any(|install| install.scope == Scope::User) {
        layers.0.retain(|layer| layer.scope != Scope::User);
    }
    Ok(layers)
}

/// The repositories without an install of their own whose config needs the entry in the user's settings. It looks at
/// those that needed it before, and at the current one.
fn repositories_that_need_it(env: &Env, users: &Target) -> Vec<PathBuf> {
    let earlier = Receipt::load(env, users).map(|receipt| receipt.task_entry_for).unwrap_or_default();
    let needs_it = |root: &PathBuf| {
        let project = Project::around(root);
        if Target::with_entries(env, &project).iter().any(|install| install.scope != Scope::User) {
            return false;
        }
        let Ok(layers) = Layers::read(env, &project) else { return earlier.contains(root) };
        let Ok(config) = layers.config() else { return earlier.contains(root) };
        let is_approved = earlier.contains(root) || trust::is_approved(env, &project, &layers);
        is_approved && config::exists_in(env, root) && !config.tasks.require.is_empty()
    };
    let current = Some(config::project_around(env).root).filter(|root| !earlier.contains(root));
    earlier.iter().cloned().chain(current).filter(needs_it).collect()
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
