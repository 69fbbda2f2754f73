//! The commands of a shell script, each with the project's folder that it runs in.

use super::tree::Folder;
use crate::parse::command::{self, Invocation};
use crate::parse::shell::Word;

/// A folder is `None` if it can't be told, or if the project doesn't have it.
pub struct Step<'a> {
    /// Where the shell is when it starts the command.
    pub start: Option<Folder<'a>>,
    /// Where the program runs, which a wrapper may change.
    pub folder: Option<Folder<'a>>,
    pub invocation: Invocation,
}

pub fn steps<'a>(from: &Folder<'a>, script: &str) -> Vec<Step<'a>> {
    let enter = |path: Option<String>| from.enter(&path?);
    let step = |invocation: Invocation| Step {
        start: enter(invocation.shell_folder()),
        folder: enter(invocation.folder()),
        invocation,
    };
    let only_moves = |invocation: &Invocation| matches!(invocation.program.as_str(), "cd" | "pushd" | "popd");
    command::read(script).into_iter().filter(|invocation| !only_moves(invocation)).map(step).collect()
}

impl Step<'_> {
    /// The whole command, with its wrappers.
    pub fn words(&self) -> Vec<String> {
        self.invocation.written.words.iter().map(Word::text).collect()
    }
}
