//! Who changed which file. A file is the agent's if a call of its own names it, or if it changed while a call or
//! a job that may write was running.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use crate::guard::worktree::changes::Change;
use crate::guard::worktree::snapshot::Content;
use crate::model::{Action, Outcome, Step, Timeline};
use crate::parse::command;
use crate::support::git::RepoPath;
use crate::support::sys::fs;

/// File times lag the clock by a moment, and a transcript's times are rounded down.
const LAG: Duration = Duration::from_millis(12);
const ROUNDING: Duration = Duration::from_millis(1);
/// Some file systems keep times only to this precision.
const COARSE: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Agent,
    /// The agent changed it, and someone else may have since.
    Both,
    /// Either may have changed it.
    Doubtful,
    Others,
}

type Span = (Timestamp, Timestamp);

/// What tells the agent's changes from other people's.
pub struct Clues<'a> {
    pub timeline: &'a Timeline,
    pub turn_began: Timestamp,
    /// When our own commands ran, while the agent waited.
    pub our_runs: &'a [Span],
    /// The files that an earlier stop found to be the agent's.
    pub agents_files: &'a BTreeSet<RepoPath>,
    /// A job from an earlier turn is still running, and may write.
    pub has_older_job: bool,
}

/// When a file changed.
#[derive(Debug, Clone, Copy)]
struct Times {
    modified: Timestamp,
    /// A rename or a new mode counts too, and so does a backup tool's touch.
    changed: Timestamp,
    is_deleted: bool,
}

impl Clues<'_> {
    pub fn authors(&self, root: &Path, changes: &[Change]) -> Vec<Author> {
        let calls = Spans::of(self.timeline, root);
        let author = |change: &Change| {
            // A file that is gone has left its time on its folder.
            let path = change.path.under(root);
            let times = path.ancestors().find_map(|path| fs::modified(path).zip(fs::changed(path)));
            let is_deleted = change.now == Content::Absent;
            times.map_or(Author::Agent, |(modified, changed)| {
                self.author(&change.path, Times { modified, changed, is_deleted }, &calls)
            })
        };
        changes.iter().map(author).collect()
    }

    fn author(&self, path: &RepoPath, times: Times, calls: &Spans) -> Author {
        let is_during = |spans: &[Span]| {
            spans.iter().any(|span| holds(*span, times.modified) || holds(*span, times.changed))
        };
        let is_named = self.agents_files.contains(path) || self.timeline.names(path.as_str());
        let is_ours = self.our_runs.iter().any(|(from, to)| (*from..=*to).contains(&times.modified));
        // A file server's clock may be wrong, and a link hides when its target changed.
        let is_time_wrong = times.changed < self.turn_began - LAG || times.changed > Timestamp::now() + LAG;
        let has_run_a_program =
            || self.timeline.writes().any(|call| !matches!(call.action, Action::Edit { .. }));
        if !self.timeline.is_whole() {
            return if is_ours && !is_named { Author::Others } else { Author::Agent };
        }
        let Some(first_call) = calls.first_start() else { return Author::Others };
        // A call that is about to run names a file without having touched it.
        let is_before_any_call = self.timeline.writes().all(|call| call.outcome == Outcome::Awaited)
            && !holds((first_call, Timestamp::MAX), times.changed);
        if is_before_any_call && !is_time_wrong && !self.agents_files.contains(path) {
            Author::Others
        } else if is_named {
            let is_during_a_call = is_during(&calls.certain) || is_during(&calls.possible);
            if is_during_a_call || is_ours || is_time_wrong || times.is_deleted {
                Author::Agent
            } else {
                Author::Both
            }
        } else if is_ours && !times.is_deleted {
            Author::Others
        } else if (is_during(&calls.certain) && (!times.is_deleted || has_run_a_program())) || is_time_wrong {
            Author::Agent
        } else if is_during(&calls.possible) || (times.is_deleted && has_run_a_program()) {
            Author::Both
        } else if self.has_older_job {
            Author::Doubtful
        } else {
            Author::Others
        }
    }
}

/// When the turn's calls may have been writing.
#[derive(Default)]
struct Spans {
    /// Whatever changed then is the agent's.
    certain: Vec<Span>,
    /// What changed then may be anyone's: an edit was waiting for the user's permission, or a subagent that had
    /// ended may have left a job behind.
    possible: Vec<Span>,
}

impl Spans {
    fn of(timeline: &Timeline, root: &Path) -> Self {
        let mut spans = Self::default();
        // A subagent in the background reports back by a notification.
        let has_news = timeline.steps.contains(&Step::Told);
        for call in timeline.writes() {
            let Some(started) = call.started else {
                spans.certain.push((Timestamp::UNIX_EPOCH, Timestamp::MAX));
                continue;
            };
            let ended = call.ended.filter(|_| call.outcome != Outcome::Running);
            let span = (started, ended.map_or(Timestamp::MAX, |ended| ended + ROUNDING));
            let for_ever = (started, Timestamp::MAX);
            match &call.action {
                Action::Shell { line, .. } if leaves_a_job(line) => spans.certain.push(for_ever),
                Action::Delegate if has_news => spans.certain.push(for_ever),
                Action::Delegate => {
                    spans.certain.push(span);
                    spans.possible.push(for_ever);
                }
                Action::Edit { path, .. } => {
                    let written = fs::modified(&root.join(path)).filter(|time| holds(span, *time));
                    spans.certain.push((written.unwrap_or(started), span.1));
                    spans.possible.push(span);
                }
                _ => spans.certain.push(span),
            }
        }
        spans
    }

    fn first_start(&self) -> Option<Timestamp> {
        self.certain.iter().chain(&self.possible).map(|(start, _)| *start).min()
    }
}

fn leaves_a_job(line: &str) -> bool {
    command::read(line).iter().any(|invocation| invocation.excuse.as_deref() == Some("&"))
}

fn holds((from, to): Span, file_time: Timestamp) -> bool {
    let lag = if file_time.subsec_nanosecond() == 0 { COARSE } else { LAG };
    from - lag <= file_time && file_time <= to
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Access, Call, Coverage, Edited};

    /// Whose `a.py` is, after one call from second 10 to 20. Our own commands ran from 11 to 13, and `b.py` was
    /// written at 17.
    fn author_after(action: Action, changed_at: i64, is_deleted: bool) -> Author {
        let at = |second: i64| Timestamp::new(1_000_000 + second, 500).unwrap();
        let root = tempfile::tempdir().unwrap();
        let written = std::time::UNIX_EPOCH + Duration::new(1_000_017, 500);
        std::fs::File::create(root.path().join("b.py")).unwrap().set_modified(written).unwrap();
        let call = Call::new(action, Access::MayWrite);
        let call = Call { started: Some(at(10)), ended: Some(at(20)), outcome: Outcome::Succeeded, ..call };
        let timeline = Timeline::new(vec![Step::Did(call)], Coverage::Whole);
        let clues = Clues {
            timeline: &timeline,
            turn_began: at(0),
            our_runs: &[(at(11), at(13))],
            agents_files: &BTreeSet::new(),
            has_older_job: false,
        };
        let times = Times { modified: at(changed_at), changed: at(changed_at), is_deleted };

        clues.author(&RepoPath::from_bytes(b"a.py"), times, &Spans::of(&timeline, root.path()))
    }

    #[test]
    fn a_file_is_the_agents_if_it_changed_during_a_call_or_a_call_names_it() {
        for (line, changed_at, is_deleted, expected) in [
            ("make", 15, false, Author::Agent),
            ("make", 5, false, Author::Others),
            ("make", 25, false, Author::Others),
            ("make &", 25, false, Author::Agent),
            ("sed -i s/a/b/ a.py", 25, false, Author::Both),
            ("sed -i s/a/b/ a.py", 5, false, Author::Both),
            ("make", 25, true, Author::Both),
            ("make", 12, false, Author::Others),
            ("make", -5, false, Author::Agent),
        ] {
            let action = Action::Shell { line: line.into(), background: false };
            assert_eq!(
                author_after(action, changed_at, is_deleted),
                expected,
                "{line} and a change at {changed_at}"
            );
        }
    }

    #[test]
    fn a_file_that_changes_while_an_edit_of_another_waits_or_after_a_subagent_may_be_anyones() {
        let edit = |path: &str| Action::Edit { path: path.into(), edited: Edited::Unknown };
        assert_eq!(author_after(edit("a.py"), 15, false), Author::Agent);
        assert_eq!(author_after(edit("b.py"), 15, false), Author::Both);
        assert_eq!(author_after(edit("b.py"), 18, false), Author::Agent, "a hook that followed the edit");
        assert_eq!(author_after(edit("b.py"), 17, true), Author::Both, "an edit deletes nothing");
        assert_eq!(author_after(Action::Delegate, 15, false), Author::Agent);
        assert_eq!(author_after(Action::Delegate, 25, false), Author::Both);
    }
}
