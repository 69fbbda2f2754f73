//! Counts why the agent stops, from the client's transcripts. It needs no install.

mod advice;
mod figures;
mod files;
mod pieces;
mod session;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

pub use self::figures::{Figures, HookFigures};
pub use self::files::{of_all_projects, of_project, under};
use self::session::Event;

/// So many of the latest promises are kept, when they are asked for.
const QUOTES: usize = 20;

#[derive(Debug)]
pub struct Options {
    /// Both ends count.
    pub since: Option<Date>,
    pub until: Option<Date>,
    pub zone: TimeZone,
    pub installed_at: Option<Timestamp>,
    pub keep_promises: bool,
}

#[derive(Debug, Default)]
pub struct Audit {
    pub transcripts: usize,
    pub skipped_lines: usize,
    pub total: Figures,
    /// Before and after the install, if its time is known.
    pub split: Option<[Figures; 2]>,
    /// True stops and, of those, promises.
    pub days: BTreeMap<Date, (usize, usize)>,
    pub promises: Vec<(Timestamp, String)>,
}

/// `progress` gets the size of each piece that has been read.
pub fn run(files: &[PathBuf], options: &Options, progress: impl Fn(u64)) -> Result<Audit> {
    let mut audit = Audit {
        transcripts: files.len(),
        split: options.installed_at.map(|_| Default::default()),
        ..Audit::default()
    };
    // A forked session starts with a copy of its parent's records.
    let (mut in_earlier_files, mut in_last_file) = (HashSet::new(), Vec::new());
    pieces::read(files, pieces::PIECE_SIZE, |piece| {
        if piece.range.start == 0 {
            in_earlier_files.extend(in_last_file.drain(..));
        }
        for event in
            piece.events.into_iter().filter(|it| !it.id.is_some_and(|id| in_earlier_files.contains(&id)))
        {
            in_last_file.extend(event.id);
            audit.add(event, options);
        }
        audit.skipped_lines += piece.skipped_lines;
        progress(piece.range.end - piece.range.start);
    })?;
    audit.promises.sort();
    audit.promises.drain(..audit.promises.len().saturating_sub(QUOTES));
    Ok(audit)
}

impl Audit {
    fn add(&mut self, event: Event, options: &Options) {
        let day = event.at.map(|at| options.zone.to_datetime(at).date());
        let is_in_range = options.since.is_none_or(|start| day.is_some_and(|day| day >= start))
            && options.until.is_none_or(|end| day.is_some_and(|day| day <= end));
        if !is_in_range {
            return;
        }
        self.total.add(&event);
        if let Some(((split, installed), at)) = self.split.as_mut().zip(options.installed_at).zip(event.at) {
            split[usize::from(at >= installed)].add(&event);
        }
        let session::Kind::TrueStop { promise, .. } = event.kind else { return };
        if let Some(day) = day {
            let (stops, promises) = self.days.entry(day).or_default();
            *stops += 1;
            *promises += usize::from(promise.is_some());
        }
        self.promises
            .extend(promise.filter(|_| options.keep_promises).map(|it| (event.at.unwrap_or_default(), it)));
        if self.promises.len() > 4 * QUOTES {
            self.promises.sort();
            self.promises.drain(..2 * QUOTES);
        }
    }
}
