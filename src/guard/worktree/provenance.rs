//! Which commits a session did not make. History may only excuse with proof, so in doubt a commit is the
//! session's, whichever tool wrote it.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::git::{Commit, Git, Repository};

/// With more turns than this, the oldest count as one.
const SPANS_KEPT: usize = 200;

/// When a session's turns ran. The last one has no end while it runs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct WorkingTimes(Vec<(Timestamp, Option<Timestamp>)>);

impl WorkingTimes {
    /// Does nothing while a turn runs.
    pub fn begin(&mut self, at: Timestamp) {
        if self.0.last().is_none_or(|(_, end)| end.is_some()) {
            self.0.push((at, None));
        }
        if self.0.len() > SPANS_KEPT {
            self.0[0].0 = self.0.remove(0).0;
        }
    }

    /// The last turn turns out not to be over, or to go on without a prompt.
    pub fn go_on(&mut self) {
        if let Some((_, end)) = self.0.last_mut() {
            *end = None;
        }
    }

    pub fn end(&mut self, at: Timestamp) {
        if let Some((_, end)) = self.0.last_mut() {
            *end = Some(at);
        }
    }

    fn holds(&self, time: Timestamp) -> bool {
        self.0.iter().any(|(start, end)| *start <= time && end.is_none_or(|end| time <= end))
    }

    fn touches_second(&self, second: i64) -> bool {
        self.0.iter().any(|(start, end)| {
            start.as_second() <= second && end.is_none_or(|end| second <= end.as_second())
        })
    }
}

/// The nearest commits at or below `tips` that the session did not make. The search ends at `start`.
pub fn foreign_commits(
    git: Git,
    repository: &Repository,
    tips: Vec<String>,
    start: Option<&str>,
    times: &WorkingTimes,
) -> Result<Vec<String>> {
    let (commits, fetched) = (git.ancestry(&tips)?, git.fetched()?);
    let (mut foreign, mut seen, mut queue) = (Vec::new(), HashSet::new(), tips);
    while let Some(id) = queue.pop() {
        if Some(id.as_str()) == start || !seen.insert(id.clone()) {
            continue;
        }
        let Some(commit) = commits.get(&id) else { continue };
        if fetched.contains(&id) || was_made_outside(repository, &id, commit, times) {
            foreign.push(id);
        } else {
            queue.extend(commit.parents.iter().cloned());
        }
    }
    Ok(foreign)
}

/// A commit's own date is coarse and can be set to anything, so its file's time comes first.
fn was_made_outside(repository: &Repository, id: &str, commit: &Commit, times: &WorkingTimes) -> bool {
    let is_dated_outside = !times.touches_second(commit.second);
    match repository.object_written(id) {
        Some(written) if times.holds(written) => is_dated_outside && repository.last_fetch_names(id),
        Some(_) => true,
        None => is_dated_outside,
    }
}
