//! The variables that a hook sees.

use super::Level;
use crate::doctor::code::Code;
use crate::doctor::report::{Finding, Hook};
use crate::doctor::{FOLDER_VARS, Setup};

rules! {
    ["A variable is not what the hook expects"]
    VARIABLE_UNSET "variable-unset" Warning
        "The command or its script reads a variable such as `$CLAUDE_FILE_PATHS` or `$TOOL_INPUT`, which the client doesn't set. This is a note for a script that also reads stdin."
        "the hook gets an empty text"
        "read the JSON on stdin, as with `jq -r .tool_input.file_path`";
    ENV_NOT_EXPANDED "env-not-expanded" Warning
        "A value under `env` holds a variable or begins with `~/`. This is a note unless it is PATH or a hook uses it."
        "the client passes the value on exactly as it is written"
        "write the value out in full, or set the variable in the hook's command";
}

/// The client or the shell sets variables whose names begin like this, to values that can't be known here.
const SET_LATER: &str = "CLAUDE_CODE_ CLAUDE_PLUGIN_OPTION_ CLAUDE_PID CLAUDE_EFFORT OLDPWD BASH user_config";
/// Names under which people hope to find a part of the payload.
const HOPED_FOR_PAYLOAD: &str = "(?:CLAUDE_)?TOOL_(?:NAME|INPUT|OUTPUT|RESULT|RESPONSE|ARG|PARAM|USE|FILE|COMMAND)\\w*|\
    CLAUDE_(?:FILES?|FILE_PATHS?|(?:USER_)?PROMPT|SESSION_ID|TRANSCRIPT(?:_PATH)?|(?:BASH_)?COMMAND|MESSAGE|\
    NOTIFICATION(?:_MESSAGE|_TYPE)?|HOOK_(?:INPUT|DATA|TYPE|EVENT\\w*))";
/// The same for a folder or a file. The client sets some of these for some hooks.
const HOPED_FOR_PLACE: &str =
    "(?:CLAUDE_)?PLUGIN_(?:ROOT|DIR|DATA)|CLAUDE_(?:SKILL_DIR|PROJECT_(?:ROOT|PATH)|WORKING_DIR|ENV_FILE)";
/// How a shell, PowerShell, Python, JavaScript and Ruby start to read a variable.
const READ: &str = r#"(?:\$\{?|\$env:|(?:environ\.get\(|environ\[|getenv\(|ENV\[|env\[)["']|\benv\.)"#;
/// What gives a default right after the name.
const DEFAULT: &str = r#"(?::?[-=][^}]|["']\s*,|["']?[)\]]?\s*(?:\|\||\?\?|or\b))"#;

/// Whether neither the client, the settings, this shell nor the line itself sets the variable.
pub fn is_unset(setup: &Setup, hook: &Hook, name: &str) -> bool {
    let is_set_later = SET_LATER.split_whitespace().any(|start| name.starts_with(start))
        || (name == "CLAUDE_ENV_FILE" && hook.event.has_env_file());
    name.starts_with(char::is_alphabetic)
        && !is_set_later
        && !hook.assigns(name)
        && setup.var_of(hook, name).is_none()
}

/// For code that expects the client to set what it doesn't, such as `$CLAUDE_FILE_PATHS`. `users` are all the
/// hooks that run this code.
pub fn never_set(setup: &Setup, code: &Code, users: &[&Hook]) -> Option<Finding> {
    let reads_stdin = code.has(r"stdin|STDIN|\$\(cat\b|\bjq\b|\bread\b|readFileSync\(0");
    // A default value doesn't help a script that never reads the payload.
    let unless_default =
        if reads_stdin || !code.is_script() { format!("(?!{DEFAULT})") } else { String::new() };
    let mut reads = code.find(&format!(r"{READ}({HOPED_FOR_PAYLOAD})\b{unless_default}"));
    reads.extend(code.find(&format!(r"{READ}({HOPED_FOR_PLACE})\b(?!{DEFAULT})")));
    let includes_a_file = code.has(r"(?:^|[\n;&|])\s*(?:source|\.) ");
    let is_own = |name: &str| {
        let is_named_elsewhere =
            code.find(&format!(r"\b{name}\b")).len() > code.find(&format!(r"{READ}{name}\b")).len();
        (code.is_script() && is_named_elsewhere) || (includes_a_file && !name.starts_with("CLAUDE_"))
    };
    let read = reads
        .iter()
        .find(|read| users.iter().all(|hook| is_unset(setup, hook, read.text)) && !is_own(read.text))?;
    let message = format!("`${}` is not set for a {} hook", read.text, code.hook.event_name());
    let finding = code.fault(VARIABLE_UNSET, read.span.clone(), message);
    Some(if code.is_script() && reads_stdin { finding.at_most(Level::Note) } else { finding })
}

/// `codes` is all that any hook runs.
pub fn not_expanded(setup: &Setup, codes: &[Code]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (source, name, value) in setup.setting_vars() {
        // A password may have a dollar sign, so the name after it has to be a real one.
        let is_variable = |rest: &str| {
            let other = rest.trim_start_matches('{').split(|c: char| !c.is_alphanumeric() && c != '_').next();
            other.is_some_and(|other| {
                FOLDER_VARS.contains(&other) || (other.len() > 1 && setup.hook_var(other).is_some())
            })
        };
        if !value.starts_with("~/") && !value.split('$').skip(1).any(is_variable) {
            continue;
        }
        let is_used = |code: &Code| {
            code.text.contains(name) && !code.has(r"\beval\b|expanduser|expandvars|/#\\?~|homedir")
        };
        let level = if name == "PATH" || codes.iter().any(is_used) { Level::Warning } else { Level::Note };
        let message = format!("the value of `{name}` is not expanded");
        findings.push(source.fault_at(ENV_NOT_EXPANDED, &["env", name], message).at_most(level));
    }
    findings
}
