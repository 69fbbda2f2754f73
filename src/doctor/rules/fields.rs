//! Fields that a hook reads from its payload, and that the client never sends.
//!
//! It follows the usual ways to read stdin: `jq` in a shell, and a JSON parser in Python or JavaScript.

use super::Level;
use crate::doctor::code::Code;
use crate::doctor::events::{self, EventSpec};
use crate::doctor::payload;
use crate::doctor::report::Finding;
use crate::parse::command::{self, Invocation};
use crate::parse::shell::{Join, Part, Word};

rules! {
    ["The hook reads a field that isn't there"]
    FIELD_NOT_SENT "field-not-sent" Warning
        "The hook reads a field, such as `user_prompt` or `tool_output`, that the payload of its event doesn't have. This is a note where no other field was clearly meant."
        "the hook gets an empty value"
        "correct the field's name";
}

/// Fields that the client sends, each with the names that people guess for it.
const GUESSES: &[(&str, &str)] = &[
    ("prompt", "user_prompt user_message user_input message input text content"),
    ("tool_response", "tool_output tool_result output result response"),
    ("tool_input", "command file_path input parameters params args arguments tool_args tool_parameters"),
    ("tool_name", "tool name"),
    ("last_assistant_message", "response message assistant_message last_message"),
    ("transcript_path", "transcript messages"),
    ("hook_event_name", "event event_name hook_event hook_type"),
    ("agent_type", "subagent_type agent_name subagent_name"),
    ("session_id", "session"),
    ("cwd", "working_directory project_dir"),
];

/// `registered` are the events at which this code runs.
pub fn examine(code: &Code, registered: &[&'static EventSpec]) -> Vec<Finding> {
    let mut read = read_by_jq(code);
    read.extend(read_by_a_parser(code));
    // The script may add fields of its own.
    read.retain(|name| !code.has(&format!(r#"["'.]{name}(?:["']\])?\s*=[^=]"#)));
    // A script that asks for the event may be meant for more of them.
    let events = if code.text.contains("hook_event_name") { events::ALL } else { registered };
    let sent: Vec<_> = events.iter().flat_map(|event| payload::field_names(event)).collect();
    let event = code.hook.event;
    let mut findings = Vec::new();
    for name in read.iter().filter(|name| !sent.contains(name)) {
        let span = code.find(&format!(r#"["'.]({name})\b"#)).first().map_or(0..0, |found| found.span.clone());
        let message = format!("the payload of {} has no `{name}`", event.name);
        match meant_by(name, event) {
            // It also reads the right field, and keeps the other for another agent or version.
            Some(meant) if code.has(&format!(r#"["'.]{meant}\b"#)) => {}
            Some(meant) => {
                findings.push(code.fault(FIELD_NOT_SENT, span, format!("{message}; look in `{meant}`")));
            }
            // The payloads of these events were seen in a real client.
            None if event.trigger.is_some() => {
                findings.push(code.fault(FIELD_NOT_SENT, span, message).at_most(Level::Note));
            }
            None => {}
        }
    }
    if event.name == "PostToolUse"
        && code.hook.matcher == "Bash"
        && let Some(found) = code.find(r"tool_response[^\n]{1,20}?\b(exit_code|exitCode)\b").first()
    {
        let message =
            "the response of Bash has no exit code; a command that fails goes to PostToolUseFailure";
        findings.push(code.fault(FIELD_NOT_SENT, found.span.clone(), message));
    }
    findings
}

fn meant_by(name: &str, event: &EventSpec) -> Option<String> {
    let is_alike = |other: &str| events::letters(other) == events::letters(name);
    let is_guessed = |field: &str| {
        GUESSES.iter().any(|(sent, guesses)| *sent == field && guesses.split(' ').any(is_alike))
    };
    payload::field_names(event).into_iter().find(|field| is_alike(field) || is_guessed(field))
}

/// The first key of each path in the filters that `jq` applies to the payload.
fn read_by_jq(code: &Code) -> Vec<String> {
    if !code.text.contains("jq ") {
        return Vec::new();
    }
    let mut copies = code.find(r#"\b(\w+)="?\$\(cat(?: -)?(?: 2>/dev/null)?\)"#);
    copies.extend(code.find(r"(?:^|\n)(?:IFS= )?read (?:-r )?(\w+) *\n"));
    let is_copy = |word: &Word| matches!(&word.parts[..], [Part::Variable { name, .. }] if copies.iter().any(|copy| copy.text == name));
    let prints_payload = |source: &Invocation| match source.program.as_str() {
        "cat" => source.args.is_empty() && source.written.redirects.is_empty(),
        "echo" | "printf" => source.words().last().is_some_and(is_copy),
        _ => false,
    };
    let commands = command::read(&code.text);
    let mut names = Vec::new();
    for (index, jq) in commands.iter().enumerate().filter(|(_, command)| command.program == "jq") {
        let operands: Vec<_> = jq.args.iter().filter(|arg| !arg.starts_with('-')).collect();
        let [filter] = operands[..] else { continue };
        let gets_payload = match jq.written.redirects.iter().find(|(operator, _)| operator.starts_with('<')) {
            Some((_, source)) => is_copy(source),
            None if jq.written.join == Join::Pipe => commands[..index].last().is_some_and(prints_payload),
            // In a script's function, stdin may be anything. The first `jq` of a hook usually reads the payload.
            None => copies.is_empty() && names.is_empty() && !code.has(r"\(\)\s*\{"),
        };
        if gets_payload {
            let paths = filter.split('|').next().unwrap_or_default().split("//");
            names.extend(paths.filter_map(first_key));
        }
    }
    names
}

fn first_key(path: &str) -> Option<String> {
    let key =
        path.trim().strip_prefix('.')?.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    (!key.is_empty()).then(|| key.to_owned())
}

/// The keys that Python or JavaScript takes from the parsed payload.
fn read_by_a_parser(code: &Code) -> Vec<String> {
    const PARSE: &str = r"(?:json\.loads?|JSON\.parse)\(";
    const STDIN: &str = r"(?:stdin|readFileSync\(0)";
    const KEY: &str = r#"(?:\.get\(|\[)["'](\w+)["']"#;
    let parses = code.find(PARSE).len();
    if parses == 0 {
        return Vec::new();
    }
    let mut found = code.find(&format!(r"json\.load\(sys\.stdin\){KEY}"));
    // If a hook that reads stdin parses JSON only once, that is its payload.
    let is_only_parse = parses == 1 && code.has(STDIN);
    let source = if is_only_parse { String::new() } else { format!(r"[^\n;]*{STDIN}") };
    // In `text = json.load(sys.stdin)["prompt"]`, the variable gets only a part of it.
    let takes_a_part = r"[^\n;]*\)[.\[](?!read|trim|toString)";
    for variable in code.find(&format!(r"\b(\w+)\s*=\s*{PARSE}(?!{takes_a_part}){source}")) {
        let name = variable.text;
        let is_reused =
            code.find(&format!(r"\b{name}\s*=(?![=>]|\s*(\{{\}}|None|null))|\bfor {name}\b")).len() > 1;
        if !is_reused {
            found.extend(code.find(&format!(r"(?<![\w.]){name}{KEY}")));
            found.extend(code.find(&format!(r#"(?<![\w."'/-]){name}\??\.(\w+)\b(?!\()"#)));
        }
    }
    let mut keys: Vec<_> = found.iter().map(|key| key.text.to_owned()).collect();
    // As in `const { prompt, cwd: folder } = JSON.parse(…)`.
    for list in code.find(&format!(r"\{{([\w\s,:]+)\}}\s*=\s*{PARSE}(?!{takes_a_part}){source}")) {
        let names = list.text.split(',').filter_map(|entry| entry.split(':').next()).map(str::trim);
        keys.extend(names.filter(|name| !name.is_empty()).map(str::to_owned));
    }
    keys
}
