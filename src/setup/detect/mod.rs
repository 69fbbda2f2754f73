//! What a project already has: its tests, lint, types and build, and its task files. Nothing of it is run.
//!
//! `candidates` gathers lines from `guides`, `ci`, `recipes` and `ecosystems`. `follow` finds what each one really
//! starts, `hazard` finds what must not run at every stop, `suite` what the tests start, and `doubt` what can't
//! be read. `choose` picks from the rest, and `reach` writes each pick's `paths`.

mod candidates;
mod choice;
mod choose;
mod ci;
mod doubt;
mod ecosystems;
mod exceptions;
mod follow;
mod guides;
mod hazard;
mod mentions;
mod names;
mod packages;
mod parts;
mod pick;
mod reach;
mod recipes;
mod script;
mod selection;
mod stale;
mod suite;
mod task_files;
#[cfg(test)]
mod tests;
mod tree;
mod whole_run;

use std::collections::BTreeSet;

use anyhow::Result;

pub use self::choice::Reason;
use self::exceptions::Exceptions;
use self::follow::{Follower, Kind, Leaf, Work};
use self::pick::Pick;
use self::reach::Reach;
pub use self::stale::{Stale, has_generated_exceptions, stale_exceptions};
pub use self::task_files::task_files;
use self::tree::{Folder, Tree};
use crate::config::Command;
use crate::config::starter::{NewCommand, TEST_COMMAND};
use crate::parse::command::Purpose;
use crate::support::git::Project;
use crate::support::text::{self, file_name};

/// The order in which checks run. The others may need the build.
const ORDER: [Purpose; 4] = [Purpose::Build, Purpose::Lint, Purpose::Types, Purpose::Tests];
/// A line that only enters more packages than this stays one command.
const MOST_PACKAGES_APART: usize = 12;
/// Each command lists the other packages, and the config is read at every stop.
const MOST_BYTES_OF_PATHS: usize = 200_000;

pub struct Check {
    pub command: NewCommand,
    pub purpose: Purpose,
    /// Why it is only offered. Without a reason, it is switched on.
    pub left_off: Option<Reason>,
    /// One of the user's own hooks does the same.
    pub is_in_a_hook: bool,
}

#[derive(Default)]
pub struct Survey {
    pub checks: Vec<Check>,
    /// What CI has and this machine may lack, and files that could not be read.
    pub notes: Vec<String>,
}

/// Whether the project has packages below its top, where sessions are likely to start.
pub fn is_monorepo(project: &Project) -> bool {
    Tree::of(project).is_ok_and(|tree| {
        let has_manifest =
            |folder: &Folder| !packages::ecosystems(folder).is_empty() && folder.path != "docs";
        let packages = packages::find(&tree);
        packages.len() > 2
            || packages[1..].iter().any(has_manifest)
            || tree.top().toml("Cargo.toml")["workspace"]["members"].is_array()
    })
}

/// Whether a command, through all the scripts that it calls, does nothing that could fail after its tests.
pub fn ends_with_tests(project: &Project, command: &Command) -> bool {
    let Ok(tree) = Tree::of(project) else { return false };
    let Some(folder) = tree.top().enter(command.cwd.as_deref().unwrap_or_default()) else { return false };
    let trace = Follower::default().trace(&folder, &command.run);
    let runs_tests = |leaf: &Leaf| {
        trace.work.iter().any(|work| work.purpose == Purpose::Tests && work.words == leaf.words)
    };
    match trace.leaves.iter().rposition(runs_tests) {
        Some(last) => {
            trace.leaves[last + 1..].iter().all(|leaf| text::is_listed("echo printf rm true", &leaf.words[0]))
        }
        // The runner is the project's own, so only a known check of another kind shows a further step.
        None => trace.work.iter().all(|work| work.purpose == Purpose::Tests),
    }
}

/// `hooks` are the command lines of the user's own hooks.
pub fn survey(project: &Project, hooks: &[String]) -> Result<Survey> {
    let tree = Tree::of(project)?;
    let packages = packages::find(&tree);
    let jobs = ci::jobs(&tree);
    let services: BTreeSet<_> = jobs.iter().flat_map(|job| job.services.clone()).collect();
    let choice = choose::choose(&packages, jobs);
    let mut notes = Vec::new();
    let left_off = choice.left_off.iter().map(|(pick, reason)| (pick, Some(reason.clone())));
    let (picks, reasons): (Vec<_>, Vec<_>) =
        choice.picks.iter().map(|pick| (pick, None)).chain(left_off).unzip();
    let paths = paths(&picks, choice.picks.len(), &packages, &mut notes);
    let in_hooks = work_of_hooks(&tree, hooks);

    let mut checks: Vec<Check> = Vec::new();
    let mut unset = BTreeSet::new();
    for ((pick, paths), left_off) in picks.iter().zip(paths).zip(reasons) {
        let purpose = pick.trace.main_purpose();
        let folder = &pick.candidate.folder.path;
        let is_taken = |name: &str| checks.iter().any(|check| check.command.name == name);
        let command = NewCommand {
            name: name(pick, &packages, is_taken),
            run: pick.candidate.line.clone(),
            cwd: (!folder.is_empty()).then(|| folder.clone()),
            timeout: timeout(pick),
            paths,
            source: Some(pick.candidate.source.clone()),
        };
        let is_same = |theirs: &Work| {
            let may_be = |ours: &Work| {
                ours.program.is_none() || theirs.program.is_none() || ours.program == theirs.program
            };
            theirs.purpose == purpose && pick.trace.work.iter().any(may_be)
        };
        if left_off.is_none() {
            unset.extend(pick.candidate.unset.iter().map(String::as_str));
        }
        let is_in_a_hook = left_off.is_none() && in_hooks.iter().any(is_same);
        checks.push(Check { command, purpose, left_off, is_in_a_hook });
    }
    let place = |check: &Check| ORDER.iter().position(|purpose| *purpose == check.purpose);
    checks.sort_by_key(|check| (check.left_off.is_some(), place(check)));

    if !services.is_empty() {
        let names = text::one_line(&Vec::from_iter(services).join(", "), 80);
        notes.push(format!("CI starts {names}. Tests that need a service pass here only while it runs"));
    }
    let uses_containers = |folder: &Folder| {
        packages::ecosystems(folder).iter().any(|(_, manifest)| {
            folder.text_if_any(manifest).is_some_and(|text| text.contains("testcontainers"))
        })
    };
    if packages.iter().any(uses_containers) {
        notes.push("The project uses Testcontainers, so some of its tests start containers".to_owned());
    }
    if !unset.is_empty() {
        let names = text::clip(&Vec::from_iter(unset).join(", "), 80);
        notes.push(format!("CI also sets {names}. If a command needs one, add it to the command's `run`"));
    }
    notes.extend(tree.problems());
    Ok(Survey { checks, notes })
}

/// The `paths` of each pick. Those that are switched on come first.
fn paths(
    picks: &[&Pick],
    switched_on: usize,
    packages: &[Folder],
    notes: &mut Vec<String>,
) -> Vec<Vec<String>> {
    let reach = if picks.is_empty() { None } else { Reach::read(packages) };
    let Some(reach) = reach else { return vec![Vec::new(); picks.len()] };
    let mut all: Vec<_> =
        picks.iter().map(|pick| reach.exceptions(&pick.candidate.folder.path, &pick.trace)).collect();
    let picked = all.iter().take(switched_on);
    let bytes: usize = picked.flat_map(Exceptions::paths).map(|pattern| pattern.len()).sum();
    if bytes > MOST_BYTES_OF_PATHS {
        for exceptions in &mut all {
            exceptions.packages.clear();
        }
        notes.push("With so many packages, each change runs all commands until you give them `paths`".into());
    }
    all.iter().map(Exceptions::paths).collect()
}

fn work_of_hooks(tree: &Tree, hooks: &[String]) -> Vec<Work> {
    let follower = Follower::default();
    let work = |line: &String| {
        let from_top = line.replace("${CLAUDE_PROJECT_DIR}", ".").replace("$CLAUDE_PROJECT_DIR", ".");
        follower.trace(&tree.top(), &from_top).work
    };
    hooks.iter().flat_map(work).collect()
}

/// Such as `tests`, `format`, `api-lint` or `api-lint-2`.
fn name(pick: &Pick, packages: &[Folder], is_taken: impl Fn(&str) -> bool) -> String {
    let formats = |work: &Work| work.kind() == Kind::Format;
    let kind = match pick.trace.main_purpose() {
        Purpose::Build => "build",
        Purpose::Lint if pick.trace.work.is_empty() => "check",
        Purpose::Lint if pick.trace.work.iter().all(formats) => "format",
        Purpose::Lint => "lint",
        Purpose::Types => "types",
        Purpose::Tests => TEST_COMMAND,
    };
    let path = &pick.candidate.folder.path;
    let last = file_name(path);
    let is_ambiguous = packages.iter().any(|other| other.path != *path && file_name(&other.path) == last);
    let package =
        if is_ambiguous { path } else { last }.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    let mut name = if package.is_empty() { kind.to_owned() } else { format!("{package}-{kind}") };
    let (first, mut number) = (name.clone(), 1);
    while is_taken(&name) {
        number += 1;
        name = format!("{first}-{number}");
    }
    name
}

/// In seconds. Generous, since a timeout only has to end a hang.
fn timeout(pick: &Pick) -> u64 {
    if pick.trace.work.iter().any(|work| work.ecosystem.is_none_or(|ecosystem| ecosystem.compiles)) {
        600
    } else if pick.trace.does(Purpose::Tests) || pick.trace.does(Purpose::Build) {
        300
    } else {
        120
    }
}
