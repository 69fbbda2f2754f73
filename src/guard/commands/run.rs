//! A command's result at a stop, with whose failure each of its failures is.

use crate::config::Command;
use crate::guard::state::log::{CommandRun, LoggedFailure, Status};
use crate::guard::state::results::{End, RunResult, Source, is_named};
use crate::parse::output::Failure;

/// So many failures of a command are named in the log.
const FAILURES_LOGGED: usize = 20;

#[derive(Debug, Clone)]
pub struct Run {
    pub command: Command,
    pub due: Due,
    pub result: RunResult,
    pub source: Source,
    /// Its failures, and those that only another run on this tree had.
    pub failures: Vec<Blamed>,
    /// Its result at the turn's start.
    pub start: Option<RunResult>,
    /// The files that someone else has changed since, as far as they bear on it.
    pub changed_by_others: Vec<String>,
    /// It has got as far as a test in this work tree before.
    pub has_worked: bool,
    /// The work tree that it ran in, unless the agent is in that.
    pub place: Option<String>,
}

/// Why a command has a result at this stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Due {
    Yes,
    /// It is due for an earlier turn's work, and this turn changed nothing and claims nothing.
    ForEarlierTurn,
    /// It is due only for files that may be someone else's.
    ForDoubtfulFiles,
    /// Its result on this tree was known, and the agent claims something or has committed.
    No,
}

#[derive(Debug, Clone)]
pub struct Blamed {
    pub failure: Failure,
    pub status: Status,
    /// It also failed in the latest result from before this work.
    pub failed_last_time: bool,
    /// It is in a test that this turn added.
    pub is_in_added_test: bool,
}

impl Blamed {
    /// Whether the agent has to answer for it.
    pub fn counts(&self) -> bool {
        self.status == Status::New || (self.status == Status::Unknown && !self.failed_last_time)
    }

    pub fn name(&self) -> Option<&str> {
        Some(self.failure.name.as_str()).filter(|name| is_named(name))
    }
}

impl Run {
    /// For a run that is not compared with any other.
    pub fn alone(command: &Command, result: RunResult) -> Self {
        let unknown = |failure: &Failure| Blamed {
            failure: failure.clone(),
            status: Status::Unknown,
            failed_last_time: false,
            is_in_added_test: false,
        };
        Self {
            command: command.clone(),
            due: Due::Yes,
            failures: result.failures.iter().map(unknown).collect(),
            source: result.source,
            result,
            start: None,
            changed_by_others: Vec::new(),
            has_worked: true,
            place: None,
        }
    }

    pub fn passed(&self) -> bool {
        self.result.passed()
    }

    /// Whether the work tree fails the command. One that has never worked here says nothing about it.
    pub fn is_red(&self) -> bool {
        let was_cut_short = self.result.took < self.command.timeout.get();
        match self.result.end {
            End::Passed | End::Warned(_) => false,
            End::Failed(_) => true,
            End::CannotStart => self.has_worked,
            End::TimedOut => (self.has_worked && !was_cut_short) || self.named_failures().next().is_some(),
        }
    }

    /// Whether it has a failure that the agent has to answer for.
    pub fn has_new_failure(&self) -> bool {
        self.is_red() && self.failures.iter().any(Blamed::counts)
    }

    pub fn named_failures(&self) -> impl Iterator<Item = &Failure> {
        self.result.failures.iter().filter(|failure| is_named(&failure.name))
    }

    pub fn outcome(&self) -> &'static str {
        match self.result.end {
            End::Passed => "passed",
            End::Warned(_) => "warned",
            End::Failed(_) => "failed",
            End::TimedOut => "timed out",
            End::CannotStart => "could not start",
        }
    }

    pub fn for_log(&self) -> CommandRun {
        let took = if self.source == Source::Run { self.result.took.as_millis() } else { 0 };
        let mut failures: Vec<_> = self.failures.iter().collect();
        failures.sort_by_key(|blamed| blamed.status);
        let logged = |blamed: &Blamed| LoggedFailure {
            name: blamed.name().unwrap_or(&self.command.name).to_owned(),
            status: blamed.status,
        };
        CommandRun {
            name: self.command.name.clone(),
            outcome: self.outcome().to_owned(),
            millis: took.try_into().unwrap_or(u64::MAX),
            source: self.source,
            failures: failures.into_iter().take(FAILURES_LOGGED).map(logged).collect(),
        }
    }
}
