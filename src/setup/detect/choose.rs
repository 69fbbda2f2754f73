//! Picks one command of each kind for each package, and says why each other one is off.
//!
//! Candidates come in the order of their authority. One is picked if it is safe to run at every stop, and does a
//! kind of work that no earlier pick does.

use super::candidates::{self, Authority, Candidate};
use super::choice::{Choice, Reason};
use super::ecosystems::node;
use super::follow::{Follower, Kind, Work};
use super::hazard::Hazard;
use super::parts::Parts;
use super::pick::Pick;
use super::tree::Folder;
use super::{MOST_PACKAGES_APART, ci, guides, names, packages, script, whole_run};
use crate::parse::command::Role;

/// How far recipes that call recipes are taken apart.
const DEEPEST: usize = 4;

pub fn choose<'a>(packages: &[Folder<'a>], jobs: Vec<ci::Job<'a>>) -> Choice<'a> {
    let (guide, follower) = (guides::read(packages), Follower::default());
    let forbidden = guide.forbidden.iter().map(|line| follower.trace(&line.folder, &line.text)).collect();
    let mut choice = Choice { forbidden, ..Choice::default() };
    for candidate in candidates::all(packages, guide.lines, jobs, &follower) {
        choice.consider(&follower, candidate, 0);
    }
    choice.leave_off_needless_builds();
    let picks = &choice.picks;
    choice.left_off.retain(|(offer, _)| !offer.is_run_by(picks));
    choice
}

impl<'a> Choice<'a> {
    fn consider(&mut self, follower: &Follower, mut candidate: Candidate<'a>, depth: usize) {
        let trace = follower.trace(&candidate.folder, &candidate.line);
        candidate.line = whole_run::line(&candidate, &trace);
        let pick = Pick { candidate, trace };
        let Pick { candidate, trace } = &pick;
        let mut reason = self.reason_against(&pick);
        let parts = if depth < DEEPEST && trace.work.iter().any(|work| !self.is_done(work)) {
            Parts::of(follower, &candidate.folder, &candidate.line)
        } else {
            Parts::default()
        };

        // A script such as `check` only calls others, some of which were picked already.
        let repeats_a_check = trace.work.iter().any(|work| work.kind() != Kind::Build && self.is_done(work));
        if reason.is_none() && repeats_a_check && parts.are_all_of_it() {
            reason = Some(Reason::Surplus);
        }
        // Packages are built in their order, which only the whole knows.
        let is_better_apart = parts.only_enter_packages()
            && parts.calls.len() <= MOST_PACKAGES_APART
            && trace.work.iter().all(|work| work.kind() != Kind::Build);
        let offered = self.left_off.len();
        if reason.is_some() || is_better_apart {
            for (folder, line) in parts.calls {
                self.consider(follower, Candidate { folder, line, ..candidate.clone() }, depth + 1);
            }
        }
        if matches!(reason, Some(Reason::Hazard(Hazard::Containers | Hazard::Browser)))
            && depth < DEEPEST
            && let Some(line) = pick.line_for_the_other_tests()
        {
            self.consider(follower, Candidate { line, ..candidate.clone() }, depth + 1);
        }
        match reason {
            _ if is_better_apart => {}
            None => self.picks.push(pick),
            Some(reason) => {
                // The whole is offered, and not also each of its parts.
                self.left_off.truncate(offered);
                self.offer(pick, reason);
            }
        }
    }

    /// Leaves out what is no check at all, such as a step that installs.
    fn offer(&mut self, pick: Pick<'a>, reason: Reason) {
        let authority = pick.candidate.authority;
        let is_from_ci = matches!(authority, Authority::Ci | Authority::SideCi | Authority::PartInCi);
        let first_word = pick.candidate.line.split(' ').next().unwrap_or_default();
        let is_no_check = match reason {
            Reason::Hazard(Hazard::Placeholder) => true,
            Reason::Hazard(Hazard::Fixes) if pick.trace.work.is_empty() => {
                is_from_ci || self.checks_the_format(&pick)
            }
            Reason::Hazard(_) => {
                pick.trace.work.is_empty() && is_from_ci && !names::is_like_a_check(first_word)
            }
            Reason::Unknown => {
                pick.trace.doubt.is_none()
                    || (is_from_ci && authority != Authority::Ci)
                    || is_plumbing(&pick.candidate)
            }
            Reason::Surplus if authority == Authority::Manifest => {
                pick.trace.work.iter().all(|work| self.runs_program_of(work))
            }
            Reason::Surplus => authority == Authority::Custom,
            Reason::OnlyInCi => pick.trace.work.iter().all(|work| self.is_done(work)),
            _ => false,
        };
        let is_repeat = |(other, _): &(Pick, Reason)| {
            (other.trace.leaves == pick.trace.leaves && !pick.trace.leaves.is_empty())
                || other.has_line_of(&pick)
        };
        if !is_no_check && !self.left_off.iter().any(is_repeat) {
            self.left_off.push((pick, reason));
        }
    }

    fn checks_the_format(&self, formatter: &Pick) -> bool {
        let is_here =
            |work: &Work| work.kind() == Kind::Format && work.folder == formatter.candidate.folder.path;
        self.picks.iter().any(|pick| pick.trace.work.iter().any(is_here))
    }

    fn leave_off_needless_builds(&mut self) {
        let (builds, others): (Vec<_>, Vec<_>) =
            self.picks.drain(..).partition(|pick| pick.trace.only_builds());
        let is_needless = |build: &Pick| {
            // In whichever language, since a build of assets checks no more than that.
            let is_checked = |work: &Work| {
                let work = Work { ecosystem: None, ..work.clone() };
                others.iter().any(|pick| pick.covers(&work, &[Kind::Tests, Kind::Types]))
            };
            // A workspace's tests use its members, also those that have none of their own.
            let folder = &build.candidate.folder;
            let has_tests_nearby = if folder.path.is_empty() {
                !node::members(folder).is_empty()
            } else {
                packages::is_in_workspace(folder) || packages::has_tests(folder)
            };
            let is_tested_by_others = has_tests_nearby
                && others.iter().any(|pick| pick.trace.work.iter().any(|work| work.kind() == Kind::Tests));
            build.trace.only_builds() && (is_tested_by_others || build.trace.work.iter().any(is_checked))
        };
        let (needless, needed): (Vec<_>, Vec<_>) = builds.into_iter().partition(is_needless);
        for (offer, reason) in &mut self.left_off {
            if *reason == Reason::Surplus && is_needless(offer) {
                *reason = Reason::NeedlessBuild;
            }
        }
        self.left_off.retain(|(offer, _)| !offer.is_run_by(&needless));
        self.left_off.extend(needless.into_iter().map(|build| (build, Reason::NeedlessBuild)));
        self.picks = needed.into_iter().chain(others).collect();
    }
}

/// A step of a CI job that only moves files around or holds its script together.
fn is_plumbing(candidate: &Candidate) -> bool {
    let steps = script::steps(&candidate.folder, &candidate.line);
    steps.first().is_some_and(|step| {
        matches!(step.invocation.role, Role::FileTool | Role::Filter | Role::Evaluator | Role::Interpreter)
    })
}
