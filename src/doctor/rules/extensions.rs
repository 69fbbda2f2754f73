//! Hooks outside settings: in plugins, and in the front matter of skills, commands and agents.

use std::path::{Path, PathBuf};

use super::{Level, loading};
use crate::agent::claude::places::{Owner, SettingsFile};
use crate::agent::claude::plugins::{self, HOOKS_FILE, MANIFEST, Plugin, Switch};
use crate::doctor::Setup;
use crate::doctor::report::{Finding, Report};
use crate::doctor::source::Source;
use crate::support::json::{Child, Node};
use crate::support::sys::fs;

rules! {
    ["A plugin is not loaded"]
    PLUGIN_MISSING "plugin-missing" Warning
        "A plugin is enabled, but its folder is gone, as when a home folder was moved or is mounted elsewhere in a container. This is a note for a plugin that was never installed here."
        "none of its hooks run"
        "run `claude plugin install` with the plugin's name, after adding its marketplace again if that has moved too";
    INVALID_MANIFEST "invalid-manifest" Error
        "A path under `hooks` in a plugin's manifest doesn't begin with `./`."
        "the client drops the whole plugin"
        "write the path from the plugin's folder, as in \"./hooks/extra.json\"";
}

/// Commands and agents may stand in folders, this deep.
const DEPTH: usize = 4;

/// Adds the sources outside settings, and their hooks.
pub fn examine(setup: &mut Setup, report: &mut Report) {
    let folders = claude_folders(setup);
    let skill_folders: Vec<_> = folders.iter().map(|folder| folder.join("skills")).collect();
    let switch = |id: &str| {
        setup.settings().rev().find_map(|(source, root)| {
            match root.get("enabledPlugins")?.get(id)?.as_bool()? {
                true if source.file.owner == Owner::Managed => Some(Switch::Forced),
                true => Some(Switch::On),
                false => Some(Switch::Off),
            }
        })
    };
    let plugins = plugins::enabled(setup.env, switch, &skill_folders, setup.version);
    for (source, root) in setup.settings() {
        let ids = root.get("enabledPlugins").and_then(Node::members).unwrap_or_default();
        let is_on = |id: &&Child| id.value.as_bool() == Some(true) && switch(&id.key) != Some(Switch::Off);
        let enabled = ids.iter().filter(is_on);
        report.add_all(enabled.filter_map(|id| missing_plugin(setup, source, &id.key, &plugins)));
    }
    for plugin in plugins {
        admit_plugin(setup, &plugin, report);
        for skill in fs::list(&plugin.root.join("skills")) {
            admit_front_matter(setup, skill.join("SKILL.md"), Owner::Plugin(plugin.clone()), report);
        }
    }
    for folder in folders {
        for skill in fs::list(&folder.join("skills")) {
            admit_front_matter(setup, skill.join("SKILL.md"), Owner::FrontMatter(Some(skill)), report);
        }
        for page in ["commands", "agents"].iter().flat_map(|kind| markdown_in(&folder.join(kind), DEPTH)) {
            admit_front_matter(setup, page, Owner::FrontMatter(None), report);
        }
    }
}

/// `source` enables the plugin with this id.
fn missing_plugin(setup: &Setup, source: &Source, id: &str, loaded: &[Plugin]) -> Option<Finding> {
    let fault = |message| source.fault_at(PLUGIN_MISSING, &["enabledPlugins", id], message);
    if let Some(plugin) = loaded.iter().find(|plugin| plugin.id == id) {
        let message = format!("the folder of `{id}`, {}, doesn't exist", plugin.root.display());
        return (!plugin.root.exists()).then(|| fault(message));
    }
    // The client's own plugins need no install, and nor do those of a marketplace in a local folder.
    let marketplace = id.rsplit('@').next()?;
    let path = ["extraKnownMarketplaces", marketplace, "source", "source"].map(str::to_owned);
    let is_a_folder =
        setup.settings().any(|(_, root)| root.at(&path).and_then(Node::as_str) == Some("directory"));
    if is_a_folder || matches!(marketplace, "builtin" | "inline" | "skills-dir") {
        return None;
    }
    Some(fault(format!("`{id}` is enabled, but not installed")).at_most(Level::Note))
}

/// The user's `.claude` folder, and each one from the current folder up to the project's top.
pub fn claude_folders(setup: &Setup) -> Vec<PathBuf> {
    let inside = setup.env.cwd.ancestors().take_while(|dir| dir.starts_with(&setup.project.root));
    let users = fs::resolve(&setup.env.claude_dir);
    let projects = inside.map(|dir| dir.join(".claude")).filter(|dir| fs::resolve(dir) != users);
    [setup.env.claude_dir.clone()].into_iter().chain(projects).collect()
}

fn markdown_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let (pages, others): (Vec<_>, Vec<_>) =
        fs::list(folder).into_iter().partition(|path| fs::has_extension(path, "md"));
    let below =
        others.iter().filter(|path| depth > 0 && path.is_dir()).flat_map(|path| markdown_in(path, depth - 1));
    pages.into_iter().chain(below).collect()
}

fn admit_front_matter(setup: &mut Setup, page: PathBuf, owner: Owner, report: &mut Report) {
    if let Some(source) = SettingsFile::read(page, owner).and_then(Source::of_front_matter) {
        setup.admit(source, report);
    }
}

fn admit_plugin(setup: &mut Setup, plugin: &Plugin, report: &mut Report) {
    let read = |path| Some(setup.open(SettingsFile::read(path, Owner::Plugin(plugin.clone()))?));
    let mut sources: Vec<_> = read(plugin.root.join(HOOKS_FILE)).into_iter().collect();
    // The fault because of which the client drops the whole plugin.
    let mut fatal = None;
    let manifests = [(plugin.root.join(MANIFEST), Vec::new())].into_iter().chain(plugin.listing.clone());
    for (manifest, pointer) in manifests.filter_map(|(path, pointer)| Some((read(path)?, pointer))) {
        if let Some(error) = &manifest.error {
            fatal = Some(manifest.fault(loading::INVALID_JSON, error.offset..error.offset, &error.message));
        }
        let Some(declared) = manifest.root.as_ref().and_then(|root| root.at(&pointer)?.get("hooks")) else {
            continue;
        };
        let parts: Vec<&Node> =
            declared.elements().map_or(vec![declared], |list| list.iter().map(|part| &part.value).collect());
        for part in parts {
            let Some(name) = part.as_str() else {
                sources.push(manifest.excerpt(part));
                continue;
            };
            let fault = |rule, why| manifest.fault(rule, part.span.clone(), format!("`{name}` {why}"));
            if !name.starts_with("./") {
                fatal = Some(fault(INVALID_MANIFEST, "must begin with `./`"));
            }
            let path: PathBuf = plugin.root.join(name).components().collect();
            if sources.iter().all(|source| source.file.path != path) {
                match read(path) {
                    Some(source) => sources.push(source),
                    None => drop(report.add(fault(loading::UNREADABLE_FILE, "doesn't exist"))),
                }
            }
        }
    }
    let first = setup.sources.len();
    for source in sources {
        setup.admit(source, report);
    }
    if let Some(fatal) = fatal {
        report.unload(fatal, |hook| hook.source.is_some_and(|source| source >= first));
    }
}
