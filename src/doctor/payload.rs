//! A made-up payload for any event, for `--run` and `hooks test`.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Setup;
use super::events::{self, EventSpec, Matches};
use super::report::Hook;
use super::rules::matcher;

pub const SESSION: &str = "00000000-0000-4000-8000-000000000000";
const REPLY: &str = "I made the change.";
const TRANSCRIPT: &str = "transcript.jsonl";
/// The file that the made-up tool call is about, so that a formatter has none of the project's to change.
const FILE: &str = "notes.txt";
/// Fields that only some sessions, versions or occasions have.
const SOMETIMES_SENT: &str = "agent_id agent_type context_window duration_ms effort mcp_server model \
    permission_suggestions scratchpad_dir session_title";

pub type Fields = serde_json::Map<String, Value>;

/// Makes a temporary folder with the files that a payload names.
pub fn scratch_folder() -> Result<TempDir> {
    let scratch = tempfile::tempdir()?;
    let prompt = json!({"type": "user", "sessionId": SESSION, "message": {"role": "user", "content": "Make the change."}});
    let reply = json!({"type": "assistant", "sessionId": SESSION, "message": {"role": "assistant", "content": [{"type": "text", "text": REPLY}]}});
    fs_err::write(scratch.path().join(TRANSCRIPT), format!("{prompt}\n{reply}\n"))?;
    fs_err::write(scratch.path().join(FILE), "new\n")?;
    Ok(scratch)
}

/// The fields in `given` replace the made-up ones.
pub fn of(setup: &Setup, hook: &Hook, scratch: &Path, given: &Fields) -> Value {
    let tool = given.get("tool_name").and_then(Value::as_str).map(str::to_owned);
    let subject = tool.or_else(|| matcher::example(hook, setup.version));
    let mut payload = made_up(hook.event, subject, &setup.env.cwd, scratch);
    for (name, value) in given {
        payload[name] = value.clone();
    }
    payload
}

/// Every top-level field that the client may send for an event.
pub fn field_names(event: &EventSpec) -> Vec<String> {
    let payload = made_up(event, None, Path::new(""), Path::new(""));
    let mut names: Vec<_> = payload.as_object().into_iter().flat_map(Fields::keys).cloned().collect();
    names.extend(SOMETIMES_SENT.split_whitespace().map(str::to_owned));
    names
}

/// `subject` is what the event's matcher sees.
fn made_up(event: &EventSpec, subject: Option<String>, cwd: &Path, scratch: &Path) -> Value {
    let transcript = scratch.join(TRANSCRIPT).to_string_lossy().into_owned();
    let mut payload: Value = serde_json::from_str(event.sample.unwrap_or("{}")).unwrap_or_default();
    payload["session_id"] = SESSION.into();
    payload["prompt_id"] = SESSION.into();
    payload["transcript_path"] = transcript.as_str().into();
    payload["cwd"] = cwd.to_string_lossy().into();
    payload["permission_mode"] = "default".into();
    payload["hook_event_name"] = event.name.into();
    if event.is_stop() {
        payload["stop_hook_active"] = false.into();
        payload["last_assistant_message"] = REPLY.into();
        payload["background_tasks"] = json!([]);
        payload["session_crons"] = json!([]);
    }
    if event == events::SUBAGENT_STOP {
        payload["agent_transcript_path"] = transcript.into();
    }
    match event.matches {
        Matches::ToolName => {
            let tool = subject.unwrap_or_else(|| "mcp__server__tool".into());
            let (input, response) = tool_call(&tool, &scratch.join(FILE).to_string_lossy());
            payload["tool_name"] = tool.into();
            payload["tool_input"] = input;
            if let Some(slot) = payload.get_mut("tool_response") {
                *slot = response;
            }
        }
        Matches::OneOf(field, _) => payload[field] = subject.into(),
        Matches::Nothing | Matches::AnyName | Matches::FileName => {}
    }
    payload
}

/// A call's input and its response.
fn tool_call(tool: &str, file: &str) -> (Value, Value) {
    match tool {
        "Bash" | "PowerShell" => (
            json!({"command": "git status", "description": "Show the status"}),
            json!({"stdout": "On branch main", "stderr": "", "interrupted": false, "isImage": false}),
        ),
        "Edit" => (
            json!({"file_path": file, "old_string": "old", "new_string": "new", "replace_all": false}),
            json!({"filePath": file, "oldString": "old", "newString": "new", "structuredPatch": []}),
        ),
        "Write" => (
            json!({"file_path": file, "content": "new\n"}),
            json!({"type": "create", "filePath": file, "content": "new\n", "structuredPatch": []}),
        ),
        "Read" => (json!({"file_path": file}), json!({})),
        "Glob" | "Grep" => (json!({"pattern": "notes"}), json!({})),
        _ => (json!({}), json!({})),
    }
}
