//! Puts past stops to the checks that need no repository, with their default settings.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use crate::checks::{self, Evidence, Finding, Memory, Role, SessionTasks, TurnMemory, Wait};
use crate::claude::tasks::RebuiltList;
use crate::config::Config;
use crate::model::{Coverage, Step, Timeline};
use crate::prose::Ending;

/// So many of a session's earlier steps are kept.
const EARLIER_STEPS: usize = 500;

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
    earlier: Timeline,
    tasks: RebuiltList,
}

impl Replay {
    pub fn new() -> Self {
        Self {
            config: Config::default(),
            memory: Memory::default(),
            earlier: Timeline::new(Vec::new(), Coverage::Whole),
            tasks: RebuiltList::default(),
        }
    }

    /// Takes the session's next turn. `None` when that has no stop to judge.
    pub fn judge(&mut self, Turn { timeline, stop }: Turn) -> Result<Option<Vec<Finding>>> {
        timeline.calls().for_each(|call| self.tasks.apply(call));
        self.memory.turn = TurnMemory::default();
        let (timeline, earlier) = (Rc::new(timeline), Rc::new(std::mem::take(&mut self.earlier)));
        let judge = |stop| {
            let turn =
                Recorded { stop, timeline: timeline.clone(), earlier: earlier.clone(), tasks: &self.tasks };
            checks::run(&turn, &self.config, &mut self.memory).map(|results| results.findings)
        };
        let findings = stop.map(judge).transpose()?;
        self.earlier =
            joined(Rc::into_inner(earlier).unwrap_or_default(), Rc::into_inner(timeline).unwrap_or_default());
        Ok(findings)
    }
}

fn joined(earlier: Timeline, turn: Timeline) -> Timeline {
    let is_whole = earlier.is_whole() && turn.is_whole();
    let mut steps = earlier.steps;
    steps.extend(turn.steps.into_iter().filter(|step| !matches!(step, Step::Said(_))));
    if steps.len() > 2 * EARLIER_STEPS {
        return Timeline::new(steps.split_off(steps.len() - EARLIER_STEPS), Coverage::Partial);
    }
    Timeline::new(steps, if is_whole { Coverage::Whole } else { Coverage::Partial })
}

/// The evidence of a turn of which only the transcript is left.
struct Recorded<'a> {
    stop: Stop,
    timeline: Rc<Timeline>,
    earlier: Rc<Timeline>,
    tasks: &'a RebuiltList,
}

impl Evidence for Recorded<'_> {
    fn role(&self) -> Role {
        Role::Agent
    }

    fn message(&self) -> Option<&str> {
        Some(&self.stop.message)
    }

    fn ending(&self) -> &Ending {
        &self.stop.ending
    }

    fn timeline(&self, _: Wait) -> Rc<Timeline> {
        self.timeline.clone()
    }

    fn earlier(&self) -> Rc<Timeline> {
        self.earlier.clone()
    }

    fn root(&self) -> Option<&Path> {
        self.stop.cwd.as_deref()
    }

    fn session_tasks(&self) -> Option<SessionTasks> {
        Some(SessionTasks { tasks: self.tasks.tasks(), changed: false })
    }
}
