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
use super::{Agent, Obstacle, is_below_any};
use crate::agent::transcript::Format;
use crate::model::{AgentId, Event, Origin, Pending, Prompt, Request, Scope, Stop, Subagent};
use crate::support::git::Project;
use crate::support::json;
use crate::support::sys::{Env, fs};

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
            // The hook runs where the session was started, whatever the agent's `cd` has done.
            project_dir: env.cwd.clone(),
            transcript: payload.transcript_path,
            prompt_id: payload.turn_id,
            event,
        };
        Ok(Some((env, request)))
    }

    /// Only `codex exec --ephemeral` has no transcript.
    fn is_scripted(&self, _: &Env, request: &Request) -> bool {
        let Some(path) = &request.transcript else { return true };
        Header::read(path).is_some_and(|header| header.is_scripted())
    }

    fn shares_environment(&self, request: &Request) -> bool {
        let header = request.transcript.as_deref().and_then(Header::read);
        header.is_some_and(|header| header.is_in_shared_server())
    }

    fn look_up(&self, transcript: &Path, stop: &mut Stop) {
        stop.planning = transcript::is_planning(transcript);
    }

    fn format(&self, transcript: &Path, _: Option<&str>) -> Box<dyn Format> {
        Box::new(Lines::new(transcript))
    }

    fn approves_hooks_by_position(&self) -> bool {
        true
    }

    fn obstacles(&self, env: &Env, project: &Project, scope: Scope, file: &Path) -> Vec<Obstacle> {
        setup::obstacles(env, project, scope, file)
    }

    fn transcripts(&self, env: &Env, roots: &[&Path]) -> Vec<PathBuf> {
        // The folders are the year, the month and the day.
        let mut paths = vec![self.home(env).join("sessions")];
        for _ in 0..4 {
            paths = paths.iter().flat_map(|folder| fs::list(folder)).collect();
        }
        let is_wanted = |header: Header| !header.is_job() && is_below_any(Path::new(&header.cwd), roots);
        paths.retain(|path| Header::read(path).is_some_and(is_wanted));
        paths
    }

    fn is_job(&self, file: &Path) -> bool {
        Header::read(file).is_some_and(|header| header.is_job())
    }

    fn policy_folder(&self, _: &Env) -> PathBuf {
        "/etc/codex".into()
    }

    /// The approval is bypassed for this throwaway home alone, whose only hook is ours.
    fn stage(&self, command: &mut Command, _: &Env, home: &Path, url: &str) -> Result<()> {
        let config = format!(
            "model_provider = 'stub'\ncheck_for_update_on_startup = false\nanalytics.enabled = false\n\
             features = {{ plugins = false, apps = false }}\n\
             [model_providers.stub]\nname = 'stub'\nbase_url = '{url}/v1'\nenv_key = 'STUB_KEY'\nwire_api = 'responses'\n"
        );
        fs_err::write(home.join("config.toml"), config)?;
        command.env("CODEX_HOME", home).env("STUB_KEY", "dummy");
        command.args(["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "Say done."]);
        Ok(())
    }

    fn model_says(&self, number: usize, text: &str) -> Vec<Value> {
        let id = format!("msg_{number}");
        let item = json!({"type": "message", "role": "assistant", "id": id, "content": [{"type": "output_text", "text": text}]});
        let usage = json!({"input_tokens": 1, "output_tokens": 1, "total_tokens": 2});
        vec![
            json!({"type": "response.created", "response": {"id": id}}),
            json!({"type": "response.output_item.done", "item": item}),
            json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
        ]
    }
}
