//! How commands ended on recent states of a work tree.

use std::path::PathBuf;

use crate::git::Project;
use crate::sys::{Env, fs};
use crate::text;

const KEPT: usize = 128;

#[derive(Debug)]
pub struct Results {
    file: PathBuf,
    /// A digest of command and tree, and whether it passed. Newest last.
    entries: Vec<(String, bool)>,
}

impl Results {
    pub fn load(env: &Env, project: &Project) -> Self {
        let file = super::tree_dir(env, project).join("results.json");
        Self { entries: fs::read_json(&file).unwrap_or_default(), file }
    }

    pub fn passed(&self, command: &str, tree: &str) -> Option<bool> {
        let key = key(command, tree);
        self.entries.iter().rfind(|(other, _)| *other == key).map(|(_, passed)| *passed)
    }

    pub fn note(&mut self, command: &str, tree: &str, passed: bool) {
        self.entries.push((key(command, tree), passed));
        self.entries.drain(..self.entries.len().saturating_sub(KEPT));
    }

    /// A result that isn't saved only costs another run.
    pub fn save(&self) {
        let _ = super::save(&self.file, &self.entries);
    }
}

fn key(command: &str, tree: &str) -> String {
    text::digest(format!("{tree}\0{command}"))
}
