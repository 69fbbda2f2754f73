//! Whether the client loads a file, and each hook in it.

use serde_json::json;

use super::schema::LAST_STRICT;
use super::{Level, matcher, schema};
use crate::agent::claude::client::Version;
use crate::agent::claude::places::Owner;
use crate::doctor::report::{Finding, Hook, Repair, Report, below};
use crate::doctor::sightings::Sighting;
use crate::doctor::source::{Extent, Source};
use crate::doctor::{Setup, events, repair, sightings};
use crate::support::json::{Edit, Node, Pointer};

rules! {
    ["The client drops the file or the entry"]
    UNREADABLE_FILE "unreadable-file" Error
        "A settings file is a dangling link, a folder, too large or not readable, or a plugin's manifest names a missing file."
        "the client loads nothing from it, and doesn't say so"
        "restore the file, or point the link at its new place";
    INVALID_JSON "invalid-json" Error
        "A settings file has comments, a trailing comma, smart quotes, no-break spaces or an encoding that the client can't read, or is not an object. For front matter: its `hooks` are not valid YAML."
        "the client drops the whole file"
        "make it plain JSON in UTF-8";
    INVALID_SETTING "invalid-setting" Error
        "A known setting has a wrong type or value. Null counts as wrong."
        "the client drops the whole file, hooks included"
        "correct the value, or remove the key";
    INVALID_OTHER_HOOK "invalid-other-hook" Error
        "A PreToolUse or PermissionRequest hook is malformed or is outside `hooks`. On 2.1.240 and older, any malformed hook counts."
        "the client drops the whole file"
        "correct that hook";
    DUPLICATE_KEY "duplicate-key" Error
        "A key on the way to the hook appears twice in one object."
        "the client reads only the last of the two"
        "merge the two into one";
    HOOKS_NOT_AN_OBJECT "hooks-not-an-object" Error
        "`hooks` is a list or another value, and not an object keyed by event."
        "the client loads no hook from it"
        "write it as {\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"…\"}]}]}}";
    OUTSIDE_HOOKS "hook-outside-hooks" Error
        "The event is not directly under the top-level `hooks` key."
        "the client ignores it without a word"
        "move it into `hooks`";
    UNKNOWN_EVENT "unknown-event" Error
        "The event's name is misspelled, or newer than the client. Letter case counts."
        "the client skips the entry"
        "use the name of an event, such as `PreToolUse`, `PostToolUse`, `SessionStart` or `Stop`";
    INVALID_ENTRY "invalid-hook-entry" Error
        "The entry has no inner `hooks` list or no `type`, or a mistyped `matcher`, `timeout`, `args`, `async` or `shell`."
        "the client skips the entry"
        "write it as {\"hooks\": [{\"type\": \"command\", \"command\": \"…\", \"timeout\": 60}]}";
    TYPE_UNSUPPORTED "type-unsupported" Error
        "The event doesn't run hooks of this `type`. For example, SessionStart runs no `prompt`, `agent` or `http` hook."
        "the hook never runs"
        "use a `command` hook";
}

/// Adds the hooks of the next source to the report. Returns whether the client reads the file.
pub fn examine(setup: &Setup, source: &Source, report: &mut Report) -> bool {
    let (index, version) = (Some(setup.sources.len()), setup.version);
    let faults = file_faults(source, version);
    for sighting in sightings::find(source).into_iter().filter(|sighting| setup.attends_to(&sighting.hook)) {
        let mut unloaded_by = Vec::new();
        for finding in entry_faults(source, &sighting, version) {
            // A fault that drops the whole file is reported once, below.
            if faults.iter().all(|fault| fault.location != finding.location) {
                let is_fatal = finding.level == Level::Error;
                let finding = report.add(finding);
                if is_fatal {
                    unloaded_by.push(finding);
                }
            }
        }
        report.hooks.push(Hook { source: index, unloaded_by, ..sighting.hook });
    }
    let is_read = faults.is_empty();
    let text = source.text.replace('\0', "");
    // What can't be parsed at all may hold any hook.
    let may_hold_hooks =
        source.root.is_none() && (text.is_empty() || text.contains("Stop") || text.contains("hooks"));
    for fault in faults {
        if may_hold_hooks {
            report.add(fault);
        } else {
            report.unload(fault, |hook| hook.source == index);
        }
    }
    is_read
}

fn file_faults(source: &Source, version: Version) -> Vec<Finding> {
    let content = match &source.file.content {
        Ok(content) => content,
        Err(why) => return vec![Finding::new(UNREADABLE_FILE, Some(&source.file.path), why)],
    };
    let mut faults = Vec::new();
    if let Some(error) = &source.error {
        let is_repairable = source.extent == Extent::Whole && repair::syntax(content).is_some();
        let finding = source.fault(INVALID_JSON, error.offset..error.offset, &error.message);
        faults.push(finding.repaired_by(is_repairable.then_some(Repair::Syntax)));
    }
    let Some(root) = &source.root else { return faults };
    if root.members().is_none() {
        let message = format!("the file must hold an object, but it holds {}", root.type_name());
        return vec![source.fault(INVALID_JSON, root.span.clone(), message)];
    }
    // The client reads what it can of managed settings, and a plugin's file has no settings.
    if !matches!(source.file.owner, Owner::Scope(_)) {
        return faults;
    }
    faults.extend(schema::settings(root).into_iter().map(|flaw| flaw.finding(source, INVALID_SETTING)));
    for gate in events::ALL.iter().filter(|event| event.is_gate() && version > LAST_STRICT) {
        if root.get(gate.name).is_some_and(|groups| !groups.children().is_empty()) {
            let message = format!("`{}` is outside `hooks`", gate.name);
            let finding = source.fault_at(INVALID_OTHER_HOOK, &[gate.name], message);
            faults.push(finding.repaired_by(move_into_hooks(root, gate.name)));
        }
    }
    let Some(hooks) = root.get("hooks") else { return faults };
    for event in hooks.members().unwrap_or_default().iter().filter(|event| !hooks.hides(event)) {
        faults.extend(event_faults(source, &event.key, &event.value, version));
    }
    faults
}

/// The faults in one member of `hooks` because of which the client drops the whole file.
fn event_faults(source: &Source, name: &str, groups: &Node, version: Version) -> Vec<Finding> {
    let pointer = vec!["hooks".to_owned(), name.to_owned()];
    let fault = |message| source.fault_at(INVALID_OTHER_HOOK, &pointer, message);
    let Some(event) = events::named(name).filter(|event| version >= event.since) else {
        let is_fatal = version < Version::OLDEST_SUPPORTED;
        return if is_fatal { vec![fault(format!("this client doesn't know `{name}`"))] } else { Vec::new() };
    };
    let must_be_a_list = version <= Version::OLDEST_SUPPORTED
        || (event.is_gate() && version > LAST_STRICT && groups.type_name() != "null");
    match groups.elements() {
        Some(groups) if event.is_gate() || version <= LAST_STRICT => {
            let rule = if event.is_stop() { INVALID_ENTRY } else { INVALID_OTHER_HOOK };
            let flaws =
                groups.iter().flat_map(|group| schema::group(&group.value, &below(&pointer, &group.key)));
            flaws.map(|flaw| flaw.finding(source, rule)).collect()
        }
        None if must_be_a_list => {
            vec![fault(format!("`{name}` must be a list")).repaired_by(wrap(groups, &pointer))]
        }
        _ => Vec::new(),
    }
}

/// Why the client skips this hook, even when it reads the file.
fn entry_faults(source: &Source, sighting: &Sighting, version: Version) -> Vec<Finding> {
    let Sighting { hook, event_pointer, hidden_by } = sighting;
    let Some(root) = &source.root else { return Vec::new() };
    if let Some((key, span)) = hidden_by {
        let message =
            format!("this `{key}` replaces the one that holds the hook on line {}", hook.location.line);
        return vec![source.fault(DUPLICATE_KEY, span.clone(), message)];
    }
    let (name, hooks) = match (event_pointer.as_slice(), root.get("hooks")) {
        ([top, ..], Some(hooks)) if top == "hooks" && hooks.members().is_none() => {
            let message = format!("`hooks` is {}", hooks.type_name());
            return vec![source.fault_at(HOOKS_NOT_AN_OBJECT, &["hooks"], message)];
        }
        ([top, name], Some(hooks)) if top == "hooks" => (name, hooks),
        (path, _) => {
            let finding =
                source.fault_at(OUTSIDE_HOOKS, path, format!("the hook is at `{}`", path.join(".")));
            let repair =
                if path == [hook.event.name] { move_into_hooks(root, hook.event.name) } else { None };
            return vec![finding.repaired_by(repair)];
        }
    };
    if name != hook.event.name || version < hook.event.since {
        return vec![unknown_event(source, sighting, hooks, version)];
    }
    let Some(groups) = hooks.get(name) else { return Vec::new() };
    if groups.elements().is_none() {
        let finding = source.fault_at(INVALID_ENTRY, event_pointer, format!("`{name}` must be a list"));
        return vec![finding.repaired_by(wrap(groups, event_pointer))];
    }
    let group_pointer: Pointer = hook.pointer.iter().take(3).cloned().collect();
    let mut flaws =
        root.at(&group_pointer).map(|group| schema::group(group, &group_pointer)).unwrap_or_default();
    // Faults in the group's other handlers don't affect this one.
    flaws.retain(|flaw| flaw.pointer.len() < 5 || hook.pointer.starts_with(&flaw.pointer[..5]));
    let mut faults: Vec<_> = flaws.into_iter().map(|flaw| flaw.finding(source, INVALID_ENTRY)).collect();
    if let Some(kind) = hook.text("type").filter(|kind| hook.event.refuses.contains(kind)) {
        let message = format!("{name} runs no `{kind}` hook");
        faults.push(source.fault_at(TYPE_UNSUPPORTED, &below(&hook.pointer, "type"), message));
    }
    faults.extend(matcher::examine(source, hook, version));
    faults
}

fn unknown_event(source: &Source, sighting: &Sighting, hooks: &Node, version: Version) -> Finding {
    let (name, meant) = (&sighting.event_pointer[1], sighting.hook.event);
    let fault = |message| source.fault_at(UNKNOWN_EVENT, &sighting.event_pointer, message);
    if meant == events::UNKNOWN && version > Version::NEWEST_KNOWN && name.starts_with(char::is_uppercase) {
        return fault(format!("`{name}` is not an event, unless it is newer than stopguard"))
            .at_most(Level::Note);
    }
    if meant == events::UNKNOWN || name == meant.name {
        return fault(format!("Claude Code {version} has no event `{name}`"));
    }
    let is_sure = hooks.get(meant.name).is_none() && events::letters(name) == events::letters(meant.name);
    let rename = Edit::Rename(sighting.event_pointer.clone(), meant.name.into());
    fault(format!("`{name}` is not an event; did you mean `{}`?", meant.name))
        .repaired_by(is_sure.then(|| Repair::Edits(vec![rename])))
}

/// For one group that stands in place of a list.
fn wrap(group: &Node, pointer: &Pointer) -> Option<Repair> {
    group.members()?;
    Some(Repair::Edits(vec![Edit::Replace(pointer.clone(), json!([group.to_value()]))]))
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
