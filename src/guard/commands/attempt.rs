//! Runs one command once, and reads what it printed.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::launch::Launch;
use crate::config::Command;
use crate::guard::state::results::{End, LastRun};
use crate::parse::output::{self, Failure, FailureKind, Report};
use crate::parse::shell;
use crate::support::sys::fs;
use crate::support::sys::process::{Job, Output};
use crate::support::{mask, store, text};

/// Of a longer output, the middle is lost.
const OUTPUT_LIMIT: u64 = 32 * fs::MB;
const REPORT_LIMIT: u64 = 64 * fs::MB;
/// A failure that has no name is known by this and something that tells it from another.
const UNNAMED: &str = "(unnamed) ";

#[derive(Debug)]
pub struct Attempt {
    pub end: End,
    pub report: Report,
    /// What failed, as it is compared with other runs. It is never empty unless the command passed.
    pub failures: Vec<String>,
    /// `None` for a result from memory.
    pub took: Option<Duration>,
    /// The hook's own time ran out before the command's did.
    pub was_cut_short: bool,
    /// The whole output of a run that did not pass.
    pub log: Option<PathBuf>,
}

impl Attempt {
    pub fn remembered(last: LastRun) -> Self {
        let named = last.failures.iter().filter(|name| is_named(name));
        let failures = named.map(|name| Failure::new(FailureKind::Test, name, "")).collect();
        let report = Report { failures, tally: last.tally, is_complete: true, ..Report::default() };
        Self { end: last.end, report, failures: last.failures, took: None, was_cut_short: false, log: None }
    }

    pub fn make(launch: Launch) -> Result<Self> {
        let folder = launch.command.folder(launch.root);
        let began = Timestamp::now();
        let job = Job::new(launch.process(), launch.timeout).merged().spool(OUTPUT_LIMIT);
        let mut output = match job.run() {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error.into()),
            Err(_) if !folder.is_dir() => {
                return Ok(Self::unstarted(format!("{} is no folder", folder.display())));
            }
            Err(error) => return Ok(Self::unstarted(error.to_string())),
            Ok(output) => output,
        };
        let mut report = read_output(&mut output)?;
        if let Some(path) = &launch.command.report {
            read_junit(&folder.join(path), began, &mut report)?;
        }
        report.make_relative_to(launch.root);
        let end = end(&output, &report, launch.command);
        // A log that can't be written is not mentioned.
        let log = launch.log.filter(|path| end != End::Passed && write_log(path, &mut output).is_ok());
        Ok(Self {
            end,
            failures: failures(end, &report),
            report,
            took: Some(output.took),
            was_cut_short: end == End::TimedOut && launch.timeout < launch.command.timeout.get(),
            log: log.map(Path::to_owned),
        })
    }

    fn unstarted(why: String) -> Self {
        let report = Report { never_started: Some(why), ..Report::default() };
        let (end, took) = (End::CannotStart, Some(Duration::ZERO));
        Self { end, failures: failures(end, &report), report, took, was_cut_short: false, log: None }
    }
}

pub fn is_named(failure: &str) -> bool {
    !failure.starts_with(UNNAMED)
}

fn read_output(output: &mut Output) -> io::Result<Report> {
    let mut counted = io::Read::take(output.whole_stdout()?, u64::MAX);
    let mut report = output::read(BufReader::new(&mut counted))?;
    // The lost middle may have named a failure.
    report.is_complete &= u64::MAX - counted.limit() < OUTPUT_LIMIT;
    Ok(report)
}

fn end(output: &Output, report: &Report, command: &Command) -> End {
    match output.code() {
        _ if output.status.is_none() => End::TimedOut,
        Some(0) if report.tally.is_some_and(|it| it.failed > 0) && has_pipe(command) => End::Failed(Some(0)),
        Some(0) => End::Passed,
        Some(code) if command.warn_on.iter().any(|it| i32::from(*it) == code) => End::Failed(Some(code)),
        _ if report.never_started.is_some() => End::CannotStart,
        // The shell's codes for "not executable" and "not found".
        Some(126 | 127) if report.failures.is_empty() => End::CannotStart,
        code => End::Failed(code),
    }
}

/// The exit code of `pytest | tail` is that of `tail`.
fn has_pipe(command: &Command) -> bool {
    shell::split(&command.run).last().is_some_and(|last| last.join == shell::Join::Pipe)
}

fn failures(end: End, report: &Report) -> Vec<String> {
    let mut names: Vec<_> = report.failures.iter().map(|failure| failure.name.clone()).collect();
    match end {
        End::Passed => names.clear(),
        End::TimedOut => names.push(format!("{UNNAMED}timed out")),
        End::CannotStart => names.push(format!("{UNNAMED}could not start")),
        End::Failed(_) if names.is_empty() => names.push(format!("{UNNAMED}{}", report.fingerprint)),
        End::Failed(_) => {
            // The runner counts more than it names, so a higher count is a new failure.
            let unnamed = report.tally.map_or(0, |tally| tally.failed.saturating_sub(names.len()));
            names.extend(std::iter::repeat_n(format!("{UNNAMED}counted"), unnamed.min(1_000)));
        }
    }
    names
}

/// `path` is a file, or a folder of them. One from an earlier run says nothing about this one.
fn read_junit(path: &Path, began: Timestamp, report: &mut Report) -> Result<()> {
    let mut files = if path.is_dir() { fs::list(path) } else { vec![path.to_owned()] };
    // File times lag the clock by a moment.
    let since = began - Duration::from_millis(20);
    files.retain(|file| {
        (file == path || fs::has_extension(file, "xml")) && fs::modified(file).is_some_and(|it| it >= since)
    });
    let mut parts = Vec::new();
    for file in files {
        match fs::read(&file, REPORT_LIMIT)?.map(|bytes| output::read_junit(&bytes)) {
            Some(Ok(part)) => parts.push(part),
            // A run that crashed may have left half a report, and then its output says more.
            _ => return Ok(()),
        }
    }
    if parts.is_empty() {
        return Ok(());
    }
    report.tally = parts.iter().filter_map(|part| part.tally).reduce(|a, b| a + b);
    if parts.iter().any(|part| !part.failures.is_empty()) {
        report.is_complete = parts.iter().all(|part| part.is_complete);
        report.failures = parts.into_iter().flat_map(|part| part.failures).collect();
    }
    Ok(())
}

fn write_log(path: &Path, output: &mut Output) -> Result<()> {
    store::write_with(path, |file| {
        let (mut log, mut lines, mut line) =
            (io::BufWriter::new(file), BufReader::new(output.whole_stdout()?), Vec::new());
        while io::Read::take(&mut lines, fs::MB).read_until(b'\n', &mut line)? > 0 {
            // Many lines at once, since a private key spans them.
            if line.len() < 1 << 16 && !io::BufRead::fill_buf(&mut lines)?.is_empty() {
                continue;
            }
            log.write_all(mask::output(&text::plain(&String::from_utf8_lossy(&line))).as_bytes())?;
            line.clear();
        }
        log.flush()
    })
}
