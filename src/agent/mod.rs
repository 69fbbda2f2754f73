//! The coding agents, behind one trait. The checks, the budget and the transactions never see which one it is.

mod claude;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::claude::tasks::StoredList;
use crate::model::{AgentId, Audience, Reply, Request, Scope};
use crate::sys::Env;
use crate::transcript::Format;

pub trait Agent {
    /// The agent's own folder.
    fn home(&self, env: &Env) -> PathBuf;

    /// The file with a scope's entries. `root` is the project's folder, or [`Self::home`] for the user scope.
    fn hooks_file(&self, scope: Scope, root: &Path) -> PathBuf;

    /// Whether a session that was started in `dir` finds our entries of this scope.
    fn has_entries(&self, env: &Env, scope: Scope, dir: &Path) -> bool;

    /// A hook's input, with the surroundings that it names. `None` for what is not ours to answer.
    fn decode(&self, payload: &[u8]) -> Result<Option<(Env, Request)>>;

    /// What the hook prints, a value to a line.
    fn encode(&self, env: &Env, request: &Request, reply: Reply) -> Vec<Value>;

    /// A notice needs no request, so it can tell of one that could not be read.
    fn encode_notice(&self, text: &str) -> Value;

    /// `guards_scripts` reads the config, so it is only asked when that matters.
    fn audience(
        &self,
        env: &Env,
        request: &Request,
        guards_scripts: &dyn Fn() -> Result<bool>,
    ) -> Result<Audience>;

    /// Whoever reads the answer gets only the reply after the last block.
    fn keeps_last_reply_only(&self, env: &Env, request: &Request) -> bool;

    /// How to read a transcript: the session's own part of it, or a subagent's.
    fn format(&self, transcript: &Path, subagent: Option<&str>) -> Box<dyn Format>;

    /// A session has started.
    fn start_session(&self, _env: &Env, _session: &str) -> Result<()> {
        Ok(())
    }

    /// The process of the client that runs this hook, if it says.
    fn client_process(&self, _env: &Env) -> Option<u32> {
        None
    }

    /// The task list that it stores for a session, if that can be read.
    fn stored_tasks(&self, _env: &Env, _session: &str) -> Option<StoredList> {
        None
    }

    /// Shell scripts that export what the agent's own shell gets.
    fn shell_scripts(&self, _env: &Env, _session: &str) -> Vec<PathBuf> {
        Vec::new()
    }
}

pub fn of(id: AgentId) -> &'static dyn Agent {
    match id {
        AgentId::Claude => &claude::Claude,
    }
}
