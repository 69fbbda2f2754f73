//! The store of results: how each command ended on each state of a work tree's content.
//!
//! Our own runs, the trial at `init`, `stopguard check` and the agent's runs all go into it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::config::Command;
use crate::parse::output::{Failure, Tally};
use crate::support::git::{Project, RepoPath};
use crate::support::store;
use crate::support::sys::{Env, fs};

const COMMANDS_KEPT: usize = 128;
const RESULTS_KEPT: usize = 32;
/// A command's older results go once they hold so many failures together.
const FAILURES_KEPT: usize = 2_000;
/// Of the latest result's failures, so many keep the lines that say why.
const QUOTES_KEPT: usize = 50;
const FLAKY_KEPT: usize = 200;
/// A failure that has no name is known by this, and by something that tells it from another.
pub const UNNAMED: &str = "(unnamed) ";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum End {
    #[default]
    Passed,
    /// Without a code, a signal killed it.
    Failed(Option<i32>),
    /// Its exit code is one of the command's `warn_on`.
    Warned(i32),
    TimedOut,
    /// It never got as far as a test.
    CannotStart,
}

/// Where a stop got a result from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    #[default]
    Run,
    Agent,
    Remembered,
}

/// One run of one command.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    /// When it ended.
    pub at: Timestamp,
    /// The content that it ran on. `None` outside git, and when files changed while it ran.
    pub tree: Option<String>,
    /// What `{files}` stood for. `None` for a run over everything.
    pub files: Option<Vec<RepoPath>>,
    pub end: End,
    /// It is empty only if the command passed or warned.
    pub failures: Vec<Failure>,
    pub tally: Option<Tally>,
    /// Nothing shows that it stopped before it had tried everything.
    pub is_complete: bool,
    pub took: Duration,
    pub source: Source,
    /// The end of its output, or the line that says why it could not start.
    pub last_lines: String,
    /// The file with the whole output.
    pub log: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Results {
    /// By each command's key.
    commands: BTreeMap<String, Past>,
    /// For each list of `paths`, the keys of the commits that were seen last.
    pub commit_keys: BTreeMap<String, Vec<(Option<String>, u128)>>,
    /// When commands last ran here.
    pub ran: Option<(Timestamp, Timestamp)>,
    /// Untracked files that they wrote.
    pub leftovers: BTreeSet<RepoPath>,
    /// Files that git ignores, and that an agent has edited. They count as content from then on.
    pub watched: BTreeSet<RepoPath>,
}

/// All that is known of one command.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Past {
    /// Oldest first.
    pub results: Vec<RunResult>,
    /// The failures that have both failed and passed on one tree.
    pub flaky: BTreeSet<String>,
    /// How long our last run took, or had taken when we ended it.
    pub took: Duration,
    /// The tree on which the exceptions in its `paths` were last examined.
    pub exceptions_examined_on: Option<String>,
    /// Those that no longer held then.
    pub outgrown: Vec<String>,
}

impl RunResult {
    pub fn passed(&self) -> bool {
        self.end == End::Passed
    }

    pub fn count_of(&self, name: &str) -> usize {
        self.failures.iter().filter(|failure| failure.name == name).count()
    }

    /// Whether it was given the file that a failure is in, or else all the files of the run that had it.
    pub fn covers(&self, failure: &Failure, run: &Self) -> bool {
        let Some(given) = &self.files else { return true };
        match (&failure.file, &run.files) {
            (Some(file), _) => given.iter().any(|path| path.is_named_by(file)),
            (None, Some(files)) => files.iter().all(|file| given.contains(file)),
            (None, None) => false,
        }
    }

    /// Whether it shows that a failure of another run was not there.
    pub fn clears(&self, failure: &Failure, run: &Self) -> bool {
        let names_all = self.is_complete && self.failures.iter().all(|failure| is_named(&failure.name));
        // A linter that fails in `lint && test` keeps the tests from running.
        let got_as_far = self.tally.is_some() || run.tally.is_none();
        let has_tried_it = match self.end {
            End::Passed | End::Warned(_) => true,
            End::Failed(_) => names_all && got_as_far,
            End::TimedOut | End::CannotStart => false,
        };
        has_tried_it && self.covers(failure, run) && self.count_of(&failure.name) == 0
    }
}

pub fn is_named(failure: &str) -> bool {
    !failure.starts_with(UNNAMED)
}

impl Past {
    /// The results on one tree, oldest first.
    pub fn on<'a>(&'a self, tree: Option<&'a str>) -> impl DoubleEndedIterator<Item = &'a RunResult> {
        self.results.iter().filter(move |result| tree.is_some() && result.tree.as_deref() == tree)
    }

    /// Whether it has ever got as far as a test in this work tree.
    pub fn has_worked(&self) -> bool {
        self.results.iter().any(|result| !matches!(result.end, End::CannotStart | End::TimedOut))
    }

    pub fn add(&mut self, mut result: RunResult) {
        if self.results.iter().any(|known| known.at == result.at) {
            return;
        }
        let mut flaky = Vec::new();
        for other in self.on(result.tree.as_deref()) {
            flaky.extend(only_in(other, &result).chain(only_in(&result, other)));
        }
        self.flaky.extend(flaky.into_iter().take(FLAKY_KEPT.saturating_sub(self.flaky.len())));
        if result.source == Source::Run {
            self.took = result.took;
        }
        result.failures.iter_mut().skip(QUOTES_KEPT).for_each(|failure| failure.quote.clear());
        self.results.insert(self.results.partition_point(|known| known.at < result.at), result);
        self.forget_the_oldest();
    }

    fn forget_the_oldest(&mut self) {
        let failures =
            |results: &[RunResult]| results.iter().map(|result| result.failures.len()).sum::<usize>();
        while self.results.len() > RESULTS_KEPT
            || (self.results.len() > 4 && failures(&self.results) > FAILURES_KEPT)
        {
            self.results.remove(0);
        }
        for older in self.results.iter_mut().rev().skip(2) {
            older.last_lines.clear();
            older.failures.iter_mut().for_each(|failure| failure.quote.clear());
        }
    }
}

/// The named failures of one run that another shows to have passed.
fn only_in<'a>(run: &'a RunResult, other: &'a RunResult) -> impl Iterator<Item = String> {
    let passed = run.failures.iter().filter(|failure| is_named(&failure.name) && other.clears(failure, run));
    passed.take(FLAKY_KEPT).map(|failure| failure.name.clone())
}

impl Results {
    pub fn load(env: &Env, project: &Project) -> Self {
        fs::read_json(&file(env, project)).unwrap_or_default()
    }

    /// Reads the store, and saves what `change` does to it. A result that can't be saved only costs another run.
    pub fn update<T>(env: &Env, project: &Project, change: impl FnOnce(&mut Self) -> T) -> T {
        let file = file(env, project);
        let _lock = store::lock(&file.with_extension("lock"), Duration::from_secs(2));
        let before = Self::load(env, project);
        let mut results = before.clone();
        let value = change(&mut results);
        if results != before {
            results.forget_unused_commands();
            let _ = store::save(&file, &results);
        }
        value
    }

    pub fn past_mut(&mut self, command: &Command) -> &mut Past {
        self.commands.entry(command.key()).or_default()
    }

    fn forget_unused_commands(&mut self) {
        while self.commands.len() > COMMANDS_KEPT {
            let last_used = |(_, past): &(&String, &Past)| past.results.last().map(|result| result.at);
            let oldest = self.commands.iter().min_by_key(last_used).map(|(key, _)| key.clone());
            self.commands.remove(&oldest.unwrap_or_default());
        }
        if self.commit_keys.len() > 2 * COMMANDS_KEPT {
            self.commit_keys.clear();
        }
    }
}

fn file(env: &Env, project: &Project) -> PathBuf {
    store::tree_dir(env, project).join("results.json")
}
