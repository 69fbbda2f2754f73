//! A transcript's entries as the steps of a turn.

use std::io::{self, BufRead};

use super::{Context, Entry, Format};
use crate::model::{Coverage, Recorder, Step, Timeline};

/// Where the turn begins in the input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Beginning {
    AtTheStart,
    AtTheLastPrompt,
}

pub fn read(format: &mut dyn Format, input: impl BufRead, beginning: Beginning) -> io::Result<Timeline> {
    let mut recorder = Recorder::default();
    let mut coverage = if beginning == Beginning::AtTheStart { Coverage::Whole } else { Coverage::Partial };
    super::read(format, input, |entry, context| {
        if beginning == Beginning::AtTheLastPrompt && matches!(entry, Entry::Prompt(_) | Entry::ShellInput) {
            (recorder, coverage) = (Recorder::default(), Coverage::Whole);
        }
        record(&mut recorder, entry, context);
    })?;
    Ok(recorder.finish(coverage))
}

pub fn record(recorder: &mut Recorder, entry: Entry, context: &Context) {
    match entry {
        Entry::Prompt(text) => recorder.push(Step::Asked(text)),
        Entry::Assistant { text, calls } => {
            if !text.is_empty() {
                recorder.push(Step::Said(text));
            }
            for (id, call) in calls {
                recorder.call(&id, call);
            }
        }
        Entry::ToolResults(results) => {
            let at = context.time();
            for result in results {
                recorder.result(result.id, result.outcome, at, || result.text());
            }
        }
        Entry::JobEnded { call, outcome } if recorder.awaits(&call) => {
            recorder.result(&call, outcome, context.time(), String::new);
        }
        Entry::ShellInput | Entry::Notification | Entry::JobEnded { .. } | Entry::Compaction => {
            recorder.push(Step::Told);
        }
        Entry::Interrupt | Entry::StopHooks(_) | Entry::HookFeedback(_) => recorder.push(Step::Ended),
        // The input may begin in the middle of a line.
        Entry::Unreadable if !recorder.is_empty() => recorder.gap(),
        Entry::Unreadable | Entry::HookOutcome(_) | Entry::Goal(_) | Entry::Other => {}
    }
}
