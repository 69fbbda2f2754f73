//! The words with which the agent may have ended a turn.

use std::cell::OnceCell;
use std::rc::Rc;

use super::event::Mark;
use crate::agent::transcript::{Context, Entry};
use crate::parse::message::{self, Ending};

#[derive(Debug)]
pub struct Reply {
    pub mark: Mark,
    pub text: String,
    /// Reading it is costly, and both the figures and the replay ask for it.
    ending: OnceCell<Ending>,
}

impl Reply {
    /// `None` unless the entry is a message of the agent's with no tool call.
    pub fn of(entry: &Entry, context: &Context) -> Option<Rc<Self>> {
        match entry {
            Entry::Assistant { text, calls } if calls.is_empty() => {
                Some(Rc::new(Self { mark: Mark::of(context), text: text.clone(), ending: OnceCell::new() }))
            }
            _ => None,
        }
    }

    pub fn ending(&self) -> &Ending {
        self.ending.get_or_init(|| message::ending(&self.text, &[]))
    }
}
