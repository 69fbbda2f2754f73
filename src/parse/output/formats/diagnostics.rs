//! What compilers and linters say of a place in a file. A name leaves the place out, so that an edit above
//! it doesn't make an old fault a new one.

use super::{Found, Pattern, Reader};
use crate::parse::output::stable;

/// These don't fail a command, and a build repeats them only for what it compiles again.
const NO_FAULTS: &[&str] = &["warning", "note", "help", "info"];

/// `a.py:3:1: F401 …`, `a.ts(3,1): error …`, `a.ts:3:1 - error …` or `A.java:[3,1] …`. With a line but no column
/// it may be a log message or a frame of a traceback, so then it must go on with `error`.
static ONE_LINE: Pattern = Pattern::new(
    ".",
    r#"^(?:vet: |\[ERROR\] )?([^\s"]+\.[A-Za-z]+)(?:(?::|\(|:\[)\d+[:,]\d+[)\]]?:? (?:- )?(.+)|(?::\d+|\(\d+\)):? (error.*))"#,
);
static PLACE_BELOW: Pattern = Pattern::new("--> ", r"^\s*--> (.+\.[A-Za-z]+):\d+(?::\d+)?$");
static SPELT_OUT_TYPE: Pattern = Pattern::new("'{", r"'\{.*\}'");

/// tsc, mypy, Ruff, go vet, rustc and clippy, and whatever prints as they do.
#[derive(Default)]
pub struct Diagnostics {
    /// rustc and Ruff print the place below the message.
    previous: String,
}

impl Reader for Diagnostics {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some([file]) = PLACE_BELOW.groups(line) {
            if is_fault(&self.previous) {
                found.diagnostic_explained_below(&name(file, &self.previous));
                found.end_quote_at(str::is_empty);
            }
        } else {
            read_one_line(line, found);
        }
        found.stopped_early |= line.starts_with("error: could not compile")
            || line.contains("errors prevented further checking");
        line.clone_into(&mut self.previous);
    }
}

pub fn read_one_line(line: &str, found: &mut Found) {
    if let Some([file, after_column, after_line]) = ONE_LINE.groups(line) {
        let message = if after_column.is_empty() { after_line } else { after_column };
        // Biome's headings look the same, and end with a ruler.
        if is_fault(message) && !file.contains("://") && !line.ends_with('━') {
            found.diagnostic(&name(file, message), line);
        }
    }
}

fn is_fault(message: &str) -> bool {
    !message.is_empty()
        && !message.starts_with(' ')
        && !NO_FAULTS.iter().any(|word| message.starts_with(word))
}

/// Without what shifts as the code around it changes: numbers, such as another line's or a line's length, and
/// the types that tsc spells out.
pub fn name(file: &str, message: &str) -> String {
    let message = SPELT_OUT_TYPE.replace_all(&stable::message(message), "'{…}'");
    let is_number = |word: &str| word.trim_matches(['(', ')', ',', '.']).parse::<u32>().is_ok();
    let words: Vec<_> = message.split(' ').map(|word| if is_number(word) { "N" } else { word }).collect();
    format!("{}: {}", file.trim_start_matches("./"), words.join(" "))
}
