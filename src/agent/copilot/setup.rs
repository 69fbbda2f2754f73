//! What Copilot CLI needs before it runs a hook.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{Copilot, transcript};
use crate::agent::obstacle::{self, Cause, Obstacle};
use crate::agent::{Agent, is_below_any};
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
        obstacles.push(Obstacle::new(
            Cause::FileDropped,
            file,
            "the whole file is ignored: its `version` is not 1",
        ));
    }
    for settings in SETTINGS.iter().map(|name| project.root.join(name)).chain([file.to_owned()]) {
        if read(&settings)["disableAllHooks"] == true {
            obstacles.push(Obstacle::new(
                Cause::SwitchedOff,
                &settings,
                "`disableAllHooks` switches the entries off",
            ));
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

pub fn transcripts(env: &Env, roots: &[&Path]) -> Vec<PathBuf> {
    let sessions = fs::list(&Copilot.home(env).join("session-state"));
    let files =
        sessions.iter().map(|session| session.join("events.jsonl")).filter(|file| !Copilot.is_job(file));
    files
        .filter(|file| {
            transcript::first_folder(file).is_some_and(|folder| is_below_any(Path::new(&folder), roots))
        })
        .collect()
}

/// Its offline mode takes a model of one's own, and no account.
pub fn stage(command: &mut Command, env: &Env, home: &Path, url: &str) {
    // The program unpacks some hundred megabytes into the cache, unless they are there.
    let cache = env.var("XDG_CACHE_HOME").map_or_else(|| env.home.join(".cache"), PathBuf::from);
    if cache.join("copilot").is_dir() {
        command.env("XDG_CACHE_HOME", cache);
    }
    command.env("COPILOT_HOME", home).env("COPILOT_PROVIDER_BASE_URL", format!("{url}/v1"));
    command.envs([
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_AUTO_UPDATE", "false"),
        ("COPILOT_MODEL", "stub"),
        ("COPILOT_PROVIDER_API_KEY", "dummy"),
    ]);
    command.args(["-p", "Say done."]);
}

pub fn model_says(text: &str) -> Vec<Value> {
    let choice =
        json!({"index": 0, "finish_reason": "stop", "delta": {"role": "assistant", "content": text}});
    vec![
        json!({"id": "stub", "object": "chat.completion.chunk", "created": 0, "model": "stub", "choices": [choice]}),
    ]
}

/// Its own config has comments.
fn read(file: &Path) -> Value {
    let text = text::read(file, SIZE_LIMIT).ok().flatten().unwrap_or_default();
    json::parse_leniently(&text).map(|root| root.to_value()).unwrap_or_default()
}
