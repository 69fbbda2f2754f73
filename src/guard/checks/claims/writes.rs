//! Which calls change the work tree's own code.

use std::path::Path;

use crate::model::{Call, Outcome};
use crate::parse::command::{self, Invocation, Role};
use crate::parse::path::FileKind;
use crate::parse::shell::Word;
use crate::support::sys::platform::path_from_shell;
use crate::support::text::file_name;

/// Folders at the top whose code is no part of the product or its tests.
const ASIDES: &str = "scripts docs examples tmp .claude .github";

/// The file of code that a line rewrites by name. A formatter is not among these.
pub fn written<'a>(call: &'a Call, line: &str, root: Option<&Path>) -> Option<&'a str> {
    let commands = command::read(line);
    let mut targets: Vec<&str> = Vec::new();
    for command in &commands {
        // A plain `rm`, `cp` or `mv` is mostly of a scratch file or a backup.
        if command.role != Role::FileTool || command.program == "tee" {
            targets.extend(command.written_files().into_iter().filter_map(Word::literal));
        }
        if command.role == Role::Interpreter && line.contains(".write") {
            targets.extend(call.paths());
        }
    }
    if has_left(call, &commands, root) || call.outcome == Outcome::Failed {
        return None;
    }
    let target = targets.into_iter().find(|path| own_code(path, root).is_some())?;
    own_code(call.paths().find(|path| *path == target)?, root)
}

/// The path from the top, if it is of the work tree's own code.
pub fn own_code<'a>(path: &'a str, root: Option<&Path>) -> Option<&'a str> {
    let relative = root.and_then(|root| Path::new(path).strip_prefix(root).ok()?.to_str()).unwrap_or(path);
    let is_aside = relative
        .split_once(['/', '\\'])
        .is_some_and(|(top, _)| ASIDES.split(' ').any(|folder| folder == top));
    let is_version = file_name(path).trim_start_matches('_').starts_with("version.");
    (FileKind::of(path).is_code() && !is_aside && !is_version && !is_outside(path, root)).then_some(relative)
}

/// Whether the line goes out of the work tree first.
pub fn has_left(call: &Call, commands: &[Invocation], root: Option<&Path>) -> bool {
    let is_at_top = root.is_some() && call.cwd.as_deref() == root;
    let mut folders = commands.iter().filter_map(Invocation::folder);
    folders.any(|folder| is_outside(&folder, root) || (is_at_top && folder.starts_with("./..")))
}

fn is_outside(path: &str, root: Option<&Path>) -> bool {
    let is_absolute = path.starts_with(['~', '$']) || Path::new(path).has_root();
    let holds_it = |root| Path::new(path).starts_with(root) || path_from_shell(path).starts_with(root);
    is_absolute && !root.is_some_and(holds_it)
}
