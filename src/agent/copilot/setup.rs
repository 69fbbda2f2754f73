//! What Copilot CLI needs before it runs a hook.

use std::path::Path;

use serde_json::Value;

use super::Copilot;
use crate::agent::Agent;
use crate::agent::obstacle::{self, Cause, Obstacle};
use crate::model::Scope;
use crate::support::git::Project;
use crate::support::json::{self, SIZE_LIMIT};
use crate::support::sys::{Env, fs};
use crate::support::text;

/// `disableAllHooks` in any of these switches every hook off.
const SETTINGS: [&str; 4] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];

pub fn obstacles(env: &Env, project: &Project, scope: Scope, file: &Path) -> Vec<Obstacle> {
    let hooks = match obstacle::read_strictly(file) {
        Ok(hooks) => hooks.to_value(),
        Err(obstacle) => return vec![obstacle],
    };
    let mut obstacles = Vec::new();
    if !hooks["version"].is_null() && hooks["version"] != 1 {
        obstacles.push(Obstacle::file_dropped(file, "its `version` is not 1"));
    }
    for settings in SETTINGS.iter().map(|name| project.root.join(name)).chain([file.to_owned()]) {
        if read(&settings)["disableAllHooks"] == true {
            let message = "`disableAllHooks` switches the entries off";
            obstacles.push(Obstacle::new(Cause::SwitchedOff, &settings, message));
        }
    }
    let config = Copilot.home(env).join("config.json");
    let folders = read(&config)["trustedFolders"].as_array().cloned().unwrap_or_default();
    let covers = |folder: &str| project.main_root().starts_with(fs::resolve(Path::new(folder)));
    if scope == Scope::Project && !folders.iter().filter_map(Value::as_str).any(covers) {
        let message = "Copilot CLI doesn't trust this folder yet; start `copilot` here and say that you do";
        obstacles.push(Obstacle::new(Cause::AwaitsConsent, &config, message));
    }
    obstacles
}

/// Reads leniently, because Copilot CLI writes comments into its own config.
fn read(file: &Path) -> Value {
    let text = text::read(file, SIZE_LIMIT).ok().flatten().unwrap_or_default();
    json::parse_leniently(&text).map(|root| root.to_value()).unwrap_or_default()
}
