//! What a tool call can have done, from its name and input.

use serde::Deserialize;
use serde_json::Value;

use super::tasks::StoredTask;
use crate::model::{Access, Action, Call, Edited};
use crate::parse::command;
use crate::support::text;

/// These tools only read. Any other tool, an MCP server's included, may write.
const READING_TOOLS: &str = "AskUserQuestion BashOutput EnterPlanMode ExitPlanMode Glob Grep KillShell LS LSP \
    ListAgents ListMcpResourcesTool NotebookRead Read ReadMcpResourceTool ScheduleWakeup TaskGet TaskList \
    TaskOutput TaskStop TodoRead ToolSearch WebFetch WebSearch";
pub const EDIT_TOOLS: [&str; 4] = ["Edit", "MultiEdit", "NotebookEdit", "Write"];

/// The few fields that matter, of any tool.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ToolInput {
    pub command: Option<String>,
    pub run_in_background: Option<bool>,
    #[serde(alias = "notebook_path", alias = "relative_path", alias = "path")]
    pub file_path: Option<String>,
    pub old_string: Option<String>,
    pub new_string: Option<String>,
    pub subagent_type: Option<String>,
    pub todos: Option<Vec<StoredTask>>,
    /// These three can be any JSON value, because other tools use the same names for other types.
    #[serde(rename = "taskId")]
    pub task_id: Value,
    pub subject: Value,
    pub status: Value,
}

pub fn call(tool: &str, input: ToolInput) -> Call {
    let (action, only_reads) = match (tool, input.command, input.file_path) {
        ("Bash" | "PowerShell", Some(line), _) => {
            let only_reads = tool == "Bash" && command::only_reads(&line);
            (Action::Shell { line, background: input.run_in_background == Some(true) }, only_reads)
        }
        (_, _, Some(path)) if EDIT_TOOLS.contains(&tool) => {
            let edited = Edited::by_call(&path, input.old_string, input.new_string);
            (Action::Edit { path, edited }, false)
        }
        ("Agent" | "Task", ..) => {
            (Action::Delegate, matches!(input.subagent_type.as_deref(), Some("Explore" | "Plan")))
        }
        ("TodoWrite", ..) => {
            (Action::SetTasks(input.todos.into_iter().flatten().map(Into::into).collect()), true)
        }
        ("TaskCreate" | "TaskUpdate", ..) => {
            let [id, subject, status] =
                [input.task_id, input.subject, input.status].map(|field| field.as_str().map(str::to_owned));
            (Action::ChangeTask { id, subject, status }, true)
        }
        _ if text::is_listed(READING_TOOLS, tool) => (Action::Read, true),
        (_, _, path) => (Action::Unknown { path }, false),
    };
    Call::new(action, if only_reads { Access::ReadOnly } else { Access::MayWrite })
}
