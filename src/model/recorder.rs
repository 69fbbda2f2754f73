//! Builds a timeline from a transcript's records, in bounded memory.

use std::collections::{HashMap, VecDeque};

use jiff::Timestamp;

use super::{Action, Call, Coverage, Edited, Outcome, Step, Timeline};

/// How many bytes the steps may take, and how many their outputs. Past either limit, the oldest are dropped.
const STEPS_LIMIT: usize = 4 << 20;
const OUTPUTS_LIMIT: usize = 2 << 20;
/// How many bytes are kept from the end of one output.
const OUTPUT_LIMIT: usize = 64 << 10;

#[derive(Debug, Default)]
pub struct Recorder {
    steps: VecDeque<Step>,
    /// How many steps have gone from the front. A step's number counts them too.
    dropped: usize,
    has_gap: bool,
    /// The number of each call that has no result yet, by its id.
    awaited: HashMap<String, usize>,
    /// The numbers of the calls that still hold their output.
    with_output: VecDeque<usize>,
    step_bytes: usize,
    output_bytes: usize,
}

impl Recorder {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn push(&mut self, step: Step) {
        self.step_bytes += size(&step);
        self.steps.push_back(step);
        while self.step_bytes > STEPS_LIMIT && self.steps.len() > 1 {
            self.forget_output(self.dropped);
            self.step_bytes -= self.steps.pop_front().as_ref().map_or(0, size);
            self.dropped += 1;
        }
    }

    pub fn call(&mut self, id: &str, call: Call) {
        self.awaited.insert(id.to_owned(), self.dropped + self.steps.len());
        self.push(Step::Did(call));
    }

    pub fn awaits(&self, id: &str) -> bool {
        self.awaited.contains_key(id)
    }

    /// A call that goes on in the background gets a second result when it ends. `output` is only asked for when the call keeps it.
    pub fn result(
        &mut self,
        id: &str,
        outcome: Outcome,
        at: Option<Timestamp>,
        output: impl FnOnce() -> String,
    ) {
        let Some(number) = self.awaited.remove(id) else { return };
        self.forget_output(number);
        let Some(call) = self.call_at(number) else { return };
        let has_just_started = call.outcome != Outcome::Running && outcome == Outcome::Succeeded;
        let is_background = matches!(call.action, Action::Shell { background: true, .. });
        call.outcome = if has_just_started && is_background { Outcome::Running } else { outcome };
        call.ended = at;
        if call.outcome == Outcome::Running {
            self.awaited.insert(id.to_owned(), number);
            return;
        }
        if !matches!(call.action, Action::Shell { .. } | Action::ChangeTask { .. }) {
            return;
        }
        let output = output();
        let kept = &output[output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_LIMIT))..];
        call.output = Some(kept.to_owned());
        self.output_bytes += kept.len();
        self.with_output.push_back(number);
        while self.output_bytes > OUTPUTS_LIMIT
            && let Some(oldest) = self.with_output.pop_front()
        {
            self.forget_output(oldest);
        }
    }

    /// Notes that a record could not be read. It may have been a call that wrote.
    pub fn gap(&mut self) {
        self.has_gap = true;
        self.push(Step::Did(Call::unknown()));
    }

    /// `coverage` is that of the records given. It is lowered if any were lost here.
    pub fn finish(mut self, coverage: Coverage) -> Timeline {
        if self.dropped > 0 {
            self.steps.push_front(Step::Did(Call::unknown()));
        }
        let has_lost = self.has_gap || self.dropped > 0;
        Timeline::new(self.steps.into(), if has_lost { Coverage::Partial } else { coverage })
    }

    fn call_at(&mut self, number: usize) -> Option<&mut Call> {
        match self.steps.get_mut(number.checked_sub(self.dropped)?)? {
            Step::Did(call) => Some(call),
            _ => None,
        }
    }

    fn forget_output(&mut self, number: usize) {
        let output = self.call_at(number).and_then(|call| call.output.take());
        self.output_bytes -= output.map_or(0, |output| output.len());
    }
}

fn size(step: &Step) -> usize {
    let text = match step {
        Step::Asked(text) | Step::Said(text) => text.len(),
        Step::Did(call) => match &call.action {
            Action::Shell { line, .. } => line.len(),
            Action::Edit { path, edited: Edited::Code { sample } } => path.len() + sample.len(),
            Action::Edit { path, .. } => path.len(),
            Action::SetTasks(tasks) => tasks.iter().map(|task| size_of_val(task) + task.subject.len()).sum(),
            Action::ChangeTask { subject, .. } => subject.as_ref().map_or(0, String::len),
            _ => 0,
        },
        _ => 0,
    };
    2 * size_of::<Step>() + text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Access;

    #[test]
    fn a_long_turn_loses_old_outputs_first_and_then_proves_nothing() {
        let record = |line: &str| {
            let mut recorder = Recorder::default();
            for _ in 0..100 {
                let action = Action::Shell { line: line.into(), background: false };
                recorder.call("id", Call::new(action, Access::ReadOnly));
                recorder.result("id", Outcome::Succeeded, None, || "語".repeat(30_000));
            }
            recorder.finish(Coverage::Whole)
        };
        let timeline = record("ls");
        let outputs: Vec<_> = timeline.calls().map(|call| call.output.as_ref().map(String::len)).collect();
        assert_eq!((outputs.len(), outputs[0], outputs[99]), (100, None, Some(OUTPUT_LIMIT - 1)));
        assert!(timeline.proves_read_only());

        let timeline = record(&"x".repeat(100_000));
        assert_eq!((timeline.coverage, timeline.writes().count()), (Coverage::Partial, 1));
    }
}
