//! Codex's transcripts. The model may call its tools from JavaScript, so what ran is read from the items
//! that the client completes, and not from the model's calls.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::agent::shell_call;
use crate::agent::transcript::{Context, Entry, Format, ToolResult, probe};
use crate::model::{Access, Action, Call, Edited, Outcome, Task};

pub const FIRST_RECORD: &str = "session_meta";

/// A transcript's first record.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Header {
    pub cwd: String,
    originator: String,
    source: Value,
    thread_source: String,
}

impl Header {
    pub fn read(transcript: &Path) -> Option<Self> {
        Self::deserialize(&probe::first_record(transcript)?["payload"]).ok()
    }

    /// Whether `codex exec` started the session. The SDK runs that too.
    pub fn is_scripted(&self) -> bool {
        self.source == "exec" || self.originator == "codex_exec"
    }

    /// The terminal's background server calls itself `vscode`.
    pub fn is_in_shared_server(&self) -> bool {
        self.source == "vscode"
    }

    pub fn is_job(&self) -> bool {
        self.thread_source == "subagent" || self.is_scripted()
    }
}

/// Only the transcript shows plan mode. The payload says `default` then too.
pub fn is_planning(transcript: &Path) -> bool {
    probe::last_value(transcript, "collaboration_mode_kind").as_deref() == Some("plan")
}

#[derive(Deserialize)]
struct Record<'a> {
    timestamp: Option<&'a str>,
    #[serde(borrow)]
    payload: Option<Payload<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    item: Option<Item>,
    collaboration_mode_kind: Option<&'a str>,
    name: Option<String>,
    arguments: Option<&'a RawValue>,
    output: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    #[serde(rename = "type")]
    kind: String,
    #[serde(alias = "fragments")]
    content: Value,
    command: Vec<String>,
    cwd: Option<String>,
    status: Option<String>,
    exit_code: Option<i64>,
    aggregated_output: Option<String>,
    changes: Map<String, Value>,
}

#[derive(Debug, Default)]
pub struct Lines {
    header: Header,
    is_planning: bool,
    /// The model has made a call, and no item has said yet what that did.
    has_unexplained_call: bool,
}

impl Lines {
    pub fn new(transcript: &Path) -> Self {
        Self { header: Header::read(transcript).unwrap_or_default(), ..Self::default() }
    }

    fn read_item(&mut self, item: &Item, visit: &mut dyn FnMut(Entry)) {
        let text = || {
            let parts = item.content.as_array().into_iter().flatten();
            parts.filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
        };
        let calls = match item.kind.as_str() {
            "UserMessage" => return visit(Entry::Prompt(text())),
            "HookPrompt" => return visit(Entry::HookFeedback(text())),
            "AgentMessage" => return visit(Entry::Assistant { text: text(), calls: Vec::new() }),
            "ContextCompaction" => return visit(Entry::Compaction),
            "Reasoning" | "Plan" => return,
            "CommandExecution" => vec![shell_call(line_of(&item.command))],
            "FileChange" => item.changes.iter().map(|(path, change)| edit_call(path, change)).collect(),
            "WebSearch" | "ImageView" => vec![Call::new(Action::Read, Access::ReadOnly)],
            _ => vec![Call::unknown()],
        };
        self.has_unexplained_call = false;
        let outcome = match (item.status.as_deref(), item.exit_code) {
            (Some("declined"), _) => Outcome::Refused,
            (Some("failed"), _) => Outcome::Failed,
            (_, None | Some(0)) => Outcome::Succeeded,
            _ => Outcome::Failed,
        };
        let cwd = item.cwd.as_deref().map(path_of);
        let output = item.aggregated_output.as_deref().unwrap_or_default();
        for call in calls {
            finished_call(Call { cwd: cwd.clone(), ..call }, outcome, output, visit);
        }
    }
}

impl Format for Lines {
    fn read_line(&mut self, line: &[u8], visit: &mut dyn FnMut(Entry, &Context)) -> bool {
        let Ok(Record { timestamp, payload }) = serde_json::from_slice(line) else { return false };
        let payload = payload.unwrap_or_default();
        let cwd = self.header.cwd.clone();
        let (is_scripted, planning) = (self.header.is_scripted(), self.is_planning);
        let context = Context { timestamp, cwd: Some(&cwd), is_scripted, planning, ..Context::default() };
        let visit = &mut |entry: Entry| visit(entry, &context);
        match payload.kind {
            "item_completed" => self.read_item(&payload.item.unwrap_or_default(), visit),
            "task_started" => self.is_planning = payload.collaboration_mode_kind == Some("plan"),
            "task_complete" => visit(Entry::StopHooks(Vec::new())),
            "turn_aborted" => visit(Entry::Interrupt),
            "function_call" if payload.name.as_deref() == Some("update_plan") => {
                let tasks = payload.arguments.and_then(tasks_of).unwrap_or_default();
                finished_call(
                    Call::new(Action::SetTasks(tasks), Access::ReadOnly),
                    Outcome::Succeeded,
                    "",
                    visit,
                );
            }
            "function_call" | "custom_tool_call" => self.has_unexplained_call = true,
            "function_call_output" | "custom_tool_call_output" => {
                // A command that goes on in the background has no item until it ends.
                let runs_on =
                    payload.output.is_some_and(|output| output.get().contains("\\\"session_id\\\":"));
                if std::mem::take(&mut self.has_unexplained_call) || runs_on {
                    finished_call(Call::unknown(), Outcome::Succeeded, "", visit);
                }
            }
            _ => {}
        }
        true
    }
}

/// Reports a call and then its result, which Codex writes as one record.
fn finished_call(call: Call, outcome: Outcome, output: &str, visit: &mut dyn FnMut(Entry)) {
    visit(Entry::Assistant { text: String::new(), calls: vec![(String::new(), call)] });
    visit(Entry::ToolResults(vec![ToolResult::plain("", outcome, output)]));
}

fn edit_call(path: &str, change: &Value) -> Call {
    let edited = change["unified_diff"].as_str().map_or(Edited::Unknown, |diff| Edited::by_diff(path, diff));
    Call::new(Action::Edit { path: path.to_owned(), edited }, Access::MayWrite)
}

fn line_of(command: &[String]) -> String {
    match command {
        [_shell, flag, line] if flag == "-lc" || flag == "-c" => line.clone(),
        words => words.iter().map(|word| crate::parse::shell::quote(word)).collect::<Vec<_>>().join(" "),
    }
}

fn path_of(url: &str) -> PathBuf {
    match url.strip_prefix("file://") {
        Some(path) => percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned().into(),
        None => url.into(),
    }
}

/// The arguments are JSON within a JSON string.
fn tasks_of(arguments: &RawValue) -> Option<Vec<Task>> {
    let arguments: Value =
        serde_json::from_str(&serde_json::from_str::<String>(arguments.get()).ok()?).ok()?;
    let task = |item: &Value| {
        Some(Task {
            subject: item["step"].as_str()?.to_owned(),
            is_open: item["status"].as_str()? != "completed",
        })
    };
    arguments["plan"].as_array()?.iter().map(task).collect()
}
