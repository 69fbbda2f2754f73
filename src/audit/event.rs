//! What is found in a transcript, and then counted.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use jiff::Timestamp;

use super::replay::Turn;
use crate::agent::transcript::{Context, Outcome};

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
