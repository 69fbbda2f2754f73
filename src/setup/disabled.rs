//! Takes hooks out of a settings file, and puts them back.
//!
//! A record in the state folder keeps the file's text with the disabled hooks still in it. So while nothing
//! else changes, they come back byte for byte, in any order. The record is written before a hook is taken out
//! and updated after it is put back, so a kill in between loses nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent::hooks_file::{self, Handler};
use crate::setup::transaction::{Change, Kind, Plan};
use crate::support::diagnostic::{Location, SourceError};
use crate::support::json::{self, Edit, Encoding, JsonFile, Node, Pointer};
use crate::support::store;
use crate::support::sys::{Env, fs};

const VERSION: u32 = 1;
/// The fields that say what a hook does, and for which calls.
const IDENTITY: [&str; 8] = ["type", "command", "args", "url", "prompt", "server", "tool", "if"];

/// The disabled hooks of one settings file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub file: PathBuf,
    /// The file's text with all its hooks.
    pub whole: String,
    /// Where each disabled hook stands in `whole`, by its id.
    pub hooks: BTreeMap<String, Pointer>,
}

/// The record of every settings file. One that can't be read is an error, since it holds the user's hooks.
pub fn records(env: &Env) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for path in fs::list_with_extension(&folder(env), "json") {
        let stored = Record::parse(&path, &fs_err::read(&path)?)?;
        // While the settings file is broken, the hooks still count as disabled.
        records.push(Editor::open(env, &stored.file).map_or(stored, |editor| editor.record));
    }
    // A project that was deleted is not brought back for its hooks.
    let has_its_project = |record: &Record| record.file.ancestors().nth(2).is_none_or(Path::exists);
    records.retain(|record| !record.hooks.is_empty() && has_its_project(record));
    Ok(records)
}

/// `handler` must come from the file as it is now, because its place in the text tells it from identical hooks.
pub fn plan_disable(env: &Env, file: &Path, id: &str, handler: &Node) -> Result<Plan> {
    let mut editor = Editor::open(env, file)?;
    let (now, whole) = (json::parse(&editor.record.text()?)?, json::parse(&editor.record.whole)?);
    let mut enabled = hooks_file::handlers(&whole);
    enabled.retain(|other| !editor.record.holds(other));
    let mut pairs = hooks_file::handlers(&now).into_iter().zip(enabled);
    let Some((_, place)) = pairs.find(|(other, _)| other.node == handler) else {
        bail!(
            "the client doesn't see this hook in {}. Either it is misplaced or the file has just changed; run `stopguard doctor` for details",
            env.short(file)
        );
    };
    let earlier = editor.record.hooks.insert(id.to_owned(), place.pointer());
    ensure!(earlier.is_none(), "the hook is already disabled");
    let (record, settings) = editor.changes()?;
    Ok(Plan { changes: vec![record, settings], ..Plan::default() })
}

/// Without an id, it enables all hooks of the file.
pub fn plan_enable(env: &Env, file: &Path, id: Option<&str>) -> Result<Plan> {
    let mut editor = Editor::open(env, file)?;
    editor.record.hooks.retain(|other, _| id.is_some_and(|id| id != other));
    let (record, settings) = editor.changes()?;
    Ok(Plan { changes: vec![settings, record], ..Plan::default() })
}

fn folder(env: &Env) -> PathBuf {
    env.state_dir.join("disabled-hooks")
}

/// A settings file and its record, which is brought up to date with what others have changed in the file.
struct Editor {
    settings: Change,
    encoding: Encoding,
    stored: Change,
    record: Record,
}

impl Editor {
    fn open(env: &Env, file: &Path) -> Result<Self> {
        let settings = Change::of(file.to_owned(), Kind::Settings)?;
        let stored = Change::of(folder(env).join(format!("{}.json", store::path_name(file))), Kind::Receipt)?;
        let content = JsonFile::decode(settings.before.as_deref().unwrap_or_default());
        content.parse_for_editing().map_err(|error| SourceError {
            location: Location::in_json(file, &content.text, error.offset..error.offset),
            message: error.message,
        })?;
        let mut record =
            Record { version: VERSION, file: file.to_owned(), whole: content.text, hooks: BTreeMap::new() };
        if let Some(bytes) = &stored.before {
            let earlier = Record::parse(&stored.path, bytes)?;
            if earlier.text()? == record.whole {
                record = earlier;
            } else {
                record
                    .take_over(&earlier)
                    .with_context(|| format!("a disabled hook no longer fits into {}", file.display()))?;
            }
        }
        Ok(Self { settings, encoding: content.encoding, stored, record })
    }

    /// The change to the record, and the change to the settings.
    fn changes(self) -> Result<(Change, Change)> {
        let text = self.encoding.encode(&self.record.text()?);
        let record =
            if self.record.hooks.is_empty() { None } else { Some(serde_json::to_vec_pretty(&self.record)?) };
        let is_too_large = record.as_ref().is_some_and(|record| record.len() as u64 > json::SIZE_LIMIT);
        ensure!(!is_too_large, "{} is too large to keep a copy of", self.record.file.display());
        Ok((self.stored.to(record), self.settings.to(Some(text))))
    }
}

impl Record {
    fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let record: Self = serde_json::from_slice(bytes)
            .with_context(|| format!("{} holds disabled hooks, but can't be read", path.display()))?;
        ensure!(record.version == VERSION, "{} holds hooks that a newer stopguard disabled", path.display());
        Ok(record)
    }

    fn holds(&self, handler: &Handler) -> bool {
        self.hooks.values().any(|pointer| *pointer == handler.pointer())
    }

    /// The file's text without the disabled hooks. A group or an event that has no other hook goes with them.
    fn text(&self) -> Result<String> {
        let whole = json::parse(&self.whole)?;
        let mut text = self.whole.clone();
        // Remove from the end, so that the other pointers stay valid.
        for handler in hooks_file::handlers(&whole).iter().rev().filter(|handler| self.holds(handler)) {
            let (root, mut pointer) = (json::parse(&text)?, handler.pointer());
            let children = |depth: usize| root.at(&pointer[..depth]).map(Node::children).unwrap_or_default();
            // Removing the last of two equal keys would bring the first to life.
            let is_event_unique = children(1).iter().filter(|event| event.key == handler.event).count() == 1;
            if children(4).len() == 1 {
                pointer.truncate(if children(2).len() == 1 && is_event_unique { 2 } else { 3 });
            }
            text = json::patch(&text, &[Edit::Remove(pointer)])?;
        }
        Ok(text)
    }

    /// Adds the hooks of an earlier record to a text that has changed since, unless they are back in it.
    fn take_over(&mut self, earlier: &Self) -> Result<()> {
        let old = json::parse(&earlier.whole)?;
        for (id, pointer) in &earlier.hooks {
            let group = pointer.get(..3).and_then(|group| old.at(group));
            let (group, handler) = group.zip(old.at(pointer)).context("its record is damaged")?;
            let (event, handler) = (pointer[1].as_str(), handler.to_value());
            let copies = |root: &Node| {
                let mut copies = siblings(root, event, group);
                // A hook that came back with another timeout is still the same hook.
                copies.retain(|(_, other)| IDENTITY.iter().all(|key| other[key] == handler[key]));
                copies
            };
            let before = json::parse(&self.whole)?;
            if copies(&before).len() < copies(&old).len() {
                self.whole = json::patch(&self.whole, &[addition(&before, event, group, &handler)?])?;
                let (added, _) = copies(&json::parse(&self.whole)?).pop().context("it could not be added")?;
                self.hooks.insert(id.clone(), added);
            }
        }
        Ok(())
    }
}

/// The handlers of an event that have the same matcher as `group`.
fn siblings(root: &Node, event: &str, group: &Node) -> Vec<(Pointer, Value)> {
    let matcher = |group: &Node| group.get("matcher").map_or(json!(""), Node::to_value);
    let is_sibling = |handler: &Handler| {
        handler.event == event && root.at(&handler.pointer()[..3]).map(matcher) == Some(matcher(group))
    };
    let handlers = hooks_file::handlers(root).into_iter().filter(is_sibling);
    handlers.map(|handler| (handler.pointer(), handler.node.to_value())).collect()
}

/// The edit that appends a handler to the last group with its matcher, or else in a copy of its old group.
fn addition(root: &Node, event: &str, old_group: &Node, handler: &Value) -> Result<Edit> {
    if let Some((mut pointer, _)) = siblings(root, event, old_group).pop() {
        "-".clone_into(&mut pointer[4]);
        return Ok(Edit::Add(pointer, handler.clone()));
    }
    let mut group = old_group.to_value();
    group["hooks"] = json!([handler]);
    hooks_file::add_group(root, event, group)
}
