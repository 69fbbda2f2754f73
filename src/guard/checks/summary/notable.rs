//! Changes that a user would be surprised not to hear of.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::guard::checks::{Evidence, Wait};
use crate::guard::worktree::changes::{Change, Changes, Texts};
use crate::guard::worktree::snapshot::{CLIENTS_OWN, Content};
use crate::parse::message::{Mentions, Topic};
use crate::parse::path::FileKind;
use crate::support::git::RepoPath;
use crate::support::text::file_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notable {
    DeletedSource,
    Dependencies,
    Ci,
    Migration,
    Environment,
    Settings,
}

/// These hold much else, so only a change to their tables of dependencies counts.
const MANIFESTS: &str = "package.json composer.json Cargo.toml pyproject.toml";
const DEPENDENCY_LISTS: &str = "go.mod Gemfile Pipfile Podfile pom.xml build.gradle build.gradle.kts libs.versions.toml \
    Package.swift pubspec.yaml mix.exs Directory.Packages.props";
const CI_PLACES: &str = ".github/workflows/ .github/actions/ .circleci/ .buildkite/ .gitlab-ci.yml .travis.yml azure-pipelines.yml Jenkinsfile";
const SETTINGS: &str = ".claude/settings.json .claude/settings.local.json .claude/hooks/ .claude/stopguard. .stopguard.toml \
    .mcp.json .codex/ .github/hooks/";

impl Notable {
    pub const ALL: [Self; 6] = [
        Self::DeletedSource,
        Self::Dependencies,
        Self::Ci,
        Self::Migration,
        Self::Environment,
        Self::Settings,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::DeletedSource => "deleted",
            Self::Dependencies => "dependencies",
            Self::Ci => "CI",
            Self::Migration => "a migration",
            Self::Environment => "environment",
            Self::Settings => "the agent's settings",
        }
    }

    /// Whether the text tells of this kind of change, which is as good as naming the file.
    pub fn is_topic_of(self, text: &Mentions) -> bool {
        match self {
            Self::Dependencies => text.speaks_of(Topic::Dependencies),
            Self::Ci => text.speaks_of(Topic::Ci),
            Self::Migration => text.speaks_of(Topic::Migrations),
            Self::Environment => text.speaks_of(Topic::Environment),
            Self::DeletedSource | Self::Settings => false,
        }
    }

    fn of_path(path: &str) -> Option<Self> {
        let name = file_name(path);
        let is_named = |names: &str| names.split(' ').any(|known| known == name);
        let is_at =
            |places: &str| places.split(' ').any(|place| format!("/{path}").contains(&format!("/{place}")));
        if FileKind::of(path) == FileKind::Document {
            None
        } else if is_named(MANIFESTS) || is_named(DEPENDENCY_LISTS) || is_requirements(name) {
            Some(Self::Dependencies)
        } else if is_at(CI_PLACES) {
            Some(Self::Ci)
        } else if is_at("migrations/ db/migrate/ alembic/versions/") {
            Some(Self::Migration)
        } else if name == ".env" || name == ".envrc" || name.starts_with(".env.") && !is_sample(name) {
            Some(Self::Environment)
        } else {
            is_at(SETTINGS).then_some(Self::Settings)
        }
    }
}

pub fn among<'a>(turn: &Evidence, files: Vec<&'a Change>) -> Result<Vec<(&'a Change, Notable)>> {
    let changed = turn.changes().into_iter().flat_map(|changes| &changes.files);
    // A file that is gone, while one of its name was written, has moved.
    let written: HashSet<_> =
        changed.filter(|it| it.now != Content::Absent).map(|it| file_name(it.path.as_str())).collect();
    let classify = |change: &'a Change| {
        let path = change.path.as_str();
        let is_deleted = change.now == Content::Absent
            && FileKind::of(path).is_code()
            && !written.contains(file_name(path));
        Some((change, if is_deleted { Notable::DeletedSource } else { Notable::of_path(path)? }))
    };
    let mut notable: Vec<_> = files.into_iter().filter_map(classify).collect();
    // Only their texts tell a move under another name, and whether a manifest's dependencies changed.
    let is_manifest = |path: &str| MANIFESTS.split(' ').any(|name| name == file_name(path));
    let doubtful =
        notable.iter().filter(|(it, kind)| *kind == Notable::DeletedSource || is_manifest(it.path.as_str()));
    let batches = Changes::batches(turn.root.unwrap_or(Path::new("")), doubtful.map(|(change, _)| *change));
    let has_moved = |texts: &Texts| {
        let text = texts.before.as_deref().unwrap_or_default();
        turn.changes().is_some_and(|changes| changes.holder_of(text).is_some())
    };
    let is_harmless = |it: &&Texts| if is_manifest(it.path) { keeps_dependencies(it) } else { has_moved(it) };
    let mut harmless = HashSet::new();
    for batch in batches {
        harmless.extend(turn.files.texts(&batch)?.iter().filter(is_harmless).map(|texts| texts.path));
    }
    notable.retain(|(change, _)| !harmless.contains(change.path.as_str()));
    Ok(notable)
}

/// Most env files are ignored. The client's local settings are in no diff, since it writes them itself too.
pub fn outside_the_diff<'a>(turn: &Evidence<'a>) -> Vec<(&'a str, Notable)> {
    let ignored = turn
        .diff
        .iter()
        .flat_map(|diff| diff.ignored_edits)
        .map(RepoPath::as_str)
        .filter(|path| Notable::of_path(path) == Some(Notable::Environment));
    let mut found: Vec<_> = ignored.map(|path| (path, Notable::Environment)).collect();
    let is_rewritten =
        turn.began.zip(turn.files.modified(CLIENTS_OWN)).is_some_and(|(began, written)| written >= began);
    if is_rewritten && turn.timeline(Wait::ForCalls).names(CLIENTS_OWN) {
        found.push((CLIENTS_OWN, Notable::Settings));
    }
    found
}

/// A manifest that can't be read may have changed them.
fn keeps_dependencies(manifest: &Texts) -> bool {
    let read = |text: &Option<String>| -> Option<Vec<Value>> {
        let Some(text) = text else { return Some(Vec::new()) };
        let text = text.trim_start_matches('\u{feff}');
        let value = serde_json::from_str(text).ok().or_else(|| toml::from_str(text).ok())?;
        Some(dependency_tables(value))
    };
    read(&manifest.before).is_some_and(|before| Some(before) == read(&manifest.after))
}

fn dependency_tables(value: Value) -> Vec<Value> {
    let Value::Object(table) = value else { return Vec::new() };
    let lists =
        |key: &str| key.to_lowercase().contains("dependenc") || key == "require" || key == "require-dev";
    table
        .into_iter()
        .flat_map(|(key, value)| if lists(&key) { vec![value] } else { dependency_tables(value) })
        .collect()
}

fn is_requirements(name: &str) -> bool {
    name.starts_with("requirements") && name.rsplit('.').next() == Some("txt")
}

fn is_sample(name: &str) -> bool {
    matches!(name.rsplit('.').next(), Some("example" | "sample" | "template"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_that_are_notable() {
        for (path, expected) in [
            ("web/package.json", Some(Notable::Dependencies)),
            ("requirements-dev.txt", Some(Notable::Dependencies)),
            (".github/workflows/ci.yml", Some(Notable::Ci)),
            ("app/migrations/0002_user.py", Some(Notable::Migration)),
            (".env.local", Some(Notable::Environment)),
            (".claude/settings.json", Some(Notable::Settings)),
            ("docs/requirements.md", None),
            ("docs/migrations/v2.md", None),
            ("src/no_migrations/a.py", None),
            (".env.example", None),
            (".claude/commands/ship.md", None),
        ] {
            assert_eq!(Notable::of_path(path), expected, "{path}");
        }
    }

    #[test]
    fn a_manifest_is_notable_for_its_dependencies() {
        let keeps = |before: &str, after: &str| {
            keeps_dependencies(&Texts { path: "", before: Some(before.into()), after: Some(after.into()) })
        };
        assert!(keeps(
            r#"{"dependencies": {"a": "1"}}"#,
            "\u{feff}{\"version\": \"2\",\r\n\"dependencies\": {\"a\": \"1\"}}"
        ));
        assert!(!keeps("{}", r#"{"devDependencies": {"a": "1"}}"#));
        assert!(keeps("[project]\nversion = '1'", "[project]\nversion = '2'"));
        assert!(!keeps("[project]\ndependencies = []", "[project]\ndependencies = ['a']"));
        assert!(!keeps("{", "{ "));
    }
}
