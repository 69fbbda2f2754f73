//! Adds our entries to a settings text and removes them, leaving every other byte.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agent;
use crate::agent::entries::{self, Entry};
use crate::agent::hooks_file::{self, Handler};
use crate::model::AgentId;
use crate::support::diagnostic::{Location, SourceError};
use crate::support::json::{self, Edit, JsonFile, Node, Pointer};

/// What a settings file had before the install, and keeps even if it is left empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Before {
    pub existed: bool,
    /// The file's text, if it was only white space.
    blank: Option<String>,
    had_hooks: bool,
    events: Vec<String>,
}

/// A settings file that can be edited.
#[derive(Debug)]
pub struct Settings {
    agent: AgentId,
    file: JsonFile,
    root: Node,
    existed: bool,
}

impl Settings {
    /// `bytes` is `None` for a file that doesn't exist yet.
    pub fn of(agent: AgentId, path: &Path, bytes: Option<&[u8]>) -> Result<Self, SourceError> {
        let start = bytes.unwrap_or(agent::of(agent).new_hooks_file().as_bytes());
        let file = JsonFile::decode(start);
        let error =
            |span, message| SourceError { location: Location::in_json(path, &file.text, span), message };
        let root =
            file.parse_for_editing().map_err(|fault| error(fault.offset..fault.offset, fault.message))?;
        let wrong = |node: &Node, name: &str, wanted: &str| {
            error(node.span.clone(), format!("{name} must be {wanted}, but it is {}", node.type_name()))
        };
        root.members().ok_or_else(|| wrong(&root, "the file's content", "an object"))?;
        if let Some(hooks) = root.get("hooks") {
            hooks.members().ok_or_else(|| wrong(hooks, "`hooks`", "an object"))?;
            for name in entries::ALWAYS.map(|entry| entry.event.name()) {
                let Some(event) = hooks.get(name) else { continue };
                event.elements().ok_or_else(|| wrong(event, &format!("`hooks.{name}`"), "a list"))?;
            }
        }
        Ok(Self { agent, file, root, existed: bytes.is_some() })
    }

    pub fn has_entries(&self) -> bool {
        !entries::ours(&self.root).is_empty()
    }

    pub fn before(&self) -> Before {
        let hooks = self.root.get("hooks");
        Before {
            existed: self.existed,
            blank: (self.existed && self.root.span.is_empty()).then(|| self.file.text.clone()),
            had_hooks: hooks.is_some(),
            events: hooks.iter().flat_map(|hooks| hooks.children()).map(|event| event.key.clone()).collect(),
        }
    }

    /// The keys that appear twice on the way to our entries: `hooks` itself, or an event in it.
    pub fn duplicate_keys(&self) -> Vec<String> {
        let hidden = |node: &Node| -> Vec<String> {
            node.children().iter().filter(|child| node.hides(child)).map(|child| child.key.clone()).collect()
        };
        let mut keys = hidden(&self.root);
        keys.retain(|key| key == "hooks");
        keys.extend(self.root.get("hooks").map(hidden).unwrap_or_default());
        keys
    }

    pub fn has_entry(&self, entry: &Entry) -> bool {
        entries::ours(&self.root).iter().any(|handler| entry.is_place_of(&self.root, handler))
    }

    /// Notes whether the user has their own list for the entry's event. This is for an entry that may be added long
    /// after the install.
    pub fn note_before(&self, entry: &Entry, before: &mut Before) {
        let event = entry.event.name();
        let has_list = self.root.get("hooks").is_some_and(|hooks| hooks.get(event).is_some());
        if entries::ours(&self.root).iter().any(|handler| handler.event == event) {
            return;
        }
        if !has_list {
            before.events.retain(|other| other != event);
        } else if !before.events.iter().any(|other| other == event) {
            before.events.push(event.to_owned());
        }
    }

    /// The file with exactly these entries of ours, each with its handler.
    pub fn with_entries(&self, wanted: &[(Entry, Value)], before: &Before) -> Result<Vec<u8>> {
        let is_surplus = |root: &Node, handler: &Handler, earlier: &[Handler]| {
            let place = wanted.iter().find(|(entry, _)| entry.is_place_of(root, handler));
            place.is_none_or(|(entry, _)| earlier.iter().any(|other| entry.is_place_of(root, other)))
        };
        let mut text = self.remove_where(before, is_surplus)?;
        for (entry, handler) in wanted {
            text = put(text, entry, handler)?;
        }
        Ok(self.file.encoding.encode(&text))
    }

    /// The file with this entry too, and the others as they are.
    pub fn with_entry(&self, entry: &Entry, handler: &Value) -> Result<Vec<u8>> {
        Ok(self.file.encoding.encode(&put(self.file.text.clone(), entry, handler)?))
    }

    pub fn without_entry(&self, entry: &Entry, before: &Before) -> Result<Vec<u8>> {
        let text = self.remove_where(before, |root, handler, _| entry.is_place_of(root, handler))?;
        Ok(self.file.encoding.encode(&text))
    }

    /// The file without our entries. `None` when nothing is left of a file that the install made.
    pub fn without_entries(&self, before: &Before) -> Result<Option<Vec<u8>>> {
        let text = self.remove_where(before, |_, _, _| true)?;
        let is_format_mark =
            |key: &str| agent::of(self.agent).new_hooks_file().contains(&format!("\"{key}\""));
        let is_emptied = self.has_entries()
            && json::parse(&text)?.children().iter().all(|child| is_format_mark(&child.key));
        if !self.existed || (is_emptied && !before.existed) {
            return Ok(None);
        }
        let text = match &before.blank {
            Some(blank) if is_emptied => blank,
            _ => &text,
        };
        Ok(Some(self.file.encoding.encode(text)))
    }

    /// Removes each entry of ours for which `unwanted` is true. It gets the file, the entry, and our earlier entries.
    fn remove_where(
        &self,
        before: &Before,
        unwanted: impl Fn(&Node, &Handler, &[Handler]) -> bool,
    ) -> Result<String> {
        let mut text = self.file.text.clone();
        loop {
            let root = json::parse(&text)?;
            let ours = entries::ours(&root);
            let Some(index) = (0..ours.len()).rfind(|index| unwanted(&root, &ours[*index], &ours[..*index]))
            else {
                return Ok(text);
            };
            let handler = &ours[index];
            // Codex approves a hook in its place, so an empty group stays where others would move up.
            let is_later = |other: &Handler| other.event == handler.event && other.group > handler.group;
            let holds_a_place = agent::of(self.agent).approves_hooks_by_position()
                && hooks_file::handlers(&root).iter().any(is_later);
            let unwanted =
                if holds_a_place { handler.pointer() } else { outermost_of_ours(&root, handler, before) };
            text = json::patch(&text, &[Edit::Remove(unwanted)])?;
        }
    }
}

/// Adds the entry, or brings the handler that is in its place up to date.
fn put(text: String, entry: &Entry, handler: &Value) -> Result<String> {
    let root = json::parse(&text)?;
    let edit = match entries::ours(&root).iter().find(|old| entry.is_place_of(&root, old)) {
        Some(old) if old.node.to_value() == *handler => return Ok(text),
        Some(old) => Edit::Replace(old.pointer(), handler.clone()),
        None => hooks_file::add_group(&root, entry.event.name(), entry.group(handler))?,
    };
    json::patch(&text, &[edit])
}

/// What to remove for a handler: the handler itself, or the outermost container that exists only to hold it.
/// Its pointer is `hooks`, the event, the group's index, `hooks` and the handler's index.
fn outermost_of_ours(root: &Node, handler: &Handler, before: &Before) -> Pointer {
    let mut path = handler.pointer();
    let children = |depth: usize| root.at(&path[..depth]).map(Node::children).unwrap_or_default();
    // Removing the last of two equal keys would bring the first to life.
    let is_unique =
        |depth: usize| children(depth).iter().filter(|child| child.key == path[depth]).count() == 1;
    let group_goes = children(4).len() == 1
        && children(3).iter().all(|child| child.key == "hooks" || child.key == "matcher")
        && is_unique(3);
    let event_goes = group_goes
        && children(2).len() == 1
        && is_unique(1)
        && !before.events.iter().any(|event| event == handler.event);
    let hooks_go = event_goes && children(1).len() == 1 && is_unique(0) && !before.had_hooks;
    if hooks_go {
        path.truncate(1);
    } else if event_goes {
        path.truncate(2);
    } else if group_goes {
        path.truncate(3);
    }
    path
}

#[cfg(test)]
mod tests;
