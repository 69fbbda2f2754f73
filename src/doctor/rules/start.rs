//! Why a command of a hook's line can't start.

use std::path::{Path, PathBuf};

use super::{Level, script, variables};
use crate::agent::claude::client::Version;
use crate::agent::claude::places::Owner;
use crate::agent::hooks_file;
use crate::doctor::hook_program::HookProgram;
use crate::doctor::report::{Finding, Hook, Repair, below};
use crate::doctor::{FOLDER_VARS, Setup};
use crate::parse::shell::{self, Join, Part, Word};
use crate::support::json::Edit;
use crate::support::sys::platform;
use crate::support::text;

rules! {
    ["The command can't start"]
    SCRIPT_MISSING "script-missing" Error
        "The command names a file that doesn't exist."
        "the hook fails, and does none of its work"
        "correct the path, or restore the file";
    PROGRAM_MISSING "program-missing" Error
        "The program, the script's interpreter, or a tool that the script calls is not on PATH."
        "the hook fails, and does none of its work"
        "install it, or give its full path";
    UNEXPANDED "unexpanded-path" Error
        "The path holds a `~` or a variable that isn't set or isn't expanded there. Exec form expands only `${CLAUDE_PROJECT_DIR}` and a plugin's two folders; quotes keep `~` as it is."
        "the path leads nowhere"
        "use \"$HOME\" or \"$CLAUDE_PROJECT_DIR\" in shell form, and `${CLAUDE_PROJECT_DIR}` in exec form";
    UNQUOTED_PATH "unquoted-path" Error
        "A path, or a variable such as `$CLAUDE_PROJECT_DIR`, is not in quotes. This is a warning while the value has no space."
        "the shell splits the path at a space"
        "put it in double quotes";
    PROJECT_DIR_IS_SUBFOLDER "project-dir-is-subfolder" Error
        "Local settings also load in subfolders and worktrees, where `$CLAUDE_PROJECT_DIR` is that folder."
        "the script is looked for in the wrong folder"
        "use an absolute path in local settings";
    ARGS_UNSUPPORTED "args-unsupported" Error
        "The hook uses `args`, which clients before 2.1.139 ignore."
        "the command runs without its arguments"
        "update the client, or write the arguments into `command`";
}

/// For each command of the line, why it can't start. An error stops the whole hook.
pub fn faults(setup: &Setup, hook: &Hook, programs: &[HookProgram]) -> Vec<Finding> {
    if let Some(finding) = unsupported(setup, hook) {
        return vec![finding];
    }
    let mut findings = Vec::new();
    for (index, program) in programs.iter().enumerate() {
        // What follows `||` is a fallback, perhaps for another system.
        if index > 0 && program.join == Join::Or {
            continue;
        }
        let Some(finding) = cannot_start(setup, hook, program) else { continue };
        // An earlier command may build what a later one runs.
        let is_sure = program.stands_alone() && (index == 0 || program.join == Join::Pipe);
        findings.push(if is_sure { finding } else { finding.at_most(Level::Warning) });
    }
    findings
}

fn unsupported(setup: &Setup, hook: &Hook) -> Option<Finding> {
    if hook.is_powershell() && setup.powershell().is_none() {
        return Some(hook.fault(PROGRAM_MISSING, "`shell` is powershell, which is not on PATH"));
    }
    let has_args = hooks_file::exec_args(&hook.node).is_some_and(|args| !args.is_empty());
    (has_args && setup.version < Version::EXEC_FORM)
        .then(|| hook.fault(ARGS_UNSUPPORTED, format!("Claude Code {} ignores `args`", setup.version)))
}

fn cannot_start(setup: &Setup, hook: &Hook, invocation: &HookProgram) -> Option<Finding> {
    let lookup = |name: &str| setup.var_of(hook, name);
    let splits = |name: &str| lookup(name).is_some_and(|value| value.contains(char::is_whitespace));
    for part in invocation.program_and_script().flat_map(|word| &word.parts) {
        match part {
            Part::Variable { name, quoted: false, .. } if splits(name) => {
                let plain = || hook.fault(UNQUOTED_PATH, format!("`${name}` is not in quotes"));
                return Some(unquoted_variable(hook).unwrap_or_else(plain));
            }
            Part::Variable { name, default: None, .. } if variables::is_unset(setup, hook, name) => {
                return Some(hook.fault(UNEXPANDED, format!("`${name}` is not set for this hook")));
            }
            _ => {}
        }
    }
    let program = invocation.program.expand(lookup)?;
    if !program.contains('/') && !setup.finds(&program) {
        let message = format!("`{}` is not on PATH", text::one_line(&program, 80));
        return Some(hook.fault(PROGRAM_MISSING, message));
    }
    for word in invocation.program_and_script() {
        let is_run = *word == invocation.program;
        let Some(name) = word.expand(lookup).filter(|name| name.contains('/') || !is_run) else { continue };
        let path: PathBuf = platform::file_from_shell(&invocation.cwd, &name).components().collect();
        // A plugin fills its data folder as it runs.
        if matches!(&hook.owner, Owner::Plugin(plugin) if path.starts_with(&plugin.data)) && !path.exists() {
            let finding = hook.fault(SCRIPT_MISSING, format!("{name} doesn't exist yet"));
            return Some(finding.at_most(Level::Note));
        }
        if !path.is_file() {
            return Some(missing(setup, hook, invocation, word, &name, &path));
        }
        let interpreter = if is_run { None } else { invocation.program.file_name() };
        if let Some(finding) = script::cannot_start(setup, hook, &path, interpreter) {
            return Some(finding);
        }
    }
    None
}

/// The likeliest reason why `path`, which `word` names as `name`, is not there.
fn missing(
    setup: &Setup,
    hook: &Hook,
    invocation: &HookProgram,
    word: &Word,
    name: &str,
    path: &Path,
) -> Finding {
    let lookup = |name: &str| setup.var_of(hook, name);
    let main_root = setup.project.main_root();
    let from_top = word.expand(|name| {
        if name == "CLAUDE_PROJECT_DIR" { main_root.to_str().map(str::to_owned) } else { lookup(name) }
    });
    // A path with spaces and no quotes is spread over the arguments that follow.
    let later = invocation.args.iter().filter(|arg| arg.span.start > word.span.start);
    let mut rejoined = later.filter_map(|arg| arg.expand(lookup)).scan(name.to_owned(), |joined, next| {
        *joined = format!("{joined} {next}");
        Some(invocation.cwd.join(&joined))
    });
    if name.starts_with('~') || name.contains('$') || name.contains('"') {
        hook.fault(UNEXPANDED, format!("`{name}` is not expanded here"))
    } else if from_top.is_some_and(|top| top != name && Path::new(&top).is_file()) {
        hook.fault(PROJECT_DIR_IS_SUBFOLDER, format!("from here the command looks for {}", path.display()))
    } else if rejoined.any(|path| path.is_file()) {
        hook.fault(UNQUOTED_PATH, "the script's path has a space, and no quotes")
    } else {
        let what = if path.is_dir() { "is a folder" } else { "doesn't exist" };
        let exits_with_2 =
            invocation.program.file_name().is_some_and(|name| name == "sh" || name.starts_with("python"));
        let is_refusal =
            exits_with_2 && *word != invocation.program && hook.event.can_block() && !hook.event.is_stop();
        let danger = if is_refusal {
            ". Its interpreter can then exit with 2, which is a block every time"
        } else {
            ""
        };
        hook.fault(SCRIPT_MISSING, format!("{} {what}{danger}", setup.env.short(path)))
    }
}

/// For one of the client's folder variables outside quotes.
pub fn unquoted_variable(hook: &Hook) -> Option<Finding> {
    let line = hook.shell_line()?;
    let folder_in = |word: &Word| {
        word.parts.iter().find_map(|part| match part {
            Part::Variable { name, quoted: false, .. } if FOLDER_VARS.contains(&name.as_str()) => {
                Some(name.clone())
            }
            _ => None,
        })
    };
    let mut words: Vec<_> = shell::split(line).into_iter().flat_map(|simple| simple.words).collect();
    words.retain(|word| folder_in(word).is_some());
    let name = folder_in(words.first()?)?;
    let finding = hook.fault(UNQUOTED_PATH, format!("`${name}` is not in quotes"));
    // Quotes around the whole word are right only if nothing in it is special already.
    if words.iter().any(|word| line[word.span.clone()].contains(['"', '\'', '\\', '*', '?', '~', '`', '('])) {
        return Some(finding);
    }
    let mut quoted = line.to_owned();
    for word in words.iter().rev() {
        quoted.insert(word.span.end, '"');
        quoted.insert(word.span.start, '"');
    }
    let edit = Edit::Replace(below(&hook.pointer, "command"), quoted.into());
    Some(finding.repaired_by(Some(Repair::Edits(vec![edit]))))
}
