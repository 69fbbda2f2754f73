//! `check`: the guard's checks, for people and CI.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::Status;
use super::args::{Check, FailOn, Format};
use crate::cli::ui::github::Annotation;
use crate::cli::ui::{self, BOLD, DIM, RED, YELLOW, paint, progress};
use crate::guard::checks::{CheckId, Finding};
use crate::guard::commands::Run;
use crate::guard::manual::{self, Checked};
use crate::support::git::Project;
use crate::support::sys::{Env, platform};
use crate::support::{mask, text};

#[derive(Serialize)]
struct JsonFinding<'a> {
    check: &'a str,
    mode: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    message: String,
}

pub fn run(env: &Env, project: &Project, args: &Check) -> Result<Status> {
    let Checked { findings, runs } = progress::busy("Checking", || {
        if let Some(revision) = &args.since
            && let Some(git) = project.git(Instant::now() + Duration::from_mins(5))
        {
            git.fetch_contents_since(revision)?;
        }
        manual::check(env, project, args.message.as_deref(), args.since.as_deref())
    })?;
    let format = if args.json { Format::Json } else { args.format };
    match format {
        Format::Json => {
            let findings: Vec<_> = findings.iter().map(to_json).collect();
            let commands: Vec<_> = runs.iter().map(command_to_json).collect();
            ui::emit(json!({"findings": findings, "commands": commands}));
        }
        Format::Github => findings.iter().for_each(|finding| annotate(project, finding)),
        Format::Text => {
            runs.iter().for_each(show_run);
            findings.iter().for_each(show);
        }
    }
    match (format, findings.len()) {
        (Format::Json, _) => {}
        (_, 0) => ui::good("No findings."),
        (_, count) => ui::say(format!("\n{}.", text::count(count, "finding"))),
    }
    let fails = |finding: &Finding| args.fail_on == FailOn::Warn || manual::fails_the_check(finding);
    Ok(Status::fine_if(!findings.iter().any(fails)))
}

fn annotate(project: &Project, finding: &Finding) {
    let file = finding
        .file
        .as_deref()
        .map(|file| Path::new(file).strip_prefix(&project.root).ok().and_then(Path::to_str).unwrap_or(file))
        .map(platform::shell_path);
    let annotation = Annotation {
        is_error: finding.blocks() || finding.check == CheckId::Config,
        title: &format!("stopguard {}", finding.check.name()),
        file: file.as_deref(),
        line: finding.line,
        message: &to_json(finding).message,
    };
    ui::emit_own(&annotation.render());
}

fn to_json(finding: &Finding) -> JsonFinding<'_> {
    JsonFinding {
        check: finding.check.name(),
        mode: finding.mode.name(),
        file: finding.file.as_deref(),
        line: finding.line,
        message: format!("{}\n{}", finding.message(), finding.output).trim_end().to_owned(),
    }
}

fn show(finding: &Finding) {
    let style = if finding.blocks() { RED } else { YELLOW };
    let label = paint(style, format!("{}[{}]", finding.mode.name(), finding.check.name()));
    let place =
        finding.file.as_ref().zip(finding.line).map(|(file, line)| paint(BOLD, format!("{file}:{line}: ")));
    ui::say(format!("{label} {}{}", place.unwrap_or_default(), finding.message()));
    mask::text(&finding.output).lines().for_each(|line| ui::say(format!("{} {line}", paint(DIM, "  |"))));
}

fn command_to_json(run: &Run) -> Value {
    let logged = run.for_log();
    json!({"name": logged.name, "outcome": logged.outcome, "millis": logged.millis})
}

fn show_run(run: &Run) {
    let (name, took) = (text::one_line(&run.command.name, 40), text::duration(run.result.took));
    ui::outcome(run.failures.is_empty(), format!("{name} {} in {took}", run.outcome()));
}
