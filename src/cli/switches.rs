//! The small commands: `allow`, `pause`, `resume` and `attended`.

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};

use super::Status;
use crate::config::Layers;
use crate::git::Project;
use crate::guard::audience;
use crate::state::switches::{self, Pause};
use crate::sys::Env;
use crate::{claude, text, ui};

pub fn allow(env: &Env, project: &Project, reason: &str) -> Result<Status> {
    let session = claude::audience::current_session(env);
    switches::grant_pass(env, project, session, reason)?;
    let whose = if session.is_some() { "This session's next stop" } else { "The next stop in this project" };
    ui::good(format!("{whose} goes through unchecked. The pass is shown when it is used."));
    Ok(Status::Fine)
}

pub fn pause(env: &Env, duration: SignedDuration) -> Result<Status> {
    let since = Timestamp::now();
    Pause { since, until: since.checked_add(duration).ok().context("that pause is too long")? }.begin(env)?;
    ui::good(format!(
        "Paused in every project for {}. `stopguard resume` ends it.",
        text::duration(duration.unsigned_abs())
    ));
    Ok(Status::Fine)
}

pub fn resume(env: &Env) -> Result<Status> {
    let was_paused = Pause::current(env).is_some();
    Pause::end(env)?;
    ui::good(if was_paused { "The guard is on again." } else { "The guard was not paused." });
    Ok(Status::Fine)
}

/// It leaves stdin alone: the script that calls it still needs the payload.
pub fn attended(env: &Env) -> Result<Status> {
    let project = || Project::around(&claude::sessions::project_dir(env));
    let headless = || Ok(Layers::read(env, &project())?.config()?.headless);
    let session = claude::audience::current_session(env);
    Ok(Status::fine_if(audience::unguarded(env, session, headless)?.is_none()))
}
