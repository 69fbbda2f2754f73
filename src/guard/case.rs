//! A stop that is ours to judge, with its record.

use anyhow::Result;

use super::record::{Phase, Record};
use super::{Hook, transcript};
use crate::git::Project;
use crate::state::presence;
use crate::sys::fs;
use crate::worktree::snapshot::Snapshot;

pub struct Case<'a> {
    pub hook: &'a Hook,
    /// The work tree that is judged.
    pub project: &'a Project,
    /// The subagent that stops, if it is one.
    pub agent: Option<&'a str>,
    pub record: Record,
    /// The record was read, and not made up for want of one.
    pub has_state: bool,
}

impl Case<'_> {
    pub fn save(&self) -> Result<()> {
        self.record.save(&self.hook.env, self.hook.payload.session(), self.agent)
    }

    /// `changed` says whether other sessions may have met this turn's edits.
    pub fn end_turn(&mut self, snapshot: Option<Snapshot>, changed: bool) -> Result<()> {
        let payload = &self.hook.payload;
        let root = self.record.start.as_ref().map_or(&self.project.root, |start| &start.root).clone();
        let snapshot = snapshot.filter(|_| root == self.project.root);
        self.record.phase =
            Phase::Ended { snapshot, offset: transcript::length(payload.transcript_path.as_deref()) };
        if self.agent.is_none() {
            presence::end_turn(&self.hook.env, &Project::around(&root), payload.session(), changed)?;
        }
        self.save()
    }

    /// The client names a subagent's own worktree after it, and notes it beside its transcript. Without
    /// that note, a subagent elsewhere than its session is taken to be alone there.
    pub fn has_own_worktree(&self) -> bool {
        let Some(agent) = self.agent else { return false };
        let name = self.project.root.file_name().and_then(|name| name.to_str()?.strip_prefix("agent-"));
        let transcript = self.hook.payload.agent_transcript_path.as_ref();
        let note =
            transcript.and_then(|path| fs::read_json::<serde_json::Value>(&path.with_extension("meta.json")));
        let session = self.record.start.as_ref().filter(|start| start.at.is_some());
        let is_elsewhere = || session.is_some_and(|start| start.root != self.project.root);
        name.is_some_and(|name| agent.starts_with(name))
            || note.map_or_else(is_elsewhere, |note| note["worktreePath"].is_string())
    }
}
