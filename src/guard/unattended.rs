//! Keeps `stopguard run` told of how its run stands. Outside such a run, nothing here has an effect.

use anyhow::Result;

use super::budget::Ruling;
use crate::config::Mode;
use crate::guard::checks::{Finding, tasks};
use crate::guard::commands::{Due, Run};
use crate::guard::state::results::End;
use crate::guard::state::run::GuardedRun;
use crate::support::sys::Env;

/// From here until the next verdict, the run would end unjudged.
pub fn note_unjudged(env: &Env, why: &str) -> Result<()> {
    let Some(run) = GuardedRun::current(env) else { return Ok(()) };
    run.update(|standing| standing.unjudged = Some(why.to_owned()))
}

pub fn note_verdict(env: &Env, findings: &[Finding], runs: &[Run], ruling: &Ruling) -> Result<()> {
    let Some(guarded) = GuardedRun::current(env) else { return Ok(()) };
    guarded.update(|standing| {
        standing.unjudged = None;
        // An old failure, or a command that can't start, sends no agent back. The run is red all the same.
        for run in runs.iter().filter(|run| run.due != Due::No) {
            let name = format!("{}{}", run.command.name, run.place.as_deref().unwrap_or_default());
            standing.failing.remove(&name);
            let is_named = |finding: &&Finding| finding.key == format!("command {}", run.command.name);
            // One that blocks now may not be due at the next stop, if the agent undoes its change.
            let blocks = *ruling == Ruling::Block
                && findings.iter().any(|finding| is_named(&finding) && finding.blocks());
            if run.command.mode == Mode::Block
                && !matches!(run.result.end, End::Passed | End::Warned(_))
                && !blocks
            {
                let unnamed = || format!("`{}` does not pass", run.command.name);
                standing
                    .failing
                    .insert(name, findings.iter().find(is_named).map_or_else(unnamed, Finding::message));
            }
        }
        let (open, rest): (Vec<_>, Vec<_>) =
            findings.iter().partition(|finding| finding.blocks() || tasks::is_unread(finding));
        let lines = |findings: Vec<&Finding>| {
            let lines = findings.into_iter().map(Finding::message);
            lines.filter(|line| standing.failing.values().all(|other| other != line)).collect()
        };
        (standing.unresolved, standing.notices) = (lines(open), lines(rest));
    })
}
