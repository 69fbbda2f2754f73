//! What a hook's command would start, worked out without running it.

use std::path::{Path, PathBuf};

use super::Setup;
use super::report::Hook;
use super::rules::variables;
use crate::agent::claude::client::Version;
use crate::agent::{entries, hooks_file};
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
    pub exec_form: bool,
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
        let lookup = |name: &str| variables::value(setup, hook, name);
        if setup.version >= Version::EXEC_FORM
            && let Some(args) = hooks_file::exec_args(&hook.node)
        {
            let command = Simple {
                words: [line].iter().chain(&args).map(|arg| exec_word(arg)).collect(),
                ..Simple::default()
            };
            let only = Self::first_of(vec![command], &setup.env.cwd, &lookup);
            return only.map(|program| Self { exec_form: true, ..program }).into_iter().collect();
        }
        // A function's name can't be told from a program's.
        let is_defined = |word: &Word| line[word.span.end..].trim_start().starts_with("()");
        let commands = shell::split(line);
        if commands.iter().flat_map(|simple| &simple.words).any(is_defined) {
            return Vec::new();
        }
        let next = |last: &Self| {
            let next = Self::first_of(last.rest.clone(), &last.cwd, &lookup)?;
            Some(Self { moved: last.moved || next.moved, ..next })
        };
        // The guard's line first tests for its launcher. Skip that test, so that a missing launcher is reported.
        let own_test = usize::from(line.starts_with(entries::THROUGH_SH));
        let commands = commands.into_iter().skip(own_test).collect();
        std::iter::successors(Self::first_of(commands, &setup.env.cwd, &lookup), next).collect()
    }

    pub fn first_of(
        commands: Vec<Simple>,
        cwd: &Path,
        lookup: &dyn Fn(&str) -> Option<String>,
    ) -> Option<Self> {
        let (mut cwd, mut moved) = (cwd.to_owned(), false);
        let mut commands = commands.into_iter();
        let simple = loop {
            let simple = commands.next()?;
            let sets_path = simple.all_words().any(
                |word| matches!(word.parts.first(), Some(Part::Text(text)) if text.starts_with("PATH=")),
            );
            match simple.words.first().and_then(Word::literal) {
                _ if sets_path => return None,
                _ if simple.words.is_empty() => {}
                Some("cd") => {
                    (cwd, moved) = (cwd.join(path_from_shell(&simple.words.get(1)?.expand(lookup)?)), true);
                }
                Some(name) if is_listed(BUILTINS, name) => return None,
                Some(name) if is_listed(PREPARATIONS, name) => {}
                _ => break simple,
            }
        };
        let command = command::Invocation::new(simple);
        let (program, args) = command.past_system_wrappers().split_first()?;
        let (program, args, script) = (program.clone(), args.to_vec(), script_argument(&command).cloned());
        let Simple { redirects, join, .. } = command.written;
        Some(Self {
            cwd,
            moved,
            exec_form: false,
            program,
            args,
            script,
            redirects,
            join,
            rest: commands.collect(),
        })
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
    let split = variables::FOLDERS
        .into_iter()
        .find_map(|name| Some((name, text.strip_prefix(&format!("${{{name}}}"))?)));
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
