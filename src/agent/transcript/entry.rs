//! What one line of a transcript says, whichever agent wrote it.

use jiff::Timestamp;
use serde::Deserialize;

use crate::model::{self, Call};

#[derive(Debug)]
pub enum Entry<'a> {
    /// A message from a person, or the prompt of a scripted run.
    Prompt(String),
    /// The person ran `!command`, which starts a turn without a prompt.
    ShellInput,
    /// A background task or a teammate woke the agent.
    Notification,
    /// A shell line that went on in the background has ended, and that woke the agent.
    JobEnded {
        call: String,
        outcome: model::Outcome,
    },
    /// A summary took the place of earlier messages.
    Compaction,
    Interrupt,
    ToolResults(Vec<ToolResult<'a>>),
    /// A Stop hook sent the agent back, with this text.
    HookFeedback(String),
    Assistant {
        text: String,
        /// Each with the id that its result will have.
        calls: Vec<(String, Call)>,
    },
    /// The Stop hooks ran.
    StopHooks(Vec<HookRun>),
    /// How one hook ended, when it did more than pass in silence.
    HookOutcome(HookOutcome),
    /// A `/goal` with this condition is set.
    Goal(String),
    /// Any other record, such as the client's bookkeeping.
    Other,
    /// The line is cut off, is too long, or is not a record.
    Unreadable,
}

/// Most outputs are never looked at, so one is decoded only when it is asked for.
#[derive(Debug)]
pub struct ToolResult<'a> {
    pub id: &'a str,
    pub outcome: model::Outcome,
    pub encoded: &'a str,
    pub decode: fn(&str) -> String,
}

impl<'a> ToolResult<'a> {
    /// A result whose output is already decoded.
    pub fn plain(id: &'a str, outcome: model::Outcome, output: &'a str) -> Self {
        Self { id, outcome, encoded: output, decode: str::to_owned }
    }

    pub fn text(&self) -> String {
        (self.decode)(self.encoded)
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HookRun {
    pub command: String,
    /// Present for a hook that is a prompt to a model. `command` then holds the same text.
    pub prompt_text: Option<String>,
    /// Absent for a hook that blocked.
    pub duration_ms: Option<u64>,
}

#[derive(Debug, Clone, Default)]
pub struct HookOutcome {
    pub event: String,
    /// What the hook's matcher saw, such as the tool's name.
    pub subject: Option<String>,
    /// The hook's `statusMessage` if it has one, or else its command. Some records name no hook.
    pub command: Option<String>,
    pub is_async: bool,
    /// `None` for a hook that passed.
    pub outcome: Option<Outcome>,
    pub exit_code: Option<i32>,
    pub stdout: String,
    /// What it printed on stderr, or why its answer was rejected.
    pub error: String,
    pub millis: Option<u64>,
    /// The time limit at which it was stopped.
    pub limit_millis: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Blocked,
    Failed,
    TimedOut,
}

/// What a line says of its place in the session.
#[derive(Debug, Default)]
pub struct Context<'a> {
    pub uuid: Option<&'a str>,
    pub timestamp: Option<&'a str>,
    /// The session is a scripted run.
    pub is_scripted: bool,
    pub cwd: Option<&'a str>,
    /// The line belongs to a subagent.
    pub sidechain: bool,
    /// The line is a prompt that was given in plan mode.
    pub planning: bool,
}

impl Context<'_> {
    pub fn time(&self) -> Option<Timestamp> {
        self.timestamp?.parse().ok()
    }
}
