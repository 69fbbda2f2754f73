//! Exceptions that `init` wrote into a command's `paths`, and that the project has since outgrown.

use anyhow::{Context, Result};

use super::exceptions::{ALL_ELSE, Exceptions};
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
    used: Used,
}

/// What a command has started to use.
enum Used {
    Package(String),
    Documents,
    /// For a side package, anything outside the folders that it runs for.
    OtherCode,
}

impl Stale<'_> {
    /// What is wrong, and what to delete.
    pub fn describe(&self) -> String {
        let (name, pattern) = (&self.command.name, &self.pattern);
        let (used, what) = match &self.used {
            Used::Package(package) if pattern.ends_with("}/") => {
                (package.as_str(), format!("`{}` from the braces", file_name(package)))
            }
            Used::Package(package) => (package.as_str(), format!("\"{pattern}\"")),
            Used::Documents => ("documents", format!("\"{pattern}\"")),
            Used::OtherCode => ("code in other folders", "every pattern".to_owned()),
        };
        format!("`{name}` now uses {used}, but doesn't run for changes there; in its `paths`, delete {what}")
    }

    /// The patterns that the command must do without.
    pub fn outgrown(&self) -> Vec<String> {
        match self.used {
            Used::OtherCode => self.command.paths.clone().into(),
            Used::Package(_) | Used::Documents => vec![self.pattern.clone()],
        }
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
    let is_document = |file: &&str| is_markup(file) && !could_be_excepted.selects(file);
    let documents: Vec<_> = tree.top().files().filter(is_document).collect();

    let (follower, mut stale) = (Follower::default(), Vec::new());
    for command in commands {
        let Some(folder) = tree.top().enter(command.cwd.as_deref().unwrap_or_default()) else { continue };
        let trace = follower.trace(&folder, &command.run);
        let today = reach.exceptions(&folder.path, &trace);
        let todays_paths = globs(today.paths())?;
        let used = reach.used_packages(&folder.path, &trace);
        for pattern in generated_patterns(command) {
            let written = globs(vec![pattern.clone()])?;
            let mut add = |used| stale.push(Stale { command, pattern: pattern.clone(), used });
            if pattern == ALL_ELSE {
                let is_listed = |folder: &&str| command.paths.selects(&format!("{folder}/file"));
                if today.only.is_empty() || !today.only.iter().all(is_listed) {
                    add(Used::OtherCode);
                }
            } else if pattern.ends_with('/') {
                let skipped = used.iter().filter(|package| !written.selects(&format!("{package}/file")));
                skipped.for_each(|package| add(Used::Package((*package).to_owned())));
            } else if documents.iter().any(|file| !written.selects(file) && todays_paths.selects(file)) {
                add(Used::Documents);
            }
        }
    }
    Ok(stale)
}

/// Those in the form that `init` writes. Any other is the user's own choice.
fn generated_patterns(command: &Command) -> Vec<String> {
    let mut patterns = Vec::from(command.paths.clone());
    if patterns.first().is_some_and(|first| first == ALL_ELSE) {
        return vec![ALL_ELSE.to_owned()];
    }
    if patterns.iter().any(|pattern| !pattern.starts_with('!')) {
        return Vec::new();
    }
    patterns.retain(|pattern| pattern.starts_with("!/") && (pattern.ends_with('/') || is_markup(pattern)));
    patterns
}

fn globs(patterns: Vec<String>) -> Result<Globs> {
    Globs::try_from(patterns).map_err(anyhow::Error::msg)
}

/// Whether its `paths` are in the form that `init` writes.
pub fn has_generated_exceptions(command: &Command) -> bool {
    !generated_patterns(command).is_empty()
}
