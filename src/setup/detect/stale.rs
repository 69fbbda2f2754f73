//! Exceptions that `init` wrote into a command's `paths`, and that the project has since outgrown.

use anyhow::{Context, Result};

use super::exceptions::Exceptions;
use super::follow::Follower;
use super::packages;
use super::reach::Reach;
use super::tree::Tree;
use crate::config::{Command, Globs};
use crate::parse::path::is_markup;
use crate::support::git::Project;
use crate::support::text::file_name;

pub struct Stale<'a> {
    pub command: &'a Command,
    /// As the config has it.
    pub pattern: String,
    /// The package that the command now uses. `None` for documents.
    package: Option<String>,
}

impl Stale<'_> {
    /// What is wrong, and what to delete.
    pub fn describe(&self) -> String {
        let (name, pattern) = (&self.command.name, &self.pattern);
        let used = self.package.as_deref().unwrap_or("documents");
        let what = match &self.package {
            Some(package) if pattern.ends_with("}/") => format!("`{}` from the braces", file_name(package)),
            _ => format!("\"{pattern}\""),
        };
        format!("`{name}` now uses {used}, but doesn't run for changes there; in its `paths`, delete {what}")
    }
}

/// This reads the whole project, unless no command has such an exception.
pub fn stale_exceptions<'a>(
    project: &Project,
    commands: impl Iterator<Item = &'a Command>,
) -> Result<Vec<Stale<'a>>> {
    let commands: Vec<_> = commands.filter(|command| has_generated_exceptions(command)).collect();
    if commands.is_empty() {
        return Ok(Vec::new());
    }
    let tree = Tree::of(project)?;
    let reach = Reach::read(&packages::find(&tree)).context("the project is too large to read")?;
    let could_be_excepted =
        globs(Exceptions { documents: reach.all_documents(), ..Exceptions::default() }.paths())?;
    let is_document = |file: &&str| is_markup(file) && !runs(&could_be_excepted, file);
    let documents: Vec<_> = tree.top().files().filter(is_document).collect();

    let (follower, mut stale) = (Follower::default(), Vec::new());
    for command in commands {
        let Some(folder) = tree.top().enter(command.cwd.as_deref().unwrap_or_default()) else { continue };
        let trace = follower.trace(&folder, &command.run);
        let today = globs(reach.exceptions(&folder.path, &trace).paths())?;
        let used = reach.used_packages(&folder.path, &trace);
        for pattern in generated_patterns(command) {
            let written = globs(vec![pattern.clone()])?;
            let mut add = |package| stale.push(Stale { command, pattern: pattern.clone(), package });
            if pattern.ends_with('/') {
                let skipped = used.iter().filter(|package| !runs(&written, &format!("{package}/file")));
                skipped.for_each(|package| add(Some((*package).to_owned())));
            } else if documents.iter().any(|file| !runs(&written, file) && runs(&today, file)) {
                add(None);
            }
        }
    }
    Ok(stale)
}

/// Those in the form that `init` writes. Any other is the user's own choice.
fn generated_patterns(command: &Command) -> Vec<String> {
    let mut patterns = Vec::from(command.paths.clone());
    let is_a_side_package = |pattern: &String| pattern.starts_with('/') && pattern.ends_with('/');
    if patterns.iter().any(|pattern| !pattern.starts_with('!') && !is_a_side_package(pattern)) {
        return Vec::new();
    }
    patterns.retain(|pattern| pattern.starts_with("!/") && (pattern.ends_with('/') || is_markup(pattern)));
    patterns
}

fn globs(patterns: Vec<String>) -> Result<Globs> {
    Globs::try_from(patterns).map_err(anyhow::Error::msg)
}

fn runs(paths: &Globs, file: &str) -> bool {
    paths.is_empty() || paths.matches(file)
}

/// Whether its `paths` are in the form that `init` writes.
pub fn has_generated_exceptions(command: &Command) -> bool {
    !generated_patterns(command).is_empty()
}
