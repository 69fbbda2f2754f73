//! Lines such as `[ -x a.sh ] && a.sh`, which do nothing without their script and never say so.

use super::Level;
use crate::agent::claude::places::Owner;
use crate::doctor::Setup;
use crate::doctor::report::{Finding, Hook};
use crate::model::Scope;
use crate::parse::command::{self, Invocation, Role};
use crate::parse::shell::Word;
use crate::support::sys::platform;

rules! {
    ["The command skips its script"]
    SCRIPT_SKIPPED "script-skipped" Warning
        "The command tests for its script, as in `[ -x a.sh ] && a.sh`, and the script is missing or not executable. This is a note where the command has something else to run, or is meant for any project that has the script."
        "the script doesn't run, and nobody is told"
        "restore the script or run `chmod +x` on it, or remove the hook";
}

pub fn examine(setup: &Setup, hook: &Hook) -> Option<Finding> {
    let commands = command::read(hook.shell_line().filter(|_| !hook.is_ours())?);
    let expand = |word: &Word| word.expand(|name| variable(setup, hook, &commands, name));
    for (test, word) in commands.iter().filter_map(file_test) {
        let Some(name) = expand(word) else { continue };
        let runs_it =
            |command: &Invocation| command.layers().any(|words| expand(&words[0]).as_ref() == Some(&name));
        let may_be_elsewhere =
            !name.starts_with('/') && commands.iter().any(|command| command.program == "cd");
        if may_be_elsewhere || !commands.iter().any(runs_it) {
            continue;
        }
        let path = platform::file_from_shell(&setup.env.cwd, &name);
        let problem = match path.metadata() {
            Err(_) => "doesn't exist",
            Ok(meta) if test == "-x" && !platform::is_executable(&meta) => "is not executable",
            Ok(_) => continue,
        };
        let is_for_any_project = !matches!(hook.owner, Owner::Scope(Scope::Project | Scope::Local))
            && path.starts_with(&setup.project.root)
            && !path.exists();
        let has_other_work = commands.iter().any(|command| {
            !runs_it(command)
                && !command.words().is_empty()
                && !matches!(command.role, Role::Reader | Role::Preparation)
        });
        let level = if is_for_any_project || has_other_work { Level::Note } else { Level::Warning };
        let message = format!("{} {problem}", setup.env.short(&path));
        return Some(hook.fault(SCRIPT_SKIPPED, message).at_most(level));
    }
    None
}

/// The flag and the file of a command such as `test -f a.sh`.
fn file_test(command: &Invocation) -> Option<(&str, &Word)> {
    if !matches!(command.program.as_str(), "[" | "[[" | "test") {
        return None;
    }
    let flag = command.args.iter().position(|arg| matches!(arg.as_str(), "-x" | "-f" | "-e" | "-r"))?;
    Some((&command.args[flag], command.words().get(flag + 2)?))
}

/// A variable's value, which the line itself may have assigned.
fn variable(setup: &Setup, hook: &Hook, commands: &[Invocation], name: &str) -> Option<String> {
    let inherited = |name: &str| setup.var_of(hook, name);
    let prefix = format!("{name}=");
    let assignments = commands.iter().flat_map(|command| &command.written.assignments);
    let assigned =
        assignments.filter_map(|word| word.expand(inherited)).find(|text| text.starts_with(&prefix));
    assigned.map(|text| text[prefix.len()..].to_owned()).or_else(|| inherited(name))
}
