//! Whether the client loads a file, and each Stop hook in it.

use serde_json::json;

use super::repair;
use super::report::{Finding, Hook, Repair, Report, Source, below};
use super::rules;
use super::schema::{self, LAST_STRICT};
use super::sightings::{self, Sighting};
use crate::claude::client::Version;
use crate::claude::places::Owner;
use crate::json::{Edit, Node, Pointer};

/// A malformed hook of these events drops the file on every client.
const GATES: [&str; 2] = ["PreToolUse", "PermissionRequest"];

/// Adds the file's hooks to the report. Returns whether the client reads the file.
pub fn examine(source: &Source, version: Version, report: &mut Report) -> bool {
    let first = report.hooks.len();
    for sighting in sightings::find(source) {
        let unloaded_by =
            entry_faults(source, &sighting, version).into_iter().map(|it| report.add(it)).collect();
        report.hooks.push(Hook { unloaded_by, ..sighting.hook });
    }
    let faults = file_faults(source, version, &report.hooks[first..]);
    let is_read = faults.is_empty();
    for fault in faults {
        // What can't be parsed at all may hold any hook.
        if source.root.is_none() && (source.text.is_empty() || source.text.replace('\0', "").contains("Stop"))
        {
            report.add(fault);
        } else {
            report.unload(fault, |hook| hook.location.file == source.file.path);
        }
    }
    is_read
}

fn file_faults(source: &Source, version: Version, hooks: &[Hook]) -> Vec<Finding> {
    let mut faults = match source.file.content.as_ref().map(|content| (content, content.parse())) {
        Err(why) => return vec![Finding::new(rules::UNREADABLE_FILE, Some(&source.file.path), why)],
        Ok((content, Err(error))) => {
            let finding = source.fault(rules::INVALID_JSON, error.offset..error.offset, error.message);
            vec![finding.repaired_by(repair::syntax(content).map(|_| Repair::Syntax))]
        }
        Ok(_) => Vec::new(),
    };
    let Some(root) = &source.root else { return faults };
    if root.members().is_none() {
        let message = format!("the file must hold an object, but it holds {}", root.type_name());
        return vec![source.fault(rules::INVALID_JSON, root.span.clone(), message)];
    }
    // The client reads what it can of managed settings, and a plugin's file has no settings.
    if !matches!(source.file.owner, Owner::Scope(_)) {
        return faults;
    }
    faults
        .extend(schema::settings(root).into_iter().map(|flaw| flaw.finding(source, rules::INVALID_SETTING)));
    for gate in GATES.iter().filter_map(|name| root.child(name)).filter(|it| !it.value.children().is_empty())
    {
        let message = format!("`{}` stands outside `hooks`", gate.key);
        let finding = source.fault(rules::INVALID_OTHER_HOOK, gate.key_span.clone(), message);
        faults.extend((version > LAST_STRICT).then(|| finding.repaired_by(move_into_hooks(root, &gate.key))));
    }
    let events = root
        .get("hooks")
        .into_iter()
        .flat_map(|it| it.members().unwrap_or_default().iter().filter(|event| !it.hides(event)));
    for event in events {
        let pointer = vec!["hooks".to_owned(), event.key.clone()];
        let is_gate = GATES.contains(&event.key.as_str());
        let is_known =
            schema::is_event(&event.key) && (version >= Version(2, 1, 49) || event.key != "ConfigChange");
        let drops_unless_a_list = if is_known {
            version <= Version::OLDEST_SUPPORTED
                || (is_gate && version > LAST_STRICT && event.value.type_name() != "null")
        } else {
            version < Version::OLDEST_SUPPORTED
        };
        let fault = |message| source.fault(rules::INVALID_OTHER_HOOK, event.key_span.clone(), message);
        match event.value.elements() {
            Some(groups) if is_known && (is_gate || version <= LAST_STRICT) => {
                let flaws =
                    groups.iter().flat_map(|group| schema::group(&group.value, &below(&pointer, &group.key)));
                let rule = if hooks.iter().any(|it| it.event == event.key) {
                    rules::INVALID_ENTRY
                } else {
                    rules::INVALID_OTHER_HOOK
                };
                faults.extend(flaws.map(|flaw| flaw.finding(source, rule)));
            }
            None if is_known && drops_unless_a_list => {
                faults.push(fault(format!("`{}` must be a list", event.key)));
            }
            _ if !is_known && drops_unless_a_list => {
                faults.push(fault(format!("this client doesn't know `{}`", event.key)));
            }
            _ => {}
        }
    }
    faults
}

/// Why the client skips this hook, even when it reads the file.
fn entry_faults(source: &Source, sighting: &Sighting, version: Version) -> Vec<Finding> {
    let Sighting { hook, event_pointer, hidden_by } = sighting;
    let Some(root) = &source.root else { return Vec::new() };
    let at = |rule, pointer: &[String], message: String| {
        source.fault(rule, source.span_of(pointer).unwrap_or(0..0), message)
    };
    let edit = |edit| Some(Repair::Edits(vec![edit]));
    if let Some((key, span)) = hidden_by {
        let message =
            format!("this `{key}` replaces the one that holds the hook on line {}", hook.location.line);
        return vec![source.fault(rules::DUPLICATE_KEY, span.clone(), message)];
    }
    let (name, hooks) = match (event_pointer.as_slice(), root.get("hooks")) {
        ([top, ..], Some(hooks)) if top == "hooks" && hooks.members().is_none() => {
            return vec![at(
                rules::HOOKS_NOT_AN_OBJECT,
                &event_pointer[..1],
                format!("`hooks` is {}", hooks.type_name()),
            )];
        }
        ([top, name], Some(hooks)) if top == "hooks" => (name, hooks),
        (path, _) => {
            let finding = at(rules::OUTSIDE_HOOKS, path, format!("the hook stands at `{}`", path.join(".")));
            return vec![
                finding.repaired_by(move_into_hooks(root, hook.event).filter(|_| path == [hook.event])),
            ];
        }
    };
    if name != hook.event {
        let rename = Edit::Rename(event_pointer.clone(), hook.event.into());
        let is_sure = hooks.get(hook.event).is_none() && name.eq_ignore_ascii_case(hook.event);
        let finding = at(
            rules::UNKNOWN_EVENT,
            event_pointer,
            format!("`{name}` is no event; did you mean `{}`?", hook.event),
        );
        return vec![finding.repaired_by(edit(rename).filter(|_| is_sure))];
    }
    let Some(groups) = hooks.get(name) else { return Vec::new() };
    if groups.elements().is_none() {
        let wrap = groups
            .members()
            .and_then(|_| edit(Edit::Replace(event_pointer.clone(), json!([groups.to_value()]))));
        return vec![
            at(rules::INVALID_ENTRY, event_pointer, format!("`{name}` must be a list")).repaired_by(wrap),
        ];
    }
    let group_pointer: Pointer = hook.pointer.iter().take(3).cloned().collect();
    let mut flaws =
        root.at(&group_pointer).map(|group| schema::group(group, &group_pointer)).unwrap_or_default();
    // Another handler's fault in the same group is that one's own.
    flaws.retain(|flaw| flaw.pointer.len() < 5 || hook.pointer.starts_with(&flaw.pointer[..5]));
    let mut faults: Vec<_> =
        flaws.into_iter().map(|flaw| flaw.finding(source, rules::INVALID_ENTRY)).collect();
    if hook.node.get("if").and_then(Node::as_str).is_some_and(|it| !it.is_empty())
        && version >= Version::OLDEST_SUPPORTED
    {
        faults.push(at(
            rules::IF_ON_STOP,
            &below(&hook.pointer, "if"),
            format!("a {name} hook has an `if` filter"),
        ));
    }
    faults
}

/// For an event at the top level, when `hooks` has none of that name.
fn move_into_hooks(root: &Node, event: &str) -> Option<Repair> {
    let (value, hooks) = (root.get(event)?.to_value(), vec!["hooks".to_owned()]);
    let add = match root.get("hooks") {
        None => Edit::Add(hooks, json!({event: value})),
        Some(old) if old.members().is_some() && old.get(event).is_none() => {
            Edit::Add(below(&hooks, event), value)
        }
        Some(_) => return None,
    };
    Some(Repair::Edits(vec![add, Edit::Remove(vec![event.to_owned()])]))
}

/// With no Stop hook at all, one for an event that sounds like it was probably meant as one.
pub fn wrong_event(source: &Source, report: &mut Report) {
    let handlers = source.root.iter().flat_map(crate::claude::settings::handlers);
    for handler in handlers.filter(|_| matches!(source.file.owner, Owner::Scope(_))) {
        let names_stop = handler.command().is_some_and(|command| {
            command.split(|c: char| !c.is_alphabetic()).any(|it| it.eq_ignore_ascii_case("stop"))
        });
        if names_stop || handler.event.contains("Stop") {
            let span = source.span_of(&handler.pointer()[..2]).unwrap_or(0..0);
            let message = format!("there is a {} hook, but no Stop hook", handler.event);
            report.add(source.fault(rules::WRONG_EVENT, span, message));
        }
    }
}
