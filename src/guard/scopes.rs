//! Of entries in several scopes, exactly one judges a stop.
//!
//! A settings file on disk may be one that the client dropped or never reloaded, so only entries that ran
//! at the last prompt count. Each entry applies the same rule to the same record and gets the same answer.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::Hook;
use crate::agent::{entries, hooks_file};
use crate::model::Scope;
use crate::support::sys::Env;

/// Entries that run for the same prompt start within this of each other.
const TOGETHER: SignedDuration = SignedDuration::from_secs(30);

/// `seen` holds when each scope's prompt hook last ran in this session.
pub fn is_the_judge(hook: &Hook, seen: &BTreeMap<Scope, Timestamp>) -> bool {
    let latest = seen.values().max();
    let ran = |scope: &Scope| match latest {
        Some(latest) => seen.get(scope).is_some_and(|at| latest.duration_since(*at) < TOGETHER),
        None => true,
    };
    let is_installed = |scope: &Scope| {
        *scope == hook.scope || hook.agent().has_entries(hook.env, *scope, &hook.request.project_dir)
    };
    Scope::ALL.into_iter().rev().filter(ran).find(is_installed).is_none_or(|judge| judge == hook.scope)
}

/// A hand-written `stopguard hook` doesn't say where it stands. In the user's settings it must not run a
/// repository's commands unasked.
pub fn of_unnamed_entry(env: &Env) -> Scope {
    let is_unnamed = |handler: &hooks_file::Handler| {
        entries::arguments(handler.node).is_some_and(|args| entries::scope_of(&args).is_none())
    };
    let user = hooks_file::read(&Scope::User.settings_file(env, &env.cwd));
    if user.is_some_and(|root| hooks_file::handlers(&root).iter().any(is_unnamed)) {
        Scope::User
    } else {
        Scope::Project
    }
}
