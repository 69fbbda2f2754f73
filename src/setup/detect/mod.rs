//! What a project already has: its tests, lint, types and build, and its task files. Nothing of it is run.
//!
//! `ci`, `recipes` and `ecosystems` offer lines. `follow` finds what each one really starts, `hazard` refuses
//! what must not run at every stop, and `doubt` switches off what can't be read. `choose` picks from the rest,
//! and `reach` writes each pick's `paths`.

mod choose;
mod ci;
mod doubt;
mod ecosystems;
mod exceptions;
mod follow;
mod hazard;
mod mentions;
mod names;
mod packages;
mod parts;
mod reach;
mod recipes;
mod script;
mod stale;
mod task_files;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeSet;

use anyhow::Result;

use self::choose::{Choice, Pick};
use self::exceptions::Exceptions;
use self::follow::{Follower, Work};
use self::reach::Reach;
pub use self::stale::{Stale, has_generated_exceptions, stale_exceptions};
pub use self::task_files::task_files;
use self::tree::{Folder, Tree};
use crate::config::starter::{NewCommand, TEST_COMMAND};
use crate::parse::command::Purpose;
use crate::support::git::Project;
use crate::support::text::file_name;

/// The order in which checks run. The others may need the build.
const ORDER: [Purpose; 4] = [Purpose::Build, Purpose::Lint, Purpose::Types, Purpose::Tests];
/// A line that only enters more packages than this stays one command.
const MOST_PACKAGES_APART: usize = 12;
/// Each command lists the other packages, and the config is read at every stop.
const MOST_BYTES_OF_PATHS: usize = 200_000;

pub struct Check {
    pub command: NewCommand,
    pub purpose: Purpose,
    /// If not, it is only offered.
    pub is_default: bool,
    /// Why it is only offered, if some step of it could not be read.
    pub doubt: Option<String>,
    /// One of the user's own hooks does the same.
    pub is_in_a_hook: bool,
}

#[derive(Default)]
pub struct Survey {
    pub checks: Vec<Check>,
    /// Scripts that were left out, and files that could not be read.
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

/// `hooks` are the command lines of the user's own hooks.
pub fn survey(project: &Project, hooks: &[String]) -> Result<Survey> {
    let tree = Tree::of(project)?;
    let packages = packages::find(&tree);
    let choice = Choice::make(&tree, &packages);
    let mut notes = Vec::new();
    let picks: Vec<_> = choice.picks.iter().chain(&choice.doubtful).collect();
    let paths = paths(&picks, &packages, &mut notes);
    let in_hooks = work_of_hooks(&tree, hooks);

    let mut checks: Vec<Check> = Vec::new();
    let mut unset = BTreeSet::new();
    for (pick, paths) in picks.iter().zip(paths) {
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
        let has_tests =
            checks.iter().any(|check| check.purpose == Purpose::Tests && check.command.cwd == command.cwd);
        let is_slow_suite = has_tests && command.run.contains("integration");
        let is_default = !pick.is_extra && !is_slow_suite && pick.trace.doubt.is_none();
        if is_default {
            unset.extend(pick.candidate.unset.iter().map(String::as_str));
        }
        let doubt =
            pick.trace.doubt.as_ref().map(|doubt| crate::support::text::one_line(&doubt.to_string(), 70));
        checks.push(Check {
            command,
            purpose,
            is_default,
            doubt,
            is_in_a_hook: in_hooks.iter().any(is_same),
        });
    }
    checks.sort_by_key(|check| ORDER.iter().position(|it| *it == check.purpose));

    if !unset.is_empty() {
        let names = crate::support::text::clip(&Vec::from_iter(unset).join(", "), 80);
        notes.push(format!("CI also sets {names}; add what a command needs to its `run`"));
    }
    let left_out =
        choice.left_out().map(|(it, why)| format!("Left out `{}` of {}: {why}", it.line, it.source));
    notes.extend(tree.problems().into_iter().chain(left_out));
    Ok(Survey { checks, notes })
}

/// The `paths` of each pick.
fn paths(picks: &[&Pick], packages: &[Folder], notes: &mut Vec<String>) -> Vec<Vec<String>> {
    let reach = if picks.is_empty() { None } else { Reach::read(packages) };
    let Some(reach) = reach else { return vec![Vec::new(); picks.len()] };
    let mut all: Vec<_> =
        picks.iter().map(|pick| reach.exceptions(&pick.candidate.folder.path, &pick.trace)).collect();
    let bytes: usize = all.iter().flat_map(Exceptions::paths).map(|pattern| pattern.len()).sum();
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
    let formats = |work: &Work| {
        let program = work.program.as_deref().unwrap_or_default();
        ["fmt", "format", "prettier", "black"].iter().any(|end| program.ends_with(end))
    };
    let kind = match pick.trace.main_purpose() {
        Purpose::Build => "build",
        Purpose::Lint if pick.trace.work.iter().all(formats) => "format",
        Purpose::Lint => "lint",
        Purpose::Types => "types",
        Purpose::Tests => TEST_COMMAND,
    };
    let path = &pick.candidate.folder.path;
    let last = file_name(path);
    let is_ambiguous = packages.iter().any(|it| it.path != *path && file_name(&it.path) == last);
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
    if pick.trace.work.iter().any(|work| work.ecosystem.is_none_or(|it| it.compiles)) {
        600
    } else if pick.trace.does(Purpose::Tests) || pick.trace.does(Purpose::Build) {
        300
    } else {
        120
    }
}
