//! Which sessions are working in a work tree, so that one isn't blamed for another's edits.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::agent;
use crate::model::AgentId;
use crate::support::git::Project;
use crate::support::store;
use crate::support::sys::{Env, ancestry, fs};

/// A turn that never reported its end, from a client that can't be asked, is taken to be over by now.
const LONGEST_TURN: SignedDuration = SignedDuration::from_hours(2);

#[derive(Debug, Serialize, Deserialize)]
struct Presence {
    at: Timestamp,
    session: String,
    working: bool,
    client: Option<u32>,
    #[serde(default)]
    agent: AgentId,
}

impl Presence {
    /// Esc, `/clear` and a crash end a turn without a Stop, so the client has the last word.
    fn is_working(&self, env: &Env) -> bool {
        let recent = Timestamp::now().duration_since(self.at) < LONGEST_TURN;
        let client_works = |pid| {
            ancestry::is_running(pid)
                && agent::of(self.agent).is_working(env, pid, &self.session).unwrap_or(recent)
        };
        self.working && self.client.map_or(recent, client_works)
    }
}

pub fn begin_turn(env: &Env, agent: AgentId, project: &Project, session: &str) -> Result<()> {
    mark(env, agent, project, session, true)
}

pub fn end_turn(env: &Env, agent: AgentId, project: &Project, session: &str) -> Result<()> {
    mark(env, agent, project, session, false)
}

/// For a turn that changed nothing, since nobody can be blamed for it.
pub fn leave_no_mark(env: &Env, project: &Project, session: &str) -> Result<()> {
    Ok(fs::remove(&file(env, project, session))?)
}

/// Whether another session is in a turn here, or changed files here after `since`.
pub fn is_shared(env: &Env, project: &Project, session: &str, since: Timestamp) -> bool {
    let own = file(env, project, session);
    let others = fs::list(&store::tree_dir(env, project).join("sessions"));
    others.iter().filter(|path| **path != own).any(|path| {
        let Some(other) = fs::read_json::<Presence>(path) else { return false };
        let overlaps = other.is_working(env) || (!other.working && other.at > since);
        if !overlaps && Timestamp::now().duration_since(other.at) > store::RETENTION {
            let _ = fs::remove(path);
        }
        overlaps
    })
}

fn file(env: &Env, project: &Project, session: &str) -> std::path::PathBuf {
    store::tree_dir(env, project).join("sessions").join(store::safe_name(session))
}

fn mark(env: &Env, agent: AgentId, project: &Project, session: &str, working: bool) -> Result<()> {
    let client = agent::of(agent).client_process(env);
    store::save(
        &file(env, project, session),
        &Presence { at: Timestamp::now(), session: session.to_owned(), working, client, agent },
    )
}
