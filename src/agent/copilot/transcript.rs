//! Copilot CLI's transcripts. One file holds a session and its subagents.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::agent::shell_call;
use crate::agent::transcript::{self, Context, Entry, Format, ToolResult, probe};
use crate::model::{Access, Action, Call, Edited, Outcome};
use crate::support::sys::fs;
use crate::support::text::is_listed;

pub const FIRST_RECORD: &str = "session.start";
/// The file is written about 0.1 s late, and nothing else has the last message.
const LAG: Duration = Duration::from_secs(2);
/// The system prompt is looked for in this much of the start, and the last message in this much of the end.
const WINDOW: u64 = 4 * fs::MB;
/// What the system prompt of `copilot -p` says. Nothing else in the file identifies such a run.
const SCRIPTED: &str = "You are running in non-interactive mode";

const READING_TOOLS: &str = "ask_user fetch_copilot_cli_documentation glob grep list_agents list_bash read_agent \
    read_bash report_intent session_store_sql skill sql view web_fetch";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    id: Option<&'a str>,
    timestamp: Option<&'a str>,
    agent_id: Option<&'a str>,
    #[serde(default)]
    data: Data,
}

/// The few fields that matter, of any record.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    content: Value,
    delivery: Value,
    tool_requests: Vec<ToolRequest>,
    tool_call_id: String,
    success: Option<bool>,
    shell_execution: Value,
    result: Value,
    output: Value,
    new_mode: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolRequest {
    tool_call_id: String,
    name: String,
    arguments: Value,
}

#[derive(Debug)]
pub struct Lines {
    subagent: Option<String>,
    cwd: Option<String>,
    is_planning: bool,
    /// A hook has blocked, so the next message is its reason.
    is_sent_back: bool,
    /// The call that started each shell that is still running.
    running: HashMap<String, String>,
}

impl Lines {
    pub fn new(transcript: &Path, subagent: Option<&str>) -> Self {
        let (subagent, cwd) = (subagent.map(str::to_owned), first_folder(transcript));
        Self { subagent, cwd, is_planning: false, is_sent_back: false, running: HashMap::new() }
    }

    /// A later call reads how a shell has ended, and that is the result of the call that started it too.
    fn first_call_of_shell(&mut self, call: &str, outcome: Outcome, output: &str) -> Option<String> {
        let shell = shell_named_in(output)?;
        if outcome != Outcome::Running {
            return self.running.remove(shell);
        }
        self.running.entry(shell.to_owned()).or_insert_with(|| call.to_owned());
        None
    }
}

impl Format for Lines {
    fn read_line(&mut self, line: &[u8], visit: &mut dyn FnMut(Entry, &Context)) -> bool {
        let Ok(Record { kind, id, timestamp, agent_id, data }) = serde_json::from_slice(line) else {
            return false;
        };
        let text = || data.content.as_str().unwrap_or_default().to_owned();
        let first_call;
        let entry = match kind {
            _ if agent_id != self.subagent.as_deref() => Entry::Other,
            "user.message" if std::mem::take(&mut self.is_sent_back) => Entry::HookFeedback(text()),
            "user.message" if is_notification(&text()) => Entry::Notification,
            "user.message" if data.delivery != "steering" => Entry::Prompt(text()),
            "assistant.message" => {
                let calls =
                    data.tool_requests.iter().map(|request| (request.tool_call_id.clone(), call_of(request)));
                Entry::Assistant { text: text(), calls: calls.collect() }
            }
            "tool.execution_complete" => {
                let output = data.result["content"].as_str().unwrap_or_default();
                let outcome = outcome_of(&data, output);
                first_call = self.first_call_of_shell(&data.tool_call_id, outcome, output);
                let calls = first_call.iter().chain([&data.tool_call_id]);
                Entry::ToolResults(calls.map(|id| ToolResult::plain(id, outcome, output)).collect())
            }
            "abort" => Entry::Interrupt,
            "hook.end" => {
                self.is_sent_back |= data.output["decision"] == "block";
                Entry::Other
            }
            "session.mode_changed" => {
                self.is_planning = data.new_mode == "plan";
                Entry::Other
            }
            _ => Entry::Other,
        };
        let (cwd, planning) = (self.cwd.as_deref(), self.is_planning);
        visit(entry, &Context { uuid: id, timestamp, cwd, planning, ..Context::default() });
        true
    }
}

/// After 30 s a command goes on in the background. Its result then names its shell, and has no exit code.
fn outcome_of(result: &Data, output: &str) -> Outcome {
    match result.shell_execution["exitCode"].as_i64() {
        Some(0) => Outcome::Succeeded,
        Some(_) => Outcome::Failed,
        None if result.success == Some(false) => Outcome::Refused,
        None if shell_named_in(output).is_some() => Outcome::Running,
        None => Outcome::Succeeded,
    }
}

fn shell_named_in(output: &str) -> Option<&str> {
    let (_, after) = output.lines().last()?.strip_prefix('<')?.split_once("shellId: ")?;
    after.split([' ', '>']).next()
}

fn call_of(request: &ToolRequest) -> Call {
    let text = |key: &str| request.arguments[key].as_str().map(str::to_owned);
    match (request.name.as_str(), text("command"), text("path")) {
        ("bash", Some(line), _) if text("mode").is_some_and(|mode| mode != "sync") => {
            Call::new(Action::Shell { line, background: true }, Access::MayWrite)
        }
        ("bash", Some(line), _) => shell_call(line),
        ("create" | "edit", _, Some(path)) => {
            let edited = Edited::by_call(&path, text("old_str"), text("new_str"));
            Call::new(Action::Edit { path, edited }, Access::MayWrite)
        }
        ("task", ..) if request.arguments["agent_type"] == "explore" => {
            Call::new(Action::Delegate, Access::ReadOnly)
        }
        ("task", ..) => Call::new(Action::Delegate, Access::MayWrite),
        (name, ..) if is_listed(READING_TOOLS, name) => Call::new(Action::Read, Access::ReadOnly),
        (_, _, path) => Call::new(Action::Unknown { path }, Access::MayWrite),
    }
}

pub fn is_notification(prompt: &str) -> bool {
    prompt.trim_start().starts_with("<system_notification")
}

/// The folder that the session was started in.
pub fn first_folder(transcript: &Path) -> Option<String> {
    probe::first_record(transcript)?["data"]["context"]["cwd"].as_str().map(str::to_owned)
}

/// Whether the session began as a scripted run.
pub fn is_scripted(transcript: &Path) -> bool {
    let Some(file) = probe::open(transcript) else { return false };
    let mut lines = BufReader::new(file.take(WINDOW)).lines().map_while(Result::ok);
    let system_prompt = lines.find_map(|line| {
        let record: Record = serde_json::from_str(&line).ok()?;
        (record.kind == "system.message").then_some(record.data.content)
    });
    system_prompt.is_some_and(|prompt| prompt.as_str().is_some_and(|text| text.contains(SCRIPTED)))
}

pub fn is_planning(transcript: &Path) -> bool {
    probe::last_value(transcript, "newMode").as_deref() == Some("plan")
}

/// The reply that a stop at this time follows. The client notes the hook's own start after that reply, so the
/// file is whole once it has a record from this time on.
pub fn last_message(transcript: &Path, stopped_at: Option<Timestamp>) -> Option<String> {
    let deadline = Instant::now() + LAG;
    loop {
        let (reply, latest) = read_end(transcript).unwrap_or_default();
        if latest >= stopped_at {
            return reply;
        }
        // Give up without a reply, because the one in the file may belong to the previous turn.
        if Instant::now() > deadline {
            return None;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The reply that the transcript ends with, and the time of its latest record.
fn read_end(transcript: &Path) -> Option<(Option<String>, Option<Timestamp>)> {
    let end = probe::open_end(transcript, WINDOW)?;
    let (mut reply, mut latest) = (None, None);
    let visit = |entry: Entry, context: &Context| {
        latest = latest.max(context.time());
        match entry {
            Entry::Assistant { text, calls } => reply = calls.is_empty().then_some(text),
            Entry::Other | Entry::Unreadable => {}
            _ => reply = None,
        }
    };
    transcript::read(&mut Lines::new(transcript, None), end, visit).ok()?;
    Some((reply, latest))
}
