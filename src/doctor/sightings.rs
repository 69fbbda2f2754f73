//! Finds everything in a file that was meant as a Stop or `SubagentStop` hook, however it is misplaced.

use std::ops::Range;

use super::report::{Hook, Source, Verdict, below};
use crate::json::{Node, Pointer};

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
    event: Option<(&'static str, Pointer)>,
    hidden_by: Option<(String, Range<usize>)>,
}

pub fn find(source: &Source) -> Vec<Sighting> {
    let mut found = Vec::new();
    source.root.iter().for_each(|root| walk(source, root, Trail::default(), &mut found));
    found
}

fn walk(source: &Source, node: &Node, mut trail: Trail, found: &mut Vec<Sighting>) {
    // Other tools' formats name the event in a value.
    let named = ["event", "type", "name"].iter().find_map(|key| event_meant_by(node.get(key)?.as_str()?));
    let is_in_hooks = trail.pointer.first().is_some_and(|key| key == "hooks");
    trail.event = trail.event.or(named.filter(|_| is_in_hooks).map(|event| (event, trail.pointer.clone())));

    let is_handler =
        node.get("hooks").is_none() && ["command", "type"].iter().any(|key| node.get(key).is_some());
    let is_bare_command = is_in_hooks && node.as_str().is_some();
    if let Some((event, event_pointer)) = trail.event.clone().filter(|_| is_handler || is_bare_command) {
        let hook = Hook {
            event,
            owner: source.file.owner.clone(),
            location: source.locate(node.get("command").unwrap_or(node).span.clone()),
            pointer: trail.pointer,
            node: node.clone(),
            unloaded_by: Vec::new(),
            stopped_by: Vec::new(),
            once_started: Verdict::Runs,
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
        if is_parked || is_label || child.key == "matcher" || child.key == "mcpServers" {
            continue;
        }
        let pointer = below(&trail.pointer, &child.key);
        let event = trail.event.clone().or_else(|| Some((event_meant_by(&child.key)?, pointer.clone())));
        let later = node.members().and_then(|_| node.child(&child.key)).filter(|_| node.hides(child));
        let hidden_by = trail.hidden_by.clone().or(later.map(|it| (it.key.clone(), it.key_span.clone())));
        walk(source, &child.value, Trail { pointer, event, hidden_by }, found);
    }
}

fn event_meant_by(name: &str) -> Option<&'static str> {
    let letters: String = name.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
    let core = letters.trim_start_matches("on").trim_start_matches("post").trim_start_matches("pre");
    let core = core.trim_end_matches('s').trim_end_matches("hook").trim_end_matches("event");
    let is_slip_for =
        |event: &str| core.starts_with('s') && strsim::osa_distance(core, event) <= 1 && core != "step";
    if is_slip_for("stop") || matches!(core, "stopped" | "agentstop" | "sessionstop") {
        return Some("Stop");
    }
    is_slip_for("subagentstop").then_some("SubagentStop")
}
