//! `check`: the guard's checks, for people and CI.

use anyhow::Result;
use serde::Serialize;

use super::Status;
use super::args::Check;
use crate::checks::Finding;
use crate::git::Project;
use crate::guard::manual;
use crate::sys::Env;
use crate::ui::{self, BOLD, DIM, RED, YELLOW, paint};
use crate::{mask, text};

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
    let findings =
        ui::busy("Checking", || manual::check(env, project, args.message.as_deref(), args.since.as_deref()))?;
    if args.json {
        ui::emit(serde_json::json!({"findings": findings.iter().map(to_json).collect::<Vec<_>>()}));
    } else if findings.is_empty() {
        ui::good("No findings.");
    } else {
        findings.iter().for_each(show);
        ui::say(format!("\n{}.", text::count(findings.len(), "finding")));
    }
    Ok(Status::fine_if(findings.is_empty()))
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
    let label = paint(
        if finding.blocks() { RED } else { YELLOW },
        format!("{}[{}]", finding.mode.name(), finding.check.name()),
    );
    let place =
        finding.file.as_ref().zip(finding.line).map(|(file, line)| paint(BOLD, format!("{file}:{line}: ")));
    ui::say(format!("{label} {}{}", place.unwrap_or_default(), finding.message()));
    mask::text(&finding.output).lines().for_each(|line| ui::say(format!("{} {line}", paint(DIM, "  |"))));
}
