//! Counts why the agent stops, from the client's transcripts. It needs no install.

mod advice;
mod event;
mod figures;
mod files;
mod pieces;
mod replay;
mod session;
mod turns;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use self::event::{Event, Kind};
pub use self::figures::{Figures, HookFigures};
pub use self::files::{started_in, under};
use self::replay::Replay;
use crate::guard::checks::{CheckId, Finding};

/// How many of the latest promises, and of the latest stops with a finding, are kept.
const QUOTES: usize = 20;

#[derive(Debug, Default)]
pub struct Options {
    /// Both days are included.
    pub since: Option<Date>,
    pub until: Option<Date>,
    pub installed_at: Option<Timestamp>,
}

#[derive(Debug, Default)]
pub struct Audit {
    pub options: Options,
    pub transcripts: usize,
    pub skipped_lines: usize,
    pub total: Figures,
    /// These two stay empty unless the time of the install is known.
    pub before_install: Figures,
    pub after_install: Figures,
    /// True stops and, of those, promises.
    pub days: BTreeMap<Date, (usize, usize)>,
    pub promises: Vec<(Timestamp, String)>,
    /// How many replayed stops would have been sent back.
    pub sent_back: usize,
    /// How many have a finding with each heading. A heading never quotes a message.
    pub by_rule: BTreeMap<(CheckId, String), usize>,
    pub flagged: Vec<Flagged>,
}

/// A replayed stop at which the guard would have said something.
#[derive(Debug)]
pub struct Flagged {
    pub at: Option<Timestamp>,
    /// The transcript's name, which `claude --resume` takes.
    pub session: String,
    pub findings: Vec<Finding>,
}

pub fn run(files: &[PathBuf], options: Options) -> Result<Audit> {
    let mut audit = Audit { transcripts: files.len(), options, ..Audit::default() };
    // A forked session starts with a copy of its parent's records.
    let (mut in_earlier_files, mut in_last_file) = (HashSet::new(), Vec::new());
    let mut replay = Replay::new();
    pieces::read(files, pieces::PIECE_SIZE, |piece| {
        if piece.range.start == 0 {
            in_earlier_files.extend(in_last_file.drain(..));
            replay = Replay::new();
        }
        for event in piece.events {
            // A reply that ended a turn in the parent may first be answered, and so be a true stop, in the fork.
            let id = event.mark.id.map(|id| (id, std::mem::discriminant(&event.kind)));
            let is_copy = id.is_some_and(|id| in_earlier_files.contains(&id));
            let counts = !is_copy && audit.options.covers(event.mark.at);
            in_last_file.extend(id);
            if let Kind::Turn(turn) = event.kind {
                // A turn that doesn't count is still the history of later ones.
                let turn = replay::Turn { stop: if counts { turn.stop } else { None }, ..*turn };
                if let Some(findings) = replay.judge(turn)? {
                    audit.add_replayed(event.mark.at, piece.file, findings);
                }
            } else if counts {
                audit.add(event);
            }
        }
        audit.skipped_lines += piece.skipped_lines;
        Ok(())
    })?;
    Ok(audit)
}

impl Options {
    fn covers(&self, at: Option<Timestamp>) -> bool {
        let day = at.map(local_day);
        self.since.is_none_or(|start| day.is_some_and(|day| day >= start))
            && self.until.is_none_or(|end| day.is_some_and(|day| day <= end))
    }
}

impl Audit {
    /// How many times as long scripted runs take now, if that is twice or more.
    pub fn slowdown(&self) -> Option<f64> {
        self.total.slowdown(self.options.installed_at)
    }

    /// The total, and the side of the install that the time is on.
    fn figures_at(&mut self, at: Option<Timestamp>) -> impl Iterator<Item = &mut Figures> {
        let side = match at.zip(self.options.installed_at) {
            Some((at, installed)) if at < installed => Some(&mut self.before_install),
            Some(_) => Some(&mut self.after_install),
            None => None,
        };
        side.into_iter().chain([&mut self.total])
    }

    fn add(&mut self, event: Event) {
        self.figures_at(event.mark.at).for_each(|figures| figures.add(&event));
        let Kind::TrueStop { promise, .. } = event.kind else { return };
        if let Some(day) = event.mark.at.map(local_day) {
            let (stops, promises) = self.days.entry(day).or_default();
            *stops += 1;
            *promises += usize::from(promise.is_some());
        }
        self.promises.extend(promise.map(|sentence| (event.mark.at.unwrap_or_default(), sentence)));
        keep_latest(&mut self.promises, |promise| promise.0);
    }

    fn add_replayed(&mut self, at: Option<Timestamp>, file: &Path, findings: Vec<Finding>) {
        self.figures_at(at).for_each(|figures| figures.add_replayed(&findings));
        if findings.is_empty() {
            return;
        }
        self.sent_back += usize::from(findings.iter().any(Finding::blocks));
        let rules: BTreeSet<_> =
            findings.iter().map(|finding| (finding.check, finding.heading.clone())).collect();
        for rule in rules {
            *self.by_rule.entry(rule).or_default() += 1;
        }
        // Copilot CLI names the folder after the session.
        let named = if file.ends_with("events.jsonl") { file.parent().unwrap_or(file) } else { file };
        let session = named.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.flagged.push(Flagged { at, session, findings });
        keep_latest(&mut self.flagged, |stop| stop.at);
    }
}

fn local_day(at: Timestamp) -> Date {
    TimeZone::system().to_datetime(at).date()
}

fn keep_latest<T, Time: Ord>(items: &mut Vec<T>, time: impl Fn(&T) -> Time) {
    items.sort_by_key(time);
    items.drain(..items.len().saturating_sub(QUOTES));
}
