//! A stop that is ours to judge, with its record.

use anyhow::Result;

use super::record::{Phase, Record};
use super::{Hook, transcript};
use crate::git::Project;
use crate::model::Stop;
use crate::state::presence;
use crate::worktree::snapshot::Snapshot;

pub struct Case<'a> {
    pub hook: &'a Hook<'a>,
    pub stop: &'a Stop,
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
        self.record.save(self.hook.env, self.hook.session(), self.agent)
    }

    /// `changed` says whether other sessions may have met this turn's edits.
    pub fn end_turn(&mut self, snapshot: Option<Snapshot>, changed: bool) -> Result<()> {
        let root = self.record.start.as_ref().map_or(&self.project.root, |start| &start.root).clone();
        let snapshot = snapshot.filter(|_| root == self.project.root);
        self.record.phase =
            Phase::Ended { snapshot, offset: transcript::length(self.hook.request.transcript.as_deref()) };
        if self.agent.is_none() {
            presence::end_turn(self.hook.env, &Project::around(&root), self.hook.session(), changed)?;
        }
        self.save()
    }

    /// Where the agent doesn't say, a subagent elsewhere than its session is taken to be alone there.
    pub fn has_own_worktree(&self) -> bool {
        let Some(subagent) = &self.stop.subagent else { return false };
        let session = self.record.start.as_ref().filter(|start| start.at.is_some());
        subagent.own_worktree.unwrap_or_else(|| session.is_some_and(|start| start.root != self.project.root))
    }
}
