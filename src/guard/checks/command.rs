//! `command`: the project's own commands must pass. New failures block, and old ones never do.

use std::collections::HashSet;

use anyhow::Result;

use super::{Check, CheckId, Checked, Evidence, Finding, Keep, Memory, Needs, Role};
use crate::config::{Config, Mode};
use crate::guard::commands::{self, Run};
use crate::guard::state::results::End;
use crate::parse::command;
use crate::parse::command::Purpose;
use crate::support::text;

/// Each command has a mode of its own.
pub const CHECK: Check = Check {
    id: CheckId::Command,
    mode: |_| Mode::Block,
    for_subagents: true,
    for_each_tree: false,
    run: check,
};

const NAMES_SHOWN: usize = 3;
const FAILURES_QUOTED: usize = 6;
const FAILURES_LISTED: usize = 30;
/// Of the failures that a session caused, so many are remembered for each command.
const CAUSED_LIMIT: usize = 200;

const FIX_IT: &str = "Fix the cause; don't skip or weaken a test. If it should fail for now, or your changes are \
                      not the cause, change nothing and tell the user why.";
const FIX_WHAT_IS_NEW: &str = "It failed before this turn too, with other output. If your changes made it worse, fix \
                               that. If not, change nothing and tell the user.";
const FIX_IT_IF_YOURS: &str = "There is no earlier result here, so stopguard can't tell whether your changes are the \
                               cause. If they are, fix it. If not, tell the user that it was failing already.";

fn check(turn: &dyn Evidence, _: &Config, memory: &mut Memory) -> Result<Checked> {
    let Some(runs) = turn.runs()? else { return Ok(Checked::Skipped(Needs::Commands)) };
    Ok(Checked::Found(runs.iter().filter_map(|run| finding(run, turn.role(), memory)).collect()))
}

fn finding(run: &Run, role: Role, memory: &mut Memory) -> Option<Finding> {
    let all: Vec<_> = run.attempt.failures.iter().map(String::as_str).collect();
    if run.passed() {
        memory.caused.remove(&run.key);
        None
    } else if run.only_warns() {
        // A gate script explains its warning itself.
        let output = &run.attempt.report.last_lines;
        let item = if output.is_empty() { how_it_ended(run) } else { output.clone() };
        Some(Finding { item: text::one_line(&item, 240), ..describe(run, Mode::Warn, "warns", &[], &[]) })
    } else if role == Role::Manual {
        Some(describe(run, run.command.mode, verb(run), &all, &[]))
    } else if run.is_red() {
        judge_failures(run, &all, memory)
    } else {
        Some(describe(run, Mode::Warn, &format!("{}, so the turn is unchecked", verb(run)), &all, &[]))
    }
}

fn judge_failures(run: &Run, all: &[&str], memory: &mut Memory) -> Option<Finding> {
    let earlier = run.before.as_ref().map(|before| &before.failures);
    let (new, old) = run.new_and_old(earlier.map(Vec::as_slice).unwrap_or_default());
    if run.is_only_owed && !new.is_empty() {
        return Some(describe(
            run,
            Mode::Warn,
            &format!("{} on an earlier turn's work", verb(run)),
            &new,
            &old,
        ));
    }
    if earlier.is_none() {
        memory.first_time(&old_key(run, all));
        return Some(with_advice(describe(run, run.command.mode, verb(run), all, &[]), run, FIX_IT_IF_YOURS));
    }
    let caused = memory.caused.entry(run.key.clone()).or_default();
    if !new.is_empty() {
        caused.extend(new.iter().take(CAUSED_LIMIT.saturating_sub(caused.len())).map(text::digest));
        let failed_before =
            earlier.is_some_and(|earlier| earlier.iter().any(|name| !commands::is_named(name)));
        let advice = if failed_before && !new.iter().any(|name| commands::is_named(name)) {
            FIX_WHAT_IS_NEW
        } else {
            FIX_IT
        };
        return Some(with_advice(describe(run, run.command.mode, verb(run), &new, &old), run, advice));
    }
    let what = if old.iter().any(|name| caused.contains(&text::digest(name))) {
        "still fails, since earlier in this session"
    } else if has_stopped_early(run) {
        "stops at an old failure, which may hide new ones"
    } else if !memory.first_time(&old_key(run, &old)) {
        return None;
    } else if command::purposes(&run.command.run).is_empty() {
        "still fails, as it did before, so a later step of it may not have run"
    } else {
        "still fails, as it did before"
    };
    Some(describe(run, Mode::Warn, what, &old, &[]))
}

fn has_stopped_early(run: &Run) -> bool {
    let report = &run.attempt.report;
    // As when the lint fails in `lint && test`.
    let never_got_to_its_tests = !report.failures.is_empty()
        && !report.has_failed_tests()
        && report.tally.is_none()
        && command::purposes(&run.command.run).contains(&Purpose::Tests);
    !matches!(run.attempt.end, End::Failed(_)) || !report.is_complete || never_got_to_its_tests
}

/// The user hears of the same old failures once per session.
fn old_key(run: &Run, failures: &[&str]) -> String {
    let mut sorted = failures.to_vec();
    sorted.sort_unstable();
    text::digest(format!("old {} {sorted:?}", run.key))
}

fn verb(run: &Run) -> &'static str {
    match run.attempt.end {
        End::TimedOut => "timed out",
        End::CannotStart => "could not start",
        End::Passed | End::Failed(_) => "failed",
    }
}

/// `shown` are the failures that the finding is about, and `old` the rest.
fn describe(run: &Run, mode: Mode, what: &str, shown: &[&str], old: &[&str]) -> Finding {
    let place = run.place.as_ref().map(|place| format!(" in {place}")).unwrap_or_default();
    let named: Vec<_> = shown.iter().copied().filter(|name| commands::is_named(name)).collect();
    let item = if named.is_empty() {
        how_it_ended(run)
    } else {
        format!("{}, at {}", how_it_ended(run), some_of(&named))
    };
    let key = format!("command {}{place}", run.command.name);
    let finding = Finding::new(CHECK.id, mode, &format!("`{}`{place} {what}", run.command.name), &item);
    let parts = named.iter().map(|name| text::digest(format!("{key} {name}"))).collect();
    let (output, keep) = match named.as_slice() {
        [] => (run.attempt.report.last_lines.clone(), Keep::End),
        named => (quotes(run, named, old), Keep::Start),
    };
    Finding { output, keep, parts, place: run.place.clone(), ..finding.known_as(key) }
}

fn with_advice(finding: Finding, run: &Run, advice: &str) -> Finding {
    match &run.attempt.log {
        Some(log) => finding.advising(format!("The whole output is in {}\n{advice}", log.display())),
        None => finding.advising(advice),
    }
}

fn how_it_ended(run: &Run) -> String {
    let line = text::one_line(&run.command.run, 100);
    let report = &run.attempt.report;
    match run.attempt.end {
        End::Passed => format!("`{line}` passed"),
        End::Failed(Some(0)) => format!("`{line}` printed failures"),
        End::Failed(Some(code)) => format!("`{line}` exited with {code}"),
        End::Failed(None) => format!("`{line}` was killed by a signal"),
        End::TimedOut => {
            format!(
                "`{line}` was killed after {}",
                text::duration(run.attempt.took.unwrap_or(run.command.timeout.get()))
            )
        }
        End::CannotStart => {
            let why = report.never_started.as_deref().or(report.last_lines.lines().last());
            why.map_or_else(|| format!("`{line}`"), |why| format!("`{line}`: {why}"))
        }
    }
}

fn some_of(names: &[&str]) -> String {
    let first: Vec<_> = names.iter().take(NAMES_SHOWN).map(|name| text::clip(name, 60)).collect();
    match names.len() - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// The first failures with the lines that say why, and then the names of more.
fn quotes(run: &Run, named: &[&str], old: &[&str]) -> String {
    let wanted: HashSet<_> = named.iter().collect();
    let failures =
        run.attempt.report.failures.iter().filter(|failure| wanted.contains(&failure.name.as_str()));
    let mut lines = Vec::new();
    for (index, failure) in failures.take(FAILURES_LISTED).enumerate() {
        lines.push(failure.name.clone());
        if index < FAILURES_QUOTED {
            lines.extend(failure.quote.lines().map(|line| format!("    {line}")));
        }
    }
    if named.len() > FAILURES_LISTED {
        lines.push(format!("and {} more", named.len() - FAILURES_LISTED));
    }
    let old: Vec<_> = old.iter().copied().filter(|name| commands::is_named(name)).collect();
    if !old.is_empty() {
        lines.push(format!("Failing before this turn too: {}", some_of(&old)));
    }
    lines.join("\n")
}
