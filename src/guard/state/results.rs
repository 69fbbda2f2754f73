//! How the commands last ended in a work tree, and on which states of it they have passed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::parse::output::Tally;
use crate::support::git::{Project, RepoPath};
use crate::support::store;
use crate::support::sys::{Env, fs};

const COMMANDS_KEPT: usize = 64;
const TREES_KEPT: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum End {
    Passed,
    /// Without a code, a signal killed it.
    Failed(Option<i32>),
    TimedOut,
    /// It never got as far as a test.
    CannotStart,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LastRun {
    pub at: Timestamp,
    pub end: End,
    /// By name. One that occurs twice stands twice.
    pub failures: Vec<String>,
    pub tally: Option<Tally>,
    /// In a baseline: it ran on just the tree that the turn began with, so nobody has changed the code since.
    #[serde(default)]
    pub is_current: bool,
}

/// Each command's last run before some moment, by the command's key.
pub type Baseline = BTreeMap<String, LastRun>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Results {
    commands: BTreeMap<String, History>,
    /// When commands last ran here.
    pub ran: Option<(Timestamp, Timestamp)>,
    /// Untracked files that they wrote.
    pub leftovers: BTreeSet<RepoPath>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct History {
    last: LastRun,
    /// Names for the tree that `last` ran on.
    last_on: Vec<String>,
    /// The trees that it passed on, newest last.
    passes: Vec<(String, Option<Tally>)>,
    /// The tree from before the work that made it fail, and what was known of it then.
    #[serde(default)]
    way_back: Option<(String, Option<LastRun>)>,
}

impl Results {
    pub fn load(env: &Env, project: &Project) -> Self {
        fs::read_json(&file(env, project)).unwrap_or_default()
    }

    /// Results that aren't saved only cost another run.
    pub fn save(&self, env: &Env, project: &Project) {
        let _ = store::save(&file(env, project), self);
    }

    /// Only a command that got as far as a test has a result.
    pub fn has_worked(&self, command: &str) -> bool {
        self.commands.contains_key(command)
    }

    pub fn last(&self, command: &str) -> Option<&LastRun> {
        Some(&self.commands.get(command)?.last)
    }

    /// How the command ended on a tree with one of these names.
    pub fn on(&self, command: &str, trees: &[String]) -> Option<LastRun> {
        let history = self.commands.get(command)?;
        if trees.iter().any(|tree| history.last_on.contains(tree)) {
            return Some(LastRun { is_current: true, ..history.last.clone() });
        }
        let (_, tally) = history.passes.iter().find(|(tree, _)| trees.contains(tree))?;
        Some(LastRun {
            at: history.last.at,
            end: End::Passed,
            failures: Vec::new(),
            tally: *tally,
            is_current: true,
        })
    }

    /// Each command's result on this tree if it has one, and otherwise its last.
    pub fn baseline(&self, tree: Option<&str>) -> Baseline {
        let trees = Vec::from_iter(tree.map(str::to_owned));
        let result = |(key, history): (&String, &History)| {
            let otherwise = || match &history.way_back {
                Some((start, before)) if trees.contains(start) => before.clone(),
                _ => Some(history.last.clone()),
            };
            Some((key.clone(), self.on(key, &trees).or_else(otherwise)?))
        };
        self.commands.iter().filter_map(result).collect()
    }

    pub fn baseline_before(&self, time: Timestamp) -> Baseline {
        let mut baseline = self.baseline(None);
        baseline.retain(|_, last| last.at < time);
        baseline
    }

    pub fn note(&mut self, command: &str, last: LastRun, trees: &[String]) {
        let (mut passes, way_back) =
            self.commands.remove(command).map(|it| (it.passes, it.way_back)).unwrap_or_default();
        passes.retain(|(tree, _)| !trees.contains(tree));
        if last.end == End::Passed {
            passes.extend(trees.iter().map(|tree| (tree.clone(), last.tally)));
            passes.drain(..passes.len().saturating_sub(TREES_KEPT));
        }
        let oldest =
            self.commands.iter().min_by_key(|(_, history)| history.last.at).map(|(key, _)| key.clone());
        if let Some(oldest) = oldest
            && self.commands.len() >= COMMANDS_KEPT
        {
            self.commands.remove(&oldest);
        }
        self.commands.insert(command.to_owned(), History { last, last_on: trees.to_vec(), passes, way_back });
    }

    /// A user may throw failing work away. Its failures are no old ones on the tree that they go back to.
    pub fn note_way_back(&mut self, command: &str, tree: String, known: Option<LastRun>) {
        if let Some(history) = self.commands.get_mut(command) {
            history.way_back = Some((tree, known));
        }
    }

    /// What ran on the tree named `old` holds for `new` as well.
    pub fn rename_tree(&mut self, old: &str, new: &[String]) {
        for history in self.commands.values_mut().filter(|history| history.last_on.iter().any(|it| it == old))
        {
            history.last_on.extend_from_slice(new);
        }
    }
}

fn file(env: &Env, project: &Project) -> PathBuf {
    store::tree_dir(env, project).join("runs.json")
}
