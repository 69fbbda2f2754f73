//! The coding agents, behind one trait. The checks, the budget and the transactions never see which one it is.

pub mod claude;
mod codex;
mod copilot;
pub mod entries;
pub mod hooks_file;
mod obstacle;
mod scripted;
pub mod transcript;

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

pub use self::obstacle::{Cause, Obstacle};
pub use self::scripted::SESSION_VARS;
use crate::agent::claude::tasks::StoredList;
use crate::agent::transcript::{Format, probe};
use crate::model::{Access, Action, AgentId, Audience, Call, Reply, Request, Scope, Stop};
use crate::parse::command;
use crate::support::git::Project;
use crate::support::sys::Env;

pub trait Agent: Sync {
    /// The agent's own folder.
    fn home(&self, env: &Env) -> PathBuf;

    /// The file with a scope's entries. `root` is the project's folder, or [`Self::home`] for the user scope.
    fn hooks_file(&self, scope: Scope, root: &Path) -> PathBuf;

    /// The folder whose project entries a session in this work tree runs.
    fn project_root<'a>(&self, project: &'a Project) -> &'a Path {
        &project.root
    }

    /// Whether a session that was started in `dir` finds our entries of this scope.
    fn has_entries(&self, env: &Env, scope: Scope, dir: &Path) -> bool {
        let root = if scope == Scope::User {
            self.home(env)
        } else {
            self.project_root(&Project::around(dir)).to_owned()
        };
        scope != Scope::Local && entries::installed_in(&self.hooks_file(scope, &root))
    }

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

    /// The client lets a stop through in silence after so many blocks in a turn.
    fn most_blocks(&self) -> NonZeroU32 {
        NonZeroU32::MAX
    }

    /// Whether the hook's environment may be that of another session.
    fn shares_environment(&self, _request: &Request) -> bool {
        false
    }

    /// Adds to a stop what only the transcript says. It may wait for that.
    fn look_up(&self, _transcript: &Path, _stop: &mut Stop) {}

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

/// An agent other than Claude Code, which has the doctor's rules, a rehearsal and a search for transcripts of its own.
pub trait OtherAgent: Agent {
    /// Why our entries in `file` would not fire in this project.
    fn obstacles(&self, env: &Env, project: &Project, scope: Scope, file: &Path) -> Vec<Obstacle>;

    /// The transcripts of its past sessions, each with the folder that it was started in.
    fn transcripts(&self, env: &Env) -> Vec<(PathBuf, PathBuf)>;

    /// Whether one of its transcripts is of work that no person attends: a subagent's, or a script's.
    fn is_job(&self, transcript: &Path) -> bool;

    /// Where an administrator's settings are, which every run obeys.
    fn policy_folder(&self) -> &'static Path;

    /// Sets up `home` as its folder for a user who has no account and whose model is at `url`, and makes
    /// `command` a scripted run that runs that user's hooks.
    fn stage(&self, command: &mut Command, env: &Env, home: &Path, url: &str) -> Result<()>;

    /// The model's answer to the request with this number in such a run, as server-sent events.
    fn model_says(&self, number: usize, text: &str) -> Vec<Value>;
}

pub fn of(id: AgentId) -> &'static dyn Agent {
    other(id).map_or(&claude::Claude, |agent| agent)
}

pub fn other(id: AgentId) -> Option<&'static dyn OtherAgent> {
    match id {
        AgentId::Claude => None,
        AgentId::Codex => Some(&codex::Codex),
        AgentId::Copilot => Some(&copilot::Copilot),
    }
}

/// The agent that a command line starts, and where it names it. Something such as `timeout 8h` or `npx` may
/// stand before that.
pub fn named_in(line: &[OsString]) -> Option<(AgentId, usize)> {
    line.iter().enumerate().find_map(|(at, word)| {
        let name = Path::new(word).file_name()?.to_string_lossy();
        match name.split(['.', '@']).next()? {
            "claude-code" => Some((AgentId::Claude, at)),
            program => Some((AgentId::from_key(program)?, at)),
        }
    })
}

/// The agent that wrote a transcript, by its first line.
pub fn author_of(transcript: &Path) -> AgentId {
    let first: Value = probe::first_record(transcript).unwrap_or_default();
    match first["type"].as_str() {
        Some(codex::FIRST_RECORD) => AgentId::Codex,
        Some(copilot::FIRST_RECORD) => AgentId::Copilot,
        _ => AgentId::Claude,
    }
}

fn shell_call(line: String) -> Call {
    let access = if command::only_reads(&line) { Access::ReadOnly } else { Access::MayWrite };
    Call::new(Action::Shell { line, background: false }, access)
}
