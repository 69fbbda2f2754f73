//! What an agent asks of the guard, and what the guard answers.

use std::path::PathBuf;

use jiff::Timestamp;

use super::AgentId;

/// The first line of all feedback.
pub const FEEDBACK_OPENING: &str = "stopguard: this turn is not finished yet.";

#[derive(Debug)]
pub struct Request {
    pub agent: AgentId,
    pub session: String,
    /// The folder that the session was started in.
    pub project_dir: PathBuf,
    pub transcript: Option<PathBuf>,
    /// The same for all events of one turn, from agents that have one.
    pub prompt_id: Option<String>,
    pub event: Event,
}

/// Whom a session works for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// A person, or a script that the config wants guarded.
    Guarded,
    Script,
    /// Another session, which started it as a job.
    Session,
}

#[derive(Debug)]
pub enum Event {
    SessionStart,
    SettingsReloaded,
    Prompt(Prompt),
    Stop(Stop),
    /// The agent is about to add to its task list.
    NewTasks(NewTasks),
    /// The agent is about to change files, or to commit.
    BeforeChange(Vec<Intent>),
}

/// One thing that a call is known to be about to do.
#[derive(Debug)]
pub enum Intent {
    Edit(PathBuf),
    /// It writes files that are not known.
    Write,
    /// It commits or pushes.
    Commit,
}

#[derive(Debug)]
pub struct NewTasks {
    /// The id of the tool call, if the agent gives one.
    pub id: Option<String>,
    pub tasks: Vec<NewTask>,
}

#[derive(Debug)]
pub struct NewTask {
    pub subject: String,
    /// The task's whole text, including the subject.
    pub text: String,
}

#[derive(Debug)]
pub struct Prompt {
    pub text: String,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Person,
    /// Background work woke the agent.
    Wake,
}

#[derive(Debug, Default)]
pub struct Stop {
    /// The agent's last message.
    pub message: Option<String>,
    /// When it stopped, from agents that say.
    pub at: Option<Timestamp>,
    /// The agent is answering a Stop hook, ours or another.
    pub after_block: bool,
    /// The agent is in a mode in which it only plans.
    pub planning: bool,
    pub subagent: Option<Subagent>,
    pub pending: Pending,
}

#[derive(Debug)]
pub struct Subagent {
    pub id: String,
    pub transcript: Option<PathBuf>,
    /// Whether it was given a worktree of its own, if the agent says.
    pub own_worktree: Option<bool>,
}

/// What still runs in the background, and may wake the agent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pending {
    #[default]
    Nothing,
    /// A shell job or a timer. It may be a server that never ends.
    Job,
    /// Another agent, which will report back.
    Agent,
    /// The client doesn't say.
    Unknown,
}

/// What the guard answers. The default reply says nothing.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub directive: Directive,
    /// Shown to the user only.
    pub notice: Option<String>,
}

#[derive(Debug, Default, PartialEq)]
pub enum Directive {
    #[default]
    NoOpinion,
    SendBack(String),
    /// Sends the agent back with added context where the client can, so that it shows no hook problem.
    SendBackGently(String),
}

impl Directive {
    /// The text that sends the agent back, if any does.
    pub fn feedback(&self) -> Option<&str> {
        match self {
            Self::NoOpinion => None,
            Self::SendBack(text) | Self::SendBackGently(text) => Some(text),
        }
    }
}

impl Reply {
    pub fn notice(text: impl Into<String>) -> Self {
        Self { notice: Some(text.into()), ..Self::default() }
    }
}
