//! Makes a copy of settings harmless: it starts no program of anyone else's, calls no provider and holds no
//! secret. Types and shapes stay as they are, valid or not, because they decide whether the client loads it.

use serde_json::Value;

use crate::agent::claude::places::{Owner, SettingsFile};
use crate::agent::hooks_file::is_other_handler_type;
use crate::guard::audience::DISABLE_VARS;
use crate::support::sys::env::{Env, is_truthy};
use crate::support::text::is_listed;

const NOTHING: &str = "exit 0";
/// Top-level keys with these endings name a program.
const PROGRAM_ENDINGS: &[&str] = &["Helper", "Helpers", "Refresh", "Export", "Wrapper", "Command", "Script"];
/// These need a login, a server or a file that the rehearsal doesn't have.
const NEEDS_MORE: &str = "agent autoMemoryDirectory forceLoginGatewayUrl forceLoginMethod forceLoginOrgUUID \
    outputStyle plansDirectory";
/// Of the client's own switches, those with these words choose a provider, send data, or describe a session.
const NOT_REHEARSED: &[&str] =
    &["_USE_", "TELEMETRY", "OTEL", "SESSION", "REMOTE", "PLUGIN", "PROVIDER", "PROXY", "IDE"];
/// What a hook of another type does instead of a command.
const ACTION_KEYS: &[&str] = &["url", "prompt", "server"];

/// The variables of this process that may decide whether hooks run.
pub fn switches(env: &Env) -> impl Iterator<Item = &str> {
    env.vars.iter().filter(|(name, value)| is_switch(name, value)).map(|(name, _)| name.as_str())
}

/// Whether a variable is a switch that may decide if hooks run, and nothing more.
fn is_switch(name: &str, value: &str) -> bool {
    let is_flag = is_truthy(value) || matches!(value, "0" | "false");
    let is_clients =
        name.starts_with("CLAUDE_CODE_") && !NOT_REHEARSED.iter().any(|word| name.contains(word));
    is_flag && (is_clients || DISABLE_VARS.contains(&name))
}

/// `keep` is given each handler with its event. Those that it accepts stay, and all others do nothing.
pub fn disarm(settings: &mut Value, keep: impl Fn(&str, &Value) -> bool) {
    let Some(root) = settings.as_object_mut() else { return scrub(settings) };
    root.retain(|key, value| {
        let is_program = PROGRAM_ENDINGS.iter().any(|ending| key.ends_with(ending));
        let is_set = value.is_string() || (key.starts_with("policy") && !value.is_null());
        !((is_program || is_listed(NEEDS_MORE, key)) && is_set)
    });
    for (key, value) in root {
        match (key.as_str(), value) {
            ("hooks", Value::Object(events)) => {
                for (event, groups) in events {
                    disarm_handlers(groups, &|handler| keep(event, handler));
                }
            }
            ("env", Value::Object(vars)) => {
                vars.retain(|name, value| {
                    is_switch(name, &value.as_str().map_or_else(|| value.to_string(), str::to_owned))
                });
            }
            ("enabledPlugins", Value::Object(plugins)) => {
                for switch in plugins.values_mut().filter(|switch| **switch == true || switch.is_array()) {
                    *switch = false.into();
                }
            }
            (
                "extraKnownMarketplaces" | "additionalMarketplaces" | "pluginConfigs" | "mcpServers",
                Value::Object(map),
            ) => map.clear(),
            ("sandbox", Value::Object(sandbox)) => {
                sandbox.values_mut().for_each(scrub);
                if let Some(Value::Bool(enabled)) = sandbox.get_mut("enabled") {
                    *enabled = false;
                }
            }
            ("forceRemoteSettingsRefresh", Value::Bool(flag)) => *flag = false,
            (_, value) => scrub(value),
        }
    }
}

fn disarm_handlers(value: &mut Value, keep: &impl Fn(&Value) -> bool) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(|child| disarm_handlers(child, keep)),
        Value::Object(group) if group.contains_key("hooks") => {
            group.iter_mut().for_each(|(key, child)| {
                if key == "hooks" { disarm_handlers(child, keep) } else { scrub(child) }
            });
            set_command(value, NOTHING);
        }
        handler if keep(handler) => {}
        handler => scrub(handler),
    }
}

/// Turns everything that looks like a handler, at any depth, into one that does nothing.
fn scrub(value: &mut Value) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(scrub),
        Value::Object(map) => {
            map.values_mut().for_each(scrub);
            map.retain(|key, value| !(matches!(key.as_str(), "headers" | "env") && value.is_object()));
            set_command(value, NOTHING);
        }
        _ => {}
    }
}

/// Makes a handler run this shell line and nothing else. One that the client would reject is still rejected.
pub fn set_command(handler: &mut Value, line: &str) {
    let Some(map) = handler.as_object_mut() else { return };
    let has_action = ACTION_KEYS.iter().any(|key| map.get(*key).is_some_and(Value::is_string));
    if has_action && map.get("type").and_then(Value::as_str).is_some_and(is_other_handler_type) {
        map.retain(|key, _| !ACTION_KEYS.contains(&key.as_str()) && key != "input");
        map.extend([("type".to_owned(), "command".into()), ("command".to_owned(), line.into())]);
    }
    if map.get("command").is_some_and(Value::is_string) {
        map.insert("command".into(), line.into());
        map.retain(|key, value| {
            key != "args" || !value.as_array().is_some_and(|args| args.iter().all(Value::is_string))
        });
    }
    // A type that is newer than this list may act on any of them.
    if map.get("type").is_some_and(|kind| kind != "command") {
        map.retain(|key, _| !ACTION_KEYS.contains(&key.as_str()));
    }
}

/// Why a rehearsal can't be made harmless: the client reads managed settings from their real place.
pub fn obstacle<'a>(files: impl Iterator<Item = &'a SettingsFile>) -> Option<String> {
    let is_harmless = |file: &&SettingsFile| {
        let Some(original) = file.parse().map(|root| root.to_value()) else { return false };
        let mut disarmed = original.clone();
        disarm(&mut disarmed, |_, _| false);
        disarmed == original
    };
    let file = files.filter(|file| file.owner == Owner::Managed).find(|file| !is_harmless(file))?;
    Some(format!("the managed policy in {} can't be set aside for a rehearsal", file.path.display()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn nothing_foreign_or_secret_is_left_and_mistakes_stay() {
        let handlers = json!([
            {"type": "command", "command": "FOREIGN", "args": ["FOREIGN"], "timeout": "5"},
            {"type": "http", "url": "FOREIGN", "headers": {"A": "FOREIGN"}},
            {"type": "agent", "prompt": "FOREIGN"},
            {"type": "newer", "url": "FOREIGN"},
            {"command": "ours"},
        ]);
        let mut settings = json!({
            "hooks": {"Stop": [{"hooks": handlers}], "SessionStart": {"hooks": [{"command": "FOREIGN"}]}},
            "PreToolUse": [{"hooks": [{"type": "command", "command": "FOREIGN"}]}],
            "statusLine": {"type": "command", "command": "FOREIGN"},
            "apiKeyHelper": "FOREIGN", "awsAuthRefresh": 5, "processWrapper": "FOREIGN", "policyHelper": {"path": "FOREIGN"},
            "env": {"TOKEN": "FOREIGN", "CLAUDE_CODE_SHELL_PREFIX": "FOREIGN", "CLAUDE_CODE_USE_BEDROCK": 1, "CLAUDE_CODE_SIMPLE": 1},
            "enabledPlugins": {"a@b": true}, "mcpServers": {"a": {"url": "FOREIGN"}}, "model": null,
        });
        disarm(&mut settings, |_, handler| handler["command"] == "ours");
        assert!(!settings.to_string().contains("FOREIGN"), "{settings:#}");
        let handlers = &settings["hooks"]["Stop"][0]["hooks"];
        assert_eq!(handlers[0], json!({"type": "command", "command": NOTHING, "timeout": "5"}));
        assert_eq!((&handlers[1]["type"], &handlers[4]["command"]), (&json!("command"), &json!("ours")));
        assert_eq!(
            (&settings["env"], &settings["enabledPlugins"]),
            (&json!({"CLAUDE_CODE_SIMPLE": 1}), &json!({"a@b": false}))
        );
        assert_eq!((settings.get("model"), &settings["awsAuthRefresh"]), (Some(&Value::Null), &json!(5)));
    }
}
