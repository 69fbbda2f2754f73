//! One thing that a check found.

use crate::config::Mode;
use crate::support::text;

const ITEM_LIMIT: usize = 240;

/// In the order in which findings are shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CheckId {
    Command,
    Claims,
    Tampering,
    Tasks,
    Promise,
    Summary,
    /// No check: something about the guard's own set-up.
    #[default]
    Config,
}

impl CheckId {
    pub fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Claims => "claims",
            Self::Tasks => "tasks",
            Self::Promise => "promise",
            Self::Summary => "summary",
            Self::Tampering => "tampering",
            Self::Config => "config",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Finding {
    pub check: CheckId,
    pub mode: Mode,
    pub file: Option<String>,
    pub line: Option<usize>,
    /// Findings with the same heading are shown together. It is logged, so it never quotes a message.
    pub heading: String,
    pub item: String,
    /// The work tree that it is about, unless the agent is in that.
    pub place: Option<String>,
    /// Lines from a command's output.
    pub output: String,
    pub keep: Keep,
    /// What the agent should do about it.
    pub advice: String,
    /// Tells whether the next stop has the same finding.
    pub key: String,
    /// Keys of the failures that it consists of. One of them going away is progress too.
    pub parts: Vec<String>,
    /// It blocks again even if the agent changed no file in answer.
    pub insists: bool,
}

/// Which side of a finding's output stays when there is no room for all of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Keep {
    Start,
    #[default]
    End,
}

impl Finding {
    pub fn new(check: CheckId, mode: Mode, heading: &str, item: &str) -> Self {
        let (heading, item) = (text::one_line(heading, ITEM_LIMIT), text::one_line(item, ITEM_LIMIT));
        Self {
            check,
            mode,
            key: text::digest(format!("{heading}\0{item}")),
            heading,
            item,
            ..Self::default()
        }
    }

    /// For the user alone: something about the guard's own set-up.
    pub fn notice(heading: &str, item: &str) -> Self {
        Self::new(CheckId::Config, Mode::Warn, heading, item)
    }

    #[must_use]
    pub fn at(self, file: &str, line: Option<usize>) -> Self {
        Self { file: Some(file.to_owned()), line, ..self }
    }

    #[must_use]
    pub fn advising(self, advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), ..self }
    }

    /// For a finding that stays the same while its item's wording changes.
    #[must_use]
    pub fn known_as(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }

    #[must_use]
    pub fn insisting(self) -> Self {
        Self { insists: true, ..self }
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.key).chain(&self.parts)
    }

    pub fn blocks(&self) -> bool {
        self.mode == Mode::Block
    }

    pub fn message(&self) -> String {
        format!("{}: {}", self.heading, self.item)
    }
}
