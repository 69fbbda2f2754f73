//! Faults in the file that a hook runs.

use std::path::Path;

use super::{Level, Rule, start};
use crate::doctor::Setup;
use crate::doctor::code::{Script, read_script};
use crate::doctor::report::{Finding, Hook, Repair};
use crate::parse::command::Role;
use crate::parse::path::has_code_extension;
use crate::parse::shell::{self, Simple, Word};
use crate::setup::install::bundle;
use crate::setup::transaction::Kind;
use crate::support::diagnostic::Location;
use crate::support::sys::{fs, platform};
use crate::support::text;

rules! {
    ["The script has a fault"]
    NOT_EXECUTABLE "script-not-executable" Error
        "The script has no execute permission."
        "the hook fails, and does none of its work"
        "run `chmod +x` on it, and commit the mode";
    SCRIPT_CRLF "script-crlf" Error
        "The script has Windows line ends."
        "the carriage return becomes part of the interpreter's name and of each command"
        "convert it to LF, and keep it so with `eol=lf` in .gitattributes";
    NO_SHEBANG "no-shebang" Error
        "A script without a `#!` line is started in exec form, or is not a shell script."
        "the system doesn't know how to run it"
        "begin the script with a line such as `#!/bin/sh`, with no byte order mark before it";
    BASHISM "bashism-under-sh" Warning
        "The command uses bash syntax such as `[[`, but hooks run under `/bin/sh`, whatever `shell` says."
        "that part fails where /bin/sh is dash"
        "use POSIX syntax, or move it to a script that begins with `#!/bin/bash`";
}

/// Tools that hook scripts lean on, and that a machine may lack.
const COMMON_TOOLS: &[&str] = &["jq", "yq", "python", "python3", "node", "npx", "uv", "gh"];

/// Whether the hook's text shows that it means to block.
pub fn means_to_block(setup: &Setup, hook: &Hook) -> bool {
    let script = Script::of(setup, hook).map(|script| script.text).unwrap_or_default();
    let texts = [hook.command().unwrap_or_default(), &script];
    let has = |sign: &&str| texts.iter().any(|text| text.contains(sign));
    let at_a_stop = ["decision", "additionalContext", "stopguard"];
    ["exit 2", "exit(2)", "\"decision\"", "permissionDecision"].iter().any(has)
        || (hook.event.is_stop() && at_a_stop.iter().any(has))
}

/// A finding on a script's first line.
pub fn fault(setup: &Setup, rule: &'static Rule, path: &Path, message: impl Into<String>) -> Finding {
    let text = read_script(setup, path).unwrap_or_default();
    Finding::at(rule, Location::in_text(path, &text, 0..text.find('\n').unwrap_or(text.len())), message)
}

/// `interpreter` is the program that is given the file, when it isn't run by itself.
pub fn cannot_start(setup: &Setup, hook: &Hook, path: &Path, interpreter: Option<&str>) -> Option<Finding> {
    let will_be_executable = setup.planned_change(path).is_some_and(|change| change.kind == Kind::Script);
    if interpreter.is_none() && !will_be_executable && !platform::is_executable(&path.metadata().ok()?) {
        let finding = fault(setup, NOT_EXECUTABLE, path, "the script is not executable");
        return Some(finding.repaired_by(Some(Repair::MakeExecutable)));
    }
    let text = read_script(setup, path).filter(|text| !bundle::is_a_launcher(text.as_bytes()))?;
    let shebang = text.split('\n').next().filter(|line| interpreter.is_none() && line.starts_with("#!"));
    let is_shell = interpreter.is_some_and(|name| Role::of(name) == Some(Role::Shell));
    // Git Bash accepts carriage returns.
    if platform::HAS_SHEBANGS
        && (shebang.is_some_and(|line| line.ends_with('\r')) || (is_shell && text.contains("\r\n")))
    {
        let finding = fault(setup, SCRIPT_CRLF, path, "the script has CRLF line ends")
            .repaired_by(Some(Repair::UnixLineEnds));
        // A shell that is given the file still starts, and what it then does can't be told.
        return Some(if is_shell { finding.at_most(Level::Warning) } else { finding });
    }
    if platform::HAS_SHEBANGS && shebang.is_some() {
        let program = declared_interpreter(&text)?;
        return (!setup.finds(program)).then(|| {
            fault(setup, start::PROGRAM_MISSING, path, format!("its interpreter `{program}` can't be found"))
        });
    }
    // The shell runs a file without a shebang as a shell script.
    let is_other_language = has_code_extension(&path.to_string_lossy());
    (interpreter.is_none() && shebang.is_none() && (setup.exec_args(hook).is_some() || is_other_language))
        .then(|| fault(setup, NO_SHEBANG, path, "the script doesn't begin with `#!`"))
}

/// The program that a script's `#!` line starts, by its path or through `env`.
fn declared_interpreter(script: &str) -> Option<&str> {
    let mut words = script.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let first = words.next()?;
    if first.ends_with("/env") {
        words.find(|word| !word.starts_with('-') && !word.contains('='))
    } else {
        Some(first)
    }
}

/// What the shell that really runs the command line, or its script, will trip over.
pub fn syntax(setup: &Setup, hook: &Hook, script: Option<&Script>) -> Vec<Finding> {
    let in_line = bashism(&shell::split(hook.shell_line().unwrap_or_default()));
    let mut findings = Vec::from_iter(in_line.map(|(_, what)| hook.fault(BASHISM, what)));
    let Some(Script { path, text, invocation }) = script else { return findings };
    let interpreter = invocation.script.as_ref().and(invocation.program.file_name());
    let declared = declared_interpreter(text).map(text::file_name);
    let runner = interpreter.or(declared).unwrap_or("sh");
    if Role::of(runner) != Some(Role::Shell) {
        return findings;
    }
    let at = |rule, span, message| Finding::at(rule, Location::in_text(path, text, span), message);
    if runner == "sh"
        && let Some((span, what)) = bashism(&shell::split(text))
    {
        findings.push(match declared {
            Some("bash") => hook.fault(BASHISM, format!("`sh` overrides the script's `#!` line; {what}")),
            _ => at(BASHISM, span, what),
        });
    }
    let is_checked_for = |tool: &str| {
        ["-v ", "which ", "type ", "hash "].iter().any(|how| text.contains(&format!("{how}{tool}")))
    };
    for tool in COMMON_TOOLS {
        if is_checked_for(tool) || text.contains("PATH=") || setup.finds(tool) {
            continue;
        }
        // Most calls stand inside a substitution, which the lexer doesn't open.
        let call_after = |before: &str| Some(text.find(&format!("{before}{tool} "))? + before.len());
        if let Some(start) = ["| ", "|", "$(", "\n"].into_iter().find_map(call_after) {
            let message = format!("the script calls `{tool}`, which is not on PATH");
            let finding = at(start::PROGRAM_MISSING, start..start + tool.len(), message);
            findings.push(finding.at_most(Level::Warning));
        }
    }
    findings
}

fn bashism(commands: &[Simple]) -> Option<(std::ops::Range<usize>, String)> {
    if !fs::resolve(&platform::posix_shell()?).ends_with("dash") {
        return None;
    }
    let (word, what) = commands.iter().find_map(bash_only_part)?;
    Some((word.span.clone(), format!("`{what}` needs bash, and this runs under dash")))
}

/// The word to point at, and the syntax that only bash knows.
fn bash_only_part(simple: &Simple) -> Option<(&Word, &str)> {
    if let Some(first) = simple.words.first()
        && let Some(name @ ("[[" | "source" | "declare" | "function")) = first.literal()
    {
        return Some((first, name));
    }
    if simple.program() == Some("set")
        && let Some(word) = simple.words.iter().find(|word| word.literal() == Some("pipefail"))
    {
        return Some((word, "pipefail"));
    }
    let (operator, target) =
        simple.redirects.iter().find(|(operator, _)| operator == "<<<" || operator.starts_with("&>"))?;
    Some((target, operator))
}
