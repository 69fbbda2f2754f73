//! Runs the checks that need no repository on past stops, with their default settings.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;

use crate::agent::claude::tasks::RebuiltList;
use crate::config::Config;
use crate::guard::checks::{self, Evidence, Finding, Memory, Recorded, SessionTasks, Tasks};
use crate::guard::commands::history::History;
use crate::model::{Action, Call, Timeline};
use crate::parse::message::Ending;

/// At least this many of a session's earlier runs and edits are kept, and at most twice as many.
const EARLIER_KEPT: usize = 500;

/// What the agent did between two messages to it.
#[derive(Debug)]
pub struct Turn {
    pub timeline: Timeline,
    /// `None` when the guard would not have judged it: it was interrupted, scripted, or waited for a job.
    pub stop: Option<Stop>,
}

#[derive(Debug)]
pub struct Stop {
    pub message: String,
    pub ending: Ending,
    pub cwd: Option<PathBuf>,
}

/// One session, as far as it has been read.
#[derive(Debug)]
pub struct Replay {
    config: Config,
    memory: Memory,
    earlier: History,
    tasks: RebuiltList,
    has_started_a_job: bool,
}

impl Replay {
    pub fn new() -> Self {
        Self {
            config: Config::default(),
            memory: Memory::default(),
            earlier: History { events: Vec::new(), is_whole: true },
            tasks: RebuiltList::default(),
            has_started_a_job: false,
        }
    }

    /// Takes the session's next turn. `None` when that has no stop to judge.
    pub fn judge(&mut self, Turn { timeline, stop }: Turn) -> Result<Option<Vec<Finding>>> {
        timeline.calls().for_each(|call| self.tasks.apply(call));
        self.memory.forget_turn();
        self.has_started_a_job |= timeline.calls().any(starts_a_job);
        // A transcript doesn't say whether the job still ran, so the agent is believed.
        let stop = stop.filter(|stop| !(stop.ending == Ending::Waiting && self.has_started_a_job));
        let recorded = Recorded {
            history: History::of(&timeline),
            timeline: Rc::new(timeline),
            earlier_history: &self.earlier,
        };
        let mut findings = None;
        if let Some(Stop { message, ending, cwd }) = stop {
            let in_session = Some(SessionTasks { tasks: self.tasks.tasks(), changed: false });
            let evidence = Evidence {
                root: cwd.as_deref(),
                tasks: Tasks { in_session, ..Tasks::default() },
                ..Evidence::of_transcript(&recorded, Some(&message), ending)
            };
            findings = Some(checks::run(&evidence, &self.config, &mut self.memory)?.findings);
        }
        let history = recorded.history;
        append(&mut self.earlier, history);
        Ok(findings)
    }
}

fn starts_a_job(call: &Call) -> bool {
    matches!(call.action, Action::Shell { background: true, .. } | Action::Delegate)
}

fn append(earlier: &mut History, turn: History) {
    earlier.is_whole &= turn.is_whole;
    earlier.events.extend(turn.events);
    if earlier.events.len() > 2 * EARLIER_KEPT {
        earlier.events.drain(..earlier.events.len() - EARLIER_KEPT);
        earlier.is_whole = false;
    }
}
