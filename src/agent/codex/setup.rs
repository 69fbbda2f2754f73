//! What Codex needs before it runs a hook. Only the user can approve a hook, so approvals are only read here.

use std::path::Path;

use serde_json::{Value, json};
use toml::Table;

use super::Codex;
use crate::agent::hooks_file::{self, Handler};
use crate::agent::obstacle::{self, Cause, Obstacle};
use crate::agent::{Agent, entries};
use crate::model::Scope;
use crate::support::git::Project;
use crate::support::json::Node;
use crate::support::sys::{Env, fs};
use crate::support::text;

const HOW_TO_APPROVE: &str = "start `codex` here and choose \"Trust all and continue\", or use `/hooks`";

pub fn obstacles(env: &Env, project: &Project, scope: Scope, file: &Path) -> Vec<Obstacle> {
    let hooks = match obstacle::read_strictly(file) {
        Ok(hooks) => hooks,
        Err(obstacle) => return vec![obstacle],
    };
    if let Some(fault) = fault_in_shape(&hooks) {
        return vec![Obstacle::file_dropped(file, &fault)];
    }
    let users_file = Codex.home(env).join("config.toml");
    let projects_file = project.main_root().join(".codex").join("config.toml");
    let (users, projects) = (read_config(&users_file), read_config(&projects_file));

    let mut obstacles = Vec::new();
    let switches = [(&projects_file, &projects), (&users_file, &users)]
        .map(|(file, config)| (file, &config["features"]["hooks"]));
    if let Some((file, Value::Bool(false))) = switches.iter().find(|(_, switch)| !switch.is_null()) {
        let message = "`features.hooks = false` switches every hook off";
        obstacles.push(Obstacle::new(Cause::SwitchedOff, file, message));
    }
    let trust = &users["projects"][&*project.main_root().to_string_lossy()]["trust_level"];
    if scope == Scope::Project && trust != "trusted" {
        let message = "Codex doesn't trust this folder yet; start `codex` here and say that you do";
        obstacles.push(Obstacle::new(Cause::AwaitsConsent, &users_file, message));
    }
    let ours = entries::ours(&hooks);
    if ours.iter().any(|handler| handler.node.get("async").and_then(Node::as_bool) == Some(true)) {
        obstacles.push(Obstacle::new(Cause::SwitchedOff, file, "an entry that is `async` can't block"));
    }
    let mut unapproved = Vec::new();
    for handler in ours {
        let place = format!("{}:{}:{}", snake_case(handler.event), handler.group, handler.index);
        let stored = |file: &Path| users["hooks"]["state"].get(format!("{}:{place}", file.display()));
        let state = stored(file).or_else(|| stored(&fs::resolve(file))).unwrap_or(&Value::Null);
        if state["enabled"] == false {
            let message = format!("the {} entry is disabled; enable it with `/hooks`", handler.event);
            obstacles.push(Obstacle::new(Cause::SwitchedOff, &users_file, message));
        } else if state["trusted_hash"] != approval_hash(&handler) {
            unapproved.push(handler.event);
        }
    }
    if !unapproved.is_empty() {
        let events = unapproved.join(", ");
        let message =
            format!("you have not approved the entries for {events} as they stand; {HOW_TO_APPROVE}");
        obstacles.push(Obstacle::new(Cause::AwaitsConsent, file, message));
    }
    obstacles
}

fn fault_in_shape(hooks: &Node) -> Option<String> {
    if let Some(other) =
        hooks.children().iter().find(|member| member.key != "hooks" && member.key != "description")
    {
        return Some(format!("it has the key `{}` beside `hooks`", other.key));
    }
    let untyped =
        hooks_file::handlers(hooks).into_iter().find(|handler| handler.node.get("type").is_none())?;
    Some(format!("a {} hook has no `type`", untyped.event))
}

/// A config that can't be read counts as empty, and so approves nothing.
fn read_config(file: &Path) -> Value {
    let table = text::read(file, fs::MB).ok().flatten().and_then(|text| text.parse::<Table>().ok());
    serde_json::to_value(table).unwrap_or_default()
}

/// Codex hashes the entry with its defaults filled in and its keys sorted.
fn approval_hash(handler: &Handler) -> String {
    let mut hook = json!({"async": false, "timeout": 600});
    for member in handler.node.children() {
        hook[&member.key] = member.value.to_value();
    }
    hook.sort_all_objects();
    let entry = json!({"event_name": snake_case(handler.event), "hooks": [hook]});
    format!("sha256:{}", text::sha256(entry.to_string()))
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for c in event.chars() {
        if c.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(c.to_ascii_lowercase());
    }
    name
}
