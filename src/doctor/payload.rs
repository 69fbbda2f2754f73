//! A made-up payload for any event, for `--run`.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::Setup;
use super::events::{self, Matches};
use super::report::Hook;
use super::rules::matcher;

pub const SESSION: &str = "00000000-0000-4000-8000-000000000000";
const REPLY: &str = "I made the change.";
const TRANSCRIPT: &str = "transcript.jsonl";
/// The file that the made-up tool call is about, so that a formatter has none of the project's to change.
const FILE: &str = "notes.txt";

/// Writes the files that a payload names.
pub fn prepare(scratch: &Path) -> Result<()> {
    let prompt = json!({"type": "user", "sessionId": SESSION, "message": {"role": "user", "content": "Make the change."}});
    let reply = json!({"type": "assistant", "sessionId": SESSION, "message": {"role": "assistant", "content": [{"type": "text", "text": REPLY}]}});
    fs_err::write(scratch.join(TRANSCRIPT), format!("{prompt}\n{reply}\n"))?;
    Ok(fs_err::write(scratch.join(FILE), "new\n")?)
}

pub fn of(setup: &Setup, hook: &Hook, scratch: &Path) -> Result<Value> {
    let transcript = scratch.join(TRANSCRIPT).to_string_lossy().into_owned();
    let mut payload: Value = serde_json::from_str(hook.event.sample.unwrap_or("{}"))?;
    payload["session_id"] = SESSION.into();
    payload["transcript_path"] = transcript.as_str().into();
    payload["cwd"] = setup.env.cwd.to_string_lossy().into();
    payload["permission_mode"] = "default".into();
    payload["hook_event_name"] = hook.event.name.into();
    if hook.event.is_stop() {
        payload["stop_hook_active"] = false.into();
        payload["last_assistant_message"] = REPLY.into();
        payload["background_tasks"] = json!([]);
    }
    if hook.event == events::SUBAGENT_STOP {
        payload["agent_transcript_path"] = transcript.into();
    }
    let example = matcher::example(hook, setup.version);
    match hook.event.matches {
        Matches::ToolName => {
            let tool = example.unwrap_or_else(|| "mcp__server__tool".into());
            payload["tool_input"] = tool_input(&tool, &scratch.join(FILE).to_string_lossy());
            payload["tool_name"] = tool.into();
        }
        Matches::OneOf(field, _) => payload[field] = example.into(),
        Matches::Nothing | Matches::AnyName | Matches::FileName => {}
    }
    Ok(payload)
}

fn tool_input(tool: &str, file: &str) -> Value {
    match tool {
        "Bash" | "PowerShell" => json!({"command": "git status", "description": "Show the status"}),
        "Edit" => json!({"file_path": file, "old_string": "old", "new_string": "new"}),
        "Write" => json!({"file_path": file, "content": "new\n"}),
        "Read" => json!({"file_path": file}),
        "Glob" | "Grep" => json!({"pattern": "notes"}),
        _ => json!({}),
    }
}
