//! A line with all that it does, and whose work it therefore covers.

use super::candidates::{Authority, Candidate};
use super::ecosystems::node;
use super::follow::{Kind, Trace, Work};
use super::suite::Suite;
use super::{script, selection, tree};
use crate::parse::path::FileKind;

const RECURSIVE: [&str; 8] =
    ["biome check", "black", "deno fmt", "deno lint", "deno test", "prettier", "ruff check", "ruff format"];

pub struct Pick<'a> {
    pub candidate: Candidate<'a>,
    pub trace: Trace,
}

impl<'a> Pick<'a> {
    pub fn suites(&self) -> impl Iterator<Item = Suite<'a>> {
        let top = self.candidate.folder.tree.top();
        let tests = self.trace.work.iter().filter(|work| work.kind() == Kind::Tests);
        tests.filter_map(move |work| Suite::of(&top, work))
    }

    /// For a line that starts a runner itself, the same line without the tests that start containers or a browser.
    pub fn line_for_the_other_tests(&self) -> Option<String> {
        let line = &self.candidate.line;
        let ([work], None) = (self.trace.work.as_slice(), &self.trace.hazard) else { return None };
        let suite = self.suites().next().filter(|_| {
            script::steps(&self.candidate.folder, line).iter().all(|step| step.words() == work.words)
        })?;
        Some(format!("{line} {}", suite.options_to_leave_out(&suite.needs())?))
    }

    /// Whether both are the same line in the same folder.
    pub fn has_line_of(&self, other: &Self) -> bool {
        self.candidate.line == other.candidate.line
            && self.candidate.folder.path == other.candidate.folder.path
    }

    /// Whether those picks run all of its commands, or the very same line.
    pub fn is_run_by(&self, picks: &[Self]) -> bool {
        let is_run = |leaf| picks.iter().any(|pick| pick.trace.leaves.contains(leaf));
        picks.iter().any(|pick| pick.has_line_of(self))
            || (!self.trace.leaves.is_empty() && self.trace.leaves.iter().all(is_run))
    }

    /// Whether it does one of these kinds of work on the same code as `work`.
    pub fn covers(&self, work: &Work, kinds: &[Kind]) -> bool {
        self.trace.work.iter().any(|done| {
            let is_same_language = match (done.ecosystem, work.ecosystem) {
                (Some(a), Some(b)) => a.manifests == b.manifests,
                // A spell checker doesn't stand in for a language's linter.
                (None, Some(_)) => done.program.is_none() || done.kind() != Kind::Lint,
                (_, None) => true,
            };
            kinds.contains(&done.kind()) && is_same_language && self.reaches(done, work)
        })
    }

    fn reaches(&self, done: &Work, work: &Work) -> bool {
        let (top, folder) = (self.candidate.folder.tree.top(), work.folder.as_str());
        if done.folder == folder || !tree::is_within(folder, &done.folder) {
            return done.folder == folder;
        }
        let mut named = done.words.iter().skip(1).filter_map(|word| tree::resolve(&done.folder, word));
        let is_member = || {
            top.enter(&done.folder)
                .is_some_and(|workspace| node::members(&workspace).iter().any(|member| member.path == folder))
        };
        // A script at the top of a workspace may test only the top. CI or a guide would not leave it at that.
        let names_its_tests = done.words.iter().any(|word| FileKind::of(word) == FileKind::Test);
        let is_for_all = done.program.is_some()
            && !names_its_tests
            && (done.kind() != Kind::Tests || self.candidate.authority <= Authority::SideCi);
        // A folder without a manifest is a part of the package around it.
        let is_same_package = work.ecosystem.zip(top.enter(folder)).is_some_and(|(ecosystem, folder)| {
            done.ecosystem.is_some() && ecosystem.manifest_in(&folder).is_none()
        });
        // Unless they are given paths, these go through every folder below.
        let goes_below = done.program == work.program
            && done.program.as_deref().is_some_and(|program| RECURSIVE.contains(&program))
            && top
                .enter(&done.folder)
                .is_some_and(|own| selection::paths(&own, &done.arguments).iter().all(String::is_empty));
        is_same_package
            || goes_below
            || named.any(|path| tree::is_within(&path, folder))
            || (is_for_all && is_member())
    }
}
