//! The guard: what happens at each of the client's hook events.
//!
//! A prompt notes where the turn starts (`start`). A stop works out what changed since (`changes`), runs
//! the `checks`, lets the `budget` rule on their findings, and answers (`report`).

pub mod audience;
mod authorship;
mod budget;
mod case;
mod checks;
mod finding;
mod judge;
pub mod manual;
mod record;
mod report;
mod scopes;
mod start;
mod stop;
mod transcript;
mod turn;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

pub use finding::Finding;

use crate::claude::protocol::{Answer, Event, Payload};
use crate::config;
use crate::git::Project;
use crate::model::Scope;
use crate::sys::{Env, env};

/// While this holds a nonce, the guard blocks once with it and does nothing else. `verify` sets it.
pub const REHEARSAL_VAR: &str = "STOPGUARD_REHEARSAL";

/// What a scope's entry answers in a rehearsal.
pub fn rehearsal_reason(nonce: &str, scope: Option<Scope>) -> String {
    format!("stopguard rehearsal {nonce} {}", scope.map(|scope| scope.to_string()).unwrap_or_default())
}

/// One run of the hook.
struct Hook {
    env: Env,
    payload: Payload,
    scope: Scope,
    began: Instant,
}

/// Answers one payload. `scope` is that of the entry that was run, if it names one.
pub fn respond(input: &[u8], scope: Option<Scope>) -> Result<Answer> {
    let began = Instant::now();
    let payload = Payload::parse(input).context("the hook's input is not a Claude Code payload")?;
    let event = payload.event();
    if event == Event::Other || payload.is_another_agents(audience::entrypoint().is_some()) {
        return Ok(Answer::default());
    }
    if let Some(nonce) = env::var(REHEARSAL_VAR) {
        let blocks = event == Event::Stop && !payload.follows_a_block() && !audience::is_disabled();
        return Ok(Answer { feedback: blocks.then(|| rehearsal_reason(&nonce, scope)), ..Answer::default() });
    }
    let cwd =
        payload.cwd.clone().map_or_else(std::env::current_dir, Ok).context("there is no current folder")?;
    let env = Env::at(&cwd)?;
    let hook = Hook { scope: scope.unwrap_or_else(|| scopes::of_unnamed_entry(&env)), env, payload, began };
    match event {
        Event::Stop | Event::SubagentStop => stop::answer(&hook),
        Event::UserPromptSubmit => start::prompt(&hook),
        Event::SessionStart => start::session(&hook),
        Event::ConfigChange => start::reloaded(&hook),
        Event::Other => Ok(Answer::default()),
    }
}

impl Hook {
    /// The folder that the session was started in.
    fn project_dir(&self) -> PathBuf {
        env::var("CLAUDE_PROJECT_DIR").map_or_else(|| self.env.cwd.clone(), PathBuf::from)
    }

    /// The work tree that the agent is in, unless it has wandered out of `home`'s repository.
    fn project_near(&self, home: Project) -> Project {
        let here = Project::around(&self.env.cwd);
        if here.shares_repository_with(&home) { here } else { home }
    }

    /// The project, for a turn that has no record yet.
    fn project(&self) -> Project {
        let home = Project::around(&self.project_dir());
        // A plain folder that holds repositories is no project of its own.
        if home.repository.is_none() && !config::exists_in(&self.env, &home.root) {
            return Some(Project::around(&self.env.cwd))
                .filter(|here| here.repository.is_some())
                .unwrap_or(home);
        }
        self.project_near(home)
    }

    /// When to give up, given the entry's timeout. The client's own timeout would be silent.
    fn deadline(&self, entry_seconds: u64) -> Instant {
        self.began + Duration::from_secs(entry_seconds - entry_seconds.div_ceil(50))
    }
}
