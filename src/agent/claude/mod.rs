//! Claude Code: its payloads, answers and files.

pub mod audience;
pub mod client;
mod history;
pub mod messages_api;
mod one_run;
pub mod places;
pub mod plugins;
pub mod protocol;
mod queue;
pub mod sessions;
mod shell_env;
pub mod start_folder;
pub mod tasks;
mod teams;
pub mod tools;
pub mod transcript;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use self::protocol::Payload;
use super::entries::Entry;
use super::{Agent, Obstacle, with_notice};
use crate::agent::entries;
use crate::agent::transcript::Format;
use crate::model::{Audience, Reply, Request, Scope, StoredList};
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
        with_notice(protocol::answer(env, request, &reply.directive), reply.notice)
    }

    fn audience(
        &self,
        env: &Env,
        request: &Request,
        guards_scripts: &dyn Fn() -> Result<bool>,
    ) -> Result<Audience> {
        audience::of(env, Some(&request.session), guards_scripts)
    }

    fn is_scripted(&self, env: &Env, _: &Request) -> bool {
        audience::is_scripted(env)
    }

    fn format(&self, _: &Path, _: Option<&str>) -> Box<dyn Format> {
        Box::new(transcript::Lines)
    }

    fn has_queued_prompt(&self, transcript: &Path, offset: u64) -> bool {
        queue::has_prompt(transcript, offset) == Some(true)
    }

    fn shows_its_queue(&self) -> bool {
        true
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

    fn scopes(&self) -> &'static [Scope] {
        &Scope::ALL
    }

    /// The doctor's rules know all the ways in which this client drops a hook.
    fn obstacles(&self, _: &Env, _: &Project, _: Scope, _: &Path) -> Vec<Obstacle> {
        Vec::new()
    }

    fn is_working(&self, env: &Env, process: u32, session: &str) -> Option<bool> {
        let registered = sessions::of_process(env, process)?;
        if registered.session_id != session {
            return Some(false);
        }
        registered.status.map(|status| status != "idle")
    }

    fn transcripts(&self, env: &Env, roots: &[&Path]) -> Vec<PathBuf> {
        history::transcripts(env, roots)
    }

    /// Each of its records says whether a script ran it.
    fn is_job(&self, _: &Path) -> bool {
        false
    }

    fn line_with_hooks(
        &self,
        line: &[OsString],
        at: usize,
        folder: &Path,
        entries: &[Entry],
    ) -> Result<Option<Vec<OsString>>> {
        one_run::with_hooks(line, at, folder, entries).map(Some)
    }

    /// The run brings its own entries, so the installed ones have nothing to do in it.
    fn answers_in_a_run(&self, _: &Env, _: &Request, is_of_the_run: bool) -> Result<bool> {
        Ok(is_of_the_run)
    }

    fn end_run(&self, env: &Env) {
        one_run::clean_up(env);
    }

    fn policy_folder(&self, env: &Env) -> PathBuf {
        env.managed_dir.clone()
    }

    fn stage(&self, command: &mut Command, _: &Env, home: &Path, url: &str) -> Result<()> {
        command.args(["-p", "Rehearsal", "--no-session-persistence"]);
        command.args(["--strict-mcp-config", "--tools", "Read"]);
        // As root the client refuses to start in the bypass mode that settings may choose.
        command.args(["--permission-mode", "default"]);
        command.env("CLAUDE_CONFIG_DIR", home).envs([
            ("ANTHROPIC_BASE_URL", url),
            ("ANTHROPIC_API_KEY", "stopguard-rehearsal"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
        ]);
        Ok(())
    }

    fn model_says(&self, number: usize, text: &str) -> Vec<Value> {
        messages_api::events(number, &"stub".into(), messages_api::text_block(text))
    }
}
