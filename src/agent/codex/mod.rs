//! Codex CLI: its payloads and answers.

mod setup;
mod transcript;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use self::transcript::Lines;
pub use self::transcript::{FIRST_RECORD, Header};
use super::{Agent, Obstacle, scripted};
use crate::agent::transcript::Format;
use crate::model::{
    AgentId, Audience, Event, Origin, Pending, Prompt, Reply, Request, Scope, Stop, Subagent,
};
use crate::support::git::Project;
use crate::support::json;
use crate::support::sys::Env;

pub struct Codex;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Payload {
    hook_event_name: String,
    session_id: Option<String>,
    turn_id: Option<String>,
    cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    prompt: Option<String>,
    stop_hook_active: Option<bool>,
    last_assistant_message: Option<String>,
    agent_id: Option<String>,
    agent_transcript_path: Option<PathBuf>,
}

impl Payload {
    fn event(&self) -> Option<Event> {
        let stop = || Stop {
            // An empty reply comes as null.
            message: Some(self.last_assistant_message.clone().unwrap_or_default()),
            after_block: self.stop_hook_active == Some(true),
            // Nothing wakes Codex when a job ends, so no stop can be a wait for one.
            pending: Pending::Nothing,
            ..Stop::default()
        };
        Some(match self.hook_event_name.as_str() {
            "SessionStart" => Event::SessionStart,
            "UserPromptSubmit" if self.agent_id.is_none() => Event::Prompt(Prompt {
                text: self.prompt.clone().unwrap_or_default(),
                origin: Origin::Person,
            }),
            "Stop" => Event::Stop(stop()),
            "SubagentStop" => {
                let transcript = self.agent_transcript_path.clone();
                let subagent = Subagent { id: self.agent_id.clone()?, transcript, own_worktree: Some(false) };
                Event::Stop(Stop { subagent: Some(subagent), ..stop() })
            }
            _ => return None,
        })
    }
}

impl Agent for Codex {
    fn hooks_file(&self, scope: Scope, root: &Path) -> PathBuf {
        if scope == Scope::User { root.join("hooks.json") } else { root.join(".codex").join("hooks.json") }
    }

    /// A linked worktree runs the main checkout's file.
    fn project_root<'a>(&self, project: &'a Project) -> &'a Path {
        project.main_root()
    }

    fn home(&self, env: &Env) -> PathBuf {
        env.var("CODEX_HOME").map_or_else(|| env.home.join(".codex"), |dir| env.cwd.join(dir))
    }

    fn decode(&self, payload: &[u8]) -> Result<Option<(Env, Request)>> {
        let payload: Payload = json::payload(payload).context("the hook's input is not a Codex payload")?;
        let Some(event) = payload.event() else { return Ok(None) };
        let env = Env::in_folder(payload.cwd.as_deref())?;
        let request = Request {
            agent: AgentId::Codex,
            session: payload.session_id.unwrap_or_else(|| "none".to_owned()),
            // The agent's `cd` doesn't move it.
            project_dir: env.cwd.clone(),
            transcript: payload.transcript_path,
            prompt_id: payload.turn_id,
            event,
        };
        Ok(Some((env, request)))
    }

    /// Any other key would void the block.
    fn encode(&self, _: &Env, _: &Request, reply: Reply) -> Vec<Value> {
        let Some(reason) = reply.directive.feedback() else {
            return Vec::from_iter(reply.notice.map(|notice| self.encode_notice(&notice)));
        };
        let mut object = json!({"decision": "block", "reason": reason});
        if let Some(notice) = reply.notice {
            object["systemMessage"] = notice.into();
        }
        vec![object]
    }

    fn encode_notice(&self, text: &str) -> Value {
        json!({"systemMessage": text})
    }

    /// Terminal sessions share one environment, so its variables only count for a scripted run.
    fn audience(
        &self,
        env: &Env,
        request: &Request,
        guards_scripts: &dyn Fn() -> Result<bool>,
    ) -> Result<Audience> {
        if is_scripted(request) {
            scripted::audience(env, request, guards_scripts)
        } else {
            Ok(Audience::Guarded)
        }
    }

    fn keeps_last_reply_only(&self, _: &Env, request: &Request) -> bool {
        is_scripted(request)
    }

    fn shares_environment(&self, request: &Request) -> bool {
        request
            .transcript
            .as_deref()
            .and_then(Header::read)
            .is_some_and(|header| header.is_in_shared_server())
    }

    fn look_up(&self, transcript: &Path, stop: &mut Stop) {
        stop.planning = transcript::is_planning(transcript);
    }

    fn format(&self, transcript: &Path, _: Option<&str>) -> Box<dyn Format> {
        Box::new(Lines::new(Header::read(transcript).unwrap_or_default()))
    }

    fn approves_hooks_by_position(&self) -> bool {
        true
    }

    fn obstacles(&self, env: &Env, project: &Project, scope: Scope, file: &Path) -> Vec<Obstacle> {
        setup::obstacles(env, project, scope, file)
    }

    fn transcripts(&self, env: &Env, roots: &[&Path]) -> Vec<PathBuf> {
        setup::transcripts(env, roots)
    }

    fn is_job(&self, file: &Path) -> bool {
        Header::read(file).is_some_and(|header| header.is_job())
    }

    fn policy_folder(&self, _: &Env) -> PathBuf {
        "/etc/codex".into()
    }

    fn stage(&self, command: &mut Command, _: &Env, home: &Path, url: &str) -> Result<()> {
        setup::stage(command, home, url)
    }

    fn model_says(&self, number: usize, text: &str) -> Vec<Value> {
        setup::model_says(number, text)
    }
}

/// Only `codex exec --ephemeral` has no transcript.
fn is_scripted(request: &Request) -> bool {
    request
        .transcript
        .as_deref()
        .is_none_or(|path| Header::read(path).is_some_and(|header| header.is_scripted()))
}
