//! The client's hook events: what each matches on, what a hook can do there, and how to provoke it.
//!
//! docs/doctor.md says which rows were seen in a real client.

use std::time::Duration;

use self::Matches::{AnyName, FileName, Nothing, OneOf, ToolName};
use self::Power::{Block, Decide, Observe, Permit, SendBack};
use self::Trigger::{Prompt, ToolCall};
use crate::agent::claude::client::Version;

#[derive(Debug, PartialEq)]
pub struct EventSpec {
    pub name: &'static str,
    /// No older client knows it.
    pub since: Version,
    pub matches: Matches,
    pub power: Power,
    /// Whether `additionalContext` reaches the model.
    pub takes_context: bool,
    /// The types of hook that it doesn't run.
    pub refuses: &'static [&'static str],
    /// The payload's own fields, as JSON. `None` where running a hook on a made-up one could do harm.
    pub sample: Option<&'static str>,
    pub trigger: Option<Trigger>,
    /// For a hook without a `timeout`.
    pub time_limit: Duration,
}

/// What a group's `matcher` is compared with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Matches {
    /// The client ignores the matcher.
    Nothing,
    ToolName,
    /// A field of the payload, and all its values.
    OneOf(&'static str, &'static [&'static str]),
    /// A name that users or later clients choose.
    AnyName,
    /// The matcher lists files to watch.
    FileName,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Power {
    /// No answer holds anything up.
    Observe,
    /// Exit code 2 or `"decision": "block"` refuses the step, or objects to it.
    Block,
    /// The same, and `permissionDecision` too.
    Permit,
    /// Only a `decision` in `hookSpecificOutput` counts.
    Decide,
    /// A block sends the agent back to work.
    SendBack,
}

/// What in a rehearsal fires the event.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trigger {
    Prompt,
    ToolCall,
}

pub const USUAL_TIME_LIMIT: Duration = Duration::from_mins(10);
const AFTER_OLDEST: Version = Version(2, 1, 113);
/// These hook types need a conversation. Before a session has one, the client doesn't run `http` hooks either.
const MODEL_HOOKS: &[&str] = &["prompt", "agent"];
const REMOTE_HOOKS: &[&str] = &["prompt", "agent", "http"];
const TOOL_CALL: &str = r#"{"tool_use_id": "toolu_0"}"#;

const fn event(name: &'static str, matches: Matches, power: Power, sample: &'static str) -> EventSpec {
    EventSpec {
        name,
        since: Version(0, 0, 0),
        matches,
        power,
        takes_context: false,
        refuses: &[],
        sample: Some(sample),
        trigger: None,
        time_limit: USUAL_TIME_LIMIT,
    }
}

impl EventSpec {
    const fn with_context(self) -> Self {
        Self { takes_context: true, ..self }
    }

    const fn fired_by(self, trigger: Trigger) -> Self {
        Self { trigger: Some(trigger), ..self }
    }

    const fn since(self, since: Version) -> Self {
        Self { since, ..self }
    }

    const fn refusing(self, refuses: &'static [&'static str]) -> Self {
        Self { refuses, ..self }
    }

    const fn within(self, millis: u64) -> Self {
        Self { time_limit: Duration::from_millis(millis), ..self }
    }

    const fn never_tried(self) -> Self {
        Self { sample: None, ..self }
    }

    pub fn is_stop(&self) -> bool {
        self.power == Power::SendBack
    }

    /// Whether its hooks decide about permissions. If one of those is malformed, every client drops the whole file.
    pub fn is_gate(&self) -> bool {
        matches!(self.power, Permit | Decide)
    }

    /// Whether its hooks get `CLAUDE_ENV_FILE`.
    pub fn has_env_file(&self) -> bool {
        matches!(self.name, "SessionStart" | "Setup" | "CwdChanged" | "FileChanged")
    }

    /// Whether plain text on stdout reaches the model.
    pub fn takes_plain_context(&self) -> bool {
        matches!(self.name, "SessionStart" | "UserPromptSubmit" | "UserPromptExpansion")
    }

    pub fn can_block(&self) -> bool {
        self.power != Power::Observe
    }
}

/// Stands for a name that is not an event, and doesn't resemble one.
pub const UNKNOWN: &EventSpec = &event("unknown", Nothing, Observe, "{}").never_tried();
pub const STOP: &EventSpec = &event("Stop", Nothing, SendBack, "{}").with_context().fired_by(Prompt);
pub const SUBAGENT_STOP: &EventSpec = &event("SubagentStop", AnyName, SendBack, SUBAGENT).with_context();
pub const SESSION_END: &EventSpec = &event("SessionEnd", ENDS, Observe, "{}").within(1_500).fired_by(Prompt);

const SUBAGENT: &str = r#"{"agent_id": "a0000000000000000", "agent_type": "general-purpose"}"#;
const TASK: &str = r#"{"task_id": "1", "task_subject": "Make the change", "task_description": "Make it."}"#;
const COMPACTION: Matches = OneOf("trigger", &["manual", "auto"]);
const STARTS: Matches = OneOf("source", &["startup", "resume", "clear", "compact", "fork"]);
const ENDS: Matches = OneOf(
    "reason",
    &["other", "clear", "resume", "logout", "prompt_input_exit", "bypass_permissions_disabled"],
);
const CONFIGS: Matches =
    OneOf("source", &["project_settings", "user_settings", "local_settings", "policy_settings", "skills"]);
const LOADS: Matches =
    OneOf("load_reason", &["session_start", "nested_traversal", "path_glob_match", "include", "compact"]);

#[rustfmt::skip]
pub const ALL: &[&EventSpec] = &[
    STOP,
    SUBAGENT_STOP,
    &event("PreToolUse", ToolName, Permit, TOOL_CALL).with_context().fired_by(ToolCall),
    &event("PermissionRequest", ToolName, Decide, "{}").refusing(&["agent"]),
    &event("PermissionDenied", ToolName, Observe, r#"{"reason": "Denied."}"#),
    &event("PostToolUse", ToolName, Block, r#"{"tool_use_id": "toolu_0", "tool_response": {}}"#).with_context().fired_by(ToolCall),
    &event("PostToolUseFailure", ToolName, Block, r#"{"tool_use_id": "toolu_0", "error": "Exit code 1", "is_interrupt": false}"#).with_context().fired_by(ToolCall),
    &event("PostToolBatch", Nothing, Block, r#"{"tool_calls": []}"#).with_context().since(AFTER_OLDEST).fired_by(ToolCall),
    &event("UserPromptSubmit", Nothing, Block, r#"{"prompt": "Make the change."}"#).within(30_000).with_context().fired_by(Prompt),
    &event("UserPromptExpansion", AnyName, Block, r#"{"expansion_type": "slash_command", "command_name": "review", "command_args": "", "prompt": "/review"}"#).with_context().since(AFTER_OLDEST),
    &event("SessionStart", STARTS, Observe, "{}").refusing(REMOTE_HOOKS).with_context().fired_by(Prompt),
    SESSION_END,
    &event("Setup", OneOf("trigger", &["init", "maintenance"]), Observe, "{}").refusing(REMOTE_HOOKS).with_context(),
    &event("StopFailure", AnyName, Observe, r#"{"error": "rate_limit"}"#),
    &event("SubagentStart", AnyName, Observe, SUBAGENT).refusing(MODEL_HOOKS).with_context(),
    &event("Notification", AnyName, Observe, r#"{"notification_type": "idle_prompt", "message": "Waiting for input."}"#),
    &event("PreCompact", COMPACTION, Block, r#"{"custom_instructions": null}"#),
    &event("PostCompact", COMPACTION, Observe, r#"{"compact_summary": "A change was made."}"#),
    &event("TaskCreated", Nothing, Block, TASK),
    &event("TaskCompleted", Nothing, Block, TASK),
    &event("TeammateIdle", Nothing, Block, r#"{"teammate_name": "helper", "team_name": "team"}"#),
    &event("Elicitation", AnyName, Block, r#"{"mcp_server_name": "server", "message": "Go on?"}"#),
    &event("ElicitationResult", AnyName, Block, r#"{"mcp_server_name": "server", "action": "accept"}"#),
    &event("ConfigChange", CONFIGS, Block, "{}").since(Version(2, 1, 49)),
    &event("InstructionsLoaded", LOADS, Observe, r#"{"file_path": "CLAUDE.md", "memory_type": "Project"}"#),
    &event("CwdChanged", Nothing, Observe, r#"{"old_cwd": ".", "new_cwd": "."}"#),
    &event("FileChanged", FileName, Observe, r#"{"file_path": ".env", "event": "change"}"#),
    &event("MessageDisplay", Nothing, Observe, r#"{"index": 0, "final": true, "delta": "Done."}"#).within(10_000).refusing(MODEL_HOOKS).since(AFTER_OLDEST),
    &event("DirectoryAdded", AnyName, Observe, "{}").since(AFTER_OLDEST).never_tried(),
    &event("WorktreeCreate", Nothing, Block, "{}").never_tried(),
    &event("WorktreeRemove", Nothing, Observe, "{}").never_tried(),
];

pub fn named(name: &str) -> Option<&'static EventSpec> {
    ALL.iter().copied().find(|event| event.name == name)
}

/// A name without its case, its separators and its digits.
pub fn letters(name: &str) -> String {
    name.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect()
}

/// The stop event that a name is, or is a misspelling of.
pub fn stop_meant_by(name: &str) -> Option<&'static EventSpec> {
    let letters = letters(name);
    let core = letters.trim_start_matches("on").trim_start_matches("post").trim_start_matches("pre");
    let core = core.trim_end_matches('s').trim_end_matches("hook").trim_end_matches("event");
    let is_slip_for =
        |event: &str| core.starts_with('s') && strsim::osa_distance(core, event) <= 1 && core != "step";
    if is_slip_for("stop") || matches!(core, "stopped" | "agentstop" | "sessionstop") {
        return Some(STOP);
    }
    is_slip_for("subagentstop").then_some(SUBAGENT_STOP)
}

/// The event that a name is, or is a misspelling of.
pub fn meant_by(name: &str) -> Option<&'static EventSpec> {
    let written = letters(name);
    let distance = |event: &&EventSpec| {
        strsim::osa_distance(written.trim_start_matches("on").trim_end_matches("hook"), &letters(event.name))
    };
    let nearest = ALL
        .iter()
        .copied()
        .min_by_key(distance)
        .filter(|event| *event != STOP && distance(event) * 4 <= event.name.len());
    named(name).or_else(|| stop_meant_by(name)).or(nearest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_leads_to_its_event_and_another_word_to_none() {
        for (written, meant) in [
            ("PostToolUSe", Some("PostToolUse")),
            ("pre_tool_use", Some("PreToolUse")),
            ("onSessionStart", Some("SessionStart")),
            ("UserPromptSubmitted", Some("UserPromptSubmit")),
            ("StopFailure", Some("StopFailure")),
            ("stop", Some("Stop")),
            ("PreCommit", None),
            ("step", None),
        ] {
            assert_eq!(meant_by(written).map(|event| event.name), meant, "{written}");
        }
    }

    #[test]
    fn every_sample_is_an_object() {
        for event in ALL.iter().filter(|event| event.sample.is_some()) {
            let sample: serde_json::Value = serde_json::from_str(event.sample.unwrap()).unwrap();
            assert!(sample.is_object(), "{}", event.name);
        }
    }
}
