//! What Codex needs before it runs a hook. Its approval is the user's to give, and is only read here.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use toml::Table;

use super::{Codex, Header};
use crate::agent::hooks_file::{self, Handler};
use crate::agent::obstacle::{self, Cause, Obstacle};
use crate::agent::{Agent, entries, is_below_any};
use crate::model::Scope;
use crate::support::git::Project;
use crate::support::json::Node;
use crate::support::sys::{Env, fs};
use crate::support::text;

const HOW_TO_APPROVE: &str = "start `codex` here and choose \"Trust all and continue\", or use `/hooks`";

pub fn obstacles(env: &Env, project: &Project, scope: Scope, file: &Path) -> Vec<Obstacle> {
    let hooks = match obstacle::read_strictly(file).and_then(|hooks| check_shape(file, hooks)) {
        Ok(hooks) => hooks,
        Err(obstacle) => return vec![obstacle],
    };
    let users_file = Codex.home(env).join("config.toml");
    let projects_file = project.main_root().join(".codex").join("config.toml");
    let (users, projects) = (read_config(&users_file), read_config(&projects_file));

    let mut obstacles = Vec::new();
    let switches = [(&projects_file, &projects), (&users_file, &users)]
        .map(|(file, config)| (file, &config["features"]["hooks"]));
    if let Some((file, Value::Bool(false))) = switches.iter().find(|(_, switch)| !switch.is_null()) {
        obstacles.push(Obstacle::new(
            Cause::SwitchedOff,
            file,
            "`features.hooks = false` switches every hook off",
        ));
    }
    let trust = &users["projects"][&*project.main_root().to_string_lossy()]["trust_level"];
    if scope == Scope::Project && trust != "trusted" {
        let message = "Codex doesn't trust this folder yet; start `codex` here and say that you do";
        obstacles.push(Obstacle::new(Cause::AwaitsConsent, &users_file, message));
    }
    if entries::ours(&hooks)
        .iter()
        .any(|handler| handler.node.get("async").and_then(Node::as_bool) == Some(true))
    {
        obstacles.push(Obstacle::new(Cause::SwitchedOff, file, "an entry that is `async` can't block"));
    }
    let mut unapproved = Vec::new();
    for handler in entries::ours(&hooks) {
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
        let message = format!(
            "you have not approved the entries for {} as they stand; {HOW_TO_APPROVE}",
            unapproved.join(", ")
        );
        obstacles.push(Obstacle::new(Cause::AwaitsConsent, file, message));
    }
    obstacles
}

pub fn transcripts(env: &Env, roots: &[&Path]) -> Vec<PathBuf> {
    // The folders are the year, the month and the day.
    let mut paths = vec![Codex.home(env).join("sessions")];
    for _ in 0..4 {
        paths = paths.iter().flat_map(|folder| fs::list(folder)).collect();
    }
    paths.retain(|path| {
        Header::read(path)
            .is_some_and(|header| !header.is_job() && is_below_any(Path::new(&header.cwd), roots))
    });
    paths
}

/// The approval is bypassed for this throwaway home alone, whose only hook is ours.
pub fn stage(command: &mut Command, home: &Path, url: &str) -> Result<()> {
    let config = format!(
        "model_provider = 'stub'\ncheck_for_update_on_startup = false\nanalytics.enabled = false\n\
             features = {{ plugins = false, apps = false }}\n\
             [model_providers.stub]\nname = 'stub'\nbase_url = '{url}/v1'\nenv_key = 'STUB_KEY'\nwire_api = 'responses'\n"
    );
    fs_err::write(home.join("config.toml"), config)?;
    command.env("CODEX_HOME", home).env("STUB_KEY", "dummy");
    command.args(["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "Say done."]);
    Ok(())
}

pub fn model_says(number: usize, text: &str) -> Vec<Value> {
    let id = format!("msg_{number}");
    let item = json!({"type": "message", "role": "assistant", "id": id, "content": [{"type": "output_text", "text": text}]});
    let usage = json!({"input_tokens": 1, "output_tokens": 1, "total_tokens": 2});
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ]
}

fn check_shape(file: &Path, hooks: Node) -> Result<Node, Obstacle> {
    let dropped = |why: String| {
        Err(Obstacle::new(Cause::FileDropped, file, format!("the whole file is ignored: {why}")))
    };
    if let Some(stray) =
        hooks.children().iter().find(|member| member.key != "hooks" && member.key != "description")
    {
        return dropped(format!("it has the key `{}` beside `hooks`", stray.key));
    }
    if let Some(untyped) =
        hooks_file::handlers(&hooks).iter().find(|handler| handler.node.get("type").is_none())
    {
        return dropped(format!("a {} hook has no `type`", untyped.event));
    }
    Ok(hooks)
}

/// One that can't be read approves nothing.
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
    format!(
        "sha256:{}",
        text::sha256(json!({"event_name": snake_case(handler.event), "hooks": [hook]}).to_string())
    )
}

fn snake_case(event: &str) -> String {
    let words = event.chars().flat_map(|c| [c.is_uppercase().then_some('_'), Some(c.to_ascii_lowercase())]);
    words.flatten().skip(1).collect()
}
