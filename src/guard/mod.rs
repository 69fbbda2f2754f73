//! The guard: what happens at each of the client's hook events.
//!
//! A `prompt` notes where the turn starts, and `baseline` sees what passes before the turn's first change. A `stop`
//! then runs one way: it opens the `turn`, finds its `changes`, runs what is `due`, hands all that to the `checks`
//! as data, reaches a `verdict`, and saves.

pub mod audience;
mod authorship;
mod budget;
mod checking;
pub mod checks;
pub mod commands;

mod lifecycle;
mod live;
pub mod manual;
mod new_tasks;
mod places;
mod record;
mod report;
mod rules;
mod scopes;
mod unchecked;

mod baseline;
mod changes;
mod due;
mod exceptions;
mod prompt;
mod result_line;
pub mod state;
mod stop;
mod task_sources;
mod transcript;
mod trees;
mod turn;
mod unattended;
mod verdict;
pub mod worktree;

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use self::audience::Unguarded;
use self::state::run::{self, GuardedRun};
use crate::agent::entries::PROMPT_SECONDS;
use crate::agent::{self, Agent};
use crate::config;
use crate::guard::state::log::{Decision, Verdict};
use crate::model::{AgentId, Directive, Event, Reply, Request, Scope};
use crate::support::git::Project;
use crate::support::store;
use crate::support::sys::Env;
use crate::support::sys::fs::Lock;

/// While this holds a nonce, the guard blocks once with it and does nothing else. `verify` sets it.
pub const REHEARSAL_VAR: &str = "STOPGUARD_REHEARSAL";

/// What a scope's entry answers in a rehearsal.
pub fn rehearsal_reason(nonce: &str, scope: Option<Scope>) -> String {
    format!("stopguard rehearsal {nonce} {}", scope.map(|scope| scope.to_string()).unwrap_or_default())
}

/// One run of the hook.
struct Hook<'a> {
    env: &'a Env,
    request: &'a Request,
    scope: Scope,
    began: Instant,
    began_at: Timestamp,
}

/// What the hook prints for a payload. `scope` is that of the entry that was run, if it names one, and
/// `is_of_a_run` says that `stopguard run` made the entry.
pub fn answer(id: AgentId, payload: &[u8], scope: Option<Scope>, is_of_a_run: bool) -> Result<Vec<Value>> {
    let agent = agent::of(id);
    let Some((mut env, mut request)) = agent.decode(payload)? else { return Ok(Vec::new()) };
    if agent.shares_environment(&request) {
        // A switch that was meant for one session must not hold for all that follow.
        env.vars.retain(|name, _| name != run::VAR && !audience::DISABLE_VARS.contains(&name.as_str()));
    }
    let is_ours = match GuardedRun::current(&env) {
        Some(run) => run.agent == id && agent.answers_in_a_run(&env, &request, is_of_a_run)?,
        None => !is_of_a_run,
    };
    if !is_ours {
        return Ok(Vec::new());
    }
    if let (Event::Stop(stop), Some(transcript)) = (&mut request.event, &request.transcript) {
        agent.look_up(transcript, stop);
    }
    // Whoever starts a run in a repository vouches for its config, as with a local install.
    let scope = if is_of_a_run { Some(Scope::Local) } else { scope };
    let reply = respond(&env, &request, scope)?;
    Ok(agent.encode(&env, &request, reply))
}

fn respond(env: &Env, request: &Request, scope: Option<Scope>) -> Result<Reply> {
    let (began, began_at) = (Instant::now(), Timestamp::now());
    if let Some(nonce) = env.var(REHEARSAL_VAR) {
        return Ok(rehearse(env, request, nonce, scope));
    }
    let hook =
        Hook { env, request, scope: scope.unwrap_or_else(|| scopes::of_unnamed_entry(env)), began, began_at };
    match &request.event {
        Event::Stop(stop) => stop::answer(&hook, stop),
        Event::Prompt(prompt) => prompt::answer(&hook, prompt),
        Event::NewTasks(call) => new_tasks::answer(&hook, call),
        Event::BeforeChange(intents) => baseline::answer(&hook, intents),
        Event::SessionStart => prompt::session(&hook),
        Event::SettingsReloaded => prompt::reloaded(&hook),
    }
}

fn rehearse(env: &Env, request: &Request, nonce: &str, scope: Option<Scope>) -> Reply {
    let Event::Stop(stop) = &request.event else { return Reply::default() };
    if stop.subagent.is_some() || stop.after_block || audience::is_disabled(env) {
        return Reply::default();
    }
    Reply { directive: Directive::SendBack(rehearsal_reason(nonce, scope)), notice: None }
}

impl Hook<'_> {
    fn session(&self) -> &str {
        &self.request.session
    }

    fn agent(&self) -> &'static dyn Agent {
        agent::of(self.request.agent)
    }

    /// Why this session isn't guarded, if it isn't. `headless` reads that key of the config.
    fn unguarded(&self, project: &Project, headless: &dyn Fn() -> Result<bool>) -> Result<Option<Unguarded>> {
        audience::unguarded(self.env, project, || self.agent().audience(self.env, self.request, headless))
    }

    /// The work tree that the agent is in, unless it has wandered out of `home`'s repository.
    fn project_near(&self, home: Project) -> Project {
        let here = Project::around(&self.env.cwd);
        if here.shares_repository_with(&home) { here } else { home }
    }

    /// The project, for a turn that has no record yet.
    fn project(&self) -> Project {
        let home = Project::around(&self.request.project_dir);
        // A plain folder that holds repositories is no project of its own.
        if home.repository.is_none() && !config::exists_in(self.env, &home.root) {
            return Some(Project::around(&self.env.cwd))
                .filter(|here| here.repository.is_some())
                .unwrap_or(home);
        }
        self.project_near(home)
    }

    /// The log's line, without the details of any check.
    fn decision(&self, project: &Project, verdict: Verdict, why: String) -> Decision {
        Decision {
            at: Timestamp::now(),
            project: project.main_root().to_string_lossy().into_owned(),
            session: self.session().to_owned(),
            client: self.request.agent,
            agent: None,
            verdict,
            why,
            checks: None,
            commands: Vec::new(),
            skipped: Vec::new(),
            millis: self.began.elapsed().as_millis().try_into().unwrap_or(u64::MAX),
        }
    }

    /// Keeps the session's other hooks from changing its record meanwhile.
    fn lock_record(&self) -> Result<Lock> {
        store::lock(
            &store::session_dir(self.env, self.session()).join("lock"),
            Duration::from_secs(PROMPT_SECONDS - 1),
        )
    }

    /// When to give up, given the entry's timeout. The client's own timeout would be silent.
    fn deadline(&self, entry_seconds: u64) -> Instant {
        self.began + Duration::from_secs(entry_seconds - entry_seconds.div_ceil(50))
    }
}
