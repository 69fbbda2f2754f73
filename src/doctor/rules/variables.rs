//! The variables that a hook sees.

use crate::agent::claude::places::Owner;
use crate::doctor::Setup;
use crate::doctor::report::{Finding, Hook};

rules! {
    ["A variable is not what the hook expects"]
    VARIABLE_UNSET "variable-unset" Warning
        "The command reads a variable such as `$CLAUDE_FILE_PATHS` or `$TOOL_INPUT`, which the client doesn't set."
        "the command gets an empty text"
        "read the JSON on stdin, as with `jq -r .tool_input.file_path`";
}

/// The client's own, which it also expands in exec form.
pub const FOLDERS: [&str; 3] = ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];
/// The client or the shell sets those that begin so, to values that can't be known here.
const SET_LATER: &[&str] = &[
    "CLAUDE_CODE_",
    "CLAUDE_PLUGIN_OPTION_",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_EFFORT",
    "OLDPWD",
    "BASH",
    "user_config",
];
/// A variable with one of these after `CLAUDE_` hopes for a part of the payload, or for a folder.
const HOPED_FOR: &[&str] = &[
    "TOOL",
    "FILE",
    "PROMPT",
    "USER_PROMPT",
    "SESSION_ID",
    "TRANSCRIPT",
    "NOTIFICATION",
    "MESSAGE",
    "COMMAND",
    "HOOK_INPUT",
    "PLUGIN_",
    "SKILL_DIR",
    "PROJECT_",
];

pub fn value(setup: &Setup, hook: &Hook, name: &str) -> Option<String> {
    let folder = match (name, &hook.owner) {
        ("CLAUDE_PROJECT_DIR" | "PWD", _) => &setup.env.cwd,
        ("CLAUDE_PLUGIN_ROOT", Owner::Plugin(plugin)) => &plugin.root,
        ("CLAUDE_PLUGIN_ROOT", Owner::FrontMatter(Some(skill))) => skill,
        ("CLAUDE_PLUGIN_DATA", Owner::Plugin(plugin)) => &plugin.data,
        _ if is_set_by_the_line(hook, name) => return None,
        _ => return setup.hook_var(name),
    };
    Some(folder.to_string_lossy().into_owned())
}

fn is_set_by_the_line(hook: &Hook, name: &str) -> bool {
    let line = hook.command().unwrap_or_default();
    let is_part_of_a_name = |c: char| c.is_alphanumeric() || "_${".contains(c);
    line.match_indices(&format!("{name}=")).any(|(start, _)| !line[..start].ends_with(is_part_of_a_name))
}

/// Not by the client, the settings, this shell or the line itself.
pub fn is_unset(setup: &Setup, hook: &Hook, name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && !SET_LATER.iter().any(|start| name.starts_with(start))
        && !is_set_by_the_line(hook, name)
        && value(setup, hook, name).is_none()
}

/// For a line that expects the client to set what it doesn't, such as `$CLAUDE_FILE_PATHS`.
pub fn never_set(setup: &Setup, hook: &Hook) -> Option<Finding> {
    let is_hoped_for = |name: &str| match name.strip_prefix("CLAUDE_") {
        Some(rest) => HOPED_FOR.iter().any(|start| rest.starts_with(start)),
        None => name.starts_with("TOOL_") || name.starts_with("PLUGIN_"),
    };
    let name = hook.command()?.split('$').skip(1).find_map(|rest| {
        let rest = rest.trim_start_matches('{');
        let (name, tail) =
            rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
        let has_default = tail.starts_with(":-") && !tail.starts_with(":-}");
        (is_hoped_for(name) && !has_default && is_unset(setup, hook, name)).then_some(name)
    })?;
    Some(hook.fault(VARIABLE_UNSET, format!("nobody sets `${name}`")))
}
