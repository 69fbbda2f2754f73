//! Where the client keeps settings, and the hooks inside them.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Agent;
use super::claude::Claude;
use crate::model::Scope;
use crate::support::json::{Edit, JsonFile, Node, Pointer, SIZE_LIMIT};
use crate::support::sys::{Env, fs};

impl Scope {
    /// Claude Code's settings file. `root` is the project's folder; the user scope doesn't use it.
    pub fn settings_file(self, env: &Env, root: &Path) -> PathBuf {
        Claude.hooks_file(self, if self == Self::User { &env.claude_dir } else { root })
    }
}

/// The file's tree, if it is there and is JSON.
pub fn read(path: &Path) -> Option<Node> {
    JsonFile::decode(&fs::read(path, SIZE_LIMIT).ok()??).parse().ok()
}

/// One entry of a group's `hooks` list.
#[derive(Debug, Clone, Copy)]
pub struct Handler<'a> {
    pub event: &'a str,
    pub group: usize,
    pub index: usize,
    pub node: &'a Node,
}

impl<'a> Handler<'a> {
    pub fn pointer(&self) -> Pointer {
        pointer(&["hooks", self.event, &self.group.to_string(), "hooks", &self.index.to_string()])
    }

    pub fn command(&self) -> Option<&'a str> {
        self.node.get("command")?.as_str()
    }
}

/// The arguments of a handler in exec form.
pub fn exec_args(handler: &Node) -> Option<Vec<&str>> {
    handler.get("args")?.elements()?.iter().map(|arg| arg.value.as_str()).collect()
}

/// Every handler that stands where the client looks for one, in the file's order.
pub fn handlers(root: &Node) -> Vec<Handler<'_>> {
    let Some(hooks) = root.get("hooks") else { return Vec::new() };
    let mut found = Vec::new();
    for event in hooks.members().unwrap_or_default().iter().filter(|event| !hooks.hides(event)) {
        for (group, child) in event.value.elements().unwrap_or_default().iter().enumerate() {
            let entries = child.value.get("hooks").and_then(Node::elements).unwrap_or_default();
            for (index, entry) in entries.iter().enumerate() {
                found.push(Handler { event: &event.key, group, index, node: &entry.value });
            }
        }
    }
    found
}

/// The edit that appends a group to an event's list. It also adds the list, and `hooks`, if they are missing.
pub fn add_group(root: &Node, event: &str, group: Value) -> Result<Edit> {
    let Some(hooks) = root.get("hooks") else {
        return Ok(Edit::Add(pointer(&["hooks"]), json!({event: [group]})));
    };
    let Some(groups) = hooks.get(event) else {
        return Ok(Edit::Add(pointer(&["hooks", event]), json!([group])));
    };
    ensure!(groups.elements().is_some(), "`hooks.{event}` must be a list, but it is {}", groups.type_name());
    Ok(Edit::Add(pointer(&["hooks", event, "-"]), group))
}

fn pointer(keys: &[&str]) -> Pointer {
    keys.iter().map(|key| (*key).to_owned()).collect()
}

/// The handler types besides `command`, each with the key that it needs.
pub const OTHER_HANDLER_TYPES: [(&str, &str); 4] =
    [("prompt", "prompt"), ("agent", "prompt"), ("http", "url"), ("mcp_tool", "server")];

pub fn is_other_handler_type(name: &str) -> bool {
    OTHER_HANDLER_TYPES.iter().any(|(kind, _)| *kind == name)
}
