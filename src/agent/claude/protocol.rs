//! What the client sends a hook, and what a hook answers.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::audience::ENTRYPOINT_VAR;
use super::client::Version;
use super::tools::EDIT_TOOLS;
use super::transcript::NOTIFICATION_PREFIX;
use super::{sessions, teams};
use crate::agent::block;
use crate::model::{
    self, AgentId, Directive, Intent, NewTask, NewTasks, Origin, Pending, Prompt, Request, Stop, Subagent,
};
use crate::parse::command::{self, Effect, Invocation};
use crate::parse::shell::Word;
use crate::support::json;
use crate::support::sys::{Env, fs};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Event {
    Stop,
    SubagentStop,
    UserPromptSubmit,
    SessionStart,
    ConfigChange,
    PreToolUse,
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
            Self::PreToolUse => "PreToolUse",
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
    transcript_path: Option<PathBuf>,
    prompt_id: Option<String>,
    prompt: Option<String>,
    permission_mode: Option<String>,
    stop_hook_active: Option<bool>,
    pub last_assistant_message: Option<String>,
    tool_name: Option<String>,
    tool_input: Value,
    tool_use_id: Option<String>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    agent_transcript_path: Option<PathBuf>,
    /// `None` from clients that don't report them.
    background_tasks: Option<Vec<BackgroundTask>>,
    session_crons: Option<Vec<IgnoredAny>>,
    // Cursor and Copilot CLI run the same hooks, and only they send these.
    cursor_version: Option<IgnoredAny>,
    conversation_id: Option<IgnoredAny>,
    #[serde(rename = "sessionId")]
    camel_case_session: Option<IgnoredAny>,
    timestamp: Option<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct BackgroundTask {
    #[serde(rename = "type")]
    kind: String,
    status: String,
}

impl BackgroundTask {
    fn is_running(&self) -> bool {
        matches!(self.status.as_str(), "running" | "pending" | "")
    }

    /// Unlike a shell job, which may be a server that never ends, these report back.
    fn is_agent(&self) -> bool {
        self.kind.contains("agent") || self.kind.contains("workflow")
    }
}

impl Payload {
    pub fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        json::payload(bytes)
    }

    /// `None` if the guard has nothing to do with this payload.
    pub fn request(self, env: &Env) -> Option<Request> {
        if self.is_another_agents(env) {
            return None;
        }
        let event = match self.hook_event_name? {
            Event::SessionStart => model::Event::SessionStart,
            Event::ConfigChange => model::Event::SettingsReloaded,
            Event::UserPromptSubmit => model::Event::Prompt(self.prompt()),
            Event::Stop => model::Event::Stop(self.stop(env)),
            Event::SubagentStop => {
                model::Event::Stop(Stop { subagent: Some(self.subagent(env)?), ..self.stop(env) })
            }
            Event::PreToolUse => match self.intents(env) {
                intents if intents.is_empty() => model::Event::NewTasks(self.new_tasks()?),
                intents => model::Event::BeforeChange(intents),
            },
            Event::Other => return None,
        };
        Some(Request {
            agent: AgentId::Claude,
            session: self.session().to_owned(),
            project_dir: sessions::current_project_dir(env, self.transcript_path.as_deref()),
            transcript: self.transcript_path,
            prompt_id: self.prompt_id,
            event,
        })
    }

    fn session(&self) -> &str {
        self.session_id.as_deref().unwrap_or("none")
    }

    fn is_another_agents(&self, env: &Env) -> bool {
        self.cursor_version.or(self.conversation_id).or(self.camel_case_session).is_some()
            || (self.timestamp.is_some()
                && (env.var(ENTRYPOINT_VAR).is_none() || env.var("COPILOT_PROJECT_DIR").is_some()))
    }

    fn prompt(&self) -> Prompt {
        let text = self.prompt.clone().unwrap_or_default();
        let origin =
            if text.trim_start().starts_with(NOTIFICATION_PREFIX) { Origin::Wake } else { Origin::Person };
        Prompt { text, origin }
    }

    /// Empty for a call that is not known to write or to commit.
    fn intents(&self, env: &Env) -> Vec<Intent> {
        let input = &self.tool_input;
        match self.tool_name.as_deref().unwrap_or_default() {
            _ if self.permission_mode.as_deref() == Some("plan") => Vec::new(),
            "Bash" => {
                let line = command::read(input["command"].as_str().unwrap_or_default());
                line.iter().flat_map(|invocation| intents_of(env, invocation)).collect()
            }
            tool if EDIT_TOOLS.contains(&tool) => {
                let path = input["file_path"].as_str().or(input["notebook_path"].as_str());
                Vec::from_iter(path.map(|path| Intent::Edit(path.into())))
            }
            _ => Vec::new(),
        }
    }

    /// `TodoWrite` sends the whole list, in which only what is still to do can be new.
    fn new_tasks(&self) -> Option<NewTasks> {
        let task = |subject: &Value, more: &Value| {
            let subject = subject.as_str()?.to_owned();
            Some(NewTask { text: format!("{subject}\n{}", more.as_str().unwrap_or_default()), subject })
        };
        let input = &self.tool_input;
        let tasks = match self.tool_name.as_deref()? {
            "TaskCreate" => vec![task(&input["subject"], &input["description"])?],
            "TodoWrite" => {
                let open = input["todos"].as_array()?.iter().filter(|todo| todo["status"] != "completed");
                open.filter_map(|todo| task(&todo["content"], &Value::Null)).collect()
            }
            _ => return None,
        };
        Some(NewTasks { id: self.tool_use_id.clone(), tasks })
    }

    fn stop(&self, env: &Env) -> Stop {
        Stop {
            message: self.last_assistant_message.clone(),
            after_block: self.stop_hook_active == Some(true),
            planning: self.permission_mode.as_deref() == Some("plan"),
            at: None,
            subagent: None,
            pending: self.pending(env),
        }
    }

    fn pending(&self, env: &Env) -> Pending {
        let Some(tasks) = &self.background_tasks else { return Pending::Unknown };
        let (teammates, others): (Vec<_>, Vec<_>) =
            tasks.iter().filter(|task| task.is_running()).partition(|task| task.kind == "teammate");
        let a_teammate_works = !teammates.is_empty()
            && teams::idle(env, self.session(), self.transcript_path.as_deref()) < teammates.len();
        let has_timer = self.session_crons.as_ref().is_some_and(|crons| !crons.is_empty());
        if a_teammate_works || others.iter().any(|task| task.is_agent()) {
            Pending::Agent
        } else if has_timer || !others.is_empty() {
            Pending::Job
        } else {
            Pending::Nothing
        }
    }

    /// Prompt suggestions, `/compact` and `/btw` also fire `SubagentStop`. They have no transcript, and give `None`.
    fn subagent(&self, env: &Env) -> Option<Subagent> {
        let transcript = self.agent_transcript_path.clone();
        if self.agent_type.as_deref() == Some("") || transcript.as_ref().is_some_and(|path| !path.exists()) {
            return None;
        }
        let id = self.agent_id.clone().unwrap_or_else(|| "unnamed".to_owned());
        // The client names a subagent's own worktree after it, and notes it beside its transcript.
        let mut folders = env.cwd.iter().filter_map(|name| name.to_str()?.strip_prefix("agent-"));
        let own_worktree = if folders.any(|name| !name.is_empty() && id.starts_with(name)) {
            Some(true)
        } else {
            let note = transcript
                .as_ref()
                .and_then(|path| fs::read_json::<Value>(&path.with_extension("meta.json")));
            note.map(|note| note["worktreePath"].is_string())
        };
        Some(Subagent { id, transcript, own_worktree })
    }
}

/// The answer that sends the agent back or refuses its call, if the directive asks for that.
pub fn answer(env: &Env, request: &Request, directive: &Directive) -> Option<Value> {
    let text = directive.feedback()?;
    // Clients that send a prompt id are all new enough.
    let has_context =
        Version::of_host(env).map_or(request.prompt_id.is_some(), |version| version >= Version::STOP_CONTEXT);
    let output = match &request.event {
        model::Event::NewTasks(_) | model::Event::BeforeChange(_) => {
            json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": text})
        }
        model::Event::Stop(stop) if has_context && matches!(directive, Directive::SendBackGently(_)) => {
            let event = if stop.subagent.is_some() { Event::SubagentStop } else { Event::Stop };
            json!({"hookEventName": event.name(), "additionalContext": text})
        }
        _ => return Some(block(text)),
    };
    Some(json!({"hookSpecificOutput": output}))
}

fn intents_of(env: &Env, invocation: &Invocation) -> Vec<Intent> {
    let files = invocation.written_files();
    let write_to = |file: &&Word| {
        let path = file.expand(|name| env.var(name).filter(|_| name == "HOME").map(str::to_owned));
        // It may be a folder, or lie in one that the line has entered.
        let is_one_file = |path: &PathBuf| path.is_absolute() && !path.is_dir();
        path.map(PathBuf::from).filter(is_one_file).map_or(Intent::Write, Intent::Edit)
    };
    match invocation.effect() {
        Effect::Commits | Effect::Pushes => vec![Intent::Commit],
        Effect::Writes if !files.is_empty() && invocation.writes_only_what_it_names() => {
            files.iter().map(write_to).collect()
        }
        Effect::Unknown if !files.is_empty() && invocation.purposes().is_empty() => vec![Intent::Write],
        Effect::Writes | Effect::Restores => vec![Intent::Write],
        _ => Vec::new(),
    }
}
