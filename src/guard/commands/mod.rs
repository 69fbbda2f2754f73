//! Runs the project's commands on a work tree, unless a remembered result says how they would end.

mod attempt;
mod launch;
pub mod leftovers;
mod moves;
mod powershell;
mod run;
mod touched;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
pub use attempt::{Attempt, is_named};
use jiff::Timestamp;
use launch::Launch;
pub use run::Run;
pub use touched::Touched;

use crate::config::Command;
use crate::config::files_placeholder::FILES;
use crate::guard::state::results::{Baseline, End, LastRun, Results};
use crate::support::git::{Project, RepoPath};
use crate::support::sys::Env;
use crate::support::{store, text};

/// Switches the guard off. A command gets it, so that an agent which it starts is not guarded in turn.
pub const DISABLE_VAR: &str = "STOPGUARD_DISABLE";

/// One work tree, and what is asked of it.
pub struct Gate<'a> {
    pub env: &'a Env,
    pub project: &'a Project,
    pub commands: &'a [Command],
    pub touched: &'a Touched,
    /// Names for the tree's content. With none, nothing is taken from memory.
    pub keys: Vec<String>,
    pub baseline: Option<&'a Baseline>,
    pub reuse: Reuse,
    /// The session, which has an environment and a folder for logs.
    pub session: Option<Session<'a>>,
    pub deadline: Instant,
    /// No file that the agent wrote is newer than this.
    pub began: Timestamp,
}

#[derive(Debug, Clone)]
pub struct Session<'a> {
    pub id: &'a str,
    /// Shell scripts that export its variables.
    pub scripts: Vec<PathBuf>,
}

/// Which remembered results of the same tree spare a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    /// Every command runs, whatever has changed.
    Nothing,
    Passes,
    PassesAndFailures,
}

impl Gate<'_> {
    /// The commands that are due, each with how it ended.
    pub fn run_due(&self) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        for command in self.commands {
            let is_due = self.reuse == Reuse::Nothing || self.touched.matches(&command.paths);
            let files = self.files_for(command);
            if is_due && files.as_ref().is_none_or(|files| !files.is_empty()) {
                runs.push(self.run(command, &files.unwrap_or_default())?);
            }
        }
        Ok(runs)
    }

    fn run(&self, command: &Command, files: &[OsString]) -> Result<Run> {
        let key = run::key(command);
        // Over other files, the same command on the same tree may end otherwise.
        let salted = |tree: &String| {
            if files.is_empty() { tree.clone() } else { text::digest(format!("{tree} {files:?}")) }
        };
        let trees: Vec<_> = self.keys.iter().map(salted).collect();
        let results = Results::load(self.env, self.project);
        let has_worked = results.has_worked(&key);
        let remembered = results.on(&key, &trees).filter(|last| match self.reuse {
            Reuse::Nothing => false,
            Reuse::Passes => last.end == End::Passed,
            Reuse::PassesAndFailures => true,
        });
        let attempt = match remembered {
            Some(last) => Attempt::remembered(last),
            None => Attempt::make(Launch {
                root: &self.project.root,
                command,
                files,
                scripts: self.session.as_ref().map(|session| session.scripts.as_slice()).unwrap_or_default(),
                timeout: command.timeout.get().min(self.deadline.saturating_duration_since(Instant::now())),
                log: self.session.as_ref().map(|session| self.log_file(session.id, command)).as_deref(),
            })?,
        };
        let mut before = self.baseline.and_then(|baseline| baseline.get(&key)).cloned();
        if let Some(before) = &mut before {
            moves::follow(&mut before.failures, &attempt.failures, &command.folder(&self.project.root));
        }
        let run = Run { before, has_worked, ..Run::new(command, attempt) };
        remember(self.env, self.project, &run, files, &trees, self.began);
        Ok(run)
    }

    /// What `{files}` stands for, from the command's folder. `None` for a command without it.
    fn files_for(&self, command: &Command) -> Option<Vec<OsString>> {
        if !command.run.contains(FILES) {
            return None;
        }
        let Touched::Files(paths) = self.touched else { return Some(vec![".".into()]) };
        let cwd = command.cwd.as_deref().unwrap_or_default().trim_start_matches("./");
        let cwd = Path::new(if cwd == "." { "" } else { cwd });
        let wanted =
            paths.iter().filter(|path| command.paths.is_empty() || command.paths.matches(path.as_str()));
        let below = |path: &RepoPath| {
            let whole = path.under(&self.project.root);
            let relative =
                whole.strip_prefix(self.project.root.join(cwd)).ok().filter(|_| whole.is_file())?;
            // A name must not be taken for an option, or for a file of options.
            let mut name = OsString::from(if relative.to_string_lossy().starts_with(['-', '@', '+']) {
                "./"
            } else {
                ""
            });
            name.push(relative);
            Some(name)
        };
        Some(wanted.filter_map(below).collect())
    }

    fn log_file(&self, session: &str, command: &Command) -> PathBuf {
        let tree = &store::path_name(&self.project.root)[..8];
        store::session_dir(self.env, session).join(format!("{}-{tree}.log", store::safe_name(&command.name)))
    }
}

/// Each command's result on a tree with one of these names, or else its last if that is a pass from `since` on.
pub fn recall<'a>(
    env: &Env,
    project: &Project,
    commands: impl Iterator<Item = &'a Command>,
    trees: &[String],
    since: Option<Timestamp>,
) -> Vec<Run> {
    let results = Results::load(env, project);
    let is_recent_pass =
        |last: &&LastRun| last.end == End::Passed && since.is_some_and(|since| last.at >= since);
    let recall = |command: &Command| {
        let key = run::key(command);
        let last = results.on(&key, trees).or_else(|| results.last(&key).filter(is_recent_pass).cloned())?;
        Some(Run { has_worked: true, ..Run::new(command, Attempt::remembered(last)) })
    };
    commands.filter_map(recall).collect()
}

/// Runs one command over the whole work tree, and remembers nothing yet.
pub fn try_out(project: &Project, command: &Command, timeout: Duration) -> Result<Run> {
    let files = Vec::from_iter(command.run.contains(FILES).then(|| ".".into()));
    let launch = Launch { root: &project.root, command, files: &files, scripts: &[], timeout, log: None };
    Ok(Run::new(command, Attempt::make(launch)?))
}

/// Keeps a run as the command's last result. One that isn't saved only costs another run.
pub fn remember(
    env: &Env,
    project: &Project,
    run: &Run,
    files: &[OsString],
    trees: &[String],
    began: Timestamp,
) {
    // Other sessions may have saved theirs while this one ran.
    let mut results = Results::load(env, project);
    if run.attempt.took.is_some() {
        results.ran = Some((began, Timestamp::now()));
    }
    if run.only_warns() {
        // It has failed at nothing, so no later failure is an old one.
        let last = LastRun {
            at: Timestamp::now(),
            end: run.attempt.end,
            failures: Vec::new(),
            tally: None,
            is_current: false,
        };
        results.note(&run.key, last, &[]);
    } else if run.passed() || run.is_red() {
        let Attempt { end, failures, report, .. } = &run.attempt;
        let has_seen_all = files.iter().all(|file| file == ".");
        let was_not_looked_for = |name: &&String| match end {
            End::TimedOut | End::CannotStart => !failures.contains(name),
            _ => {
                !has_seen_all
                    && !failures.contains(name)
                    && !files.iter().any(|file| name.contains(&*file.to_string_lossy()))
            }
        };
        // What this run could not have seen is still as it was.
        let earlier = results.last(&run.key).into_iter().flat_map(|last| &last.failures);
        let failures = failures.iter().chain(earlier.filter(was_not_looked_for)).cloned().collect();
        results.note(
            &run.key,
            LastRun { at: Timestamp::now(), end: *end, failures, tally: report.tally, is_current: false },
            trees,
        );
    }
    results.save(env, project);
}
