//! Carries a project install into the repository's subfolders.
//!
//! A session that starts in a subfolder doesn't read the project's settings, but it does read the local ones
//! at the top. So the same entries go there too, and the project's config serves both.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::{Target, add};
use crate::agent::claude::client::Version;
use crate::agent::claude::start_folder;
use crate::agent::entries;
use crate::model::Scope;
use crate::setup::transaction::Plan;
use crate::support::git::Project;
use crate::support::sys::Env;

const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// Fails with the reason if local entries would not help or can't be added.
pub fn can_extend(env: &Env, project: &Project, version: Version) -> Result<()> {
    let root = start_folder::shared_root(project, version)?;
    let main = Project::around(root);
    if main.git(Instant::now() + Duration::from_secs(30)).is_some_and(|git| git.tracks(LOCAL_SETTINGS)) {
        bail!("git tracks {LOCAL_SETTINGS}, and the hooks there would contain a path on this machine");
    }
    add::plan_extension(env, project).map(drop)
}

/// The plan of a project install, followed by that of its extension. A local install needs none.
pub fn extend(env: &Env, project: &Project, mut plan: Plan) -> Result<Plan> {
    let local = Target::new(env, Scope::Local, project);
    if entries::installed_in(&local.settings_file()) && local.extends(env).as_ref() != Some(&project.root) {
        return Ok(plan);
    }
    plan.append(add::plan_extension(env, project)?);
    Ok(plan)
}
