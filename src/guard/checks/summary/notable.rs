//! Changes that a user would be surprised not to hear of.

use anyhow::Result;

use super::{Unnamed, dependencies, moves};
use crate::guard::checks::{Evidence, Wait};
use crate::guard::worktree::changes::Change;
use crate::guard::worktree::snapshot::{CLIENTS_OWN, Content};
use crate::parse::message::Topic;
use crate::parse::path::FileKind;
use crate::support::git::RepoPath;
use crate::support::text::{extension, file_name};

const CI_PLACES: &str = ".github/workflows/ .github/actions/ .circleci/ .buildkite/ .gitlab-ci.yml .travis.yml azure-pipelines.yml Jenkinsfile";
const SETTINGS: &str = ".claude/settings.json .claude/settings.local.json .claude/hooks/ .claude/stopguard. .stopguard.toml \
    .mcp.json .codex/ .github/hooks/";

pub fn label(topic: Topic) -> &'static str {
    match topic {
        Topic::Dependencies => "dependencies",
        Topic::Ci => "CI",
        Topic::Migrations => "a migration",
        Topic::Environment => "environment",
        Topic::Settings => "the agent's settings",
    }
}

fn topic_of(path: &str) -> Option<Topic> {
    let name = file_name(path);
    let is_at =
        |places: &str| places.split(' ').any(|place| format!("/{path}").contains(&format!("/{place}")));
    let is_sample = matches!(extension(name), "example" | "sample" | "template");
    if FileKind::of(path) == FileKind::Document {
        None
    } else if dependencies::are_listed_in(path) {
        Some(Topic::Dependencies)
    } else if is_at(CI_PLACES) {
        Some(Topic::Ci)
    } else if is_at("migrations/ db/migrate/ alembic/versions/") {
        Some(Topic::Migrations)
    } else if name == ".env" || name == ".envrc" || name.starts_with(".env.") && !is_sample {
        Some(Topic::Environment)
    } else {
        is_at(SETTINGS).then_some(Topic::Settings)
    }
}

/// Those of the files that are notable, without moves and without manifests whose dependencies are as they were.
pub fn among<'a>(turn: &Evidence<'a>, files: Vec<&'a Change>) -> Result<Vec<Unnamed<'a>>> {
    let (gone, others): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|change| change.now == Content::Absent && FileKind::of(change.path.as_str()).is_code());
    let mut found: Vec<_> = moves::deleted_among(turn, gone)?.into_iter().map(Unnamed::of).collect();
    for change in others {
        let Some(topic) = topic_of(change.path.as_str()) else { continue };
        let mut file = Unnamed { topic: Some(topic), ..Unnamed::of(change) };
        if topic == Topic::Dependencies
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
pub fn outside_the_diff<'a>(turn: &Evidence<'a>) -> Vec<Unnamed<'a>> {
    let mut paths: Vec<_> =
        turn.diff.iter().flat_map(|diff| diff.ignored_edits).map(RepoPath::as_str).collect();
    paths.retain(|path| topic_of(path) == Some(Topic::Environment));
    let is_rewritten =
        turn.began.zip(turn.files.modified(CLIENTS_OWN)).is_some_and(|(began, written)| written >= began);
    if is_rewritten && turn.timeline(Wait::ForCalls).names(CLIENTS_OWN) {
        paths.push(CLIENTS_OWN);
    }
    paths.into_iter().map(|path| Unnamed { path, topic: topic_of(path), ..Unnamed::default() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_that_are_notable() {
        for (path, expected) in [
            ("web/package.json", Some(Topic::Dependencies)),
            ("requirements-dev.txt", Some(Topic::Dependencies)),
            (".github/workflows/ci.yml", Some(Topic::Ci)),
            ("app/migrations/0002_user.py", Some(Topic::Migrations)),
            (".env.local", Some(Topic::Environment)),
            (".claude/settings.json", Some(Topic::Settings)),
            ("docs/requirements.md", None),
            ("docs/migrations/v2.md", None),
            ("src/no_migrations/a.py", None),
            (".env.example", None),
            (".claude/commands/ship.md", None),
        ] {
            assert_eq!(topic_of(path), expected, "{path}");
        }
    }
}
