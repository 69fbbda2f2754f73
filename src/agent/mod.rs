//! The coding agents, behind one trait. The checks, the budget and the transactions never see which one it is.

pub mod claude;
mod codex;
mod copilot;
pub mod entries;
pub mod hooks_file;
mod obstacle;
pub mod transcript;

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use self::claude::audience::MARKER_VAR;
use self::entries::Entry;
pub use self::obstacle::{Cause, Obstacle};
use crate::agent::transcript::{Format, probe};
use crate::model::{Access, Action, AgentId, Audience, Call, Reply, Request, Scope, Stop, StoredList};
use crate::parse::command;
use crate::support::git::Project;
use crate::support::sys::Env;

/// Each agent's shell commands get its session's id in one of these.
pub const SESSION_VARS: [&str; 3] = ["CODEX_THREAD_ID", "COPILOT_AGENT_SESSION_ID", MARKER_VAR];

/// Everything in which the agents differ.
pub trait Agent: Sync {
    // Where its hooks are installed.

    /// The agent's own folder.
    fn home(&self, env: &Env) -> PathBuf;

    /// The file with a scope's entries. `root` is the project's folder, or [`Self::home`] for the user scope.
    fn hooks_file(&self, scope: Scope, root: &Path) -> PathBuf;

    fn scopes(&self) -> &'static [Scope] {
        &[Scope::User, Scope::Project]
    }

    /// What a new file of hooks must hold besides them.
    fn new_hooks_file(&self) -> &'static str {
        ""
    }

    /// Whether the user's approval of a hook is lost when the hook moves up in its list.
    fn approves_hooks_by_position(&self) -> bool {
        false
    }

    /// Why our entries in `file` would not fire in this project, apart from what the doctor's rules find.
    fn obstacles(&self, env: &Env, project: &Project, scope: Scope, file: &Path) -> Vec<Obstacle>;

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
        self.scopes().contains(&scope) && entries::installed_in(&self.hooks_file(scope, &root))
    }

    // What a hook gets and answers.

    /// Reads a hook's input, and the `Env` of the folder that it names. `None` if the guard has nothing to do with it.
    fn decode(&self, payload: &[u8]) -> Result<Option<(Env, Request)>>;

    /// What the hook prints, one value on each line.
    fn encode(&self, _env: &Env, _request: &Request, reply: Reply) -> Vec<Value> {
        with_notice(reply.directive.feedback().map(block), reply.notice)
    }

    /// A message for the user alone. It takes no request, so it can also report that one could not be read.
    fn encode_notice(&self, text: &str) -> Value {
        json!({"systemMessage": text})
    }

    /// Whether a script started this session, as with `claude -p`.
    fn is_scripted(&self, env: &Env, request: &Request) -> bool;

    /// Whom the session works for. `guards_scripts` reads the config, so it is only called when that matters.
    fn audience(
        &self,
        env: &Env,
        request: &Request,
        guards_scripts: &dyn Fn() -> Result<bool>,
    ) -> Result<Audience> {
        // Terminal sessions may share one environment, so its variables only count for a scripted run.
        if !self.is_scripted(env, request) {
            return Ok(Audience::Guarded);
        }
        if SESSION_VARS.iter().any(|name| env.var(name).is_some_and(|session| session != request.session)) {
            return Ok(Audience::Session);
        }
        Ok(if guards_scripts()? { Audience::Guarded } else { Audience::Script })
    }

    /// Whether the caller of this session sees only the reply that follows the last block.
    fn keeps_last_reply_only(&self, env: &Env, request: &Request) -> bool {
        self.is_scripted(env, request)
    }

    /// After this many blocks in a turn, the client silently lets the stop through.
    fn most_blocks(&self) -> NonZeroU32 {
        NonZeroU32::MAX
    }

    /// Whether the hook's environment may be that of another session.
    fn shares_environment(&self, _request: &Request) -> bool {
        false
    }

    /// Fills in the parts of a stop that only the transcript has. It may wait for the client to write them.
    fn look_up(&self, _transcript: &Path, _stop: &mut Stop) {}

    /// How to read a transcript: the session's own part of it, or a subagent's.
    fn format(&self, transcript: &Path, subagent: Option<&str>) -> Box<dyn Format>;

    /// Whether its transcript shows a prompt that is typed while a hook runs.
    fn shows_its_queue(&self) -> bool {
        false
    }

    /// Whether such a prompt is waiting now, in a turn that began at this offset.
    fn has_queued_prompt(&self, _transcript: &Path, _offset: u64) -> bool {
        false
    }

    /// Does what the agent needs at the start of a session.
    fn start_session(&self, _env: &Env, _session: &str) -> Result<()> {
        Ok(())
    }

    /// The process of the client that runs this hook, if the client reports it.
    fn client_process(&self, _env: &Env) -> Option<u32> {
        None
    }

    /// Whether that process is in a turn of this session, if the client keeps a record of that.
    fn is_working(&self, _env: &Env, _process: u32, _session: &str) -> Option<bool> {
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

    // Its past sessions.

    /// The transcripts of sessions that were started in or below one of these folders, or anywhere if none is given.
    fn transcripts(&self, env: &Env, roots: &[&Path]) -> Vec<PathBuf>;

    /// Whether a transcript belongs to a subagent or a script, for agents whose records don't each say so.
    fn is_job(&self, transcript: &Path) -> bool;

    // Runs that stopguard starts.

    /// Gives our hooks to one run, with files in `folder`, and returns its command line. `at` is the index of the
    /// word that names the client. Returns `None` if the agent can only run hooks that are installed.
    fn line_with_hooks(
        &self,
        _line: &[OsString],
        _at: usize,
        _folder: &Path,
        _entries: &[Entry],
    ) -> Result<Option<Vec<OsString>>> {
        Ok(None)
    }

    /// Whether an entry is the one to answer during `stopguard run`. `is_of_the_run` says that [`Self::line_with_hooks`] made it.
    fn answers_in_a_run(&self, env: &Env, request: &Request, _is_of_the_run: bool) -> Result<bool> {
        Ok(self.audience(env, request, &|| Ok(true))? == Audience::Guarded)
    }

    /// Removes what such a run has left behind.
    fn end_run(&self, _env: &Env) {}

    /// Where an administrator's settings are, which every run obeys.
    fn policy_folder(&self, env: &Env) -> PathBuf;

    /// Makes `command` a scripted run that needs no account. It takes its settings and hooks from `home`, and talks
    /// to the model at `url`.
    fn stage(&self, command: &mut Command, env: &Env, home: &Path, url: &str) -> Result<()>;

    /// The model's answer to the request with this number in such a run, as server-sent events.
    fn model_says(&self, number: usize, text: &str) -> Vec<Value>;
}

pub fn of(id: AgentId) -> &'static dyn Agent {
    match id {
        AgentId::Claude => &claude::Claude,
        AgentId::Codex => &codex::Codex,
        AgentId::Copilot => &copilot::Copilot,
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
    match probe::first_record(transcript).unwrap_or_default()["type"].as_str() {
        Some(codex::FIRST_RECORD) => AgentId::Codex,
        Some(copilot::FIRST_RECORD) => AgentId::Copilot,
        _ => AgentId::Claude,
    }
}

/// The answer that sends any agent back. Codex ignores it if it has a key that Codex doesn't know.
fn block(reason: &str) -> Value {
    json!({"decision": "block", "reason": reason})
}

/// Joins a hook's answer and its notice in one object. An absent part is left out, because a null defeats a block.
fn with_notice(mut answer: Option<Value>, notice: Option<String>) -> Vec<Value> {
    if let Some(notice) = notice {
        answer.get_or_insert_default()["systemMessage"] = notice.into();
    }
    Vec::from_iter(answer)
}

fn shell_call(line: String) -> Call {
    let access = if command::only_reads(&line) { Access::ReadOnly } else { Access::MayWrite };
    Call::new(Action::Shell { line, background: false }, access)
}

/// Whether the folder is in or below one of the roots. With no roots, any folder counts.
fn is_below_any(folder: &Path, roots: &[&Path]) -> bool {
    roots.is_empty() || roots.iter().any(|root| folder.starts_with(root))
}
