//! Who is guarded: people, and not the scripts and nested jobs that run the same hooks.

use anyhow::Result;

use crate::agent::claude::{audience as client, sessions};
use crate::config::Layers;
use crate::guard::commands::DISABLE_VAR;
use crate::guard::state::run;
use crate::guard::state::run::GuardedRun;
use crate::guard::state::switches::Pause;
use crate::model::Audience;
use crate::support::git::Project;
use crate::support::sys::Env;

pub const DISABLE_VARS: [&str; 2] = [DISABLE_VAR, client::DISABLE_VAR];

#[derive(Debug, Clone, Copy)]
pub enum Unguarded {
    Disabled,
    Paused(Pause),
    Nested,
    Headless,
}

impl Unguarded {
    pub fn why(self) -> String {
        match self {
            Self::Disabled => format!("switched off by {}", DISABLE_VARS.join(" or ")),
            Self::Paused(_) => "paused".into(),
            Self::Nested => "a job started by another session".into(),
            Self::Headless => "a scripted run, and `headless` is off".into(),
        }
    }
}

pub fn is_disabled(env: &Env) -> bool {
    DISABLE_VARS.into_iter().any(|name| env.flag(name))
}

/// Why this session isn't guarded, if it isn't. `audience` is only asked when that matters.
pub fn unguarded(
    env: &Env,
    project: &Project,
    audience: impl FnOnce() -> Result<Audience>,
) -> Result<Option<Unguarded>> {
    if is_disabled(env) {
        return Ok(Some(Unguarded::Disabled));
    }
    // `stopguard run` asked for it, and only its own client has its entries.
    if GuardedRun::current(env).is_some() {
        return Ok(Pause::current(env, project).map(Unguarded::Paused));
    }
    Ok(match audience()? {
        Audience::Session => Some(Unguarded::Nested),
        Audience::Script => Some(Unguarded::Headless),
        Audience::Guarded => Pause::current(env, project).map(Unguarded::Paused),
    })
}

/// Whether a person attends the Claude Code session whose hook this process is, and wants it guarded.
pub fn is_attended(env: &Env) -> Result<bool> {
    // A script that `stopguard run` guards is still a script.
    let mut env = env.clone();
    env.vars.remove(run::VAR);
    let project = Project::around(&sessions::project_dir(&env));
    let headless = || Ok(Layers::read(&env, &project)?.config()?.headless);
    let audience = || client::of(&env, client::current_session(&env), &headless);
    Ok(unguarded(&env, &project, audience)?.is_none())
}
