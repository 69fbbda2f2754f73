//! Claude Code: its payloads, answers and files.

pub mod audience;
pub mod client;
pub mod one_run;
pub mod places;
pub mod plugins;
pub mod protocol;
pub mod sessions;
pub mod shell_env;
pub mod start_folder;
pub mod tasks;
mod teams;
pub mod tools;
pub mod transcript;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use self::protocol::Payload;
use self::tasks::StoredList;
use super::Agent;
use crate::agent::entries;
use crate::agent::transcript::Format;
use crate::model::{Audience, Reply, Request, Scope};
use crate::support::git::Project;
use crate::support::sys::Env;

pub struct Claude;

impl Agent for Claude {
    fn hooks_file(&self, scope: Scope, root: &Path) -> PathBuf {
        match scope {
            Scope::User => root.join("settings.json"),
            Scope::Project => root.join(".claude").join("settings.json"),
            Scope::Local => root.join(".claude").join("settings.local.json"),
        }
    }

    fn has_entries(&self, env: &Env, scope: Scope, dir: &Path) -> bool {
        let holds_entry = |root: &Path| entries::installed_in(&scope.settings_file(env, root));
        holds_entry(dir) || (scope == Scope::Local && holds_entry(Project::around(dir).main_root()))
    }

    fn home(&self, env: &Env) -> PathBuf {
        env.claude_dir.clone()
    }

    fn decode(&self, payload: &[u8]) -> Result<Option<(Env, Request)>> {
        let payload = Payload::parse(payload).context("the hook's input is not a Claude Code payload")?;
        let env = Env::in_folder(payload.cwd.as_deref())?;
        Ok(payload.request(&env).map(|request| (env, request)))
    }

    fn encode(&self, env: &Env, request: &Request, reply: Reply) -> Vec<Value> {
        Vec::from_iter(protocol::encode(env, request, reply))
    }

    fn encode_notice(&self, text: &str) -> Value {
        protocol::encode_notice(text)
    }

    fn audience(
        &self,
        env: &Env,
        request: &Request,
        guards_scripts: &dyn Fn() -> Result<bool>,
    ) -> Result<Audience> {
        audience::of(env, Some(&request.session), guards_scripts)
    }

    fn keeps_last_reply_only(&self, env: &Env, _: &Request) -> bool {
        audience::keeps_last_reply_only(env)
    }

    fn format(&self, _: &Path, _: Option<&str>) -> Box<dyn Format> {
        Box::new(transcript::Lines)
    }

    fn start_session(&self, env: &Env, session: &str) -> Result<()> {
        audience::mark_children(env, session)
    }

    fn client_process(&self, env: &Env) -> Option<u32> {
        sessions::own_client(env)
    }

    fn stored_tasks(&self, env: &Env, session: &str) -> Option<StoredList> {
        Some(tasks::stored(env, session))
    }

    fn shell_scripts(&self, env: &Env, session: &str) -> Vec<PathBuf> {
        shell_env::scripts(env, session)
    }
}
