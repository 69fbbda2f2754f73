//! `trust`: approves a repository's config, and shows all that this covers.

use anyhow::Result;

use super::Status;
use crate::cli::ui;
use crate::config::Layers;
use crate::config::trust::TrustRequest;
use crate::support::git::Project;
use crate::support::sys::Env;

pub fn run(env: &Env, project: &Project) -> Result<Status> {
    let request = TrustRequest::of(project, &Layers::read_to_approve(env, project)?)?;
    if request.is_empty() {
        ui::say("This repository has no config and no commands, so there is nothing to approve.");
        return Ok(Status::Fine);
    }
    request.approve(env, project)?;
    ui::good(format!("Approved in {}, until one of these changes:", project.main_root().display()));
    show(env, &request);
    super::config::align_task_entry(env, project)?;
    Ok(Status::Fine)
}

/// One line for each thing that is approved.
fn show(env: &Env, request: &TrustRequest) {
    for command in &request.commands {
        let cwd = command.cwd.as_ref().map(|cwd| format!(" (in {})", ui::verbatim(cwd))).unwrap_or_default();
        ui::say(format!("    {}{cwd}: {}", ui::verbatim(&command.name), ui::verbatim(&command.run)));
        if let Some(report) = &command.report {
            ui::say(format!("      report: {}", ui::verbatim(report)));
        }
    }
    for (key, value) in &request.files {
        ui::say(format!("    {key}: {}", ui::verbatim(value)));
    }
    for path in &request.configs {
        ui::say(format!("    and the other settings in {}, which may change", env.short(path)));
    }
}
