//! `check`: the guard's checks, for people and CI.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use super::Status;
use super::args::{Check, FailOn, Format};
use crate::cli::ui::{self, BOLD, DIM, RED, YELLOW, paint, progress};
use crate::guard::checks::{CheckId, Finding};
use crate::guard::commands::Run;
use crate::guard::manual::{self, Checked};
use crate::support::git::Project;
use crate::support::sys::{Env, platform};
use crate::support::{mask, text};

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
        Format::Github => findings.iter().for_each(|finding| ui::emit_own(&annotation(project, finding))),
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

/// A line that GitHub Actions reads from a step's output.
fn annotation(project: &Project, finding: &Finding) -> String {
    let mut properties = Vec::new();
    if let Some(file) = &finding.file {
        let from_top = Path::new(file).strip_prefix(&project.root).ok().and_then(Path::to_str);
        properties.push(format!("file={}", escape_property(&platform::shell_path(from_top.unwrap_or(file)))));
        properties.extend(finding.line.map(|line| format!("line={line}")));
    }
    properties.push(format!("title=stopguard {}", finding.check.name()));
    let level = if finding.blocks() || finding.check == CheckId::Config { "error" } else { "warning" };
    format!("::{level} {}::{}", properties.join(","), escape_data(&with_output(finding)))
}

/// The result is one line, so that nothing in it can start a workflow command of its own.
fn escape_data(text: &str) -> String {
    text::safe(text).replace('%', "%25").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}

fn with_output(finding: &Finding) -> String {
    format!("{}\n{}", finding.message(), finding.output).trim_end().to_owned()
}

fn to_json(finding: &Finding) -> Value {
    let mut json = json!({"check": finding.check.name(), "mode": finding.mode.name()});
    if let Some(file) = &finding.file {
        json["file"] = json!(file);
    }
    if let Some(line) = finding.line {
        json["line"] = json!(line);
    }
    json["message"] = json!(with_output(finding));
    json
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_output_stay_text_in_an_annotation() {
        assert_eq!(escape_property("a,line=9::b\n.md"), "a%2Cline=9%3A%3Ab%0A.md");
        assert_eq!(escape_data("5%0A\n::stop-commands::x\r"), "5%250A%0A::stop-commands::x\\r");
    }
}
