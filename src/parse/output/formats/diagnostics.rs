//! What compilers and linters say of a place in a file. A name leaves the place out, so that an edit above
//! it doesn't make an old fault a new one.

use super::{Found, Reader};

const MOST_WARNINGS: usize = 5_000;
/// These fail no command, and a build repeats them only for what it compiles again.
const NO_FAULTS: &[&str] = &["warning", "note", "help", "info"];

/// tsc, mypy, Ruff, go vet, rustc and clippy, and whatever prints as they do.
#[derive(Default)]
pub struct Diagnostics {
    /// rustc and Ruff print the place below the message.
    previous: String,
    is_in_excerpt: bool,
}

impl Reader for Diagnostics {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some(place) = line.trim_start().strip_prefix("--> ") {
            if is_fault(&self.previous)
                && let Some((file, ..)) = split_place(place)
            {
                found.diagnostic_explained_below(&name(file, &self.previous));
                self.is_in_excerpt = true;
            }
        } else if let Some((file, message)) = on_one_line(line) {
            found.diagnostic(&name(file, message), line);
        } else if line.is_empty() && std::mem::take(&mut self.is_in_excerpt) {
            found.end_quote();
        }
        found.stopped_early |= line.starts_with("error: could not compile")
            || line.contains("errors prevented further checking");
        line.clone_into(&mut self.previous);
    }
}

fn is_fault(message: &str) -> bool {
    !message.is_empty()
        && !message.starts_with(' ')
        && !NO_FAULTS.iter().any(|word| message.starts_with(word))
}

/// From `a.py:3:1: F401 …`, `a.py:3: error: …`, `a.ts(3,1): error …`, `a.ts:3:1 - error …` or `A.java:[3,1] …`.
fn on_one_line(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_prefix("vet: ").or(line.strip_prefix("[ERROR] ")).unwrap_or(line);
    let (place, message) = line.split_once(' ')?;
    let (file, numbers) = split_place(place)?;
    let message = message.trim_start_matches("- ");
    // With a line alone it may be a log message, or a frame of a traceback.
    (is_fault(message) && (numbers == 2 || message.starts_with("error"))).then_some((file, message))
}

/// The file, and how many numbers follow it.
fn split_place(place: &str) -> Option<(&str, usize)> {
    let file = place.trim_end_matches(|c: char| c.is_ascii_digit() || ":,()[]".contains(c));
    let numbers =
        place[file.len()..].split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).count();
    let has_extension =
        file.rsplit_once('.').is_some_and(|(_, it)| !it.is_empty() && it.chars().all(char::is_alphabetic));
    (has_extension && (1..=2).contains(&numbers) && !file.contains("://")).then_some((file, numbers))
}

/// Without what shifts as the code around it changes: numbers, such as another line's or a line's length, and
/// the types that tsc spells out.
fn name(file: &str, message: &str) -> String {
    let message = match (message.find("'{"), message.rfind("}'")) {
        (Some(start), Some(end)) if start < end => {
            format!("{}'{{…}}'{}", &message[..start], &message[end + 2..])
        }
        _ => message.to_owned(),
    };
    let is_number = |word: &str| word.trim_matches(['(', ')', ',', '.']).parse::<u32>().is_ok();
    let words: Vec<_> = message.split(' ').map(|word| if is_number(word) { "N" } else { word }).collect();
    format!("{}: {}", file.trim_start_matches("./"), words.join(" "))
}

/// Its default format names a file once, above its problems.
#[derive(Default)]
pub struct Eslint {
    file: String,
    /// They only fail a run that has a limit for them.
    warnings: Vec<(String, String)>,
}

impl Reader for Eslint {
    fn read(&mut self, line: &str, found: &mut Found) {
        if line.contains("found too many warnings") {
            for (name, line) in self.warnings.drain(..) {
                found.diagnostic(&name, &line);
            }
        } else if !line.starts_with(' ') {
            line.clone_into(&mut self.file);
        } else if let Some((place, rest)) = line.trim_start().split_once("  ")
            && place
                .split_once(':')
                .is_some_and(|(row, column)| row.parse::<u32>().is_ok() && column.parse::<u32>().is_ok())
        {
            match rest.trim_start().split_once("  ") {
                Some(("error", message)) => found.diagnostic(&name(&self.file, message), line),
                Some(("warning", message)) if self.warnings.len() < MOST_WARNINGS => {
                    self.warnings.push((name(&self.file, message), line.to_owned()));
                }
                _ => {}
            }
        }
    }
}
