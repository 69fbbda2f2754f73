//! The small commands: `allow`, `pause`, `resume` and `attended`.

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Status, args};
use crate::agent::claude;
use crate::cli::ui;
use crate::guard::audience;
use crate::guard::state::switches::{self, Pause};
use crate::support::git::Project;
use crate::support::sys::Env;
use crate::support::text;

pub fn allow(env: &Env, project: &Project, reason: &str) -> Result<Status> {
    let session = claude::audience::current_session(env);
    switches::grant_pass(env, project, session, reason)?;
    let whose = if session.is_some() { "This session's next stop" } else { "The next stop in this project" };
    ui::good(format!("{whose} goes through unchecked. The pass is shown when it is used."));
    Ok(Status::Fine)
}

pub fn pause(env: &Env, project: &Project, args: &args::Pause) -> Result<Status> {
    let since = Timestamp::now();
    let until = since.checked_add(args.duration).ok().context("that pause is too long")?;
    Pause { since, until }.begin(env, args.here.then_some(project))?;
    let (place, there) = if args.here {
        (project.main_root().display().to_string(), " there")
    } else {
        ("every project".to_owned(), "")
    };
    let length = text::duration(args.duration.unsigned_abs());
    ui::good(format!("Paused in {place} for {length}. `stopguard resume`{there} ends it."));
    Ok(Status::Fine)
}

pub fn resume(env: &Env, project: &Project) -> Result<Status> {
    let was_paused = Pause::current(env, project).is_some();
    Pause::end(env, project)?;
    ui::good(if was_paused { "The guard is on again." } else { "The guard was not paused." });
    Ok(Status::Fine)
}

/// It leaves stdin alone: the script that calls it still needs the payload.
pub fn attended(env: &Env) -> Result<Status> {
    Ok(Status::fine_if(audience::is_attended(env)?))
}
