//! The folders of a project that have checks of their own.

use std::collections::BTreeSet;

use super::ecosystems::{self, Ecosystem, node};
use super::recipes::Tool;
use super::tree::{self, Folder, Tree};
use crate::parse::path::{FileKind, Language};
use crate::support::text::{file_name, is_listed};

const DEEPEST: usize = 4;
/// A manifest below one of these is a sample or someone else's.
const NOT_PACKAGES: &str = "fixture test-data sample samples demo demos playground \
    template templates bench benches benchmark benchmarks fuzz vendor vendors third_party third-party \
    deps node_modules dist debian";

/// The top, then the packages, the outer ones first.
pub fn find(tree: &Tree) -> Vec<Folder<'_>> {
    let top = tree.top();
    let is_marker = |name: &str| {
        ecosystems::ALL.iter().any(|ecosystem| ecosystem.is_manifest(name))
            || Tool::ALL.iter().any(|tool| tool.file_names().contains(&name))
    };
    let is_eligible = |path: &&str| {
        let is_hidden = |part: &str| part.starts_with(['.', '{', '_']);
        !path.is_empty()
            && !path.starts_with("docs/")
            && path.split('/').count() <= DEEPEST
            && !path.split('/').any(is_hidden)
            && !is_sample(path)
            && !is_for_tests(path)
    };
    let marked = top.files().filter(|file| is_marker(file_name(file))).map(tree::parent);
    let paths: BTreeSet<_> =
        marked.filter(is_eligible).map(|path| (path.matches('/').count(), path)).collect();
    let below = paths.into_iter().filter_map(|(_, path)| top.enter(path));
    // In a Python module, `setup.py` is just a file.
    let below = below.filter(|folder| !folder.has("__init__.py") || folder.has("pyproject.toml"));
    [top.clone()].into_iter().chain(below.filter(stands_alone)).collect()
}

/// The ecosystems whose commands start in this folder, each with its manifest.
pub fn ecosystems<'a>(folder: &Folder<'a>) -> Vec<(&'static Ecosystem, &'a str)> {
    let present =
        ecosystems::ALL.iter().filter_map(|ecosystem| Some((ecosystem, ecosystem.manifest_in(folder)?)));
    let mut own: Vec<_> = present.filter(|(ecosystem, _)| !is_member(ecosystem, folder)).collect();
    // Python needs no manifest.
    if folder.path.is_empty() && own.is_empty() {
        own.extend(Ecosystem::of_tool("pytest").map(|python| (python, "its test files")));
    }
    own
}

fn is_member(ecosystem: &Ecosystem, folder: &Folder) -> bool {
    let includes =
        |outer: Folder| ecosystem.manifest_in(&outer).is_some() && (ecosystem.includes_nested)(&outer);
    folder.ancestors().skip(1).any(includes)
}

/// A member of a Cargo, Maven, Gradle or .NET build is no package of its own.
fn stands_alone(folder: &Folder) -> bool {
    !ecosystems(folder).is_empty()
        || ecosystems::ALL.iter().all(|ecosystem| ecosystem.manifest_in(folder).is_none())
}

/// Whether it lies below the project's main package without being in its workspace, as a website or a plugin does.
pub fn is_side(folder: &Folder) -> bool {
    let top = folder.tree.top();
    let has_main_package = ecosystems::ALL.iter().any(|ecosystem| ecosystem.manifest_in(&top).is_some());
    has_main_package && !is_in_workspace(folder)
}

/// Whether it is the top, or belongs to a workspace there.
pub fn is_in_workspace(folder: &Folder) -> bool {
    let top = folder.tree.top();
    folder.path.is_empty()
        || (folder.has("go.mod") && top.has("go.work"))
        || (folder.has("pyproject.toml") && top.toml("pyproject.toml")["tool"]["uv"]["workspace"].is_object())
        || node::members(&top).iter().any(|member| tree::is_within(&folder.path, &member.path))
}

/// Whether the folder holds an example, or someone else's code.
pub fn is_sample(folder: &str) -> bool {
    let names_an_example = |part: &str| {
        part.trim_start_matches('_').starts_with("example")
            || part.ends_with("-examples")
            || part.ends_with("-example")
    };
    folder.split('/').any(|part| is_listed(NOT_PACKAGES, part) || names_an_example(part))
}

/// Whether the folder holds tests or their data. What is built or run there is not the project's own code.
pub fn is_for_tests(folder: &str) -> bool {
    FileKind::of(&tree::join(folder, "file")).is_for_tests()
}

pub fn has_tests(folder: &Folder) -> bool {
    let has_inline_tests = |file: &str| {
        Language::of(file) == Some(Language::Rust)
            && folder.text_if_any(file).is_some_and(|text| text.contains("test]"))
    };
    folder.files().any(|file| FileKind::of(file) == FileKind::Test) || folder.files().any(has_inline_tests)
}

/// The name by which other packages depend on this one.
pub fn names(folder: &Folder) -> Vec<String> {
    let (python, go) = (folder.toml("pyproject.toml"), folder.text("go.mod").unwrap_or_default());
    let manifests = ["package.json", "deno.json", "composer.json"].map(|name| folder.json(name));
    let cargo = folder.toml("Cargo.toml");
    let tables = manifests.iter().chain([&python["project"], &python["tool"]["poetry"], &cargo["package"]]);
    let module = go.lines().find_map(|line| line.strip_prefix("module ")).map(str::trim);
    tables.filter_map(|table| table["name"].as_str()).chain(module).map(str::to_owned).collect()
}
