//! The plugins that a session loads: those installed and enabled, and those in a `skills` folder.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::client::Version;
use super::sessions;
use crate::agent::hooks_file;
use crate::support::json::Pointer;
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

/// `switch` gives what the settings say about a plugin's id. `skill_folders` may hold plugins among their skills.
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
    let installed = read(&env.claude_dir.join("plugins/installed_plugins.json"));
    for (id, installs) in installed["plugins"].as_object().into_iter().flatten() {
        if switch(id).is_some_and(|state| state != Switch::Off) {
            let (listing, source) = listed(env, id).unzip();
            let root = source.flatten().or_else(|| install_path(env, installs));
            plugins.extend(root.map(|root| plugin(id, root, listing)));
        }
    }
    if version <= Version::OLDEST_SUPPORTED {
        return plugins;
    }
    for root in skill_folders.iter().flat_map(|folder| fs::list(folder)) {
        let manifest = root.join(MANIFEST);
        let id = format!("{}@skills-dir", read(&manifest)["name"].as_str().unwrap_or_default());
        if manifest.exists() && switch(&id) != Some(Switch::Off) {
            plugins.push(plugin(&id, root, None));
        }
    }
    plugins
}

/// A plugin may be installed once for each project, and once for the user.
fn install_path(env: &Env, installs: &Value) -> Option<PathBuf> {
    let is_for_here =
        |install: &&Value| install["projectPath"].as_str().is_some_and(|path| env.cwd.starts_with(path));
    let install = match installs.as_array() {
        Some(all) => all.iter().find(is_for_here).or(all.last())?,
        None => installs,
    };
    install["installPath"].as_str().map(PathBuf::from)
}

/// Where the marketplace lists a plugin. If that is a folder on this machine, the plugin runs from there.
fn listed(env: &Env, id: &str) -> Option<((PathBuf, Pointer), Option<PathBuf>)> {
    let (name, marketplace) = id.rsplit_once('@')?;
    let marketplace = &read(&env.claude_dir.join("plugins/known_marketplaces.json"))[marketplace];
    let folder = Path::new(marketplace["installLocation"].as_str()?);
    let file = folder.join(".claude-plugin/marketplace.json");
    let entries = &read(&file)["plugins"];
    let index = entries.as_array()?.iter().position(|entry| entry["name"] == name)?;
    let source = entries[index]["source"].as_str().filter(|_| marketplace["source"]["source"] == "directory");
    let root = source.map(|path| folder.join(path).components().collect());
    Some(((file, vec!["plugins".into(), index.to_string()]), root))
}

/// A file that can't be read counts as empty.
fn read(file: &Path) -> Value {
    hooks_file::read(file).map(|root| root.to_value()).unwrap_or_default()
}
