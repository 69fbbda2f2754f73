//! The plugins that a session loads: those installed and enabled, and those in a `skills` folder.

use std::path::{Path, PathBuf};

use super::client::Version;
use super::sessions;
use crate::agent::hooks_file;
use crate::support::json::{Node, Pointer};
use crate::support::sys::{Env, fs};

pub const MANIFEST: &str = ".claude-plugin/plugin.json";
pub const HOOKS_FILE: &str = "hooks/hooks.json";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Plugin {
    /// As in `name@marketplace`.
    pub id: String,
    /// `CLAUDE_PLUGIN_ROOT`.
    pub root: PathBuf,
    /// `CLAUDE_PLUGIN_DATA`, which the client creates.
    pub data: PathBuf,
    /// Managed settings enable it, so its hooks count as managed ones.
    pub is_forced: bool,
    /// The marketplace's file and the plugin's entry in it, which may declare hooks as a manifest does.
    pub listing: Option<(PathBuf, Pointer)>,
}

/// What settings say of a plugin.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Switch {
    Off,
    On,
    Forced,
}

/// `switch` answers for a plugin's id. `skill_folders` hold skills, and may hold plugins.
pub fn enabled(
    env: &Env,
    switch: impl Fn(&str) -> Option<Switch>,
    skill_folders: &[PathBuf],
    version: Version,
) -> Vec<Plugin> {
    let plugin = |id: &str, root, listing| Plugin {
        id: id.to_owned(),
        root,
        data: env.claude_dir.join("plugins/data").join(sessions::folder_name(id)),
        is_forced: switch(id) == Some(Switch::Forced),
        listing,
    };
    let mut plugins = Vec::new();
    let installed = hooks_file::read(&env.claude_dir.join("plugins/installed_plugins.json"));
    let entries = installed.as_ref().and_then(|root| root.get("plugins")).map(Node::children);
    for entry in entries.unwrap_or_default() {
        if switch(&entry.key).is_some_and(|state| state != Switch::Off) {
            let (listing, source) = listed(env, &entry.key).unzip();
            let root = source.flatten().or_else(|| install_path(env, &entry.value));
            plugins.extend(root.map(|root| plugin(&entry.key, root, listing)));
        }
    }
    if version <= Version::OLDEST_SUPPORTED {
        return plugins;
    }
    for root in skill_folders.iter().flat_map(|folder| fs::list(folder)) {
        if !root.join(MANIFEST).exists() {
            continue;
        }
        let manifest = hooks_file::read(&root.join(MANIFEST));
        let name = manifest.as_ref().and_then(|manifest| manifest.get("name")?.as_str());
        let id = format!("{}@skills-dir", name.unwrap_or_default());
        if switch(&id) != Some(Switch::Off) {
            plugins.push(plugin(&id, root, None));
        }
    }
    plugins
}

/// A plugin may be installed once for each project, and once for the user.
fn install_path(env: &Env, installs: &Node) -> Option<PathBuf> {
    let is_for_here = |install: &&Node| {
        install.get("projectPath").and_then(Node::as_str).is_some_and(|project| env.cwd.starts_with(project))
    };
    let all = || installs.elements().unwrap_or_default().iter().map(|install| &install.value);
    let install = all().find(is_for_here).or_else(|| all().next_back()).unwrap_or(installs);
    Some(install.get("installPath")?.as_str()?.into())
}

/// Where the marketplace lists a plugin. If that is a folder on this machine, the plugin runs from there.
fn listed(env: &Env, id: &str) -> Option<((PathBuf, Pointer), Option<PathBuf>)> {
    let (name, marketplace) = id.rsplit_once('@')?;
    let known = hooks_file::read(&env.claude_dir.join("plugins/known_marketplaces.json"))?;
    let marketplace = known.get(marketplace)?;
    let folder = Path::new(marketplace.get("installLocation")?.as_str()?);
    let file = folder.join(".claude-plugin/marketplace.json");
    let list = hooks_file::read(&file)?;
    let entries = list.get("plugins")?.children();
    let entry = entries.iter().find(|entry| entry.value.get("name").and_then(Node::as_str) == Some(name))?;
    let is_local =
        marketplace.get("source").and_then(|source| source.get("source")?.as_str()) == Some("directory");
    let source =
        entry.value.get("source").and_then(Node::as_str).map(|path| folder.join(path).components().collect());
    Some(((file, vec!["plugins".into(), entry.key.clone()]), if is_local { source } else { None }))
}
