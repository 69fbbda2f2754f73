//! What the client sends a hook, and what a hook answers.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use crate::json::replace_lone_surrogates;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Event {
    Stop,
    SubagentStop,
    UserPromptSubmit,
    SessionStart,
    ConfigChange,
    #[serde(other)]
    Other,
}

impl Event {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stop => "Stop",
            Self::SubagentStop => "SubagentStop",
            Self::UserPromptSubmit => "UserPromptSubmit",
            Self::SessionStart => "SessionStart",
            Self::ConfigChange => "ConfigChange",
            Self::Other => "",
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    hook_event_name: Option<Event>,
    session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub transcript_path: Option<PathBuf>,
    pub prompt_id: Option<String>,
    pub prompt: Option<String>,
    pub permission_mode: Option<String>,
    stop_hook_active: Option<bool>,
    pub last_assistant_message: Option<String>,
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    pub agent_transcript_path: Option<PathBuf>,
    /// `None` from clients that don't report them.
    pub background_tasks: Option<Vec<BackgroundTask>>,
    pub session_crons: Option<Vec<IgnoredAny>>,
    // Cursor and Copilot CLI run the same hooks, and only they send these.
    cursor_version: Option<IgnoredAny>,
    conversation_id: Option<IgnoredAny>,
    #[serde(rename = "sessionId")]
    camel_case_session: Option<IgnoredAny>,
    timestamp: Option<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct BackgroundTask {
    #[serde(rename = "type")]
    kind: String,
    status: String,
}

impl BackgroundTask {
    pub fn is_running(&self) -> bool {
        matches!(self.status.as_str(), "running" | "pending" | "")
    }

    /// Unlike a shell job, which may be a server that never ends, these report back.
    pub fn is_agent(&self) -> bool {
        self.kind.contains("agent") || self.kind.contains("workflow")
    }
}

impl Payload {
    pub fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        // Through a map, because a struct would also be filled from a list.
        let object: Map<String, Value> = serde_json::from_str(&replace_lone_surrogates(&text))?;
        Self::deserialize(object)
    }

    pub fn event(&self) -> Event {
        self.hook_event_name.unwrap_or(Event::Other)
    }

    pub fn session(&self) -> &str {
        self.session_id.as_deref().unwrap_or("none")
    }

    /// The agent is answering a Stop hook, ours or another.
    pub fn follows_a_block(&self) -> bool {
        self.stop_hook_active == Some(true)
    }

    /// `from_claude` says whether the environment is that of a Claude Code hook.
    pub fn is_another_agents(&self, from_claude: bool) -> bool {
        self.cursor_version.or(self.conversation_id).or(self.camel_case_session).is_some()
            || (self.timestamp.is_some() && !from_claude)
    }
}

/// A hook's answer. Nothing is printed for the default one.
#[derive(Debug, Default, PartialEq)]
pub struct Answer {
    /// Sends the agent back with this text.
    pub feedback: Option<String>,
    /// Sends the feedback as `additionalContext` of this event, not as a block.
    pub as_context_of: Option<Event>,
    /// Shown to the user only.
    pub notice: Option<String>,
}

impl Answer {
    pub fn notice(text: impl Into<String>) -> Self {
        Self { notice: Some(text.into()), ..Self::default() }
    }

    /// Absent parts are left out: a null defeats a block.
    pub fn to_json(&self) -> Option<String> {
        let mut object = match (&self.feedback, self.as_context_of) {
            (Some(text), Some(event)) => {
                json!({"hookSpecificOutput": {"hookEventName": event.name(), "additionalContext": text}})
            }
            (Some(text), None) => json!({"decision": "block", "reason": text}),
            (None, _) => self.notice.as_ref().map(|_| json!({}))?,
        };
        if let Some(notice) = &self.notice {
            object["systemMessage"] = notice.as_str().into();
        }
        Some(object.to_string())
    }
}
