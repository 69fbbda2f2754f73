//! A reason why our entry never fires in an agent, and the reasons that Codex and Copilot CLI share.

use std::path::{Path, PathBuf};

use crate::agent::{entries, hooks_file};
use crate::support::json::{self, Node, SIZE_LIMIT};
use crate::support::sys::fs;

#[derive(Debug, Clone, PartialEq)]
pub struct Obstacle {
    pub cause: Cause,
    /// The file that holds the fault, or lacks what is needed.
    pub file: PathBuf,
    /// What is wrong, and what to do about it.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    FileDropped,
    StopEntryMissing,
    SwitchedOff,
    /// The user has not yet told the client to trust the folder, or approved the hook.
    AwaitsConsent,
}

impl Obstacle {
    pub fn new(cause: Cause, file: &Path, message: impl Into<String>) -> Self {
        Self { cause, file: file.to_owned(), message: message.into() }
    }

    pub fn file_dropped(file: &Path, why: &str) -> Self {
        Self::new(Cause::FileDropped, file, format!("the whole file is ignored: {why}"))
    }
}

/// The file's tree, if the client finds our Stop entry in it. Codex and Copilot CLI only read plain JSON in
/// UTF-8, and ignore a file in which any timeout is not a whole number.
pub fn read_strictly(file: &Path) -> Result<Node, Obstacle> {
    let dropped = |why: &str| Obstacle::file_dropped(file, why);
    let bytes = fs::read(file, SIZE_LIMIT).map_err(|error| dropped(&error.to_string()))?.unwrap_or_default();
    let text = str::from_utf8(&bytes).map_err(|_| dropped("it is not UTF-8"))?;
    if text.starts_with('\u{feff}') {
        return Err(dropped("it starts with a byte order mark; save it as UTF-8 without one"));
    }
    let root = json::parse(text).map_err(|error| {
        let (line, column) = crate::support::text::position(text, error.offset);
        dropped(&format!("{} (line {line}, column {column})", error.message))
    })?;
    let mut timeouts =
        hooks_file::handlers(&root).into_iter().filter_map(|handler| handler.node.get("timeout"));
    if timeouts.any(|timeout| !timeout.to_value().is_u64()) {
        return Err(dropped("a `timeout` is not a whole number"));
    }
    if entries::ours(&root).iter().all(|handler| handler.event != "Stop") {
        return Err(Obstacle::new(Cause::StopEntryMissing, file, "the Stop entry is missing"));
    }
    Ok(root)
}
