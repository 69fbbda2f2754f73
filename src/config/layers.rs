//! The user, project and local files, and how they merge.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use toml::de::DeTable;
use toml::{Table, Value};

use super::{Config, confine, files_placeholder};
use crate::model::Scope;
use crate::support::diagnostic::{Location, SourceError};
use crate::support::git::Project;
use crate::support::sys::Env;
use crate::support::sys::fs::{self, MB};
use crate::support::text;

/// Where a scope's config belongs. `root` is the project's folder.
pub fn file(env: &Env, scope: Scope, root: &Path) -> PathBuf {
    match scope {
        Scope::User => env.config_dir.join("config.toml"),
        Scope::Project if neutral_file(root).exists() => neutral_file(root),
        Scope::Project => claudes_file(root),
        Scope::Local => root.join(".claude").join("stopguard.local.toml"),
    }
}

/// Where a project that doesn't use Claude Code keeps its config.
pub fn neutral_file(root: &Path) -> PathBuf {
    root.join(".stopguard.toml")
}

fn claudes_file(root: &Path) -> PathBuf {
    root.join(".claude").join("stopguard.toml")
}

/// Whether a folder has a project or local config.
pub fn exists_in(env: &Env, dir: &Path) -> bool {
    [Scope::Project, Scope::Local].into_iter().any(|scope| file(env, scope, dir).exists())
}

/// The project that the current folder is in. Outside git, its config marks its top.
pub fn project_around(env: &Env) -> Project {
    let project = Project::around(&env.cwd);
    let marked = env.cwd.ancestors().filter(|_| project.repository.is_none()).find(|dir| exists_in(env, dir));
    marked.map_or(project, Project::around)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub scope: Scope,
    pub path: PathBuf,
    pub text: String,
}

impl Layer {
    pub fn read(scope: Scope, path: PathBuf) -> Result<Option<Self>> {
        Ok(text::read(&path, MB)?.map(|text| Self { scope, path, text }))
    }

    /// The file's own keys, once they are known to be valid.
    pub fn table(&self) -> Result<Table, SourceError> {
        let located =
            |error: toml::de::Error| self.error(error.span().unwrap_or(0..0), explain(error.message()));
        let commands = toml::from_str::<Config>(&self.text).map_err(located)?.commands;
        for (index, command) in commands.iter().enumerate() {
            if commands[..index].iter().any(|earlier| earlier.name == command.name) {
                let message = format!("two commands are named `{}`", command.name);
                return Err(self.error(self.span_of_command(&command.name).unwrap_or(0..0), message));
            }
        }
        toml::from_str(&self.text).map_err(located)
    }

    fn error(&self, span: Range<usize>, message: String) -> SourceError {
        SourceError { location: Location::in_text(&self.path, &self.text, span), message }
    }

    /// Where the last command of this name is named.
    fn span_of_command(&self, name: &str) -> Option<Range<usize>> {
        let table = DeTable::parse(&self.text).ok()?.into_inner();
        let commands = table.get("command")?.get_ref().as_array()?;
        let mut names = commands.iter().filter_map(|command| command.get_ref().get("name"));
        Some(names.rfind(|written| written.get_ref().as_str() == Some(name))?.span())
    }
}

/// The files that exist, widest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Layers(pub Vec<Layer>);

impl Layers {
    /// Refuses a file of the repository that leads out of it, unless that is approved.
    pub fn read(env: &Env, project: &Project) -> Result<Self> {
        let mut layers = Vec::new();
        for (scope, path) in present_files(env, project)? {
            if scope != Scope::User {
                confine::ensure_readable(env, project, &path)?;
            }
            layers.extend(Layer::read(scope, path)?);
        }
        Ok(Self(layers))
    }

    /// Also follows a link out of the repository, but never quotes its target unless that is a valid config.
    pub fn read_to_approve(env: &Env, project: &Project) -> Result<Self> {
        let mut layers = Vec::new();
        for (scope, path) in present_files(env, project)? {
            let Some(layer) = Layer::read(scope, path)? else { continue };
            if scope != Scope::User
                && let Some(target) = confine::leads_out(project, &layer.path)
            {
                let (link, target) = (env.short(&layer.path), env.short(&target));
                ensure!(layer.table().is_ok(), "{link} leads to {target}, which is not a valid config");
            }
            layers.push(layer);
        }
        Ok(Self(layers))
    }

    pub fn read_users_own(env: &Env) -> Result<Self> {
        Ok(Self(Vec::from_iter(Layer::read(Scope::User, file(env, Scope::User, &env.home))?)))
    }

    #[must_use]
    pub fn users_own(&self) -> Self {
        Self(self.0.iter().filter(|layer| layer.scope == Scope::User).cloned().collect())
    }

    pub fn config(&self) -> Result<Config> {
        let mut merged = Table::new();
        for layer in &self.0 {
            merge(&mut merged, layer.table()?);
        }
        let config: Config = merged.try_into()?;
        for command in config.active_commands() {
            let (name, run) = (&command.name, &command.run);
            let message = if run.trim().is_empty() {
                format!("command `{name}` has no `run`")
            } else if !files_placeholder::is_only_an_argument(run) {
                format!(
                    "command `{name}` has {{files}} inside quotes, where a file's name could run as code; pass it as arguments, as in sh -c 'lint \"$@\"' sh {{files}}"
                )
            } else {
                continue;
            };
            let place = self.0.iter().rev().find_map(|layer| Some((layer, layer.span_of_command(name)?)));
            return Err(match place {
                Some((layer, span)) => layer.error(span, message).into(),
                None => anyhow::anyhow!(message),
            });
        }
        Ok(config)
    }

    /// The last place where a text appears in any of the files.
    pub fn locate(&self, needle: &str) -> Option<Location> {
        self.0.iter().rev().find_map(|layer| {
            let at = layer.text.rfind(needle)?;
            Some(Location::in_text(&layer.path, &layer.text, at..at + needle.len()))
        })
    }

    /// These layers with one of them replaced or added.
    #[must_use]
    pub fn with(&self, layer: Layer) -> Self {
        let mut layers: Vec<_> = self.0.iter().filter(|other| other.scope != layer.scope).cloned().collect();
        layers.push(layer);
        layers.sort_by_key(|layer| layer.scope);
        Self(layers)
    }
}

/// A worktree without one of the files uses the main checkout's.
fn present_files(env: &Env, project: &Project) -> Result<Vec<(Scope, PathBuf)>> {
    for root in [&project.root, project.main_root()] {
        let (neutral, claudes) = (neutral_file(root), claudes_file(root));
        ensure!(
            !neutral.exists() || !claudes.exists(),
            "{} and {} are both the project's config; keep one, which then serves every agent",
            env.short(&neutral),
            env.short(&claudes)
        );
    }
    let is_present = |path: &PathBuf| !path.metadata().is_err_and(|error| fs::is_absent(&error));
    let find = |scope| {
        let paths = [&project.root, project.main_root()].map(|root| file(env, scope, root));
        Some((scope, paths.into_iter().find(is_present)?))
    };
    Ok(Scope::ALL.into_iter().filter_map(find).collect())
}

fn merge(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(over)) => merge(base, over),
            (Some(Value::Array(commands)), Value::Array(over)) if key == "command" => {
                for command in over {
                    let known = commands.iter_mut().find(|known| known.get("name") == command.get("name"));
                    match (known, command) {
                        (Some(Value::Table(base)), Value::Table(over)) => merge(base, over),
                        (_, command) => commands.push(command),
                    }
                }
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// Rewords serde's message for a user, and suggests the nearest valid name. serde quotes the bad name first,
/// and then the valid ones.
fn explain(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let is_unknown = message.starts_with("unknown field") || message.starts_with("unknown variant");
    let Some(bad) = names.next().filter(|_| is_unknown) else {
        let terms = [
            ("a nonzero u32", "a whole number from 1"),
            ("u64", "a whole number"),
            ("u32", "a whole number"),
            ("u8", "an exit code"),
            ("map, expected a sequence", "table, expected a list; a command starts with [[command]]"),
            ("a sequence", "a list"),
            ("field", "key"),
        ];
        return terms.iter().fold(message.to_owned(), |text, (from, to)| text.replace(from, to));
    };
    let what = if message.starts_with("unknown field") { "key" } else { "value" };
    let valid: Vec<_> = names.collect();
    match text::nearest(bad, valid.iter().copied()) {
        Some(near) => format!("unknown {what} `{bad}`; did you mean `{near}`?"),
        None => format!("unknown {what} `{bad}`; here it can be `{}`", valid.join("`, `")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Mode;

    fn config(texts: &[&str]) -> Result<Config> {
        let layer = |(scope, text): (Scope, &&str)| Layer {
            scope,
            path: scope.to_string().into(),
            text: (*text).into(),
        };
        Layers(Scope::ALL.into_iter().zip(texts).map(layer).collect()).config()
    }

    #[test]
    fn later_files_win_and_commands_merge_by_name() {
        let merged = config(&[
            "max_blocks = 5\n[summary]\nmode = 'off'\n[[command]]\nname = 'a'\nrun = 'x'",
            "[summary]\nignore = ['*.snap']\n[[command]]\nname = 'b'\nrun = 'y'",
            "max_blocks = 2\n[[command]]\nname = 'a'\ntimeout = 9",
        ])
        .unwrap();
        assert_eq!((merged.max_blocks.get(), merged.summary.mode), (2, Mode::Off));
        let commands: Vec<_> = merged
            .commands
            .iter()
            .map(|command| (command.run.as_str(), command.timeout.get().as_secs()))
            .collect();
        assert_eq!(commands, [("x", 9), ("y", 120)]);
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, expected) in [
            ("\nmax_blokcs = 1", "user:2:1: unknown key `max_blokcs`; did you mean `max_blocks`?"),
            ("[tasks]\nmode = 'blok'", "user:2:8: unknown value `blok`; did you mean `block`?"),
            ("max_blocks = 0", "user:1:14: invalid value: integer `0`, expected a whole number from 1"),
            ("version = 2", "user:1:11: this stopguard reads version 1, not 2"),
            ("[[command]]\nname = 'a'\ntimeout = 900", "user:3:11: a timeout is in seconds, from 1 to 870"),
            ("[[command]]\nname = \"a\"", "user:2:8: command `a` has no `run`"),
            ("[[command]]\nname = \"a\"\n[[command]]\nname = \"a\"", "user:4:8: two commands are named `a`"),
            (
                "[command]\nname = 'a'",
                "user:1:1: invalid type: table, expected a list; a command starts with",
            ),
        ] {
            let error = config(&[text]).unwrap_err().to_string();
            assert!(error.starts_with(expected), "{error}");
        }
    }

    #[test]
    fn a_mistake_in_a_command_points_at_its_name() {
        for (texts, place) in [
            (["[[command]]\nname = 'a'\n[[command]]\nname = 'a'", ""], "user:4:8: "),
            (["[[command]]\nname = \"tests\"\npaths = [\"tests\"]", ""], "user:2:8: "),
            (["[[command]]\nname = \"tests\"", "# Run the tests."], "user:2:8: "),
            (["", "command = [{ name = 'a' }]"], "project:1:21: "),
        ] {
            let error = config(&texts).unwrap_err().to_string();
            assert!(error.starts_with(place), "{error}");
        }
    }
}
