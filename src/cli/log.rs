//! `log`: why the guard blocked, and why it didn't.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Status;
use super::args::Log;
use crate::cli::ui::{self, DIM, GREEN, RED, YELLOW, paint};
use crate::guard::state::log::{self, Decision, Verdict};
use crate::guard::state::results::Source;
use crate::parse::output;
use crate::support::git::Project;
use crate::support::sys::Env;
use crate::support::text;

const FAILURES_SHOWN: usize = 3;

pub fn run(env: &Env, project: &Project, args: &Log) -> Result<Status> {
    let decisions = log::read(env, (!args.all).then_some(project))?;
    let recent = &decisions[decisions.len().saturating_sub(args.number)..];
    if args.json {
        ui::emit(serde_json::json!({"decisions": recent}));
    } else if decisions.is_empty() {
        let place = if args.all { "" } else { " in this project" };
        ui::say(format!("The guard has not seen a stop{place}. If it should have, run `stopguard doctor`."));
    } else {
        for decision in recent {
            show(decision, args);
        }
    }
    Ok(Status::Fine)
}

fn show(decision: &Decision, args: &Log) {
    let time = |millis| text::duration(Duration::from_millis(millis));
    let why = ui::wrap(&decision.why, 30);
    ui::say(format!("{}  {}  {why}", local_time(decision.at), verdict(decision.verdict, 10)));
    let commands = decision.commands.iter().map(|run| match run.source {
        Source::Run => format!("{} {} in {}", run.name, run.outcome, time(run.millis)),
        Source::Agent => format!("{} {} in the agent's run", run.name, run.outcome),
        Source::Remembered => format!("{} {} earlier", run.name, run.outcome),
    });
    let who = format!(
        "{}session {}{}",
        if decision.client.is_claude() { String::new() } else { format!("{} ", decision.client) },
        decision.session.chars().take(8).collect::<String>(),
        if decision.agent.is_some() { " (subagent)" } else { "" }
    );
    let mut details = vec![who, time(decision.millis)];
    details.extend(commands);
    if args.all {
        details.insert(0, decision.project.clone());
    }
    ui::say(format!("{:30}{}", "", paint(DIM, ui::wrap(&details.join(", "), 30))));
    for run in &decision.commands {
        for failure in run.failures.iter().take(FAILURES_SHOWN) {
            ui::say(format!("{:30}✗ {} ({})", "", output::shorten(&failure.name, 60), failure.status.name()));
        }
        if run.failures.len() > FAILURES_SHOWN {
            ui::say(format!("{:30}  and more in {}", "", run.name));
        }
    }
}

pub fn verdict(verdict: Verdict, width: usize) -> String {
    let style = match verdict {
        Verdict::Passed => GREEN,
        Verdict::Blocked | Verdict::Failed => RED,
        Verdict::Warned | Verdict::Released | Verdict::Allowed => YELLOW,
        Verdict::StoodDown => DIM,
    };
    paint(style, format!("{:<width$}", verdict.name()))
}

pub fn local_time(at: Timestamp) -> String {
    TimeZone::system().to_datetime(at).strftime("%Y-%m-%d %H:%M").to_string()
}
