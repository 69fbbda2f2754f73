//! The turn that a stop or a call belongs to, with its record.

use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::lifecycle::{self, Signal, Stage, Transition};
use super::record::{Phase, Record, Start, TreeRecord, Unchecked};
use super::transcript::{self, Expecting, Transcript};
use super::trees::Survey;
use super::{Hook, baseline, prompt};
use crate::config::{Config, Layers};
use crate::guard::checks::Role;
use crate::guard::state::presence;
use crate::guard::worktree::snapshot::Snapshot;
use crate::model::Stop;
use crate::support::git::Project;

pub struct Turn<'a> {
    pub hook: &'a Hook<'a>,
    pub stop: &'a Stop,
    /// The work tree that the agent is in.
    pub project: &'a Project,
    pub role: Role,
    /// A subagent has its session's.
    pub start: Start,
    pub record: Record,
    /// The record was read, and not made up for want of one.
    pub has_state: bool,
    is_before_a_call: bool,
}

/// Whether other sessions may have met a turn's edits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edits {
    None,
    Possible,
}

impl<'a> Turn<'a> {
    pub fn open(
        hook: &'a Hook,
        stop: &'a Stop,
        project: &'a Project,
        session: Option<Record>,
    ) -> Result<Self> {
        let (stored, session) = match &stop.subagent {
            Some(subagent) => (Record::load(hook.env, hook.session(), Some(&subagent.id)), session),
            None => (session, None),
        };
        let has_state = stored.is_some();
        let mut record = stored.unwrap_or_default();
        let prompt_id = &hook.request.prompt_id;
        let signal = match &record.start {
            _ if stop.after_block => Signal::AnswerToBlock,
            Some(start) if prompt_id.is_some() && start.prompt_id != *prompt_id => Signal::StopOfUnseenTurn,
            _ => Signal::Stop,
        };
        if signal != Signal::AnswerToBlock {
            record.budget.start_over();
        }
        // A subagent's prompts are never seen.
        let stage = if stop.subagent.is_some() { Stage::NoTurn } else { record.stage() };
        match lifecycle::next(stage, signal) {
            Transition::Improvise => {
                if matches!(record.phase, Phase::Ended { .. }) {
                    record.forget_turn();
                    record.trees.clear();
                }
                record.start = None;
            }
            Transition::Resume => prompt::resume(hook, &mut record, signal)?,
            Transition::Begin | Transition::BeginAfterUnchecked | Transition::Continue => {}
        }
        record.times.go_on();

        let known = session.as_ref().map_or(&record.start, |session| &session.start).clone();
        let start = known.unwrap_or_else(|| Start {
            root: project.root.clone(),
            // A config that can't be read is reported when the stop is judged.
            layers: Layers::read(hook.env, project).unwrap_or_default(),
            ..Start::default()
        });
        let role = match &stop.subagent {
            // Where the agent doesn't say, a subagent elsewhere than its session is taken to be alone there.
            Some(subagent) => Role::Subagent {
                own_worktree: subagent
                    .own_worktree
                    .unwrap_or(start.at.is_some() && start.root != project.root),
            },
            None => Role::Agent,
        };
        let mut turn = Self { hook, stop, project, role, start, record, has_state, is_before_a_call: false };
        match session {
            Some(session) => turn.borrow_from(session),
            None => turn.record.start = Some(turn.start.clone()),
        }
        Ok(turn)
    }

    /// For a call that is about to run. `None` if no prompt was seen, so that the turn has no known start.
    pub fn before_a_call(hook: &'a Hook, stop: &'a Stop, project: &'a Project) -> Result<Option<Self>> {
        let _lock = hook.lock_record()?;
        let Some(mut record) = Record::load(hook.env, hook.session(), None) else { return Ok(None) };
        // A prompt that waited in the client's queue starts its turn without the prompt hook.
        let prompt_id = &hook.request.prompt_id;
        let is_unseen =
            prompt_id.is_some() && record.start.as_ref().is_some_and(|start| start.prompt_id != *prompt_id);
        if record.stage() == Stage::Ended && is_unseen {
            prompt::resume(hook, &mut record, Signal::StopOfUnseenTurn)?;
            record.times.go_on();
            record.save(hook.env, hook.session(), None)?;
        }
        let Some(start) =
            record.start.clone().filter(|_| !matches!(record.stage(), Stage::NoTurn | Stage::Ended))
        else {
            return Ok(None);
        };
        Ok(Some(Self {
            hook,
            stop,
            project,
            role: Role::Agent,
            start,
            record,
            has_state: true,
            is_before_a_call: true,
        }))
    }

    /// Makes one change to the record, both here and on disk, where a prompt may have changed it meanwhile.
    pub fn update_record(&mut self, change: impl Fn(&mut Record)) -> Result<()> {
        let (env, session) = (self.hook.env, self.hook.session());
        change(&mut self.record);
        let _lock = self.hook.lock_record()?;
        let mut stored = Record::load(env, session, None).unwrap_or_default();
        change(&mut stored);
        stored.save(env, session, None)
    }

    pub fn survey<'s>(&self, start: &'s Start, config: &Config, deadline: Instant) -> Survey<'s>
    where
        'a: 's,
    {
        Survey {
            hook: self.hook,
            start,
            role: self.role,
            pending: self.stop.pending,
            since: config.since,
            deadline,
        }
    }

    /// A subagent is compared with its session's starting point, which [`Self::save`] leaves out again.
    fn borrow_from(&mut self, mut session: Record) {
        self.record.times = session.times;
        self.record.times.go_on();
        if self.role == (Role::Subagent { own_worktree: true }) {
            session.trees.remove(&self.project.root);
        }
        for (root, tree) in session.trees {
            self.record.trees.entry(root).or_insert(tree).unchecked = Unchecked::default();
        }
    }

    /// A worktree that was made for a subagent is compared with the commit that it was made at.
    pub fn start_own_worktree(&mut self, deadline: Instant) -> Result<()> {
        let root = &self.project.root;
        let Some(git) = self.project.git(deadline) else { return Ok(()) };
        if !self.record.trees.contains_key(root) {
            let at_start = Some(Snapshot::of_commit(git.head_at(Timestamp::MIN)?.or(git.head()?)));
            self.record.trees.insert(root.clone(), TreeRecord { at_start, ..Default::default() });
        }
        Ok(())
    }

    pub fn transcript(&self) -> Transcript<'a> {
        let expecting = if self.is_before_a_call {
            Expecting::Call
        } else {
            Expecting::Reply(self.stop.message.as_deref())
        };
        let transcript = match &self.stop.subagent {
            Some(subagent) => Transcript::of_subagent(self.hook, subagent, expecting),
            None => Transcript::of_session(self.hook, self.start.offset, expecting),
        };
        transcript.begun_at(self.start.at)
    }

    pub fn save(&mut self) -> Result<()> {
        if let Role::Subagent { own_worktree } = self.role {
            self.record.trees.retain(|root, _| own_worktree && *root == self.project.root);
        }
        // A prompt that is typed during a stop has its hook run beside ours.
        let _lock = self.hook.lock_record();
        self.record.save(
            self.hook.env,
            self.hook.session(),
            self.stop.subagent.as_ref().map(|subagent| subagent.id.as_str()),
        )
    }

    pub fn end_turn(&mut self, edits: Edits) -> Result<()> {
        let offset = transcript::length(self.hook.request.transcript.as_deref());
        self.record.phase = Phase::Ended { offset, at: Timestamp::now() };
        self.record.times.end(Timestamp::now());
        self.record.has_delegated = false;
        if self.role == Role::Agent {
            let (env, project, session) =
                (self.hook.env, Project::around(&self.start.root), self.hook.session());
            baseline::forget(env, session);
            match edits {
                Edits::Possible => presence::end_turn(env, self.hook.request.agent, &project, session)?,
                Edits::None => presence::leave_no_mark(env, &project, session)?,
            }
        }
        self.save()
    }
}
