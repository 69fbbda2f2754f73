//! Agent teams. The client reports a teammate as running for as long as it lives, at work or not.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::sessions;
use super::transcript::Lines;
use crate::agent::transcript::{self, Entry, probe};
use crate::support::sys::{Env, fs};

/// A transcript's last message is looked for in this much of its end.
const TAIL: u64 = 4 * fs::MB;

/// The name of a session's team, and of its task list while teams are on.
pub fn name(session: &str) -> String {
    format!("session-{}", sessions::folder_name(&session[..session.floor_char_boundary(8)]))
}

/// How many of the session's teammates are known to have nothing to do.
pub fn idle(env: &Env, session: &str, transcript: Option<&Path>) -> usize {
    let folder = env.claude_dir.join("teams").join(name(session));
    let team: Value = fs::read_json(&folder.join("config.json")).unwrap_or_default();
    let transcripts = transcript.map(teammate_transcripts).unwrap_or_default();
    let has_answered = |name: &str| {
        let own = transcripts.iter().filter(|(owner, _)| owner == name).map(|(_, path)| path);
        own.max_by_key(|path| fs::modified(path)).is_some_and(|path| ends_with_reply(path))
    };
    let has_mail = |name: &str| {
        let inbox = fs::read_json::<Vec<Value>>(&folder.join("inboxes").join(format!("{name}.json")));
        inbox.is_some_and(|inbox| inbox.iter().any(|message| message["read"] != true))
    };
    let is_idle = |member: &&Value| {
        let name = member["name"].as_str().unwrap_or_default();
        // Only a teammate that runs in a process of its own has this key.
        let is_active = member["isActive"].as_bool().unwrap_or_else(|| !has_answered(name));
        !is_active && !has_mail(name)
    };
    team["members"].as_array().into_iter().flatten().filter(is_idle).count()
}

/// The teammates that run inside the lead's process, by name. A file beside each transcript says whose it is.
fn teammate_transcripts(leads: &Path) -> Vec<(String, PathBuf)> {
    let files = fs::list_with_extension(&leads.with_extension("").join("subagents"), "jsonl");
    let named = |path: PathBuf| {
        let note: Value = fs::read_json(&path.with_extension("meta.json"))?;
        let name = note["name"].as_str()?.to_owned();
        note["teamName"].is_string().then_some((name, path))
    };
    files.into_iter().filter(|path| path.is_file()).filter_map(named).collect()
}

fn ends_with_reply(path: &Path) -> bool {
    let Some(end) = probe::open_end(path, TAIL) else { return false };
    let mut has_replied = false;
    let result = transcript::read(&mut Lines, end, |entry, _| match entry {
        Entry::Assistant { text, calls } => has_replied = calls.is_empty() && !text.is_empty(),
        Entry::Other | Entry::Unreadable | Entry::StopHooks(_) | Entry::HookOutcome(_) => {}
        _ => has_replied = false,
    });
    result.is_ok() && has_replied
}
