//! Plans an install, or brings one up to date.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::receipt::{ConfigOrigin, Receipt};
use super::settings_edit::{Before, Settings};
use super::task_entry::{self, Wanted};
use super::{Target, bundle, exclude};
use crate::agent;
use crate::agent::entries::NEW_TASKS;
use crate::config::Layer;
use crate::config::starter::Choices;
use crate::model::Scope;
use crate::setup::transaction::{Change, Kind, Plan};
use crate::support::git::Project;
use crate::support::sys::{Env, fs};
use crate::support::text;

/// Plans one install. Without `choices`, the config is neither created nor changed.
pub fn plan(env: &Env, target: &Target, choices: Option<&Choices>) -> Result<Plan> {
    // Local entries that get a config of their own become an install of their own.
    let extends = if choices.is_some() { None } else { target.extends(env) };
    plan_as(env, target, choices, extends)
}

/// Plans installs for several agents in one scope. The first writes the config that they share.
pub fn plan_for_all(env: &Env, first: &Target, rest: &[Target], choices: &Choices) -> Result<Plan> {
    let mut whole = plan(env, first, Some(choices))?;
    for target in rest {
        whole.append(plan(env, target, None)?);
    }
    Ok(whole)
}

/// Plans the local entries that carry a project install into its subfolders.
pub fn plan_extension(env: &Env, project: &Project) -> Result<Plan> {
    plan_as(env, &Target::new(env, Scope::Local, project), None, Some(project.root.clone()))
}

fn plan_as(env: &Env, target: &Target, choices: Option<&Choices>, extends: Option<PathBuf>) -> Result<Plan> {
    ensure!(
        !target.is_users_by_another_name(env),
        "in this folder, the project's settings file is your user settings file; use --scope user"
    );
    ensure!(
        agent::of(target.agent).scopes().contains(&target.scope),
        "{} has no local scope; use --scope project or --scope user",
        target.agent
    );
    let settings_file = Change::of(target.settings_file(), Kind::Settings)?;
    let settings = Settings::of(target.agent, &settings_file.path, settings_file.before.as_deref())?;
    let config = config(env, target, choices)?;
    let Wanted { entries, on_behalf_of } = task_entry::wanted(env, target, settings.has_entry(&NEW_TASKS));
    let mut receipt =
        Receipt { extends, task_entry_for: on_behalf_of, ..receipt(env, target, &settings, &config) };
    settings.note_before(&NEW_TASKS, &mut receipt.settings);
    let wanted: Result<Vec<_>> =
        entries.iter().map(|entry| Ok((*entry, bundle::handler(env, target, entry)?))).collect();
    let edited = settings.with_entries(&wanted?, &receipt.settings)?;

    let mut changes = vec![receipt.as_change(env, target)?, binary_copy(env)?];
    if target.uses_launcher() && target.scope != Scope::User {
        changes.push(launcher(env, target)?);
    }
    changes.extend(exclusion(target)?);
    let note = |key| {
        format!(
            "`{key}` appears twice in {}. The agent reads only the last one, so stopguard edits that one",
            env.short(&settings_file.path)
        )
    };
    let notes = settings.duplicate_keys().into_iter().map(note).collect();
    changes.extend([config, settings_file.to(Some(edited))]);
    Ok(Plan { changes, prune: Vec::new(), notes })
}

/// Makes the launcher's fallback the binary that is running.
pub fn binary_copy(env: &Env) -> Result<Change> {
    Ok(Change::of(bundle::binary_copy(env), Kind::Binary)?.to(Some(bundle::running_binary()?)))
}

/// Keeps a local install's files out of git.
pub fn exclusion(target: &Target) -> Result<Option<Change>> {
    let Some(file) = exclude::file(target) else { return Ok(None) };
    let change = Change::of(file, Kind::Text)?;
    let excluded = exclude::add(change.before.as_deref().unwrap_or_default());
    Ok(Some(change.to(Some(excluded))))
}

fn launcher(env: &Env, target: &Target) -> Result<Change> {
    let change = Change::of(target.launcher(env), Kind::Launcher)?;
    if let Some(old) = &change.before {
        let path = change.path.display();
        ensure!(bundle::is_a_launcher(old), "{path} was not written by stopguard; move it away first");
        if bundle::is_current_launcher(target.scope, old) {
            return Ok(change);
        }
    }
    Ok(change.to(Some(bundle::launcher(target.scope).into())))
}

fn config(env: &Env, target: &Target, choices: Option<&Choices>) -> Result<Change> {
    let change = Change::of(target.config_file(env), Kind::Text)?;
    let Some(choices) = choices else { return Ok(change) };
    let Some(old) = &change.before else { return Ok(change.to(Some(choices.render().into()))) };
    let layer =
        Layer { scope: target.scope, path: change.path.clone(), text: text::decode(&change.path, old)? };
    let edited = choices.apply_to(&layer)?;
    Ok(if edited == layer { change } else { change.to(Some(edited.text.into())) })
}

fn receipt(env: &Env, target: &Target, settings: &Settings, config: &Change) -> Receipt {
    let mut receipt = Receipt::load(env, target).unwrap_or_else(|| Receipt {
        version: 1,
        target: target.clone(),
        installed_at: Timestamp::now(),
        settings: Before::default(),
        empty_folders: target
            .folders(env)
            .into_iter()
            .filter(|folder| folder.is_dir() && fs::list(folder).is_empty())
            .collect(),
        config: if settings.has_entries() || !target.uses_launcher() || !target.siblings(env).is_empty() {
            ConfigOrigin::Unknown
        } else {
            ConfigOrigin::Users
        },
        extends: None,
        task_entry_for: Vec::new(),
    });
    if !settings.has_entries() {
        receipt.settings = settings.before();
    }
    let written = |bytes: &Vec<u8>| ConfigOrigin::Written(config_digest(bytes));
    let was_ours = config.before.iter().all(|bytes| written(bytes) == receipt.config);
    if was_ours && let Some(after) = &config.after {
        receipt.config = written(after);
    }
    receipt
}

/// The digest ignores line ends, which a checkout may change.
pub(super) fn config_digest(bytes: &[u8]) -> String {
    text::digest(String::from_utf8_lossy(bytes).replace("\r\n", "\n"))
}
