//! Adds our entries to a settings text and removes them, leaving every other byte.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::claude::entries;
use crate::claude::settings::Handler;
use crate::diagnostic::{Location, SourceError};
use crate::json::{self, Edit, JsonFile, Node, Pointer};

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
    file: JsonFile,
    root: Node,
    existed: bool,
}

impl Settings {
    /// `bytes` is `None` for a file that doesn't exist yet.
    pub fn parse(path: &Path, bytes: Option<&[u8]>) -> Result<Self, SourceError> {
        let file = JsonFile::decode(bytes.unwrap_or_default());
        let error =
            |span, message| SourceError { location: Location::in_json(path, &file.text, span), message };
        let root = file.parse_for_editing().map_err(|it| error(it.offset..it.offset, it.message))?;
        let wrong = |node: &Node, name: &str, wanted: &str| {
            error(node.span.clone(), format!("{name} must be {wanted}, but it is {}", node.type_name()))
        };
        root.members().ok_or_else(|| wrong(&root, "the file's content", "an object"))?;
        if let Some(hooks) = root.get("hooks") {
            hooks.members().ok_or_else(|| wrong(hooks, "`hooks`", "an object"))?;
            for (name, event) in
                entries::ENTRIES.iter().filter_map(|(it, _)| Some((it.name(), hooks.get(it.name())?)))
            {
                event.elements().ok_or_else(|| wrong(event, &format!("`hooks.{name}`"), "a list"))?;
            }
        }
        Ok(Self { file, root, existed: bytes.is_some() })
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
            node.children().iter().filter(|it| node.hides(it)).map(|it| it.key.clone()).collect()
        };
        let top: Vec<String> = hidden(&self.root);
        top.into_iter()
            .filter(|key| key == "hooks")
            .chain(self.root.get("hooks").into_iter().flat_map(hidden))
            .collect()
    }

    /// The file with exactly these entries of ours, by event.
    pub fn with_entries(&self, wanted: &[(&str, Value)], before: &Before) -> Result<Vec<u8>> {
        let is_surplus = |handler: &Handler, earlier: &[Handler]| {
            earlier.iter().any(|it| it.event == handler.event)
                || wanted.iter().all(|(event, _)| *event != handler.event)
        };
        let mut text = remove_where(self.file.text.clone(), before, is_surplus)?;
        for (event, handler) in wanted {
            let root = json::parse(&text)?;
            let group = json!({"hooks": [handler]});
            let edit = match (entries::ours(&root).iter().find(|it| it.event == *event), root.get("hooks")) {
                (Some(old), _) if old.node.to_value() == *handler => continue,
                (Some(old), _) => Edit::Replace(old.pointer(), handler.clone()),
                (None, None) => Edit::Add(pointer(&["hooks"]), json!({*event: [group]})),
                (None, Some(hooks)) if hooks.get(event).is_none() => {
                    Edit::Add(pointer(&["hooks", event]), json!([group]))
                }
                (None, Some(_)) => Edit::Add(pointer(&["hooks", event, "-"]), group),
            };
            text = json::patch(&text, &[edit])?;
        }
        Ok(self.file.encoding.encode(&text))
    }

    /// The file without our entries. `None` when nothing is left of a file that the install made.
    pub fn without_entries(&self, before: &Before) -> Result<Option<Vec<u8>>> {
        let text = remove_where(self.file.text.clone(), before, |_, _| true)?;
        let is_emptied = self.has_entries() && json::parse(&text)?.children().is_empty();
        if !self.existed || (is_emptied && !before.existed) {
            return Ok(None);
        }
        Ok(Some(self.file.encoding.encode(before.blank.as_ref().filter(|_| is_emptied).unwrap_or(&text))))
    }
}

fn pointer(keys: &[&str]) -> Pointer {
    keys.iter().map(|key| (*key).to_owned()).collect()
}

/// `unwanted` sees each entry of ours with those before it.
fn remove_where(
    mut text: String,
    before: &Before,
    unwanted: impl Fn(&Handler, &[Handler]) -> bool,
) -> Result<String> {
    loop {
        let root = json::parse(&text)?;
        let ours = entries::ours(&root);
        let Some(index) = (0..ours.len()).rfind(|index| unwanted(&ours[*index], &ours[..*index])) else {
            return Ok(text);
        };
        text = json::patch(&text, &[Edit::Remove(outermost_of_ours(&root, &ours[index], before))])?;
    }
}

/// The handler, or the outermost container that is there for its sake alone.
fn outermost_of_ours(root: &Node, handler: &Handler, before: &Before) -> Pointer {
    let mut path = handler.pointer();
    let children = |depth: usize| root.at(&path[..depth]).map(Node::children).unwrap_or_default();
    // Removing the last of two equal keys would bring the first to life.
    let is_unique =
        |depth: usize| children(depth).iter().filter(|child| child.key == path[depth]).count() == 1;
    let group_goes = children(4).len() == 1
        && children(3).iter().all(|it| it.key == "hooks" || it.key == "matcher")
        && is_unique(3);
    let event_goes = group_goes
        && children(2).len() == 1
        && is_unique(1)
        && !before.events.iter().any(|it| it == handler.event);
    let hooks_go = event_goes && children(1).len() == 1 && is_unique(0) && !before.had_hooks;
    let depth =
        [(hooks_go, 1), (event_goes, 2), (group_goes, 3)].into_iter().find(|it| it.0).map_or(5, |it| it.1);
    path.truncate(depth);
    path
}

#[cfg(test)]
mod tests;
