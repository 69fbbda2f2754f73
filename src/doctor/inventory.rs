//! Every hook with an id, disabled ones included, for `stopguard hooks`.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::report::{Hook, Report};
use super::source::Source;
use super::{Setup, sightings};
use crate::agent::claude::places::{Owner, SettingsFile};
use crate::model::Scope;
use crate::setup::disabled;
use crate::support::json::JsonFile;
use crate::support::text;

const ID_LENGTH: usize = 8;

#[derive(Debug, Clone)]
pub struct Item {
    /// It stays the same while the hook's file, event, matcher and entry do.
    pub id: String,
    pub is_enabled: bool,
    pub hook: Hook,
}

/// The report's hooks in its order, and then the disabled ones.
pub fn list(setup: &Setup, report: &Report) -> Result<Vec<Item>> {
    let disabled = disabled_hooks(setup)?;
    let mut taken: HashSet<_> = disabled.iter().map(|item| item.id.clone()).collect();
    let mut items = Vec::new();
    for hook in &report.hooks {
        let (file, event) = (hook.location.file.display(), hook.event_name());
        let mut id = text::digest(format!("{file}\n{event}\n{}\n{}", hook.matcher, hook.node.to_value()));
        // Copies of one hook get different ids.
        while !taken.insert(id[..ID_LENGTH].to_owned()) {
            id = text::digest(id);
        }
        items.push(Item { id: id[..ID_LENGTH].to_owned(), is_enabled: true, hook: hook.clone() });
    }
    items.extend(disabled);
    Ok(items)
}

/// The hook that has this id, or the only one whose command holds this text.
pub fn select<'a>(items: &'a [Item], name: &str) -> Result<&'a Item> {
    if let Some(item) = items.iter().find(|item| item.id == name) {
        return Ok(item);
    }
    let matching: Vec<_> = items.iter().filter(|item| item.hook.action().contains(name)).collect();
    match matching[..] {
        [] => bail!("no hook has `{name}` as its id or in its command; `stopguard hooks` lists them"),
        [item] => Ok(item),
        _ => {
            let line = |Item { id, hook, .. }: &Item| {
                format!("  {id}  {:<17} {}", hook.event_name(), text::one_line(&hook.describe(), 65))
            };
            let lines = matching.iter().copied().map(line).collect::<Vec<_>>().join("\n");
            bail!(
                "{} hooks have `{name}` in their command; give the id of one of them:\n{lines}",
                matching.len()
            )
        }
    }
}

/// The hooks that were taken out of the user's settings or this project's.
fn disabled_hooks(setup: &Setup) -> Result<Vec<Item>> {
    let (env, project) = (setup.env, setup.project);
    let mut items = Vec::new();
    for record in disabled::records(env)? {
        let is_users = record.file.starts_with(&env.claude_dir);
        let is_loaded = setup.sources.iter().any(|source| source.file.path == record.file);
        let is_here = record.file.starts_with(project.main_root()) || record.file.starts_with(&project.root);
        if !(is_users || is_loaded || is_here) {
            continue;
        }
        let owner = Owner::Scope(if is_users { Scope::User } else { Scope::Project });
        let content = Ok(JsonFile::decode(record.whole.as_bytes()));
        let whole = Source::new(SettingsFile { path: record.file, owner, content });
        for sighting in sightings::find(&whole).into_iter().filter(|sighting| sighting.hidden_by.is_none()) {
            if let Some((id, _)) = record.hooks.iter().find(|(_, pointer)| **pointer == sighting.hook.pointer)
            {
                items.push(Item { id: id.clone(), is_enabled: false, hook: sighting.hook });
            }
        }
    }
    Ok(items)
}
