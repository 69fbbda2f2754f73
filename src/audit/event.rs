//! What is found in a transcript, and then counted.

use std::cell::OnceCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use jiff::Timestamp;

use super::replay::Turn;
use crate::agent::transcript::{Context, Entry, Outcome};
use crate::parse::message::{self, Ending};

#[derive(Debug)]
pub struct Event {
    pub mark: Mark,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    /// The agent ended its turn, and a person wrote next.
    TrueStop {
        calls: usize,
        after_commit: bool,
        promise: Option<String>,
    },
    Hook {
        command: String,
        outcome: Option<Outcome>,
        millis: u64,
    },
    /// A scripted run, with its total time and the time until a hook first sent it back.
    PrintRun {
        millis: u64,
        sent_back_after: Option<u64>,
    },
    /// For the replay, which needs a session's turns in their order.
    Turn(Box<Turn>),
}

/// A record's id and time.
#[derive(Debug, Clone, Copy, Default)]
pub struct Mark {
    /// The same for a copy of the same record in another file.
    pub id: Option<u64>,
    pub at: Option<Timestamp>,
}

impl Mark {
    pub fn of(context: &Context) -> Self {
        let hash = |uuid| BuildHasherDefault::<DefaultHasher>::new().hash_one(uuid);
        Self { id: context.uuid.map(hash), at: context.time() }
    }
}

/// The words with which the agent may have ended a turn.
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
