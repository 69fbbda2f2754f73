//! Runs one command once, and reads what it printed.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::launch::Launch;
use crate::config::Command;
use crate::guard::state::results::{End, RunResult, UNNAMED};
use crate::parse::output::{self, Failure, FailureKind, Report};
use crate::parse::shell;
use crate::support::git::RepoPath;
use crate::support::sys::fs;
use crate::support::sys::process::{Cancel, Job, Output};
use crate::support::{mask, store, text};

/// Of a longer output, the middle is lost.
const OUTPUT_LIMIT: u64 = 32 * fs::MB;
const REPORT_LIMIT: u64 = 64 * fs::MB;

/// Fails only if it is interrupted. The result has no tree yet.
pub fn make(launch: Launch, is_cancelled: &Cancel) -> Result<RunResult> {
    let folder = launch.command.folder(launch.root);
    let began = Timestamp::now();
    let job = Job::new(launch.process(), launch.timeout).merged().spool(OUTPUT_LIMIT);
    let mut output = match job.run_unless(is_cancelled) {
        Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error.into()),
        Err(_) if !folder.is_dir() => return Ok(unstarted(format!("{} is no folder", folder.display()))),
        Err(error) => return Ok(unstarted(error.to_string())),
        Ok(output) => output,
    };
    let mut report = read_output(&mut output)?;
    if let Some(junit) = launch.command.report.as_ref().and_then(|path| read_junit(&folder.join(path), began))
    {
        report.add_junit(junit);
    }
    report.make_relative_to(launch.root);
    let end = end(&output, &report, launch.command);
    // A log that can't be written is not mentioned.
    let log = launch.log.filter(|path| end != End::Passed && write_log(path, &mut output).is_ok());
    Ok(RunResult {
        files: launch.files.map(<[RepoPath]>::to_vec),
        took: output.took,
        log: log.map(Path::to_owned),
        ..result_of(end, report)
    })
}

fn unstarted(why: String) -> RunResult {
    result_of(End::CannotStart, Report { never_started: Some(why), ..Report::default() })
}

pub fn result_of(end: End, report: Report) -> RunResult {
    let Report { mut failures, tally, is_complete, fingerprint, last_lines, never_started, .. } = report;
    let unnamed = |what: &str| Failure::new(FailureKind::Test, &format!("{UNNAMED}{what}"), "");
    match end {
        End::Passed | End::Warned(_) => failures.clear(),
        End::TimedOut => failures.push(unnamed("timed out")),
        End::CannotStart => failures.push(unnamed("could not start")),
        End::Failed(_) if failures.is_empty() => failures.push(unnamed(&fingerprint)),
        End::Failed(_) => {
            // The runner counts more than it names, so a higher count is a new failure.
            let missing = tally.map_or(0, |tally| tally.failed.saturating_sub(failures.len()));
            failures.extend(std::iter::repeat_n(unnamed("counted"), missing.min(1_000)));
        }
    }
    let last_lines = match end {
        End::Passed => String::new(),
        End::CannotStart => never_started.unwrap_or(last_lines),
        _ => last_lines,
    };
    RunResult { at: Timestamp::now(), end, failures, tally, is_complete, last_lines, ..RunResult::default() }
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
        Some(0) if report.tally.is_some_and(|tally| tally.failed > 0) && has_pipe(command) => {
            End::Failed(Some(0))
        }
        Some(0) => End::Passed,
        Some(code) if command.warn_on.iter().any(|warning| i32::from(*warning) == code) => End::Warned(code),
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

/// `path` is a file, or a folder of them. One from an earlier run says nothing about this one.
fn read_junit(path: &Path, began: Timestamp) -> Option<Report> {
    let mut files = if path.is_dir() { fs::list(path) } else { vec![path.to_owned()] };
    // File times lag the clock by a moment.
    let since = began - Duration::from_millis(20);
    files.retain(|file| {
        (file == path || fs::has_extension(file, "xml"))
            && fs::modified(file).is_some_and(|time| time >= since)
    });
    // A run that crashed may have left half a report, and then its output says more.
    let read = |file: &PathBuf| output::read_junit(&fs::read(file, REPORT_LIMIT).ok()??).ok();
    let parts = files.iter().map(read).collect::<Option<Vec<_>>>()?;
    (!parts.is_empty()).then(|| Report::join(parts))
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
