//! Finds checks that were disarmed in a package script, recipe, shell script or workflow.

mod commands;

use std::collections::{HashMap, HashSet};

use commands::Command;

use super::tally::Tally;
use super::{FileChange, Weakening, WeakeningKind};
use crate::parse::scripts::{self, Format, Script};

struct File<'a> {
    change: &'a FileChange<'a>,
    before: Side,
    after: Side,
}

struct Side {
    scripts: Vec<Script>,
    checks: Vec<Command>,
}

impl Side {
    /// `None` if the file doesn't parse, which its own tool will say.
    fn read(path: &str, text: Option<&str>) -> Option<Self> {
        let scripts = match text {
            Some(text) => scripts::read(path, text, &|_| None).ok()?,
            None => Vec::new(),
        };
        let checks = scripts.iter().flat_map(commands::checks).collect();
        Some(Self { scripts, checks })
    }
}

impl<'a> File<'a> {
    fn read(change: &'a FileChange) -> Option<Self> {
        Format::of(change.path)?;
        let [before, after] = [change.before, change.after].map(|text| Side::read(change.path, text));
        Some(Self { change, before: before?, after: after? })
    }

    /// It points at the first new line that holds `word`, or else at the first new line.
    fn finding(&self, word: &str, kind: WeakeningKind, what: String) -> Weakening {
        let mut old: Tally<_> = self.change.before.unwrap_or_default().lines().collect();
        let lines = self.change.after.unwrap_or_default().lines().zip(1..);
        let new: Vec<_> = lines.filter(|(line, _)| !old.take(line)).collect();
        let found = new.iter().find(|(line, _)| line.contains(word)).or(new.first());
        Weakening::new(self.change.path, found.map(|(_, number)| *number), kind, what)
    }
}

pub fn find(changes: &[&FileChange]) -> Vec<Weakening> {
    let files: Vec<_> = changes.iter().filter_map(|change| File::read(change)).collect();
    let old: Vec<_> = files.iter().flat_map(|file| &file.before.checks).collect();
    let new: Vec<_> = files.iter().flat_map(|file| &file.after.checks).collect();
    let mut found = excused(&files, &old, &new);
    // A check may move to another script, or give way to another.
    let has_fewer = new.len() < old.len();
    let mut lost: Tally<_> = old.iter().filter(|_| has_fewer).map(|check| &check.text).collect();
    lost.subtract(new.iter().map(|check| &check.text));
    for file in &files {
        found.extend(gutted(file, &lost));
        found.extend(with_other_options(file));
    }
    found
}

fn excused(files: &[File], old: &[&Command], new: &[&Command]) -> Vec<Weakening> {
    let (binding, excused): (Vec<&Command>, Vec<_>) = old.iter().partition(|old| old.excuse.is_none());
    let mut no_longer_binding: Tally<_> = binding.iter().map(|old| &old.text).collect();
    no_longer_binding.subtract(new.iter().filter(|new| new.excuse.is_none()).map(|new| &new.text));
    let mut unmatched: Tally<_> = excused.iter().map(|old| &old.text).collect();
    let mut edited = excused.len();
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
                added.push(file.finding(excuse, kind, format!("`{excuse}` was added to {job}")));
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
    // A job may hand its work to an action, which has no lines.
    if Format::of(file.change.path) == Some(Format::Ci) {
        return Vec::new();
    }
    let old: HashMap<_, _> = file.before.scripts.iter().map(|old| (&old.name, old)).collect();
    let found = file.after.scripts.iter().filter_map(|new| {
        let old = old.get(&new.name).filter(|old| !commands::does_nothing(old))?;
        let kept = commands::texts(new);
        let is_idle = commands::does_nothing(new);
        let has_only_lost = new.needs.is_empty() && kept.is_subset(&commands::texts(old));
        let is_lost = |check: &Command| lost.has(&&check.text) && !kept.contains(&check.text);
        let check =
            commands::checks(old).into_iter().find(|check| is_idle || (has_only_lost && is_lost(check)))?;
        let kind = if check.runs_tests { WeakeningKind::Loosened } else { WeakeningKind::Reconfigured };
        Some(file.finding(&new.name, kind, format!("`{}` no longer runs `{}`", new.name, check.text)))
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
        let last_word = new.text.rsplit(' ').next().unwrap_or_default();
        let mut report = |what| found.push(file.finding(last_word, WeakeningKind::Reconfigured, what));
        if new.runs_tests && new.exclusions.len() > old.exclusions.len() {
            for option in new.exclusions.iter().filter(|option| !exclusions.contains(option)) {
                report(format!("`{option}` was added to a test command"));
            }
        } else if !new.runs_tests && new.strict_options.is_empty() {
            let is_same_program = old.text.split(' ').next() == new.text.split(' ').next();
            for option in
                old.strict_options.iter().filter(|option| is_same_program && !strict.contains(option))
            {
                report(format!("`{option}` was taken from a lint or type check"));
            }
        }
    }
    found
}
