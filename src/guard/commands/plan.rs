//! Looks up what is known of each command in a work tree, and so which ones have to run.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;

use super::agent_runs::{self, RanOn};
use super::batch::{QUICK, Retry, Task};
use super::blame::Known;
use super::history::History;
use super::{Due, Run, Touched};
use crate::config::{Command, Globs, Mode};
use crate::guard::state::results::{Results, RunResult, Source};
use crate::guard::worktree::changes::Changes;
use crate::guard::worktree::snapshot::{Content, Snapshot};
use crate::guard::worktree::tree_key::TreeKeys;
use crate::parse::command::Purpose;
use crate::parse::path::{FileKind, Language};
use crate::support::git::{Git, RepoPath};

/// The work that a stop judges in one work tree: this turn's, and that of earlier turns which got no verdict.
pub struct Work<'a> {
    pub root: &'a Path,
    /// `None` outside git, and when git failed.
    pub diff: Option<(Git<'a>, &'a Changes)>,
    /// The tree at the start of each of those turns, oldest first.
    pub starts: Vec<&'a Snapshot>,
    /// When the first of them began.
    pub began: Timestamp,
    /// The files that someone else has changed since then.
    pub changed_by_others: &'a BTreeSet<RepoPath>,
    pub history: &'a History,
    /// A failure that was seen on this tree before this time has to be seen again.
    pub failures_expire: Timestamp,
}

/// One command, before it runs.
pub struct Planned {
    pub due: Due,
    task: Task,
    known: Known,
    /// A result on this tree that spares the run.
    reused: Option<RunResult>,
    changed_by_others: Vec<String>,
    has_worked: bool,
    began: Timestamp,
}

pub struct Planner<'a> {
    work: &'a Work<'a>,
    keys: Option<TreeKeys<'a>>,
    /// The `paths` of the builds among the commands so far, whose output the later ones may read.
    builds: Vec<Globs>,
}

impl<'a> Planner<'a> {
    pub fn new(work: &'a Work<'a>) -> Self {
        Self { work, keys: work.diff.map(|(git, _)| TreeKeys::new(git)), builds: Vec::new() }
    }

    pub fn key_now(&mut self, command: &Command, store: &mut Results) -> Option<String> {
        let (_, changes) = self.work.diff?;
        self.key_of(&changes.now, command, store)
    }

    pub fn key_of(&mut self, snapshot: &Snapshot, command: &Command, store: &mut Results) -> Option<String> {
        Some(self.keys.as_mut()?.of(snapshot, &command.paths, store))
    }

    /// `touched` gives the files for `{files}`. `None` if the command takes files, and there are none.
    pub fn plan(
        &mut self,
        command: &Command,
        due: Due,
        touched: &Touched,
        store: &mut Results,
    ) -> Option<Planned> {
        let work = self.work;
        let files = files_for(command, touched, work.root);
        if files.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        let tree = self.key_now(command, store);
        let starts: Vec<_> = work.starts.iter().map(|start| self.key_of(start, command, store)).collect();
        let changes = work.diff.iter().flat_map(|(_, changes)| &changes.files);
        let brought_in = work.diff.iter().flat_map(|(_, changes)| &changes.brought_in);
        let different: Vec<_> = changes
            .clone()
            .map(|change| &change.path)
            .chain(brought_in)
            .chain(work.changed_by_others)
            .collect();
        let imported = work.diff.and_then(|(_, changes)| changes.imported.clone());
        let imported =
            imported.and_then(|commit| self.key_of(&Snapshot::of_commit(Some(commit)), command, store));
        let is_built =
            |path: &str| command.paths.selects(path) && self.builds.iter().any(|paths| paths.selects(path));
        let needs_a_build = different.iter().any(|path| is_built(path.as_str()));
        let past = store.past_mut(command);
        let mut on_the_way: Vec<_> = past.on(imported.as_deref()).cloned().collect();
        for (ran_on, result) in
            agent_runs::find(command, work.root, work.history, &different, needs_a_build, past)
        {
            match ran_on {
                RanOn::Start => past.add(RunResult { tree: starts.last().cloned().flatten(), ..result }),
                RanOn::Between => on_the_way.push(result),
                RanOn::Now => past.add(RunResult { tree: tree.clone(), ..result }),
            }
        }

        if command.purposes() == [Purpose::Build] {
            self.builds.push(command.paths.clone());
        }

        let others =
            work.changed_by_others.iter().map(RepoPath::as_str).filter(|path| command.paths.selects(path));
        let changed_by_others: Vec<_> = others.map(str::to_owned).collect();
        // Rust keeps tests in its source files.
        let may_hold_tests =
            |path: &str| FileKind::of(path).is_for_tests() || Language::of(path) == Some(Language::Rust);
        let known = Known {
            starts: starts.iter().map(|start| past.on(start.as_deref()).cloned().collect()).collect(),
            earlier: past.results.iter().filter(|result| result.at < work.began).cloned().collect(),
            on_the_way,
            now: past
                .on(tree.as_deref())
                .filter(|result| result.files == files || result.files.is_none() && result.passed())
                .cloned()
                .collect(),
            flaky: past.flaky.clone(),
            is_mixed: !changed_by_others.is_empty(),
            has_changed_tests: work.starts.len() > 1
                || different.iter().any(|path| may_hold_tests(path.as_str())),
            new_files: changes
                .clone()
                .filter(|change| change.is_new())
                .map(|change| change.path.clone())
                .collect(),
            deleted_files: changes
                .filter(|change| change.now == Content::Absent)
                .map(|change| change.path.clone())
                .collect(),
        };
        let retry = if command.mode == Mode::Block && known.now.is_empty() {
            Retry::ForAFailureBesides(known.excused())
        } else {
            Retry::Never
        };
        Some(Planned {
            due,
            reused: reusable(&known, due, work.failures_expire).cloned(),
            task: Task { command: command.clone(), files, tree, retry },
            known,
            changed_by_others,
            has_worked: past.has_worked(),
            began: work.began,
        })
    }
}

fn reusable(known: &Known, due: Due, failures_expire: Timestamp) -> Option<&RunResult> {
    let last = known.now.last()?;
    // One failing run of the agent's is the first of two, like one of ours.
    let needs_a_second_run = last.source == Source::Agent
        && known.now.len() == 1
        && last.took < QUICK
        && known.blame(last).iter().any(super::Blamed::counts);
    let still_holds = last.passed() || (last.at >= failures_expire && !needs_a_second_run);
    (still_holds || due == Due::No).then_some(last)
}

/// The changed files that exist, match `paths` and lie in the command's folder. `None` stands for everything.
fn files_for(command: &Command, touched: &Touched, root: &Path) -> Option<Vec<RepoPath>> {
    let Touched::Files(paths) = touched else { return None };
    let folder = command.folder(root);
    let is_wanted = |path: &&RepoPath| {
        let whole = path.under(root);
        command.paths.selects(path.as_str()) && whole.starts_with(&folder) && whole.is_file()
    };
    command.takes_files().then(|| paths.iter().filter(is_wanted).cloned().collect())
}

impl Planned {
    /// `None` if it needs no run.
    pub fn task(&self) -> Option<&Task> {
        (self.reused.is_none() && self.due != Due::No).then_some(&self.task)
    }

    /// For a run whatever is known.
    pub fn into_plain_task(self) -> Task {
        Task { retry: Retry::Never, ..self.task }
    }

    /// Whether a result for the tree as it stands would tell anything. `has_unchecked_work` says that an
    /// earlier turn's work is in the tree, and then it only helps if something failed before that work.
    pub fn needs_a_baseline(&self, has_unchecked_work: bool) -> bool {
        let failed_before = self.known.start().is_some_and(|start| !start.passed());
        self.known.now.is_empty() && (!has_unchecked_work || failed_before)
    }

    /// For a baseline, where a failure that is only bad luck must not come to count as old.
    pub fn into_baseline_task(self) -> Task {
        Task { retry: Retry::InDoubt(Vec::from_iter(self.known.flaky)), ..self.task }
    }

    /// `results` are those of its task. `None` if nothing is known of it.
    pub fn finish(mut self, results: Vec<RunResult>) -> Option<Run> {
        let (result, source) = match (results.last(), self.reused) {
            (Some(result), _) => (result.clone(), Source::Run),
            (None, Some(result)) if result.source == Source::Agent && result.at >= self.began => {
                (result, Source::Agent)
            }
            (None, reused) => (reused?, Source::Remembered),
        };
        let was_disturbed = result.tree != self.task.tree;
        if was_disturbed {
            (self.known.is_mixed, self.known.now) = (true, Vec::new());
        }
        self.known.now.extend(results);
        let mut failures = self.known.blame(&result);
        // A pass that was only looked up doesn't bring up an old flake again.
        if source == Source::Remembered && result.passed() && result.at < self.began {
            failures.clear();
        }
        Some(Run {
            command: self.task.command,
            due: self.due,
            failures,
            result,
            source,
            start: self.known.starts.last().and_then(|results| results.last()).cloned(),
            changed_by_others: self.changed_by_others,
            has_worked: self.has_worked,
            place: None,
        })
    }
}
