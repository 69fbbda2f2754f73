//! `command`: the project's own commands must pass. A new failure blocks, one of unknown cause blocks once,
//! and the rest are only named in the result line.

use std::collections::HashSet;

use anyhow::Result;

use super::{Check, CheckId, Checked, Evidence, Finding, Keep, Memory, Needs, Role};
use crate::config::{Config, Mode};
use crate::guard::commands::{Blamed, Due, Run};
use crate::guard::state::log::Status;
use crate::guard::state::results::{End, Source};
use crate::parse::{message, output};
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

const FIX_IT: &str = "Only you have changed files since then. Fix the cause; don't skip or weaken a test. If it should \
    fail for now, change nothing and tell the user why.";
const FIX_IT_IF_YOURS: &str =
    "If your changes are the cause, fix it. If not, change nothing and tell the user.";

#[expect(clippy::unnecessary_wraps, reason = "every check has this signature")]
fn check(turn: &Evidence, _: &Config, memory: &mut Memory) -> Result<Checked> {
    let Some(runs) = turn.runs else { return Ok(Checked::Skipped(Needs::Commands)) };
    let is_test_first = |run: &Run| {
        let mut counting = run.failures.iter().filter(|blamed| blamed.counts());
        run.has_new_failure()
            && counting.all(|blamed| blamed.is_in_added_test)
            && turn.message.is_some_and(message::says_a_test_fails)
    };
    let judge = |run: &Run| match turn.role {
        Role::Manual if !run.failures.is_empty() => {
            Some(describe(run, run.command.mode, run.outcome(), &run.failures.iter().collect::<Vec<_>>()))
        }
        _ if is_test_first(run) => None,
        _ => finding(run, memory),
    };
    Ok(Checked::Found(runs.iter().filter_map(judge).collect()))
}

/// This check alone, for a commit that is about to be made.
pub fn of_commands(runs: &[Run], memory: &mut Memory) -> Vec<Finding> {
    runs.iter().filter_map(|run| finding(run, memory)).collect()
}

fn finding(run: &Run, memory: &mut Memory) -> Option<Finding> {
    if matches!(run.due, Due::No | Due::ForDoubtfulFiles) {
        return None;
    }
    if run.passed() {
        // Code that calls `exit(0)` ends the whole run, and the exit code then says nothing.
        let had_a_summary =
            run.start.as_ref().is_some_and(|start| start.tally.is_some_and(|tally| tally.total() > 0));
        let has_lost_it = had_a_summary && run.source == Source::Run && run.result.tally.is_none();
        let what = "ended without its summary, so some tests may not have run";
        return has_lost_it.then(|| describe(run, Mode::Warn, what, &[]));
    }
    if matches!(run.result.end, End::Warned(_)) {
        // The script explains its warning itself.
        let output = &run.result.last_lines;
        let item = if output.is_empty() { how_it_ended(run) } else { output.clone() };
        return Some(Finding { item: text::one_line(&item, 240), ..describe(run, Mode::Warn, "warns", &[]) });
    }
    if !run.is_red() {
        return Some(describe(run, Mode::Warn, &format!("{}, so the turn is unchecked", run.outcome()), &[]));
    }
    let mut counting: Vec<_> = run.failures.iter().filter(|blamed| blamed.counts()).collect();
    counting.sort_by_key(|blamed| blamed.status);
    let first = counting.first()?;
    if run.due == Due::ForEarlierTurn {
        let what = format!("{} on an earlier turn's work", run.outcome());
        return Some(describe(run, Mode::Warn, &what, &counting));
    }
    if first.status == Status::New {
        let passed_before =
            counting.iter().any(|blamed| blamed.status == Status::New && !blamed.is_in_added_test);
        let fact = if passed_before {
            "on something that passed before this turn"
        } else {
            "in a test that this turn added"
        };
        let finding = describe(run, run.command.mode, &format!("{} {fact}", run.outcome()), &counting);
        return Some(with_advice(finding, run, FIX_IT));
    }
    // An agent that answers the block with another change has taken the failure for its own.
    let attempt = run.result.tree.as_ref().filter(|_| run.changed_by_others.is_empty());
    let mut is_first_time = false;
    for blamed in &counting {
        // Without a name, each run's output may look like another failure.
        let name = blamed.name().unwrap_or_default();
        let key = format!("{} {:?} {attempt:?} {name}", run.command.key(), run.place);
        is_first_time |= memory.turn.blocked_once.insert(text::digest(key));
    }
    let mode = if is_first_time { run.command.mode } else { Mode::Warn };
    let finding = describe(run, mode, &format!("{}, and the cause is not known", run.outcome()), &counting);
    Some(with_advice(finding, run, &format!("{} {FIX_IT_IF_YOURS}", what_is_known(run))))
}

/// For failures of unknown cause.
fn what_is_known(run: &Run) -> String {
    let at_start = match &run.start {
        Some(start) if start.passed() => "It passed before this turn.",
        Some(_) => "It failed before this turn too, but not in the same way.",
        None => "There is no result from just before this turn, so it may have been failing already.",
    };
    let others: Vec<_> = run.changed_by_others.iter().map(String::as_str).collect();
    if others.is_empty() {
        return at_start.to_owned();
    }
    format!(
        "{at_start} These files were changed by someone else, so don't undo their changes: {}.",
        some_of(&others)
    )
}

/// `shown` are the failures that the finding is about.
fn describe(run: &Run, mode: Mode, what: &str, shown: &[&Blamed]) -> Finding {
    let place = run.place.as_ref().map(|place| format!(" in {place}")).unwrap_or_default();
    let mut seen = HashSet::new();
    let mut with_names = shown.to_vec();
    with_names.retain(|&blamed| blamed.name().is_some_and(|name| seen.insert((name, &blamed.failure.quote))));
    let names: Vec<_> = with_names.iter().filter_map(|blamed| blamed.name()).collect();
    let item = if names.is_empty() {
        how_it_ended(run)
    } else {
        format!("{}, at {}", how_it_ended(run), some_of(&names))
    };
    let key = format!("command {}{place}", run.command.name);
    let finding = Finding::new(CHECK.id, mode, &format!("`{}`{place} {what}", run.command.name), &item);
    let parts = names.iter().map(|name| text::digest(format!("{key} {name}"))).collect();
    let (output, keep) = if with_names.is_empty() {
        (run.result.last_lines.clone(), Keep::End)
    } else {
        (quotes(run, &with_names), Keep::Start)
    };
    Finding { output, keep, parts, place: run.place.clone(), ..finding.known_as(key) }
}

fn with_advice(finding: Finding, run: &Run, advice: &str) -> Finding {
    match &run.result.log {
        Some(log) => finding.advising(format!("The whole output is in {}\n{advice}", log.display())),
        None => finding.advising(advice),
    }
}

fn how_it_ended(run: &Run) -> String {
    let line = text::one_line(&run.command.run, 70);
    match run.result.end {
        End::Passed => format!("`{line}` passed"),
        End::Failed(Some(0)) => format!("`{line}` printed failures"),
        End::Failed(Some(code)) | End::Warned(code) => format!("`{line}` exited with {code}"),
        End::Failed(None) => format!("`{line}` was killed by a signal"),
        End::TimedOut => format!("`{line}` was killed after {}", text::duration(run.result.took)),
        End::CannotStart => match run.result.last_lines.lines().last() {
            Some(why) => format!("`{line}`: {why}"),
            None => format!("`{line}`"),
        },
    }
}

fn some_of(names: &[&str]) -> String {
    let first: Vec<_> = names.iter().take(NAMES_SHOWN).map(|name| output::shorten(name, 45)).collect();
    match names.len() - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// The first failures with the lines that say why, and then the names of more.
fn quotes(run: &Run, named: &[&Blamed]) -> String {
    let mut lines = Vec::new();
    for (index, Blamed { failure, .. }) in named.iter().take(FAILURES_LISTED).enumerate() {
        lines.push(failure.name.clone());
        if index < FAILURES_QUOTED {
            lines.extend(failure.quote.lines().map(|line| format!("    {line}")));
        }
    }
    if named.len() > FAILURES_LISTED {
        lines.push(format!("and {} more", named.len() - FAILURES_LISTED));
    }
    let old = run.failures.iter().filter(|blamed| blamed.status != Status::Flaky && !blamed.counts());
    let old: Vec<_> = old.filter_map(Blamed::name).collect();
    if !old.is_empty() {
        lines.push(format!("Failing before this turn too: {}", some_of(&old)));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guard::checks::tests::Turn;
    use crate::guard::commands::tests::run;

    fn modes(run: &Run, message: &str, memory: &mut Memory) -> Vec<Mode> {
        let turn = Turn { runs: vec![run.clone()], ..Turn::saying(message) };
        turn.findings(&CHECK, memory).iter().map(|finding| finding.mode).collect()
    }

    #[test]
    fn a_new_failure_blocks_every_time_and_an_unknown_one_once() {
        let failing = |status| run("test", &[("test_a", status)]);
        for (run, first, second) in [
            (failing(Status::New), vec![Mode::Block], vec![Mode::Block]),
            (failing(Status::Unknown), vec![Mode::Block], vec![Mode::Warn]),
            (failing(Status::Old), vec![], vec![]),
            (failing(Status::Flaky), vec![], vec![]),
            (Run { due: Due::ForEarlierTurn, ..failing(Status::New) }, vec![Mode::Warn], vec![Mode::Warn]),
            (Run { due: Due::ForDoubtfulFiles, ..failing(Status::Unknown) }, vec![], vec![]),
        ] {
            let mut memory = Memory::default();
            assert_eq!(modes(&run, "Done.", &mut memory), first, "{run:?}");
            assert_eq!(modes(&run, "Done.", &mut memory), second, "{run:?}");
        }
    }

    #[test]
    fn an_unknown_failure_blocks_again_after_an_attempt_to_fix_it_unless_others_changed_files() {
        for (others, expected) in [(vec![], Mode::Block), (vec!["b.py".to_owned()], Mode::Warn)] {
            let mut run = Run { changed_by_others: others, ..run("test", &[("test_a", Status::Unknown)]) };
            let mut memory = Memory::default();
            modes(&run, "Done.", &mut memory);
            run.result.tree = Some("another".into());
            assert_eq!(modes(&run, "Done.", &mut memory), [expected]);
        }
    }

    #[test]
    fn a_test_that_was_written_first_goes_through_if_the_message_says_that_it_fails() {
        let mut run = run("test", &[("test_a", Status::New)]);
        assert_eq!(modes(&run, "I added test_a. It fails for now.", &mut Memory::default()), [Mode::Block]);
        run.failures[0].is_in_added_test = true;
        assert_eq!(modes(&run, "I added test_a. It fails for now.", &mut Memory::default()), []);
        assert_eq!(modes(&run, "I added test_a, and nothing fails.", &mut Memory::default()), [Mode::Block]);
    }
}
