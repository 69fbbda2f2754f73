//! GitHub Copilot CLI: its payloads and answers.

mod setup;
mod transcript;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::transcript::FIRST_RECORD;
use self::transcript::Lines;
use super::{Agent, Obstacle, block, is_below_any};
use crate::agent::claude::sessions::folder_name;
use crate::agent::transcript::Format;
use crate::model::{
    AgentId, Event, FEEDBACK_OPENING, Origin, Pending, Prompt, Reply, Request, Scope, Stop, Subagent,
};
use crate::support::git::Project;
use crate::support::json;
use crate::support::sys::{Env, ancestry, fs};

pub struct Copilot;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Payload {
    hook_event_name: String,
    session_id: Option<String>,
    timestamp: Option<Timestamp>,
    cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    prompt: Option<String>,
    stop_hook_active: Option<bool>,
    last_assistant_message: Option<String>,
    agent_id: Option<String>,
}

impl Payload {
    fn event(&self) -> Option<Event> {
        let stop = || Stop {
            message: self.last_assistant_message.clone(),
            at: self.timestamp,
            after_block: self.stop_hook_active == Some(true),
            pending: Pending::Unknown,
            ..Stop::default()
        };
        let prompt = self.prompt.as_deref().unwrap_or_default();
        Some(match (self.hook_event_name.as_str(), &self.agent_id) {
            ("SubagentStop", Some(id)) => {
                let transcript = self.transcript_path.clone();
                let subagent = Subagent { id: id.clone(), transcript, own_worktree: Some(false) };
                Event::Stop(Stop { subagent: Some(subagent), ..stop() })
            }
            // A subagent fires the session's events too.
            (_, Some(_)) => return None,
            ("SessionStart", _) => Event::SessionStart,
            ("Stop", _) => Event::Stop(stop()),
            // Our own feedback comes back as a prompt, and must not renew the budget.
            ("UserPromptSubmit", _) if !prompt.contains(FEEDBACK_OPENING) => {
                let origin = if transcript::is_notification(prompt) { Origin::Wake } else { Origin::Person };
                Event::Prompt(Prompt { text: prompt.to_owned(), origin })
            }
            _ => return None,
        })
    }
}

impl Agent for Copilot {
    fn hooks_file(&self, scope: Scope, root: &Path) -> PathBuf {
        let folder = if scope == Scope::User { root.to_owned() } else { root.join(".github") };
        folder.join("hooks").join("stopguard.json")
    }

    fn home(&self, env: &Env) -> PathBuf {
        env.var("COPILOT_HOME").map_or_else(|| env.home.join(".copilot"), |dir| env.cwd.join(dir))
    }

    fn decode(&self, payload: &[u8]) -> Result<Option<(Env, Request)>> {
        let payload: Payload =
            json::payload(payload).context("the hook's input is not a Copilot CLI payload")?;
        let Some(event) = payload.event() else { return Ok(None) };
        let env = Env::in_folder(payload.cwd.as_deref())?;
        let session = payload.session_id.unwrap_or_else(|| "none".to_owned());
        // Only a stop names the transcript.
        let usual = || self.home(&env).join("session-state").join(folder_name(&session)).join("events.jsonl");
        let transcript = Some(payload.transcript_path.unwrap_or_else(usual));
        let request = Request {
            agent: AgentId::Copilot,
            session,
            project_dir: env.cwd.clone(),
            transcript,
            prompt_id: None,
            event,
        };
        Ok(Some((env, request)))
    }

    fn encode(&self, _: &Env, _: &Request, reply: Reply) -> Vec<Value> {
        let notice = reply.notice.map(|notice| self.encode_notice(&notice));
        notice.into_iter().chain(reply.directive.feedback().map(block)).collect()
    }

    /// Copilot CLI doesn't show a `systemMessage`.
    fn encode_notice(&self, text: &str) -> Value {
        json!({"type": "progress", "message": text})
    }

    /// It is scripted if it got its prompt with `-p` or through a pipe. Only its process shows that.
    fn is_scripted(&self, _: &Env, _: &Request) -> bool {
        let Some((pid, arguments)) = client_above() else { return false };
        let has = |flags: &[&str]| {
            arguments.iter().any(|argument| flags.contains(&argument.split('=').next().unwrap_or(argument)))
        };
        // An editor talks to it through a pipe as well.
        has(&["-p", "-sp", "--prompt"])
            || (ancestry::is_input_redirected(pid) && !has(&["--acp", "--server", "--headless"]))
    }

    /// `copilot -p` prints every reply.
    fn keeps_last_reply_only(&self, _: &Env, _: &Request) -> bool {
        false
    }

    fn most_blocks(&self) -> NonZeroU32 {
        const { NonZeroU32::new(8).unwrap() }
    }

    fn look_up(&self, path: &Path, stop: &mut Stop) {
        if stop.subagent.is_none() {
            stop.message = transcript::last_message(path, stop.at);
        }
        stop.planning = transcript::is_planning(path);
    }

    fn format(&self, transcript: &Path, subagent: Option<&str>) -> Box<dyn Format> {
        Box::new(Lines::new(transcript, subagent))
    }

    fn new_hooks_file(&self) -> &'static str {
        "{\n  \"version\": 1\n}\n"
    }

    fn obstacles(&self, env: &Env, project: &Project, scope: Scope, file: &Path) -> Vec<Obstacle> {
        setup::obstacles(env, project, scope, file)
    }

    fn transcripts(&self, env: &Env, roots: &[&Path]) -> Vec<PathBuf> {
        let sessions = fs::list(&self.home(env).join("session-state"));
        let is_wanted = |file: &PathBuf| {
            !self.is_job(file)
                && transcript::first_folder(file)
                    .is_some_and(|folder| is_below_any(Path::new(&folder), roots))
        };
        sessions.iter().map(|session| session.join("events.jsonl")).filter(is_wanted).collect()
    }

    fn is_job(&self, file: &Path) -> bool {
        transcript::is_scripted(file)
    }

    fn policy_folder(&self, _: &Env) -> PathBuf {
        "/etc/github-copilot".into()
    }

    /// In offline mode it takes any model's address, and needs no account.
    fn stage(&self, command: &mut Command, env: &Env, home: &Path, url: &str) -> Result<()> {
        // The program unpacks some hundred megabytes into the cache, unless they are there.
        let cache = env.var("XDG_CACHE_HOME").map_or_else(|| env.home.join(".cache"), PathBuf::from);
        if cache.join("copilot").is_dir() {
            command.env("XDG_CACHE_HOME", cache);
        }
        command.env("COPILOT_HOME", home).env("COPILOT_PROVIDER_BASE_URL", format!("{url}/v1"));
        command.envs([
            ("COPILOT_OFFLINE", "true"),
            ("COPILOT_AUTO_UPDATE", "false"),
            ("COPILOT_MODEL", "stub"),
            ("COPILOT_PROVIDER_API_KEY", "dummy"),
        ]);
        command.args(["-p", "Say done."]);
        Ok(())
    }

    fn model_says(&self, _: usize, text: &str) -> Vec<Value> {
        let delta = json!({"role": "assistant", "content": text});
        let choices = json!([{"index": 0, "finish_reason": "stop", "delta": delta}]);
        vec![
            json!({"id": "stub", "object": "chat.completion.chunk", "created": 0, "model": "stub", "choices": choices}),
        ]
    }
}

/// The process and the arguments of the client that runs this hook.
fn client_above() -> Option<(u32, Vec<String>)> {
    let is_client = |program: &String| Path::new(program).file_stem().is_some_and(|name| name == "copilot");
    let mut above = ancestry::ancestors().into_iter().map(|pid| (pid, ancestry::arguments(pid)));
    above.find(|(_, arguments)| arguments.iter().take(2).any(is_client))
}
