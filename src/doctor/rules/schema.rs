//! The types that the client wants of settings, hook entries and hooks' answers.
//!
//! Only what makes it reject something is listed. For any other key the rehearsal finds the fault.

use serde_json::{Value, json};

use crate::agent::claude::client::Version;
use crate::agent::hooks_file::OTHER_HANDLER_TYPES;
use crate::doctor::report::below;
use crate::doctor::source::Flaw;
use crate::support::json::{Edit, Node};
use crate::support::text::is_listed;

/// Up to this version one malformed hook of any event drops the file.
pub const LAST_STRICT: Version = Version(2, 1, 240);

#[derive(Debug, Clone, Copy)]
enum Type {
    Text,
    Flag,
    Number,
    Positive,
    Count,
    List,
    Texts,
    OneOf(&'static str),
    Object(Keys),
    /// `{"type": "command", "command": "…"}`.
    Program,
    /// An object of flags or lists.
    Switches,
}

/// Names, separated by spaces, with their type.
type Keys = &'static [(&'static str, Type)];

const SETTINGS: Keys = &[
    (
        "$schema agent apiKeyHelper autoMemoryDirectory awsAuthRefresh awsCredentialExport language minimumVersion model \
         otelHeadersHelper outputStyle plansDirectory",
        Type::Text,
    ),
    (
        "allowManagedHooksOnly alwaysThinkingEnabled autoCompactEnabled autoMemoryEnabled disableAllHooks \
         enableAllProjectMcpServers fastMode includeCoAuthoredBy includeGitInstructions prefersReducedMotion \
         promptSuggestionEnabled respectGitignore showThinkingSummaries showTurnDuration \
         skipDangerousModePermissionPrompt skipWebFetchPreflight spinnerTipsEnabled syntaxHighlightingDisabled verbose",
        Type::Flag,
    ),
    ("availableModels claudeMdExcludes companyAnnouncements fallbackModel", Type::Texts),
    ("cleanupPeriodDays", Type::Count),
    ("env spinnerVerbs worktree", Type::Object(&[])),
    ("sandbox", Type::Object(&[("enabled", Type::Flag)])),
    ("permissions", Type::Object(PERMISSIONS)),
    ("statusLine fileSuggestion", Type::Program),
    ("enabledPlugins", Type::Switches),
    ("tui", Type::OneOf("default fullscreen")),
    ("defaultShell", Type::OneOf("bash powershell")),
    ("autoUpdatesChannel", Type::OneOf("latest stable rc")),
];
const PERMISSIONS: Keys = &[
    ("allow deny ask", Type::List),
    ("additionalDirectories", Type::Texts),
    ("defaultMode", Type::OneOf("default acceptEdits plan auto dontAsk bypassPermissions manual")),
    ("disableBypassPermissionsMode", Type::OneOf("disable")),
];
const PROGRAM: Keys = &[("type", Type::OneOf("command")), ("command", Type::Text), ("padding", Type::Number)];
const HANDLER: Keys = &[
    ("type", Type::OneOf("command prompt agent http mcp_tool")),
    ("command prompt url if statusMessage", Type::Text),
    ("timeout", Type::Positive),
    ("async asyncRewake once", Type::Flag),
    ("args", Type::Texts),
    ("shell", Type::OneOf("bash powershell")),
];
const ANSWER: Keys = &[
    ("continue suppressOutput", Type::Flag),
    ("reason stopReason systemMessage terminalSequence", Type::Text),
    ("decision", Type::OneOf("block approve")),
    ("hookSpecificOutput", Type::Object(SPECIFIC)),
];
const SPECIFIC: Keys = &[
    ("additionalContext initialUserMessage permissionDecisionReason sessionTitle", Type::Text),
    ("permissionDecision", Type::OneOf("allow deny ask defer")),
    ("updatedInput", Type::Object(&[])),
    ("watchPaths", Type::Texts),
];

/// What is wrong with the JSON that a hook prints.
pub fn answer(root: &Node) -> Vec<Flaw> {
    members(root, &[], ANSWER)
}

pub fn is_answer_field(name: &str) -> bool {
    ANSWER.iter().any(|(names, _)| is_listed(names, name))
}

/// Whether the field belongs in an answer's `hookSpecificOutput`.
pub fn is_specific_field(name: &str) -> bool {
    SPECIFIC.iter().any(|(names, _)| is_listed(names, name))
}

/// What is wrong with the settings other than hooks.
pub fn settings(root: &Node) -> Vec<Flaw> {
    members(root, &[], SETTINGS)
}

/// What is wrong with one group of an event's list, and with its handlers.
pub fn group(group: &Node, pointer: &[String]) -> Vec<Flaw> {
    let flaw =
        |message: &str, edit| vec![Flaw { pointer: pointer.to_vec(), message: message.to_owned(), edit }];
    if group.members().is_none() {
        return flaw(&format!("an entry must be an object, but this is {}", group.type_name()), None);
    }
    let mut flaws = members(group, pointer, &[("matcher", Type::Text), ("hooks", Type::List)]);
    match group.get("hooks") {
        Some(handlers) => {
            let pointer = below(pointer, "hooks");
            let handlers = handlers.elements().unwrap_or_default();
            flaws.extend(
                handlers.iter().flat_map(|child| handler(&child.value, &below(&pointer, &child.key))),
            );
        }
        None if group.get("command").is_some() => {
            let edit = Edit::Replace(pointer.to_vec(), as_group(group.to_value()));
            flaws = flaw("the command must be in an inner `hooks` list", Some(edit));
        }
        None => flaws = flaw("the entry has no `hooks` list", None),
    }
    flaws
}

/// The group that was meant where a handler stands in its place.
fn as_group(mut handler: Value) -> Value {
    match handler.as_object_mut().and_then(|keys| keys.shift_remove("matcher")) {
        Some(matcher) => json!({"matcher": matcher, "hooks": [handler]}),
        None => json!({"hooks": [handler]}),
    }
}

fn handler(handler: &Node, pointer: &[String]) -> Vec<Flaw> {
    let flaw = |message: String, edit| Flaw { pointer: pointer.to_vec(), message, edit };
    if handler.members().is_none() {
        return vec![flaw(format!("a hook must be an object, but this is {}", handler.type_name()), None)];
    }
    let mut flaws = members(handler, pointer, HANDLER);
    let kind = handler.get("type").map(|kind| kind.as_str().unwrap_or_default());
    let needed =
        OTHER_HANDLER_TYPES.iter().find(|(name, _)| Some(*name) == kind).map_or("command", |(_, key)| key);
    if kind.is_none() {
        let edit = handler.get("command").map(|_| Edit::Add(below(pointer, "type"), "command".into()));
        flaws.push(flaw("the hook has no `type`".into(), edit));
    } else if handler.get(needed).is_none() {
        flaws.push(flaw(format!("the hook has no `{needed}`"), None));
    }
    flaws
}

fn members(object: &Node, pointer: &[String], keys: Keys) -> Vec<Flaw> {
    let typed = keys.iter().flat_map(|(names, wanted)| names.split(' ').map(move |name| (name, *wanted)));
    let present = typed.filter_map(|(name, wanted)| Some((name, wanted, object.get(name)?)));
    present.flat_map(|(name, wanted, node)| value(node, &below(pointer, name), name, wanted)).collect()
}

fn value(node: &Node, pointer: &[String], name: &str, wanted: Type) -> Vec<Flaw> {
    let all = |test: fn(&Node) -> bool| node.children().iter().all(|child| test(&child.value));
    let number = node.as_f64();
    let (is_right, description) = match wanted {
        Type::Object(keys) if node.members().is_some() => return members(node, pointer, keys),
        Type::Program if node.get("type").and(node.get("command")).is_some() => {
            return members(node, pointer, PROGRAM);
        }
        Type::Object(_) => (false, "an object"),
        Type::Program => (false, "an object with `type` and `command`"),
        Type::Text => (node.as_str().is_some(), "a string"),
        Type::Flag => (node.as_bool().is_some(), "true or false"),
        Type::Number => (number.is_some(), "a number"),
        Type::Positive => (number.is_some_and(|number| number > 0.0), "a number above 0"),
        Type::Count => {
            (number.is_some_and(|number| number > 0.0 && number.fract() == 0.0), "a whole number above 0")
        }
        Type::List => (node.elements().is_some(), "a list"),
        Type::Texts => {
            (node.elements().is_some() && all(|child| child.as_str().is_some()), "a list of strings")
        }
        Type::Switches => (
            node.members().is_some() && all(|child| child.as_bool().is_some() || child.elements().is_some()),
            "an object of true and false",
        ),
        Type::OneOf(names) => (
            node.as_str().is_some_and(|value| is_listed(names, value)),
            &*format!("\"{}\"", names.replace(' ', "\" or \"")),
        ),
    };
    if is_right {
        return Vec::new();
    }
    let message = format!("`{name}` must be {description}");
    vec![Flaw { pointer: pointer.to_vec(), message, edit: sure_edit(node, pointer, name, wanted) }]
}

/// The correction, where the value can have been meant in one way only.
fn sure_edit(node: &Node, pointer: &[String], name: &str, wanted: Type) -> Option<Edit> {
    let meant: Value = match (wanted, node.to_value()) {
        (_, Value::Null) if !matches!(name, "type" | "command" | "hooks") => {
            return Some(Edit::Remove(pointer.to_vec()));
        }
        (Type::Number | Type::Positive | Type::Count, Value::String(text)) => {
            text.parse::<u32>().ok().filter(|number| *number > 0)?.into()
        }
        // Correcting these would switch the hook off for good.
        (Type::Flag, Value::String(text))
            if text == "true" && ["disableAllHooks", "async"].contains(&name) =>
        {
            return None;
        }
        (Type::Flag, Value::String(text)) => text.parse::<bool>().ok()?.into(),
        (Type::List, handler @ Value::Object(_)) if name == "hooks" => json!([handler]),
        (Type::List, Value::String(text)) if name != "hooks" && !text.contains(',') => json!([text]),
        (Type::Text, Value::Array(names)) if name == "matcher" => {
            names.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join("|").into()
        }
        (Type::OneOf(names), Value::String(text)) => {
            names.split(' ').find(|name| name.eq_ignore_ascii_case(&text))?.into()
        }
        _ => return None,
    };
    Some(Edit::Replace(pointer.to_vec(), meant))
}
