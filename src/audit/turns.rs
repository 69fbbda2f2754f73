//! Cuts one transcript's entries into the turns that are replayed.

use std::path::PathBuf;
use std::rc::Rc;

use super::event::{Event, Kind, Mark, Reply};
use super::replay::{Stop, Turn};
use crate::agent::transcript::{Context, Entry, timeline};
use crate::model::{Coverage, Recorder};

#[derive(Debug, Default)]
pub struct Turns {
    recorder: Recorder,
    /// The agent's last words, while nothing has followed them.
    reply: Option<Rc<Reply>>,
    /// The agent's folder when the turn began.
    cwd: Option<PathBuf>,
    /// The guard leaves a scripted run alone, and a turn in plan mode.
    is_unguarded: bool,
}

impl Turns {
    /// `reply` is set if the entry is a reply.
    pub fn read(
        &mut self,
        entry: Entry,
        reply: Option<Rc<Reply>>,
        context: &Context,
        events: &mut Vec<Event>,
    ) {
        match &entry {
            Entry::Prompt(_) => {
                self.finish(events);
                self.is_unguarded = context.planning || context.is_scripted;
                self.cwd = context.cwd.map(PathBuf::from);
            }
            Entry::HookFeedback(_) | Entry::ShellInput => self.finish(events),
            Entry::Assistant { text, calls } if !text.is_empty() || !calls.is_empty() => self.reply = reply,
            // If a notification follows a stop, the agent was only waiting for it.
            Entry::Interrupt | Entry::ToolResults(_) | Entry::Notification | Entry::JobEnded { .. } => {
                self.reply = None;
            }
            _ => {}
        }
        timeline::record(&mut self.recorder, entry, context);
    }

    /// Ends the turn that is being read.
    pub fn finish(&mut self, events: &mut Vec<Event>) {
        if self.recorder.is_empty() {
            return;
        }
        let timeline = std::mem::take(&mut self.recorder).finish(Coverage::Whole);
        let (mark, stop) = match self.reply.take() {
            Some(reply) if !self.is_unguarded => {
                let (message, ending) = (reply.text.clone(), reply.ending().clone());
                (reply.mark, Some(Stop { message, ending, cwd: self.cwd.clone() }))
            }
            _ => (Mark::default(), None),
        };
        events.push(Event { mark, kind: Kind::Turn(Box::new(Turn { timeline, stop })) });
    }
}
