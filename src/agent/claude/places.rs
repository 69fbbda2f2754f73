//! The settings files that the client reads for a session started in some folder.

use std::path::PathBuf;

use super::client::Version;
use super::plugins::Plugin;
use super::start_folder;
use crate::model::Scope;
use crate::support::git::Project;
use crate::support::json::{JsonFile, Node, SIZE_LIMIT};
use crate::support::sys::{Env, fs};

/// Whose file it is, from the weakest to the strongest.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Plugin(Plugin),
    /// The front matter of a skill (with its folder), a command or an agent. Its hooks apply while it is in use.
    FrontMatter(Option<PathBuf>),
    Scope(Scope),
    Managed,
}

#[derive(Debug, Clone)]
pub struct SettingsFile {
    pub path: PathBuf,
    pub owner: Owner,
    /// The content, or the reason why the file can't be read.
    pub content: Result<JsonFile, String>,
}

impl SettingsFile {
    /// `None` when nothing is there.
    pub fn read(path: PathBuf, owner: Owner) -> Option<Self> {
        let content = match fs::read(&path, SIZE_LIMIT) {
            Ok(Some(bytes)) => Ok(JsonFile::decode(&bytes)),
            Ok(None) => {
                Err(format!("it is a link to {}, which doesn't exist", path.read_link().ok()?.display()))
            }
            Err(error) => Err(error.to_string()),
        };
        Some(Self { path, owner, content })
    }

    pub fn parse(&self) -> Option<Node> {
        self.content.as_ref().ok()?.parse().ok()
    }
}

/// The files that exist, from the weakest to the strongest.
pub fn loaded(env: &Env, project: &Project, version: Version) -> Vec<SettingsFile> {
    let of_scopes = start_folder::settings_files(env, project, version).into_iter();
    let mut places: Vec<_> = of_scopes.map(|(scope, path)| (path, Owner::Scope(scope))).collect();
    places.push((env.managed_dir.join("managed-settings.json"), Owner::Managed));
    for drop_in in fs::list_with_extension(&env.managed_dir.join("managed-settings.d"), "json") {
        places.push((drop_in, Owner::Managed));
    }
    places.into_iter().filter_map(|(path, owner)| SettingsFile::read(path, owner)).collect()
}

/// The client's own record of projects and trust.
pub fn global_state(env: &Env) -> PathBuf {
    if env.claude_dir == env.home.join(".claude") { &env.home } else { &env.claude_dir }.join(".claude.json")
}
