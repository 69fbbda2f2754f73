//! Says whose failure each failure is, from results alone.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Blamed;
use crate::guard::state::log::Status;
use crate::guard::state::results::{End, RunResult, UNNAMED, is_named};
use crate::parse::output::{Failure, FailureKind};
use crate::parse::path;
use crate::support::git::RepoPath;
use crate::support::text::extension;

/// What is known of a command before it runs at a stop.
#[derive(Debug, Clone, Default)]
pub struct Known {
    /// The results at the start of each turn whose work is being judged, oldest turn first.
    pub starts: Vec<Vec<RunResult>>,
    /// The results from before that work, on any tree, oldest first.
    pub earlier: Vec<RunResult>,
    /// The results on a commit that the work brought in, and those of the agent's runs between its changes.
    pub on_the_way: Vec<RunResult>,
    /// The results on the tree as it is now.
    pub now: Vec<RunResult>,
    /// The failures that have both failed and passed on some tree.
    pub flaky: BTreeSet<String>,
    /// Someone else has changed files that the command reads since the work began.
    pub is_mixed: bool,
    /// The work may have removed or merged tests.
    pub has_changed_tests: bool,
    pub new_files: Vec<RepoPath>,
    pub deleted_files: Vec<RepoPath>,
}

impl Known {
    /// The result where the work began.
    pub fn start(&self) -> Option<&RunResult> {
        self.starts.first()?.last()
    }

    /// The names of the failures that would not block.
    pub fn excused(&self) -> Vec<String> {
        let failures = self.start().or(self.earlier.last()).into_iter().flat_map(|result| &result.failures);
        failures.map(|failure| failure.name.clone()).filter(|name| !self.flaky.contains(name)).collect()
    }

    /// `result` is the last of `now`, unless files changed while it ran.
    pub fn blame(&self, result: &RunResult) -> Vec<Blamed> {
        let mut occurrences = HashMap::new();
        let mut all = Vec::new();
        for failure in &result.failures {
            let nth = occurrences.entry(failure.name.as_str()).and_modify(|count| *count += 1).or_insert(1);
            all.push(self.blame_one(failure, *nth, result));
        }
        if all.iter().all(|blamed| !blamed.counts()) && self.got_less_far(result) {
            let failure = Failure::new(FailureKind::Test, &format!("{UNNAMED}stopped early"), "");
            all.push(blamed(&failure, if self.is_mixed { Status::Unknown } else { Status::New }, false));
        }
        // What only the run before this one had is flaky.
        if let Some(first) = self.now.iter().rfind(|other| other.at < result.at) {
            let mut seen = HashSet::new();
            let gone = first
                .failures
                .iter()
                .filter(|failure| result.clears(failure, first) && seen.insert(&failure.name));
            all.extend(gone.map(|failure| blamed(failure, Status::Flaky, false)));
        }
        all
    }

    /// `nth` counts the failures of this name so far, since a linter may report one thing twice.
    fn blame_one(&self, failure: &Failure, nth: usize, result: &RunResult) -> Blamed {
        let has_it =
            |other: &RunResult| other.count_of(&failure.name) >= nth || self.had_it_elsewhere(other, failure);
        let lacks_it = |other: &RunResult| {
            let has_fewer = other.count_of(&failure.name) > 0 && other.is_complete;
            !has_it(other) && (has_fewer || other.clears(failure, result))
        };
        let can_compare =
            |other: &&RunResult| is_named(&failure.name) || !matches!(other.end, End::Failed(_));
        if self.now.iter().filter(can_compare).any(|other| other.clears(failure, result)) {
            return blamed(failure, Status::Flaky, false);
        }
        let at_first_start = self.starts.first().map(Vec::as_slice).unwrap_or_default();
        let is_in_new_file = failure
            .file
            .as_ref()
            .is_some_and(|file| self.new_files.iter().any(|path| path.is_named_by(file)));
        let failed_at_start = at_first_start.iter().filter(|other| has_it(other)).count();
        // One failure of a flaky test doesn't show that it was broken.
        let is_proven_broken = failed_at_start > usize::from(self.flaky.contains(&failure.name));
        // Someone else's change may have fixed it, so that the failure at the start excuses nothing.
        let was_fixed = self.is_mixed && self.on_the_way.iter().any(lacks_it);
        let has_passed = was_fixed || self.starts.iter().flatten().any(lacks_it);
        let is_like_it =
            |gone: &RepoPath| failure.file.as_deref().map(extension) == Some(extension(gone.as_str()));
        let may_have_moved = self.deleted_files.iter().any(is_like_it);
        let did_not_exist =
            result.files.is_some() && is_in_new_file && !may_have_moved && failed_at_start == 0;
        if is_proven_broken && !has_passed {
            blamed(failure, Status::Old, true)
        } else if (has_passed || did_not_exist) && !self.is_mixed && !self.got_further(result) {
            blamed(failure, Status::New, false)
        } else {
            let latest = self.earlier.iter().rfind(|other| other.covers(failure, result));
            let is_known = !has_passed && !self.flaky.contains(&failure.name) && latest.is_some_and(has_it);
            blamed(failure, Status::Unknown, is_known)
        }
    }

    /// A failure is named after its file or its module, and stays the same one when that file moves.
    fn had_it_elsewhere(&self, other: &RunResult, failure: &Failure) -> bool {
        if self.deleted_files.is_empty() {
            return false;
        }
        let Some(rest) = without_its_file(failure, &self.new_files) else { return false };
        other.failures.iter().any(|old| without_its_file(old, &self.deleted_files).as_ref() == Some(&rest))
    }

    /// Whether it tried things that the run at the start never got to, so that they can't be said to have passed.
    fn got_further(&self, result: &RunResult) -> bool {
        let Some((before, now)) = self.start().and_then(|start| start.tally).zip(result.tally) else {
            return false;
        };
        before.failed > 0 && (now.failed == 0 || (now.total() > before.total() && !self.has_changed_tests))
    }

    /// Names alone don't show that nothing is new: a run may die behind an old failure.
    fn got_less_far(&self, result: &RunResult) -> bool {
        let (Some(start), End::Failed(code)) = (self.start(), result.end) else { return false };
        if start.files != result.files || start.source != result.source {
            return start.files == result.files && start.tally.is_some() && result.tally.is_none();
        }
        let was_killed = code.is_none_or(|code| (129..160).contains(&code)) && start.end != result.end;
        let ran_fewer = match (start.tally, result.tally) {
            (Some(_), None) => true,
            (Some(before), Some(now)) => !self.has_changed_tests && now.total() < before.total(),
            (None, _) => false,
        };
        was_killed || ran_fewer || (start.is_complete && !result.is_complete)
    }
}

/// The rest of a failure's name, if the name starts from one of these files or from its module.
fn without_its_file(failure: &Failure, files: &[RepoPath]) -> Option<String> {
    if let Some(file) = &failure.file {
        return files.iter().any(|path| path.is_named_by(file)).then(|| failure.name.replacen(file, "", 1));
    }
    let is_its_module = |part: &&str| files.iter().any(|path| path::stem(path.as_str()) == *part);
    let module = failure.name.split(['.', ':', ' ', '(']).find(is_its_module)?;
    Some(failure.name.replacen(module, "", 1))
}

fn blamed(failure: &Failure, status: Status, failed_last_time: bool) -> Blamed {
    Blamed { failure: failure.clone(), status, failed_last_time, is_in_added_test: false }
}

#[cfg(test)]
mod tests {
    use super::Status::{Flaky, New, Old, Unknown};
    use super::*;
    use crate::parse::output::Tally;

    /// A run of ten tests, of which these fail.
    fn run(failing: &str) -> RunResult {
        let failures: Vec<_> =
            failing.split_whitespace().map(|name| Failure::new(FailureKind::Test, name, "")).collect();
        RunResult {
            end: if failures.is_empty() { End::Passed } else { End::Failed(Some(1)) },
            tally: Some(Tally { passed: 10 - failures.len(), failed: failures.len(), skipped: 0 }),
            is_complete: true,
            failures,
            ..RunResult::default()
        }
    }

    fn starting(failing: &[&str]) -> Known {
        Known { starts: failing.iter().map(|names| vec![run(names)]).collect(), ..Known::default() }
    }

    fn statuses(known: &Known, result: &RunResult) -> Vec<(Status, bool)> {
        known.blame(result).iter().map(|blamed| (blamed.status, blamed.counts())).collect()
    }

    #[test]
    fn each_failure_gets_the_status_that_the_results_prove() {
        let stopped = RunResult { is_complete: false, ..run("b") };
        for (known, expected) in [
            (starting(&[""]), (New, true)),
            (starting(&["b"]), (New, true)),
            (starting(&["a"]), (Old, false)),
            (starting(&["", "a"]), (New, true)),
            (starting(&["a", ""]), (New, true)),
            (Known::default(), (Unknown, true)),
            (Known { earlier: vec![run("a")], ..Known::default() }, (Unknown, false)),
            (Known { earlier: vec![run("a"), run("")], ..Known::default() }, (Unknown, true)),
            (Known { is_mixed: true, ..starting(&[""]) }, (Unknown, true)),
            (Known { is_mixed: true, ..starting(&["a"]) }, (Old, false)),
            (Known { is_mixed: true, on_the_way: vec![run("")], ..starting(&["a"]) }, (Unknown, true)),
            (Known { on_the_way: vec![run("")], ..starting(&["a"]) }, (Old, false)),
            (Known { starts: vec![vec![stopped]], ..Known::default() }, (Unknown, true)),
            (Known { now: vec![run("")], ..starting(&[""]) }, (Flaky, false)),
            (
                Known { flaky: ["a".into()].into(), earlier: vec![run("a")], ..starting(&["a"]) },
                (Unknown, true),
            ),
            (Known { starts: vec![vec![run("a"), run("")]], ..Known::default() }, (New, true)),
        ] {
            assert_eq!(statuses(&known, &run("a")), [expected], "{known:?}");
        }
    }

    #[test]
    fn a_second_failure_of_the_same_name_is_new() {
        assert_eq!(statuses(&starting(&["a"]), &run("a a")), [(Old, false), (New, true)]);
    }

    #[test]
    fn a_run_that_gets_less_far_behind_an_old_failure_has_a_new_one() {
        let fewer = RunResult { tally: Some(Tally { passed: 2, failed: 1, skipped: 0 }), ..run("a") };
        for result in [
            RunResult { tally: None, ..run("a") },
            RunResult { is_complete: false, ..run("a") },
            RunResult { end: End::Failed(Some(139)), ..run("a") },
            fewer.clone(),
        ] {
            assert_eq!(statuses(&starting(&["a"]), &result), [(Old, false), (New, true)], "{result:?}");
        }
        assert_eq!(statuses(&Known { has_changed_tests: true, ..starting(&["a"]) }, &fewer), [(Old, false)]);
    }

    #[test]
    fn a_failure_stays_old_when_its_file_moves() {
        let paths = |name: &str| vec![RepoPath::from_bytes(name.as_bytes())];
        let known =
            Known { deleted_files: paths("a.py"), new_files: paths("b.py"), ..starting(&["a.py::test_x"]) };
        assert_eq!(statuses(&known, &run("b.py::test_x b.py::test_y")), [(Old, false), (New, true)]);
        let known = Known { starts: vec![vec![run("test_x(a.Cart)")]], ..known };
        assert_eq!(statuses(&known, &run("test_x(b.Cart) test_y(b.Cart)")), [(Old, false), (New, true)]);
    }

    #[test]
    fn what_the_run_at_the_start_never_got_to_did_not_pass_then() {
        let counting =
            |passed, failed| RunResult { tally: Some(Tally { passed, failed, skipped: 0 }), ..run("b") };
        for (next_step, why) in [(counting(10, 0), "a linter"), (counting(14, 1), "a second suite")] {
            assert_eq!(statuses(&starting(&["a"]), &next_step), [(Unknown, true)], "{why}");
        }
    }

    #[test]
    fn a_run_over_some_files_speaks_only_for_those() {
        let over = |file: &str, result| RunResult {
            files: Some(vec![RepoPath::from_bytes(file.as_bytes())]),
            ..result
        };
        let known = Known { starts: vec![vec![over("a.py", run(""))]], ..Known::default() };
        assert_eq!(statuses(&known, &over("a.py", run("a.py::test_x"))), [(New, true)]);
        assert_eq!(statuses(&known, &over("b.py", run("b.py::test_x"))), [(Unknown, true)]);
    }
}
