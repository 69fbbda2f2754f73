//! Cuts one transcript's entries into the turns that are replayed.

use std::path::PathBuf;

use super::event::{Event, Kind, Mark};
use super::replay::{Stop, Turn};
use crate::model::{Coverage, Recorder};
use crate::prose;
use crate::transcript::{Context, Entry, timeline};

#[derive(Debug, Default)]
pub struct Turns {
    recorder: Recorder,
    /// The agent's last words, while nothing has followed them.
    reply: Option<(Mark, String)>,
    /// The agent's folder when the turn began.
    cwd: Option<PathBuf>,
    /// The guard leaves a scripted run alone, and a turn in plan mode.
    is_unguarded: bool,
}

impl Turns {
    pub fn read(&mut self, entry: Entry, context: &Context, count: &mut impl FnMut(Event)) {
        match &entry {
            Entry::Prompt(_) => {
                self.finish(count);
                self.is_unguarded = context.planning || context.is_scripted;
                self.cwd = context.cwd.map(PathBuf::from);
            }
            Entry::HookFeedback(_) | Entry::ShellInput => self.finish(count),
            Entry::Assistant { text, calls } if calls.is_empty() && !text.is_empty() => {
                self.reply = Some((Mark::of(context), text.clone()));
            }
            Entry::Assistant { calls, .. } if !calls.is_empty() => self.reply = None,
            // A stop that a notification follows was a wait for it.
            Entry::Interrupt | Entry::ToolResults(_) | Entry::Notification => self.reply = None,
            _ => {}
        }
        timeline::record(&mut self.recorder, entry, context);
    }

    /// Ends the turn that is being read.
    pub fn finish(&mut self, count: &mut impl FnMut(Event)) {
        if self.recorder.is_empty() {
            return;
        }
        let timeline = std::mem::take(&mut self.recorder).finish(Coverage::Whole);
        let (mark, stop) = match self.reply.take() {
            Some((mark, message)) if !self.is_unguarded => {
                (mark, Some(Stop { ending: prose::ending(&message, &[]), message, cwd: self.cwd.clone() }))
            }
            _ => (Mark::default(), None),
        };
        count(mark.event(Kind::Turn(Box::new(Turn { timeline, stop }))));
    }
}
