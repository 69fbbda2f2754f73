//! Finds checks that were disarmed in a package script, recipe, shell script or workflow.

mod commands;
mod read;

use std::collections::{HashMap, HashSet};

use commands::Command;
pub use read::Format;
use read::Script;

use super::tally::Tally;
use super::{FileChange, Weakening, WeakeningKind};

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
    // A check may move to another script, or give way to another.
    let (old, new) =
        (files.iter().flat_map(|it| &it.before.checks), files.iter().flat_map(|it| &it.after.checks));
    let mut lost = Tally::default();
    if new.clone().count() < old.clone().count() {
        lost.extend(old.map(|check| &check.text));
        lost.subtract(new.map(|check| &check.text));
    }
    for file in &files {
        found.extend(gutted(file, &lost));
        found.extend(with_other_options(file));
    }
    found
}

fn checks_in(script: &Script) -> impl Iterator<Item = Command> {
    script.lines.iter().flat_map(commands::checks)
}

fn finding(path: &str, line: usize, kind: WeakeningKind, what: String) -> Weakening {
    Weakening::new(path, Some(line), kind, what)
}

fn excused(files: &[File]) -> Vec<Weakening> {
    let old = || files.iter().flat_map(|file| &file.before.checks);
    let new = files.iter().flat_map(|file| &file.after.checks);
    let mut no_longer_binding: Tally<_> =
        old().filter(|old| old.excuse.is_none()).map(|old| &old.text).collect();
    no_longer_binding.subtract(new.filter(|new| new.excuse.is_none()).map(|new| &new.text));
    let mut unmatched: Tally<_> = old().filter(|old| old.excuse.is_some()).map(|old| &old.text).collect();
    let mut edited = old().filter(|old| old.excuse.is_some()).count();
    let mut added = Vec::new();
    for file in files {
        for command in &file.after.checks {
            let Some(excuse) = &command.excuse else { continue };
            if unmatched.take(&&command.text) {
                edited -= 1;
            // A new check may be only advice, but `|| true` makes a test run pointless.
            } else if no_longer_binding.has(&&command.text)
                || (command.runs_tests && excuse.starts_with("||"))
            {
                let (kind, job) = if command.runs_tests {
                    (WeakeningKind::Skipped, "a test command")
                } else {
                    (WeakeningKind::Suppressed, "a lint or type check")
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

/// A script that now does nothing, or that lost a check and gained nothing.
fn gutted(file: &File, lost: &Tally<&String>) -> Vec<Weakening> {
    let old: HashMap<_, _> = file.before.scripts.iter().map(|old| (&old.name, old)).collect();
    // make lets a target be named more than once.
    let names: Tally<_> = file.after.scripts.iter().map(|new| &new.name).collect();
    let found = file.after.scripts.iter().filter(|new| names.count(&&new.name) == 1).filter_map(|new| {
        let old = old.get(&new.name).filter(|old| !commands::does_nothing(old))?;
        let kept = commands::texts(new);
        let is_idle = commands::does_nothing(new);
        let has_only_lost = Format::of(file.path) != Some(Format::Workflow)
            && !new.has_prerequisites
            && kept.is_subset(&commands::texts(old));
        let is_lost = |check: &Command| lost.has(&&check.text) && !kept.contains(check.text.as_str());
        let check = checks_in(old).find(|check| is_idle || (has_only_lost && is_lost(check)))?;
        let kind = if check.runs_tests { WeakeningKind::Loosened } else { WeakeningKind::Reconfigured };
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
        let mut report = |what| found.push(finding(file.path, new.line, WeakeningKind::Reconfigured, what));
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
