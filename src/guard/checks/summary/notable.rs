//! Changes that a user would be surprised not to hear of.

use anyhow::Result;

use super::{Unnamed, dependencies, moves};
use crate::guard::checks::{Evidence, Wait};
use crate::guard::worktree::changes::Change;
use crate::guard::worktree::snapshot::{CLIENTS_OWN, Content};
use crate::parse::message::Topic;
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

const CI_PLACES: &str = ".github/workflows/ .github/actions/ .circleci/ .buildkite/ .gitlab-ci.yml .travis.yml azure-pipelines.yml Jenkinsfile";
const SETTINGS: &str = ".claude/settings.json .claude/settings.local.json .claude/hooks/ .claude/stopguard. .stopguard.toml \
    .mcp.json .codex/ .github/hooks/";

impl Notable {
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

    /// A text that speaks of this topic is as good as one that names the file.
    pub fn topic(self) -> Option<Topic> {
        match self {
            Self::Dependencies => Some(Topic::Dependencies),
            Self::Ci => Some(Topic::Ci),
            Self::Migration => Some(Topic::Migrations),
            Self::Environment => Some(Topic::Environment),
            Self::DeletedSource | Self::Settings => None,
        }
    }

    fn of_path(path: &str) -> Option<Self> {
        let name = file_name(path);

        let is_at =
            |places: &str| places.split(' ').any(|place| format!("/{path}").contains(&format!("/{place}")));
        if FileKind::of(path) == FileKind::Document {
            None
        } else if dependencies::are_listed_in(path) {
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

/// Those of the files that are notable, without moves and without manifests whose dependencies are as they were.
pub fn among<'a>(turn: &Evidence<'a>, files: Vec<&'a Change>) -> Result<Vec<Unnamed<'a>>> {
    let (gone, others): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|change| change.now == Content::Absent && FileKind::of(change.path.as_str()).is_code());
    let moved = moves::among(turn, gone.clone())?;
    let deleted = gone.into_iter().filter(|change| !moved.contains(change.path.as_str()));
    let mut found: Vec<_> = deleted.map(|change| Unnamed::of(change, Some(Notable::DeletedSource))).collect();
    for change in others {
        let Some(notable) = Notable::of_path(change.path.as_str()) else { continue };
        let mut file = Unnamed::of(change, Some(notable));
        if notable == Notable::Dependencies
            && let Some(texts) = turn.files.texts(&[change])?.first()
        {
            let Some(packages) = dependencies::changed_in(texts) else { continue };
            file.packages = packages;
        }
        found.push(file);
    }
    found.sort_by_key(|file| file.path);
    Ok(found)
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
}
