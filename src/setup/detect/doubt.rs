//! Steps that can't be read to their end. A command with one is offered, but is not switched on.

use super::script::Step;
use super::tree::{self, Folder};
use crate::parse::command::{Effect, Invocation, Role};
use crate::parse::path::FileKind;
use crate::parse::shell::{Part, Word};
use crate::support::text::is_listed;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    #[error("stopguard can't tell what `{0}` does")]
    Unread(String),
    #[error("it changes `{0}`")]
    Writes(String),
}

/// For a command that calls no script that we can follow.
pub fn of_command(step: &Step) -> Option<Doubt> {
    let invocation = &step.invocation;
    let unread =
        || Doubt::Unread(invocation.words().iter().take(3).map(spelling).collect::<Vec<_>>().join(" "));
    let written = invocation.written_files();
    match invocation.effect() {
        Effect::Reads | Effect::Prepares => return None,
        Effect::Checks if runs_a_rakefiles_commands(step) => return Some(unread()),
        Effect::Checks => {}
        Effect::Writes if !written.is_empty() => {}
        _ => return Some(unread()),
    }
    let may_create =
        invocation.role != Role::FileTool || matches!(invocation.program.as_str(), "tee" | "touch");
    let is_harmless =
        |file: &Word| is_output(step.folder.as_ref(), file, may_create) || adds_to_a_log(invocation, file);
    if let Some(file) = written.into_iter().find(|file| !is_harmless(file)) {
        return Some(Doubt::Writes(spelling(file)));
    }
    if invocation.role == Role::Reader { None } else { of_words(invocation) }
}

/// An argument that only the shell can know may be any option.
pub fn of_words(invocation: &Invocation) -> Option<Doubt> {
    let unknown = invocation.written.words.iter().find(|word| word.is_unknown() && !word.is_assignment());
    match unknown {
        Some(word) => Some(Doubt::Unread(spelling(word))),
        None if invocation.written.has_unknown_syntax => Some(Doubt::Unread(invocation.program.clone())),
        None => None,
    }
}

/// Adding lines to a file such as `~/test.log` loses nothing.
fn adds_to_a_log(invocation: &Invocation, file: &Word) -> bool {
    let appends = |(operator, target): &(String, Word)| operator == ">>" && std::ptr::eq(target, file);
    let is_known = file.parts.iter().all(|part| matches!(part, Part::Text(_) | Part::Home));
    let path = spelling(file);
    let Some(name) = path.strip_prefix("~/") else { return false };
    let is_a_log = !name.starts_with('.')
        && !name.contains('/')
        && (!name.contains('.') || name.rsplit('.').next() == Some("log"));
    invocation.written.redirects.iter().any(appends) && is_known && is_a_log
}

/// Whether it is a build's output, a cache or a temporary file. With `may_create`, a new report is one too.
fn is_output(folder: Option<&Folder>, file: &Word, may_create: bool) -> bool {
    let text = file.text();
    if file.is_unknown() || text.split('/').any(|part| part == "..") {
        return false;
    }
    if text.starts_with("/tmp/") || text.starts_with("/dev/std") {
        return true;
    }
    let (Some(folder), Some(path)) = (folder, tree::resolve("", &text)) else { return false };
    let is_generated = |path: &str| FileKind::of(path) == FileKind::Generated;
    let is_new_report =
        may_create && !folder.has(&path) && !path.starts_with('.') && !FileKind::of(&path).is_code();
    // A lock file or a vendored folder is generated too, but the project keeps it.
    let is_kept = folder.files().any(|kept| tree::is_within(kept, path.trim_end_matches("/*")));
    let is_installed = ["node_modules", "vendor", "venv", ".venv"].contains(&path.as_str());
    ((is_generated(&path) || is_generated(&format!("{path}/a"))) && !is_kept && !is_installed)
        || is_new_report
}

fn spelling(word: &Word) -> String {
    let spell = |part: &Part| match part {
        Part::Text(text) => text.clone(),
        Part::Variable { name, .. } => format!("${name}"),
        Part::Home => "~".to_owned(),
        Part::Glob => "*".to_owned(),
        Part::Opaque => "$(…)".to_owned(),
    };
    word.parts.iter().map(spell).collect()
}

/// A Rakefile is a program, so there is no telling which of its shell lines a task runs.
fn runs_a_rakefiles_commands(step: &Step) -> bool {
    let rakefile = step
        .folder
        .as_ref()
        .filter(|_| step.invocation.program == "rake")
        .and_then(|folder| folder.text("Rakefile"));
    let starts_a_program = |word: &str| is_listed("sh system exec spawn", word) || word.starts_with("sh_");
    rakefile.is_some_and(|text| {
        text.lines().filter_map(|line| line.trim_start().split([' ', '(']).next()).any(starts_a_program)
    })
}
