//! Adds our entries to a settings text and removes them, leaving every other byte.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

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
        Ok(Self { agent, existed: bytes.is_some(), ..Self::parse(path, Some(start))? })
    }

    /// Claude Code's.
    pub fn parse(path: &Path, bytes: Option<&[u8]>) -> Result<Self, SourceError> {
        let file = JsonFile::decode(bytes.unwrap_or_default());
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
            for (name, event) in entries::ALWAYS
                .iter()
                .filter_map(|entry| Some((entry.event.name(), hooks.get(entry.event.name())?)))
            {
                event.elements().ok_or_else(|| wrong(event, &format!("`hooks.{name}`"), "a list"))?;
            }
        }
        Ok(Self { agent: AgentId::Claude, file, root, existed: bytes.is_some() })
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

    /// The keys on the way to our entries that stand twice.
    pub fn duplicate_keys(&self) -> Vec<String> {
        let hidden = |node: &Node| {
            node.children().iter().filter(|child| node.hides(child)).map(|child| child.key.clone()).collect()
        };
        let top: Vec<String> = hidden(&self.root);
        top.into_iter()
            .filter(|key| key == "hooks")
            .chain(self.root.get("hooks").into_iter().flat_map(hidden))
            .collect()
    }

    pub fn has_entry(&self, entry: &Entry) -> bool {
        entries::ours(&self.root).iter().any(|handler| entry.is_place_of(&self.root, handler))
    }

    /// Notes whether the entry's event has a list of the user's, for an entry that may come long after the install.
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
    pub fn with_entry(&self, entry: &Entry, handler: &Value, before: &Before) -> Result<Vec<u8>> {
        Ok(self.file.encoding.encode(&put(self.text_without(entry, before)?, entry, handler)?))
    }

    pub fn without_entry(&self, entry: &Entry, before: &Before) -> Result<Vec<u8>> {
        Ok(self.file.encoding.encode(&self.text_without(entry, before)?))
    }

    fn text_without(&self, entry: &Entry, before: &Before) -> Result<String> {
        self.remove_where(before, |root, handler, _| entry.is_place_of(root, handler))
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

    /// `unwanted` sees the file, and each entry of ours with those before it.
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

fn put(text: String, entry: &Entry, handler: &Value) -> Result<String> {
    let (root, event, group) = (json::parse(&text)?, entry.event.name(), entry.group(handler));
    let ours = entries::ours(&root);
    let hooks = root.get("hooks");
    let edit =
        match (ours.iter().find(|old| entry.is_place_of(&root, old)), hooks.map(|hooks| hooks.get(event))) {
            (Some(old), _) if old.node.to_value() == *handler => return Ok(text),
            (Some(old), _) => Edit::Replace(old.pointer(), handler.clone()),
            (None, None) => Edit::Add(pointer(&["hooks"]), json!({event: [group]})),
            (None, Some(None)) => Edit::Add(pointer(&["hooks", event]), json!([group])),
            (None, Some(Some(list))) => {
                ensure!(
                    list.elements().is_some(),
                    "`hooks.{event}` must be a list, but it is {}",
                    list.type_name()
                );
                Edit::Add(pointer(&["hooks", event, "-"]), group)
            }
        };
    json::patch(&text, &[edit])
}

fn pointer(keys: &[&str]) -> Pointer {
    keys.iter().map(|key| (*key).to_owned()).collect()
}

/// The handler, or the outermost container that is there for its sake alone.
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
    let depth = [(hooks_go, 1), (event_goes, 2), (group_goes, 3)]
        .into_iter()
        .find(|step| step.0)
        .map_or(5, |step| step.1);
    path.truncate(depth);
    path
}

#[cfg(test)]
mod tests;
