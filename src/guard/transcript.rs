//! Reads the turn's part of a transcript when it is first needed. The client writes that file late, so a
//! caller says how much it must see.

use std::cell::{Cell, OnceCell, RefCell};
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::Hook;
use crate::agent;
use crate::agent::transcript::Format;
use crate::agent::transcript::timeline::{self, Beginning};
use crate::model::{AgentId, Coverage, Outcome, Step, Subagent, Timeline};
use crate::support::sys::fs;

/// Without a record of where the turn began, it is looked for in this much of the end.
const TAIL: u64 = fs::MB;
/// So much of the earlier turns is read.
const EARLIER: u64 = 4 * fs::MB;
/// The client writes about 0.1 s late.
const LAG: Duration = Duration::from_millis(300);

#[derive(Debug, Default)]
pub struct Transcript<'a> {
    agent: AgentId,
    path: Option<&'a Path>,
    subagent: Option<&'a str>,
    /// Where the turn began, if that was recorded.
    offset: Option<u64>,
    /// The reply that the turn ends with.
    reply: Option<&'a str>,
    /// A client is known to be running, so even an empty transcript may only be late.
    has_client: bool,
    latest: RefCell<Option<Rc<Timeline>>>,
    earlier: OnceCell<Rc<Timeline>>,
    length: Cell<u64>,
    wait_until: OnceCell<Instant>,
}

impl<'a> Transcript<'a> {
    pub fn of_session(hook: &Hook<'a>, offset: Option<u64>, reply: Option<&'a str>) -> Self {
        let (agent, path) = (hook.request.agent, hook.request.transcript.as_deref());
        let has_client = hook.agent().client_process(hook.env).is_some();
        Self { agent, path, offset, reply, has_client, ..Self::default() }
    }

    pub fn of_subagent(hook: &Hook<'a>, subagent: &'a Subagent, reply: Option<&'a str>) -> Self {
        let path = subagent.transcript.as_deref();
        Self { path, subagent: Some(&subagent.id), ..Self::of_session(hook, Some(0), reply) }
    }

    /// What is there now.
    pub fn so_far(&self) -> Rc<Timeline> {
        self.latest.borrow_mut().get_or_insert_with(|| Rc::new(self.read().unwrap_or_default())).clone()
    }

    /// With every tool call. A model takes longer over its last reply than the client lags, so this waits
    /// only on signs that the client is behind.
    pub fn with_calls(&self, turn_began: Timestamp) -> Rc<Timeline> {
        let written = self.path.and_then(fs::modified).unwrap_or_default().max(turn_began);
        let is_fresh = Timestamp::now().duration_since(written).unsigned_abs() < LAG;
        let awaits_result =
            matches!(self.so_far().steps.last(), Some(Step::Did(call)) if call.outcome == Outcome::Awaited);
        if is_fresh || awaits_result { self.wait_for_reply() } else { self.so_far() }
    }

    /// With the whole turn, if the client delivers it soon.
    pub fn wait_for_reply(&self) -> Rc<Timeline> {
        let has_writer = self.path.is_some() && (!self.so_far().steps.is_empty() || self.has_client);
        let deadline = *self.wait_until.get_or_init(|| Instant::now() + LAG);
        while has_writer && !self.ends_with_reply(&self.so_far()) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
            if length(self.path) != self.length.get() {
                self.latest.take();
            }
        }
        self.so_far()
    }

    /// The turns before this one.
    pub fn earlier(&self) -> Rc<Timeline> {
        self.earlier.get_or_init(|| Rc::new(self.read_earlier().unwrap_or_default())).clone()
    }

    /// The whole turn is there, and nothing in it can have written.
    pub fn proves_read_only(&self) -> bool {
        self.so_far().writes().next().is_none() && self.wait_for_reply().proves_read_only()
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        Some(agent::of(self.agent).format(self.path?, self.subagent))
    }

    fn ends_with_reply(&self, timeline: &Timeline) -> bool {
        let Some(Step::Said(last)) = timeline.steps.last() else { return false };
        self.reply.is_none_or(|reply| reply.trim().ends_with(last.trim()))
    }

    fn read_earlier(&self) -> Option<Timeline> {
        let end = self.offset?.min(length(self.path));
        if end == 0 {
            return Some(Timeline::new(Vec::new(), Coverage::Whole));
        }
        let from = end.saturating_sub(EARLIER);
        let mut file = std::fs::File::open(self.path?).ok()?;
        file.seek(SeekFrom::Start(from)).ok()?;
        let input = BufReader::with_capacity(1 << 16, file.take(end - from));
        let mut timeline = timeline::read(&mut *self.format()?, input, Beginning::AtTheStart).ok()?;
        if from > 0 {
            timeline.coverage = Coverage::Partial;
        }
        Some(timeline)
    }

    fn read(&self) -> Option<Timeline> {
        let length = length(self.path);
        self.length.set(length);
        if length == 0 {
            return None;
        }
        let (from, beginning) = match self.offset {
            Some(offset) => (offset, Beginning::AtTheStart),
            None => (length.saturating_sub(TAIL), Beginning::AtTheLastPrompt),
        };
        let mut file = std::fs::File::open(self.path?).ok()?;
        file.seek(SeekFrom::Start(from)).ok()?;
        let mut timeline =
            timeline::read(&mut *self.format()?, BufReader::with_capacity(1 << 16, file), beginning).ok()?;
        if !self.ends_with_reply(&timeline) {
            timeline.coverage = Coverage::Partial;
        }
        Some(timeline)
    }
}

/// Where the next record will be written.
pub fn length(transcript: Option<&Path>) -> u64 {
    transcript
        .and_then(|path| path.metadata().ok())
        .filter(std::fs::Metadata::is_file)
        .map_or(0, |meta| meta.len())
}
