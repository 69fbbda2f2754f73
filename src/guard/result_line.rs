//! The one line that tells the user how the commands ended, such as `stopguard: ✓ tests (412) · lint  2.1 s`.

use std::time::Duration;

use crate::guard::commands::{Blamed, Due, Run};
use crate::guard::state::log::Status;
use crate::guard::state::results::{End, Source};
use crate::parse::{command, output};
use crate::support::text;

const NAMES_SHOWN: usize = 2;
const NAME_LENGTH: usize = 50;
/// Past so many commands of one outcome, the rest are counted.
const COMMANDS_SHOWN: usize = 6;

/// `None` if no command was due, or if there is no news and `shows_passes` is off. `edited` are the tests that
/// failed in the turn, and that the agent changed.
pub fn of(runs: &[Run], edited: &[String], shows_passes: bool) -> Option<String> {
    let (passed, failed): (Vec<_>, Vec<_>) =
        runs.iter().partition(|run| matches!(run.result.end, End::Passed | End::Warned(_)));
    let has_news =
        !failed.is_empty() || !edited.is_empty() || passed.iter().any(|run| !run.failures.is_empty());
    if runs.is_empty() || !(has_news || shows_passes) {
        return None;
    }
    let group = |mark: &str, runs: &[&Run]| {
        let mut parts: Vec<_> = runs.iter().take(COMMANDS_SHOWN).map(|run| describe(run)).collect();
        if runs.len() > COMMANDS_SHOWN {
            parts.push(format!("{} more", runs.len() - COMMANDS_SHOWN));
        }
        (!parts.is_empty()).then(|| format!("{mark} {}", parts.join(" · ")))
    };
    let mut groups: Vec<_> = group("✗", &failed).into_iter().chain(group("✓", &passed)).collect();
    if !edited.is_empty() {
        let names: Vec<_> = edited.iter().map(|title| short_name(title)).collect();
        groups.push(sentence(&names, ["was edited after it failed", "were edited after they failed"]));
    }
    let time = time_spent(runs).map(|time| format!("  {:.1} s", time.as_secs_f64())).unwrap_or_default();
    Some(format!("stopguard: {}{time}", groups.join(" · ")))
}

/// From the start of our first run to the end of our last.
fn time_spent(runs: &[Run]) -> Option<Duration> {
    let ours = || runs.iter().filter(|run| run.source == Source::Run).map(|run| &run.result);
    let (first, last) =
        (ours().map(|result| result.at - result.took).min()?, ours().map(|result| result.at).max()?);
    Some(last.duration_since(first).unsigned_abs())
}

fn describe(run: &Run) -> String {
    let place = run.place.as_ref().map(|place| format!(" in {place}")).unwrap_or_default();
    let name = text::one_line(&format!("{}{place}", run.command.name), 60);
    if run.result.end == End::TimedOut && run.is_red() && run.named_failures().next().is_none() {
        let again = if run.has_new_failure() { "" } else { ", as it did before this turn" };
        return format!("{name} timed out{again}");
    }
    if !run.failures.is_empty() && (run.is_red() || run.passed()) {
        return format!("{name}: {}", failures(run));
    }
    if !run.passed() {
        return format!("{name} {}", run.outcome());
    }
    let count = run.result.tally.map(|tally| tally.passed.to_string());
    let source = match run.source {
        Source::Run => None,
        Source::Agent => Some("the agent's run".to_owned()),
        Source::Remembered => Some("an earlier run".to_owned()),
    };
    let details: Vec<_> = count.into_iter().chain(source).collect();
    if details.is_empty() { name } else { format!("{name} ({})", details.join(", ")) }
}

/// Those with the same story are named together.
fn failures(run: &Run) -> String {
    let mut sorted: Vec<_> = run.failures.iter().collect();
    sorted.sort_by_key(|blamed| (blamed.status, !blamed.counts(), blamed.is_in_added_test));
    let is_an_old_problem = |blamed: &&Blamed| {
        blamed.failure.kind == output::FailureKind::Diagnostic && blamed.status == Status::Old
    };
    let tell = |group: &[&Blamed]| {
        if group.len() > NAMES_SHOWN && group.iter().all(is_an_old_problem) {
            return format!("{} problems were there before this turn", group.len());
        }
        let named: Vec<_> =
            group.iter().filter(|blamed| blamed.name().is_some()).map(|blamed| title(blamed)).collect();
        sentence(&named, story(group[0]))
    };
    let stories: Vec<_> = sorted.chunk_by(|a, b| story(a) == story(b)).map(tell).collect();
    let has_only_old_failures = run.is_red() && !run.has_new_failure();

    let remark = if run.due == Due::ForDoubtfulFiles {
        " (another session or a job may have changed the files)"
    } else if has_only_old_failures && !run.result.is_complete {
        ", and the run stops there"
    } else if has_only_old_failures
        && run.result.tally.is_none()
        && command::purposes(&run.command.run).len() != 1
    {
        ", so a later step may not have run"
    } else {
        ""
    };
    format!("{}{remark}", stories.join("; "))
}

fn sentence(names: &[String], [one, many]: [&str; 2]) -> String {
    match names.len() {
        0 => format!("it {one}"),
        1 => format!("{} {one}", names[0]),
        count if count <= NAMES_SHOWN => format!("{} {many}", names.join(" and ")),
        count => format!("{} and {} more {many}", names[..NAMES_SHOWN].join(", "), count - NAMES_SHOWN),
    }
}

fn title(blamed: &Blamed) -> String {
    let failure = &blamed.failure;
    let is_a_test = failure.kind == output::FailureKind::Test;
    short_name(if is_a_test { &failure.title } else { &failure.name })
}

/// A name of several words is quoted, so that the sentence around it can be read.
fn short_name(name: &str) -> String {
    let name = output::shorten(name, NAME_LENGTH);
    if name.contains(' ') { format!("\"{name}\"") } else { name }
}

/// For one failure, and for several.
fn story(blamed: &Blamed) -> [&'static str; 2] {
    match blamed.status {
        Status::Flaky => ["is flaky", "are flaky"],
        Status::Old => ["was failing before this turn", "were failing before this turn"],
        _ if blamed.is_in_added_test => ["is new and fails", "are new and fail"],
        Status::New => ["fails now", "fail now"],
        Status::Unknown if blamed.failed_last_time => ["failed last time too", "failed last time too"],
        Status::Unknown => ["fails, cause unknown", "fail, cause unknown"],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guard::commands::tests::run;

    #[test]
    fn failures_come_first_and_each_says_whose_it_is() {
        let lint = Run { source: Source::Agent, ..run("lint", &[]) };
        let tests = run("tests", &[("a.py::test_rate", Status::Old), ("a.py::test_sum", Status::New)]);
        let expected = "stopguard: ✗ tests: test_sum fails now; test_rate was failing before this turn · ✓ lint (the agent's run)  0.0 s";
        assert_eq!(of(&[lint, tests], &[], false).as_deref(), Some(expected));
    }

    #[test]
    fn a_line_of_passes_alone_can_be_hidden() {
        assert_eq!(
            of(&[run("tests", &[]), run("lint", &[])], &[], true).as_deref(),
            Some("stopguard: ✓ tests · lint  0.0 s")
        );
        assert_eq!(of(&[run("tests", &[])], &[], false), None);
        assert_eq!(of(&[], &[], true), None);
        let line = of(&[run("tests", &[])], &["test_a".into()], false);
        assert_eq!(line.as_deref(), Some("stopguard: ✓ tests · test_a was edited after it failed  0.0 s"));
    }
}
