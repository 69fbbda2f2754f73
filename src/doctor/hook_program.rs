//! What a hook's command would start, worked out without running it.

use std::path::{Path, PathBuf};

use super::report::Hook;
use super::{FOLDER_VARS, Setup};
use crate::agent::entries;
use crate::parse::command::{self, Role};
use crate::parse::path::has_code_extension;
use crate::parse::shell::{self, Join, Part, Simple, Word};
use crate::support::sys::platform::path_from_shell;
use crate::support::text::{extension, is_listed};

/// These prepare for the command that matters.
const PREPARATIONS: &str = "cd export set unset cat echo printf true : umask";
/// After one of these, what follows may never be reached.
const BUILTINS: &str = "alias break continue declare pushd shift [ [[ test command type which hash for case read \
    exit eval source . trap function local return wait";

/// A program that a hook starts, and that isn't the shell's own.
#[derive(Debug)]
pub struct HookProgram {
    /// The folder that it starts in.
    pub cwd: PathBuf,
    /// A `cd` leads there.
    pub moved: bool,
    pub program: Word,
    /// All its arguments.
    pub args: Vec<Word>,
    /// The file that an interpreter is given.
    pub script: Option<Word>,
    pub redirects: Vec<(String, Word)>,
    /// The operator before it.
    pub join: Join,
    /// The commands after it.
    pub rest: Vec<Simple>,
}

impl HookProgram {
    /// In order, as far as the line can be followed without running it.
    pub fn all(setup: &Setup, hook: &Hook) -> Vec<Self> {
        if hook.is_powershell() {
            return Vec::new();
        }
        let Some(line) = hook.command() else { return Vec::new() };
        let lookup = |name: &str| setup.var_of(hook, name);
        if let Some(args) = setup.exec_args(hook) {
            let words = [line].into_iter().chain(args).map(exec_word).collect();
            return Self::in_line(&[Simple { words, ..Simple::default() }], &setup.env.cwd, &lookup);
        }
        // A function's name can't be told from a program's.
        let is_defined = |word: &Word| line[word.span.end..].trim_start().starts_with("()");
        let commands = shell::split(line);
        if commands.iter().flat_map(|simple| &simple.words).any(is_defined) {
            return Vec::new();
        }
        // The guard's line first tests for its launcher. Skip that test, so that a missing launcher is reported.
        let own_test = usize::from(line.starts_with(entries::THROUGH_SH));
        Self::in_line(commands.get(own_test..).unwrap_or_default(), &setup.env.cwd, &lookup)
    }

    /// The same for any shell line that starts in `cwd`.
    pub fn in_line(commands: &[Simple], cwd: &Path, lookup: &dyn Fn(&str) -> Option<String>) -> Vec<Self> {
        let sets_path =
            |word: &Word| matches!(word.parts.first(), Some(Part::Text(text)) if text.starts_with("PATH="));
        let (mut programs, mut cwd, mut moved) = (Vec::new(), cwd.to_owned(), false);
        for (index, simple) in commands.iter().enumerate() {
            let name = simple.words.first().and_then(Word::literal).unwrap_or_default();
            if simple.all_words().any(sets_path) || is_listed(BUILTINS, name) {
                break;
            }
            if name == "cd" {
                let Some(folder) = simple.words.get(1).and_then(|word| word.expand(lookup)) else { break };
                (cwd, moved) = (cwd.join(path_from_shell(&folder)), true);
            } else if !simple.words.is_empty() && !is_listed(PREPARATIONS, name) {
                let command = command::Invocation::new(simple.clone());
                let Some((program, args)) = command.past_system_wrappers().split_first() else { break };
                programs.push(Self {
                    cwd: cwd.clone(),
                    moved,
                    program: program.clone(),
                    args: args.to_vec(),
                    script: script_argument(&command).cloned(),
                    redirects: command.written.redirects,
                    join: command.written.join,
                    rest: commands[index + 1..].to_vec(),
                });
            }
        }
        programs
    }

    pub fn program_and_script(&self) -> impl Iterator<Item = &Word> {
        std::iter::once(&self.program).chain(&self.script)
    }

    /// The word that names the hook's own file, if any does.
    pub fn file_word(&self) -> Option<&Word> {
        let has_slash = |word: &&Word| {
            word.parts.iter().any(|part| matches!(part, Part::Text(text) if text.contains('/')))
        };
        self.script.as_ref().or(Some(&self.program).filter(has_slash))
    }

    /// Whether the rest of the line could not block if this program failed.
    pub fn stands_alone(&self) -> bool {
        let is_idle = |simple: &Simple| match simple.program() {
            Some("true" | ":" | "tee" | "tail" | "head") | None => true,
            Some("exit") => simple.literal_args().eq(["0"]),
            Some(_) => false,
        };
        self.rest.iter().all(|simple| simple.join == Join::And || is_idle(simple))
    }
}

/// Exec form knows no quoting, and only the client's own variables, in braces.
fn exec_word(text: &str) -> Word {
    let split =
        FOLDER_VARS.into_iter().find_map(|name| Some((name, text.strip_prefix(&format!("${{{name}}}"))?)));
    let parts = match split {
        Some((name, rest)) => {
            vec![Part::Variable { name: name.into(), default: None, quoted: true }, Part::Text(rest.into())]
        }
        None if text.contains("${CLAUDE_") || text.contains("${user_config.") => {
            vec![Part::Opaque]
        }
        None => vec![Part::Text(text.into())],
    };
    Word { parts, span: 0..0 }
}

/// The file that the line gives to an interpreter, as `a.py` in `uv run python a.py`.
fn script_argument(command: &command::Invocation) -> Option<&Word> {
    let script = command.words().first()?;
    let name = script.file_name()?;
    let by_shell = command.layers().any(|words| words[0].file_name().and_then(Role::of) == Some(Role::Shell));
    let is_a_script = has_code_extension(name)
        || is_listed("sh bash zsh ps1", extension(name))
        || (by_shell && script.literal().is_none_or(|path| path.contains('/')));
    let is_wrapped = command.past_system_wrappers().len() > command.words().len();
    (is_wrapped && is_a_script && command.folder().as_deref() == Some(".")).then_some(script)
}
