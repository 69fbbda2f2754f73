//! Who changed which file. A file is the agent's if a call of its own names it, or if it changed while a call or
//! a job that may write was running.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use crate::guard::worktree::changes::Change;
use crate::guard::worktree::snapshot::Content;
use crate::model::{Action, Call, Outcome, Timeline};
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
        let calls: Vec<_> = self.timeline.writes().map(span_of).collect();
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

    fn author(&self, path: &RepoPath, times: Times, calls: &[Span]) -> Author {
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
        if calls.is_empty() {
            return Author::Others;
        }
        if is_named {
            if is_during(calls) || is_ours || is_time_wrong || times.is_deleted {
                Author::Agent
            } else {
                Author::Both
            }
        } else if is_ours && !times.is_deleted {
            Author::Others
        } else if is_during(calls) || is_time_wrong {
            Author::Agent
        } else if times.is_deleted && has_run_a_program() {
            Author::Both
        } else if self.has_older_job {
            Author::Doubtful
        } else {
            Author::Others
        }
    }
}

/// When a call may have been writing. Where its times are not known, that is always.
fn span_of(call: &Call) -> Span {
    let Some(started) = call.started else { return (Timestamp::UNIX_EPOCH, Timestamp::MAX) };
    let leaves_a_job = match &call.action {
        Action::Shell { line, .. } => {
            command::read(line).iter().any(|invocation| invocation.excuse.as_deref() == Some("&"))
        }
        Action::Delegate => true,
        _ => false,
    };
    let ended = call.ended.filter(|_| !leaves_a_job && call.outcome != Outcome::Running);
    (started, ended.map_or(Timestamp::MAX, |ended| ended + ROUNDING))
}

fn holds((from, to): Span, file_time: Timestamp) -> bool {
    let lag = if file_time.subsec_nanosecond() == 0 { COARSE } else { LAG };
    from - lag <= file_time && file_time <= to
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Access, Coverage, Step};

    #[test]
    fn a_file_is_the_agents_if_it_changed_during_a_call_or_a_call_names_it() {
        let at = |second: i64| Timestamp::new(1_000_000 + second, 500).unwrap();
        for (line, changed_at, is_deleted, expected) in [
            ("make", 15, false, Author::Agent),
            ("make", 5, false, Author::Others),
            ("make", 25, false, Author::Others),
            ("make &", 25, false, Author::Agent),
            ("sed -i s/a/b/ a.py", 25, false, Author::Both),
            ("make", 25, true, Author::Both),
            ("make", 12, false, Author::Others),
            ("make", -5, false, Author::Agent),
        ] {
            let call = Call::new(Action::Shell { line: line.into(), background: false }, Access::MayWrite);
            let call =
                Call { started: Some(at(10)), ended: Some(at(20)), outcome: Outcome::Succeeded, ..call };
            let clues = Clues {
                timeline: &Timeline::new(vec![Step::Did(call.clone())], Coverage::Whole),
                turn_began: at(0),
                our_runs: &[(at(11), at(13))],
                agents_files: &BTreeSet::new(),
                has_older_job: false,
            };
            let times = Times { modified: at(changed_at), changed: at(changed_at), is_deleted };
            let author = clues.author(&RepoPath::from_bytes(b"a.py"), times, &[span_of(&call)]);
            assert_eq!(author, expected, "{line} and a change at {changed_at}");
        }
    }
}
