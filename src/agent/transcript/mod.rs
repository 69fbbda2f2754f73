//! Streams any agent's transcript as entries, in bounded memory. Each agent supplies the [`Format`] of a line.

mod entry;
pub mod line;
pub mod probe;
pub mod timeline;

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

pub use entry::{Context, Entry, HookOutcome, HookRun, Outcome, ToolResult};

use crate::support::json::replace_lone_surrogates;
use crate::support::sys::fs;

pub trait Format {
    /// Calls `visit` for what the line says. Returns false, without a call, if the line is not a record.
    fn read_line(&mut self, line: &[u8], visit: &mut dyn FnMut(Entry, &Context)) -> bool;
}

/// Calls `visit` for each line, in order.
pub fn read(
    format: &mut dyn Format,
    input: impl BufRead,
    mut visit: impl FnMut(Entry, &Context),
) -> io::Result<()> {
    read_while(format, input, |_, entry, context| {
        visit(entry, context);
        true
    })
}

/// The same, as long as `visit` returns true. It also gets the line's offset in the input.
pub fn read_while(
    format: &mut dyn Format,
    mut input: impl BufRead,
    mut visit: impl FnMut(u64, Entry, &Context) -> bool,
) -> io::Result<()> {
    let (mut line, mut offset, mut goes_on) = (Vec::new(), 0, true);
    while goes_on {
        let length = line::read(&mut input, &mut line)?;
        if length == 0 {
            break;
        }
        let mut visit = |entry: Entry, context: &Context| goes_on = visit(offset, entry, context);
        let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line).trim_ascii();
        if !line.is_empty() && !format.read_line(line, &mut visit) {
            let text = String::from_utf8_lossy(line);
            if !format.read_line(replace_lone_surrogates(&text).as_bytes(), &mut visit) {
                visit(Entry::Unreadable, &Context::default());
            }
        }
        offset += length;
    }
    Ok(())
}

/// The transcripts in and below a folder. A subagent's own file is left out.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::list(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name == "subagents" || name.starts_with("agent-") {
            continue;
        }
        if path.is_dir() && !path.is_symlink() {
            files.extend(files_in(&path));
        } else if fs::has_extension(&path, "jsonl") && path.is_file() {
            files.push(path);
        }
    }
    files
}
