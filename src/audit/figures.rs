//! The counts for one stretch of time.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::event::{Event, Kind};
use crate::agent::transcript::Outcome;
use crate::guard::checks::{CheckId, Finding};

/// With fewer runs on either side, a change in their median says nothing.
const ENOUGH_RUNS: usize = 10;

#[derive(Debug, Default)]
pub struct Figures {
    pub true_stops: usize,
    pub after_commit: usize,
    pub promised: usize,
    pub replayed: usize,
    /// Replayed stops that claimed that a check passes, with no passing run behind the claim.
    pub unbacked_claims: usize,
    /// The number of tool calls in each turn that ended in a true stop.
    tool_calls: Vec<u32>,
    /// By command.
    pub hooks: BTreeMap<String, HookFigures>,
    /// When each scripted run began, and how many milliseconds it took.
    print_runs: Vec<(Timestamp, u32)>,
    pub sent_back: usize,
    /// Runs that took at least twice as long as they had when a hook sent them back.
    pub doubled: usize,
}

#[derive(Debug, Default)]
pub struct HookFigures {
    pub runs: usize,
    pub blocks: usize,
    pub errors: usize,
    pub timeouts: usize,
    pub millis: u64,
}

impl Figures {
    pub(super) fn add(&mut self, event: &Event) {
        match &event.kind {
            Kind::TrueStop { calls, after_commit, promise } => {
                self.true_stops += 1;
                self.after_commit += usize::from(*after_commit);
                self.promised += usize::from(promise.is_some());
                self.tool_calls.push((*calls).try_into().unwrap_or(u32::MAX));
            }
            Kind::Hook { command, outcome, millis } => {
                let hook = self.hooks.entry(command.clone()).or_default();
                hook.runs += 1;
                hook.blocks += usize::from(*outcome == Some(Outcome::Blocked));
                hook.errors += usize::from(*outcome == Some(Outcome::Failed));
                hook.timeouts += usize::from(*outcome == Some(Outcome::TimedOut));
                hook.millis = hook.millis.saturating_add(*millis);
            }
            Kind::PrintRun { millis, sent_back_after } => {
                let began = event.mark.at.unwrap_or_default();
                self.print_runs.push((began, (*millis).try_into().unwrap_or(u32::MAX)));
                self.sent_back += usize::from(sent_back_after.is_some());
                self.doubled += usize::from(sent_back_after.is_some_and(|first| *millis >= 2 * first.max(1)));
            }
            Kind::Turn(_) => {}
        }
    }

    pub(super) fn add_replayed(&mut self, findings: &[Finding]) {
        self.replayed += 1;
        self.unbacked_claims += usize::from(findings.iter().any(|finding| finding.check == CheckId::Claims));
    }

    pub fn median_calls(&self) -> f64 {
        median(self.tool_calls.clone())
    }

    pub fn most_calls(&self) -> u32 {
        self.tool_calls.iter().copied().max().unwrap_or(0)
    }

    pub fn print_runs(&self) -> usize {
        self.print_runs.len()
    }

    pub fn median_run_millis(&self) -> f64 {
        median_millis(&self.print_runs)
    }

    /// Compares the runs before and after `turning_point`, or the two halves if one side has too few runs.
    pub(super) fn slowdown(&self, turning_point: Option<Timestamp>) -> Option<f64> {
        let mut runs = self.print_runs.clone();
        runs.sort_unstable();
        let is_usable = |at: &usize| *at >= ENOUGH_RUNS && runs.len() - at >= ENOUGH_RUNS;
        let cuts =
            [turning_point.map(|point| runs.partition_point(|(at, _)| *at < point)), Some(runs.len() / 2)];
        let (earlier, later) = runs.split_at(cuts.into_iter().flatten().find(is_usable)?);
        let ratio = median_millis(later) / median_millis(earlier).max(1.0);
        (ratio >= 2.0).then_some(ratio)
    }
}

fn median_millis(runs: &[(Timestamp, u32)]) -> f64 {
    median(runs.iter().map(|(_, millis)| *millis).collect())
}

/// Zero for no values.
fn median(mut values: Vec<u32>) -> f64 {
    values.sort_unstable();
    let middle = |at: usize| values.get(at).copied().map_or(0.0, f64::from);
    middle(values.len().saturating_sub(1) / 2).midpoint(middle(values.len() / 2))
}
