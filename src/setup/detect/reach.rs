//! Which files can't change a check's verdict.
//!
//! A check's `paths` are written as exceptions, so that whatever is not known to be out of its reach runs it: a
//! lock file, a config at the top, a folder that is added later. Only two things are ever excepted, and only if
//! nothing that the check reaches names them: other packages, and documents. A side package is different: it runs
//! only for its own folder, and for those that it names.

use std::collections::{BTreeMap, BTreeSet};

use super::ecosystems::Ecosystem;
use super::exceptions::{Exceptions, escape};
use super::follow::Trace;
use super::mentions::{self, Mentions};
use super::tree::{self, Folder, is_within};
use super::{Purpose, packages};
use crate::parse::path::is_markup;
use crate::support::text::{extension, file_name, is_listed};

/// In a larger project nothing is excepted, since not all of it was read.
const MOST_BYTES: u64 = 256 << 20;
const DOCUMENT_FOLDERS: &str = "docs doc documentation specs plans notes adr rfcs openspec .kiro .github \
    .claude";
/// Formatters that also format the examples in documents.
const FORMAT_DOCUMENTS: &[&str] = &["ruff format"];

/// A package, a folder at the top that is in none, or the files at the top.
#[derive(Default)]
struct Unit {
    is_package: bool,
    /// What it can be called.
    names: Vec<String>,
    mentions: Mentions,
}

pub struct Reach<'a> {
    top: Folder<'a>,
    /// By folder.
    units: BTreeMap<String, Unit>,
}

impl<'a> Reach<'a> {
    /// `None` if the project is too large to read.
    pub fn read(packages: &[Folder<'a>]) -> Option<Self> {
        let top = packages.first().filter(|top| top.tree.is_whole)?.clone();
        let unit = |package: &Folder| {
            let names = packages::names(package)
                .into_iter()
                .chain([package.path.clone(), file_name(&package.path).to_owned()]);
            Unit {
                is_package: true,
                names: names.map(|name| mentions::normal(&name)).collect(),
                ..Unit::default()
            }
        };
        let mut units: BTreeMap<_, _> =
            packages.iter().map(|package| (package.path.clone(), unit(package))).collect();
        let mut bytes = 0;
        // CI's files and the agent's name everything, and no check reads them.
        for file in top.files().filter(|file| !file.starts_with('.') || !file.contains('/')) {
            let package = owner(&units, file, |unit| unit.is_package).to_owned();
            let folder = if package.is_empty() {
                file.split_once('/').map_or("", |(first, _)| first)
            } else {
                &package
            };
            let new = || Unit { names: vec![mentions::normal(folder)], ..Unit::default() };
            bytes +=
                units.entry(folder.to_owned()).or_insert_with(new).mentions.add_file(&top, &package, file);
            if bytes > MOST_BYTES {
                return None;
            }
        }
        Some(Self { top, units })
    }

    /// For the line that has this trace when it runs in `folder`.
    pub fn exceptions(&self, folder: &str, trace: &Trace) -> Exceptions<'_> {
        let commands = mentions_in(trace);
        let reached = self.reached(folder, trace, &commands);
        let all: Vec<_> =
            reached.iter().map(|folder| &self.units[*folder].mentions).chain([&commands]).collect();
        let mut exceptions = Exceptions::default();
        if self.stands_aside(folder, &reached, &all) {
            let is_nested =
                |inner: &str| reached.iter().any(|outer| inner != *outer && is_within(inner, outer));
            exceptions.only = reached.iter().copied().filter(|folder| !is_nested(folder)).collect();
            return exceptions;
        }
        let mut within_reach = Vec::new();
        for package in self.packages() {
            if package.is_empty() || reached.iter().any(|path| is_within(path, package)) {
                within_reach.extend(self.top.enter(package));
            } else if !exceptions.packages.iter().any(|outer| is_within(package, outer)) {
                exceptions.packages.push(package);
            }
        }
        if !reads_documents(trace, &all) {
            exceptions.documents =
                within_reach.iter().flat_map(|path| documents(path, &all, &exceptions.packages)).collect();
        }
        exceptions
    }

    /// Whether the check is a side package's, and nothing that it reaches uses the main package.
    fn stands_aside(&self, folder: &str, reached: &BTreeSet<&str>, mentions: &[&Mentions]) -> bool {
        let main_names: Vec<_> =
            packages::names(&self.top).iter().map(|name| mentions::normal(name)).collect();
        let uses_main = |mentions: &&Mentions| {
            main_names.iter().any(|name| mentions.names.contains(name))
                || mentions
                    .paths
                    .iter()
                    .any(|path| owner(&self.units, path, |unit| unit.is_package).is_empty())
        };
        self.top.enter(folder).is_some_and(|folder| packages::is_side(&folder))
            && !reached.contains("")
            && !mentions.iter().any(uses_main)
    }

    /// The packages below the top that the line runs in or names.
    pub fn used_packages(&self, folder: &str, trace: &Trace) -> Vec<&str> {
        let reached = self.reached(folder, trace, &mentions_in(trace));
        self.packages().filter(|package| !package.is_empty() && reached.contains(package)).collect()
    }

    /// The patterns for a check that reads no document at all.
    pub fn all_documents(&self) -> Vec<String> {
        let packages = self.packages().filter_map(|folder| self.top.enter(folder));
        packages.flat_map(|package| documents(&package, &[], &[])).collect()
    }

    /// Their folders, the outer ones first.
    fn packages(&self) -> impl Iterator<Item = &str> {
        self.units.iter().filter(|(_, unit)| unit.is_package).map(|(folder, _)| folder.as_str())
    }

    /// The units that the check runs in, and all that those name.
    fn reached(&self, folder: &str, trace: &Trace, commands: &Mentions) -> BTreeSet<&str> {
        let mut reached = BTreeSet::new();
        let folders = trace.leaves.iter().map(|leaf| leaf.folder.as_str()).chain([folder]);
        for package in
            folders.map(|folder| owner(&self.units, folder, |unit| unit.is_package)).collect::<BTreeSet<_>>()
        {
            let inside = self.units.iter().filter(|(folder, _)| is_within(folder, package));
            let seen = inside.filter(|(folder, unit)| {
                !unit.is_package || *folder == package || !self.is_blind_to(trace, folder)
            });
            reached.extend(seen.map(|(folder, _)| folder.as_str()));
        }
        let mut pending: Vec<_> =
            reached.iter().map(|folder| &self.units[*folder].mentions).chain([commands]).collect();
        while let Some(mentions) = pending.pop() {
            let by_path: BTreeSet<_> =
                mentions.paths.iter().map(|path| owner(&self.units, path, |_| true)).collect();
            // The files at the top name every package, and a path such as `../..` doesn't make them all needed.
            for (folder, unit) in self.units.iter().filter(|(folder, _)| !folder.is_empty()) {
                let is_named = by_path.contains(folder.as_str())
                    || mentions
                        .paths
                        .iter()
                        .any(|path| path.starts_with(&tree::join(tree::parent(folder), "*")))
                    || unit.is_package && unit.names.iter().any(|name| mentions.names.contains(name));
                if is_named && reached.insert(folder.as_str()) {
                    pending.push(&unit.mentions);
                }
            }
        }
        reached
    }

    /// Whether each of the check's programs is for a language that the package doesn't hold.
    fn is_blind_to(&self, trace: &Trace, package: &str) -> bool {
        let Some(package) = self.top.enter(package) else { return false };
        let is_foreign = |ecosystem: &Ecosystem| {
            ecosystem.manifest_in(&package).is_none() && !ecosystem.has_sources_in(&package)
        };
        trace.is_understood()
            && trace.work.iter().all(|work| known_tool(work.program.as_deref()).is_some_and(is_foreign))
    }
}

fn mentions_in(trace: &Trace) -> Mentions {
    let mut mentions = Mentions::default();
    for leaf in &trace.leaves {
        mentions.add_command(&leaf.folder, &leaf.words);
    }
    mentions
}

fn known_tool(program: Option<&str>) -> Option<&'static Ecosystem> {
    Ecosystem::of_tool(program?.split(' ').next()?)
}

/// The innermost unit of some kind that holds a path.
fn owner<'u>(units: &'u BTreeMap<String, Unit>, path: &str, is_wanted: impl Fn(&Unit) -> bool) -> &'u str {
    let outward = std::iter::successors(Some(path), |path| path.rsplit_once('/').map(|(parent, _)| parent));
    outward
        .filter_map(|path| units.get_key_value(path))
        .find(|(_, unit)| is_wanted(unit))
        .map_or("", |(folder, _)| folder)
}

fn reads_documents(trace: &Trace, mentions: &[&Mentions]) -> bool {
    // Prettier and the spell checkers read everything, and so may a linter that we don't know.
    let lints_all = trace.work.iter().any(|work| {
        let program = work.program.as_deref();
        work.purpose == Purpose::Lint
            && program.is_some_and(|name| known_tool(program).is_none() || FORMAT_DOCUMENTS.contains(&name))
    });
    let builds = trace.does(Purpose::Build) && mentions.iter().any(|mention| mention.builds_documents);
    lints_all || builds || mentions.iter().any(|mention| mention.reads_documents)
}

/// Patterns for the documents at a package's top and in its folders of documents, less those that code names.
fn documents(package: &Folder, mentions: &[&Mentions], apart: &[&str]) -> Vec<String> {
    let is_named = |path: &str| {
        let name = mentions::normal(file_name(path));
        mentions.iter().any(|mention| {
            mention.names_in_code.contains(&name) || mention.paths.contains(&package.path_of(path))
        })
    };
    let prose: Vec<_> = package.files().filter(|file| is_markup(file)).collect();
    // A project without any yet gets its first in Markdown, at the top or in `docs`.
    let usual = if package.path.is_empty() { &["README.md", "docs/README.md"][..] } else { &["README.md"] };
    let mut groups: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for file in prose.iter().chain(usual) {
        let folder = file.split_once('/').map_or("", |(first, _)| first);
        let files = groups.entry((folder, extension(file))).or_default();
        files.extend(package.has(file).then_some(*file));
    }
    let mut patterns = Vec::new();
    for ((folder, extension), files) in groups {
        let (named, mut unnamed): (Vec<&str>, Vec<_>) = files.into_iter().partition(|file| is_named(file));
        let at = |name: &str| format!("/{}", escape(&package.path_of(name)));
        if folder.is_empty() && !named.is_empty() {
            unnamed.dedup();
            patterns.extend(unnamed.into_iter().map(at));
        } else if folder.is_empty() {
            patterns.push(format!("{}*.{extension}", at("")));
        } else if is_listed(DOCUMENT_FOLDERS, folder)
            && named.is_empty()
            && !is_named(folder)
            && !apart.contains(&package.path_of(folder).as_str())
        {
            patterns.push(format!("{}/**/*.{extension}", at(folder)));
        }
    }
    patterns
}
