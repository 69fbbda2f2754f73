//! A project's files, read as text, JSON, TOML or YAML. Nothing outside the project is read.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

use crate::parse::data;
use crate::support::git::Project;
use crate::support::sys::fs::{self, MB};
use crate::support::text;

const SIZE_LIMIT: u64 = 8 * MB;
/// Outside git, nothing says what is the project's own, so the walk is bounded and leaves these out.
const NOT_WALKED: &[&str] = &["node_modules", "target", "vendor", "venv", "dist", "build", "__pycache__"];
const MOST_WALKED: usize = 20_000;

pub struct Tree {
    pub root: PathBuf,
    /// From the top, with `/`.
    files: BTreeSet<String>,
    /// Whether `files` holds them all.
    pub is_whole: bool,
    /// The files that could not be understood, each with why.
    problems: RefCell<BTreeMap<String, String>>,
}

impl Tree {
    pub fn of(project: &Project) -> Result<Self> {
        let (files, is_whole) = match project.git(Instant::now() + Duration::from_mins(1)) {
            Some(git) => (git.files()?, true),
            None => walk(&project.root),
        };
        let files = files.into_iter().collect();
        Ok(Self { root: project.root.clone(), files, is_whole, problems: RefCell::default() })
    }

    pub fn top(&self) -> Folder<'_> {
        Folder { tree: self, path: String::new() }
    }

    pub fn problems(&self) -> Vec<String> {
        self.problems.borrow().iter().map(|(file, why)| format!("{file} was not read: {why}")).collect()
    }
}

fn walk(root: &Path) -> (Vec<String>, bool) {
    let (mut files, mut folders) = (Vec::new(), std::collections::VecDeque::from([String::new()]));
    while let Some(folder) = folders.pop_front() {
        for path in fs::list(&root.join(&folder)) {
            let Some(name) = path.file_name().and_then(|name| name.to_str()) else { continue };
            let is_hidden = name.starts_with('.') && name != ".github";
            if !path.is_dir() || path.is_symlink() {
                files.push(join(&folder, name));
            } else if !is_hidden && !NOT_WALKED.contains(&name) {
                folders.push_back(join(&folder, name));
            }
        }
        if files.len() + folders.len() > MOST_WALKED {
            return (files, false);
        }
    }
    (files, true)
}

#[derive(Clone)]
pub struct Folder<'a> {
    pub tree: &'a Tree,
    /// From the top, which is the empty path.
    pub path: String,
}

impl<'a> Folder<'a> {
    /// The path from the top of something in this folder.
    pub fn path_of(&self, name: &str) -> String {
        join(&self.path, name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.tree.root.join(self.path_of(name)).exists()
    }

    /// The first of these names that is here.
    pub fn first<'n>(&self, names: &[&'n str]) -> Option<&'n str> {
        // The list has the spelling, which a file system that ignores case doesn't give.
        let listed = names.iter().find(|name| self.tree.files.contains(&self.path_of(name)));
        listed.or_else(|| names.iter().find(|name| self.has(name))).copied()
    }

    /// Every file below, by its path from this folder.
    pub fn files(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let prefix = self.path_of("");
        self.tree.files.range(prefix.clone()..).map_while(move |file| file.strip_prefix(&prefix))
    }

    /// The folder at a path from here, if the project has it.
    pub fn enter(&self, relative: &str) -> Option<Self> {
        let folder = Self { tree: self.tree, path: resolve(&self.path, relative)? };
        (folder.path.is_empty() || folder.files().next().is_some()).then_some(folder)
    }

    /// This folder, its parent, and so on to the top.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<'a> {
        std::iter::successors(Some(self.clone()), |folder| {
            Some(Self { tree: folder.tree, path: resolve(&folder.path, "..")? })
        })
    }

    /// With `\n` for line ends.
    pub fn text(&self, name: &str) -> Option<String> {
        let path = fs::resolve(&self.tree.root.join(self.path_of(name)));
        if !path.starts_with(&self.tree.root) {
            return self.noting(name, Err("it links to a file outside the project"));
        }
        Some(self.noting(name, text::read(&path, SIZE_LIMIT))??.replace("\r\n", "\n"))
    }

    /// For a file that may well be no text, such as a program.
    pub fn text_if_any(&self, name: &str) -> Option<String> {
        let path = fs::resolve(&self.tree.root.join(self.path_of(name)));
        let bytes =
            if path.starts_with(&self.tree.root) { fs::read(&path, SIZE_LIMIT).ok()?? } else { return None };
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        (!text.contains('\0')).then(|| text.replace("\r\n", "\n"))
    }

    /// Null for a file that is missing or broken, and so for `toml` and `yaml`.
    pub fn json(&self, name: &str) -> Value {
        self.parsed(name, data::json)
    }

    pub fn toml(&self, name: &str) -> Value {
        self.parsed(name, data::toml)
    }

    pub fn yaml(&self, name: &str) -> Value {
        self.parsed(name, data::yaml)
    }

    /// A file that can't be parsed is noted as a problem.
    pub fn parsed<T: Default>(&self, name: &str, parse: impl Fn(&str) -> Result<T>) -> T {
        self.text(name).and_then(|text| self.noting(name, parse(&text))).unwrap_or_default()
    }

    fn noting<T>(&self, name: &str, result: Result<T, impl Display>) -> Option<T> {
        let note = |error: &_| {
            let why = format!("{error}").replace(&format!("{}/", self.tree.root.display()), "");
            self.tree.problems.borrow_mut().insert(self.path_of(name), text::one_line(&why, 120));
        };
        result.inspect_err(note).ok()
    }
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The path from the top that `relative` names in `folder`, unless it leads out of the project.
pub fn resolve(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with(['/', '~']) {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// Whether `path` is `folder`, or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}
