//! Finds checks that were disarmed in a package script, recipe, shell script or workflow.

mod commands;
mod read;

use std::collections::{HashMap, HashSet};

use super::tally::Tally;
use super::{FileChange, Kind, Weakening};
use commands::Command;
pub use read::Format;
use read::Script;

struct File<'a> {
    path: &'a str,
    before: Side,
    after: Side,
}

struct Side {
    scripts: Vec<Script>,
    checks: Vec<Command>,
}

impl Side {
    fn read(path: &str, text: Option<&str>) -> Self {
        let scripts = read::scripts(path, text);
        let checks = scripts.iter().flat_map(checks_in).collect();
        Self { scripts, checks }
    }
}

pub fn find(changes: &[&FileChange]) -> Vec<Weakening> {
    let files = changes.iter().map(|it| File {
        path: it.path,
        before: Side::read(it.path, it.before),
        after: Side::read(it.path, it.after),
    });
    let files: Vec<_> = files.collect();
    let mut found = excused(&files);
    for file in &files {
        found.extend(gutted(file));
        found.extend(with_other_options(file));
    }
    found
}

fn checks_in(script: &Script) -> impl Iterator<Item = Command> {
    script.lines.iter().flat_map(commands::checks)
}

fn finding(path: &str, line: usize, kind: Kind, what: String) -> Weakening {
    Weakening { path: path.to_owned(), line: Some(line), kind, what }
}

fn excused(files: &[File]) -> Vec<Weakening> {
    let old = || files.iter().flat_map(|file| &file.before.checks);
    let binding: HashSet<_> = old().filter(|old| old.excuse.is_none()).map(|old| &old.text).collect();
    let mut unmatched: Tally<_> = old().filter(|old| old.excuse.is_some()).map(|old| &old.text).collect();
    let mut edited = old().filter(|old| old.excuse.is_some()).count();
    let mut added = Vec::new();
    for file in files {
        for command in &file.after.checks {
            let Some(excuse) = &command.excuse else { continue };
            if unmatched.take(&&command.text) {
                edited -= 1;
            // A new check may be only advice, but `|| true` makes a test run pointless.
            } else if binding.contains(&command.text) || (command.runs_tests && excuse.starts_with("||")) {
                let (kind, job) = if command.runs_tests {
                    (Kind::Skipped, "a test command")
                } else {
                    (Kind::Suppressed, "a lint or type check")
                };
                added.push(finding(file.path, command.line, kind, format!("`{excuse}` was added to {job}")));
            }
        }
    }
    // Each old one without a twin may have been edited into a new one.
    added.drain(..edited.min(added.len()));
    added.dedup();
    added
}

fn gutted(file: &File) -> Vec<Weakening> {
    let working = file.before.scripts.iter().filter(|old| !commands::does_nothing(old));
    let old: HashMap<_, _> = working.filter_map(|old| Some((&old.name, checks_in(old).next()?))).collect();
    // make lets a target be named more than once.
    let (idle, busy): (Vec<_>, Vec<_>) =
        file.after.scripts.iter().partition(|new| commands::does_nothing(new));
    let busy: HashSet<_> = busy.iter().map(|new| &new.name).collect();
    let found = idle.iter().filter(|new| !busy.contains(&new.name)).filter_map(|new| {
        let check = old.get(&new.name)?;
        let kind = if check.runs_tests { Kind::Loosened } else { Kind::Reconfigured };
        Some(finding(file.path, new.start, kind, format!("`{}` no longer runs `{}`", new.name, check.text)))
    });
    found.collect()
}

/// Beside a new command, an option may only share out the work between the two.
fn with_other_options(file: &File) -> Vec<Weakening> {
    let (before, after) = (&file.before.checks, &file.after.checks);
    if before.len() != after.len() {
        return Vec::new();
    }
    let exclusions: HashSet<_> = before.iter().flat_map(|old| &old.exclusions).collect();
    let strict: HashSet<_> = after.iter().flat_map(|new| &new.strict_options).collect();
    let mut found = Vec::new();
    for (old, new) in before.iter().zip(after) {
        let mut report = |what| found.push(finding(file.path, new.line, Kind::Reconfigured, what));
        if new.runs_tests && new.exclusions.len() > old.exclusions.len() {
            for option in new.exclusions.iter().filter(|option| !exclusions.contains(option)) {
                report(format!("`{option}` was added to a test command"));
            }
        } else if !new.runs_tests && new.strict_options.is_empty() {
            let is_same_program = old.text.split(' ').next() == new.text.split(' ').next();
            for option in old.strict_options.iter().filter(|it| is_same_program && !strict.contains(it)) {
                report(format!("`{option}` was taken from a lint or type check"));
            }
        }
    }
    found
}
