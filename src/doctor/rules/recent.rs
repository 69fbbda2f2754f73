//! Hooks that failed in real sessions, as the client recorded it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use super::answer::{self, Answer};
use super::{Level, matcher, outcome};
use crate::agent::transcript::{HookOutcome, Outcome};
use crate::doctor::Setup;
use crate::doctor::code::Script;
use crate::doctor::history::{self, Record};
use crate::doctor::report::{Finding, Hook, Recent, Report};
use crate::support::sys::fs;
use crate::support::text;

rules! {
    ["The hook failed in a recent session"]
    FAILED_RECENTLY "failed-recently" Warning
        "A transcript of the last 14 days shows that the hook failed or timed out, and neither its command nor its script has changed since."
        "the client went on without the hook's answer"
        "fix that error, or raise `timeout`; `stopguard hooks test` runs one hook on a payload of your choice";
}

/// How many of a hook's latest answers are examined.
const ANSWERS_READ: usize = 200;

/// A hook that the client loads, with what is needed to tell whether a record is still true of it.
struct Candidate {
    index: usize,
    hook: Hook,
    action: String,
    script: Option<Script>,
    script_changed: Option<Timestamp>,
    file_changed: Option<Timestamp>,
}

pub fn examine(setup: &Setup, report: &mut Report) {
    let loaded = report.hooks.iter().enumerate().filter(|(_, hook)| hook.is_loaded());
    let candidates: Vec<_> = loaded.map(|(index, hook)| Candidate::new(setup, index, hook)).collect();
    if candidates.is_empty() {
        return;
    }
    // The records that fit several different hooks, by the indexes of those hooks.
    let mut unclear = BTreeMap::<Vec<usize>, Vec<&Record>>::new();
    let mut own = BTreeMap::<usize, Vec<&Record>>::new();
    let records = history::read(setup.env, setup.project);
    let any_file_changed = setup.sources.iter().filter_map(|source| last_change(&source.file.path)).max();
    for record in &records {
        // A record that names no hook may be about one that has been removed.
        if record.run.command.is_none() && any_file_changed > Some(record.at) {
            continue;
        }
        let mut fitting: Vec<_> =
            candidates.iter().filter(|candidate| candidate.fits(setup, &record.run)).collect();
        // Without a `timeout` of its own, a hook would have had to run for ten minutes.
        let has_timeout = |candidate: &&Candidate| candidate.hook.node.get("timeout").is_some();
        if record.run.outcome == Some(Outcome::TimedOut) && fitting.iter().any(has_timeout) {
            fitting.retain(has_timeout);
        }
        if fitting.iter().any(|candidate| candidate.has_changed_since(setup, record)) {
            continue;
        }
        let indexes = fitting.iter().map(|candidate| candidate.index);
        if fitting.iter().all(|candidate| candidate.does_the_same_as(fitting[0])) {
            indexes.for_each(|index| own.entry(index).or_default().push(record));
        } else {
            unclear.entry(indexes.collect()).or_default().push(record);
        }
    }
    for (index, records) in own {
        report.hooks[index].recent = summary(setup, &records);
        let hook = &report.hooks[index];
        let failures = hook.recent.describe_failures();
        let failed = failures.map(|failures| hook.fault(FAILED_RECENTLY, format!("the hook {failures}")));
        report.add_all(failed.into_iter().chain(lost_answer(hook, &records)));
    }
    for (indexes, records) in unclear {
        let Some(failures) = summary(setup, &records).describe_failures() else { continue };
        let places: Vec<_> = indexes.iter().map(|index| report.hooks[*index].place(setup.env)).collect();
        let message = format!("one of the hooks at {} {failures}", places.join(", "));
        report.add(Finding::new(FAILED_RECENTLY, None, message));
    }
}

impl Candidate {
    fn new(setup: &Setup, index: usize, hook: &Hook) -> Self {
        let script = Script::of(setup, hook);
        Self {
            index,
            hook: hook.clone(),
            action: hook.action(),
            script_changed: script.as_ref().and_then(|script| last_change(&script.path)),
            file_changed: last_change(&hook.location.file),
            script,
        }
    }

    fn fits(&self, setup: &Setup, run: &HookOutcome) -> bool {
        let is_named = match run.command.as_deref() {
            Some(name) => name == self.action || Some(name) == self.hook.text("statusMessage"),
            None => run.is_async == (self.hook.is_set("async") || self.hook.is_set("asyncRewake")),
        };
        is_named
            && run.event == self.hook.event.name
            && run.subject.as_ref().is_none_or(|subject| matcher::accepts(&self.hook, subject, setup.version))
    }

    fn does_the_same_as(&self, other: &Self) -> bool {
        let path = |candidate: &Self| candidate.script.as_ref().map(|script| script.path.clone());
        self.action == other.action && path(self) == path(other)
    }

    fn has_changed_since(&self, setup: &Setup, Record { at, run }: &Record) -> bool {
        // The client writes to settings files all the time, so their date counts only if the record lacks the command.
        let may_be_edited = run.command.as_ref() != Some(&self.action) && self.file_changed > Some(*at);
        let has_more_time = run
            .limit_millis
            .is_some_and(|limit| setup.time_limit(&self.hook) > Duration::from_millis(limit + 1));
        may_be_edited || has_more_time || self.script_changed > Some(*at) || self.starts_again(run)
    }

    /// A script keeps its date through `chmod +x`, and when it is moved back into place.
    fn starts_again(&self, run: &HookOutcome) -> bool {
        let Some(script) = self.script.as_ref().filter(|_| self.hook.stopped_by.is_empty()) else {
            return false;
        };
        let says = |complaint: &&str| run.error.contains(&format!("{}: {complaint}", script.path.display()));
        ["not found", "No such file", "Permission denied"].iter().any(says)
    }
}

/// The client records a success even when it ignores the answer or cuts the context.
fn lost_answer(hook: &Hook, records: &[&Record]) -> Option<Finding> {
    let passed =
        records.iter().rev().filter(|record| record.run.outcome.is_none() && !record.run.stdout.is_empty());
    passed.take(ANSWERS_READ).find_map(|record| {
        let stdout = record.run.stdout.trim();
        let answer = Answer::parse(stdout, hook.event).filter(|answer| !answer.blocks());
        let (rule, why) = match answer.and_then(|answer| answer.ignored_part(&Value::Null)) {
            Some(why) => (answer::OUTPUT_IGNORED, why),
            None => (outcome::CONTEXT_CUT, outcome::cut_context(stdout, hook.event)?),
        };
        Some(hook.fault(rule, format!("in a recent session: {why}")).at_most(Level::Warning))
    })
}

fn last_change(file: &Path) -> Option<Timestamp> {
    fs::modified(&fs::resolve(file))
}

fn summary(setup: &Setup, records: &[&Record]) -> Recent {
    let mut failures = records.to_vec();
    failures.retain(|record| matches!(record.run.outcome, Some(Outcome::Failed | Outcome::TimedOut)));
    Recent {
        failures: failures.len(),
        timeouts: failures.iter().filter(|record| record.run.outcome == Some(Outcome::TimedOut)).count(),
        last_failure: failures.last().map(|record| (record.at, explain(setup, &record.run))),
        times: records.iter().filter_map(|record| record.run.millis).map(Duration::from_millis).collect(),
    }
}

/// What went wrong in a run, with secrets masked.
fn explain(setup: &Setup, run: &HookOutcome) -> String {
    let error = outcome::error_line(&setup.mask(&run.error));
    match (run.outcome, run.limit_millis, run.exit_code) {
        (Some(Outcome::TimedOut), Some(limit), _) => {
            format!("it timed out after {}", text::duration(Duration::from_millis(limit)))
        }
        (Some(Outcome::TimedOut), None, _) => "it timed out".to_owned(),
        (_, _, None | Some(0)) => error,
        (_, _, Some(code)) => format!("it exited with {code}. {error}").trim_end().to_owned(),
    }
}
