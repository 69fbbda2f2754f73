//! Finds everything in a file that was meant as a hook, however it is misplaced.

use std::ops::Range;

use super::events::{self, EventSpec};
use super::report::{Hook, Recent, Verdict, below};
use super::source::Source;
use crate::support::json::{Node, Pointer};
use crate::support::text::is_listed;

/// These keys hold remarks or other settings, and no hooks.
const NOT_HOOKS: &str = "matcher mcpServers description comment $comment $schema version note";

#[derive(Debug)]
pub struct Sighting {
    pub hook: Hook,
    /// The path of the key that names the event.
    pub event_pointer: Pointer,
    /// The name of a later duplicate that hides it, and where that stands.
    pub hidden_by: Option<(String, Range<usize>)>,
}

#[derive(Clone, Default)]
struct Trail {
    pointer: Pointer,
    event: Option<(&'static EventSpec, Pointer)>,
    matcher: String,
    hidden_by: Option<(String, Range<usize>)>,
}

impl Trail {
    fn is_in_hooks(&self) -> bool {
        self.pointer.first().is_some_and(|key| key == "hooks")
    }

    /// Elsewhere than in `hooks`, a word such as `notifications` has other meanings.
    fn event_meant_by(&self, name: &str) -> Option<&'static EventSpec> {
        if self.is_in_hooks() {
            events::meant_by(name)
        } else {
            events::named(name).or_else(|| events::stop_meant_by(name))
        }
    }

    fn is_handler(&self, node: &Node) -> bool {
        let is_element = self.pointer.last().is_some_and(|key| key.parse::<usize>().is_ok());
        let is_in_place = self.is_in_hooks() && is_element && self.event.is_some();
        if node.as_str().is_some() {
            return self.is_in_hooks()
                && (self.event.is_some() || self.pointer.len() == 2 + usize::from(is_element));
        }
        let has_action = ["command", "type"].iter().any(|key| node.get(key).is_some());
        let is_flat = node.children().iter().all(|child| child.value.children().is_empty());
        node.members().is_some() && node.get("hooks").is_none() && (has_action || (is_in_place && is_flat))
    }
}

pub fn find(source: &Source) -> Vec<Sighting> {
    let mut found = Vec::new();
    source.root.iter().for_each(|root| walk(source, root, Trail::default(), &mut found));
    found
}

fn walk(source: &Source, node: &Node, mut trail: Trail, found: &mut Vec<Sighting>) {
    // Other tools' formats name the event in a value.
    if trail.event.is_none() && trail.is_in_hooks() {
        let named =
            ["event", "type", "name"].iter().find_map(|key| events::meant_by(node.get(key)?.as_str()?));
        trail.event = named.map(|event| (event, trail.pointer.clone()));
    }
    if trail.pointer.len() == 3
        && let Some(matcher) = node.get("matcher").and_then(Node::as_str)
    {
        matcher.clone_into(&mut trail.matcher);
    }
    let unknown =
        trail.pointer.get(..2).filter(|keys| keys[0] == "hooks").map(|keys| (events::UNKNOWN, keys.to_vec()));
    if trail.is_handler(node)
        && let Some((event, event_pointer)) = trail.event.clone().or(unknown)
    {
        let hook = Hook {
            event,
            matcher: trail.matcher,
            owner: source.file.owner.clone(),
            source: None,
            location: source.locate(node.get("command").unwrap_or(node).span.clone()),
            pointer: trail.pointer,
            node: node.clone(),
            unloaded_by: Vec::new(),
            stopped_by: Vec::new(),
            once_started: Verdict::Runs,
            recent: Recent::default(),
            run: None,
        };
        return found.push(Sighting { hook, event_pointer, hidden_by: trail.hidden_by });
    }
    for child in node.children() {
        let is_parked =
            child.key.starts_with(['_', '/', '#']) || child.key.to_lowercase().contains("disabled");
        let is_label = trail.event.is_some()
            && node.members().is_some()
            && child.key != "hooks"
            && child.value.children().is_empty();
        if is_parked || is_label || is_listed(NOT_HOOKS, &child.key) {
            continue;
        }
        let pointer = below(&trail.pointer, &child.key);
        let event =
            trail.event.clone().or_else(|| Some((trail.event_meant_by(&child.key)?, pointer.clone())));
        let later = if node.members().is_some() && node.hides(child) { node.child(&child.key) } else { None };
        let hidden_by =
            trail.hidden_by.clone().or(later.map(|later| (later.key.clone(), later.key_span.clone())));
        let deeper = Trail { pointer, event, matcher: trail.matcher.clone(), hidden_by };
        walk(source, &child.value, deeper, found);
    }
}
