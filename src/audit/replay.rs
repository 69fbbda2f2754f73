//! Puts past stops to the checks that need no repository, with their default settings.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use crate::agent::claude::tasks::RebuiltList;
use crate::config::Config;
use crate::guard::checks::{self, Evidence, Finding, Memory, Role, SessionTasks, Wait};
use crate::model::{Action, Call, Coverage, Step, Timeline};
use crate::parse::message::Ending;

/// So many bytes of a session's earlier steps are kept at least, and twice that at most.
const EARLIER_BYTES: usize = 1 << 20;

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
    has_started_a_job: bool,
}

impl Replay {
    pub fn new() -> Self {
        Self {
            config: Config::default(),
            memory: Memory::default(),
            earlier: Timeline::new(Vec::new(), Coverage::Whole),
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

fn starts_a_job(call: &Call) -> bool {
    matches!(call.action, Action::Shell { background: true, .. } | Action::Delegate)
}

fn joined(earlier: Timeline, turn: Timeline) -> Timeline {
    let is_whole = earlier.is_whole() && turn.is_whole();
    let mut steps = earlier.steps;
    steps.extend(turn.steps.into_iter().filter(|step| !matches!(step, Step::Said(_))));
    if steps.iter().map(size).sum::<usize>() > 2 * EARLIER_BYTES {
        let mut kept = 0;
        let too_old = steps.iter().rposition(|step| {
            kept += size(step);
            kept > EARLIER_BYTES
        });
        steps.drain(..=too_old.unwrap_or(0));
        return Timeline::new(steps, Coverage::Partial);
    }
    Timeline::new(steps, if is_whole { Coverage::Whole } else { Coverage::Partial })
}

/// Roughly. It counts at least a kilobyte, since the checks go through the steps at each stop.
fn size(step: &Step) -> usize {
    let text = match step {
        Step::Asked(prompt) => prompt.len(),
        Step::Did(Call { action: Action::Shell { line, .. }, output, .. }) => {
            line.len() + output.as_ref().map_or(0, String::len)
        }
        _ => 0,
    };
    text.max(1 << 10)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_session_keeps_its_latest_steps_and_says_that_it_lost_some() {
        let prompt = |number: usize| Step::Asked(number.to_string().repeat(50_000));
        let turn = |number| Timeline::new(vec![prompt(number)], Coverage::Whole);
        assert!((1..10).map(turn).fold(turn(0), joined).is_whole());
        let earlier = (1..100).map(turn).fold(turn(0), joined);
        assert!(
            !earlier.is_whole() && earlier.steps.len() <= 21 && earlier.steps.last() == Some(&prompt(99))
        );
    }
}
