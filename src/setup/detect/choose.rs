//! Picks one command of each kind for each package, and says why each other one is off.
//!
//! Candidates come in the order of their authority. One is picked if it is safe to run at every stop, and does a
//! kind of work that no earlier pick does.

use super::candidates::{self, Authority, Candidate};
use super::doubt::Doubt;
use super::follow::{Follower, Kind, Trace, Work};
use super::hazard::Hazard;
use super::parts::Parts;
use super::pick::Pick;
use super::suite::Suite;
use super::tree::{self, Folder};
use super::{MOST_PACKAGES_APART, ci, guides, names, packages, script, whole_run};
use crate::parse::command::Role;

/// How far recipes that call recipes are taken apart.
const DEEPEST: usize = 4;

/// Why a command is offered, but not switched on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error(transparent)]
    Hazard(Hazard),
    #[error(transparent)]
    Doubt(Doubt),
    #[error("stopguard doesn't know it as a check")]
    Unknown,
    #[error("the project's instructions say not to run it")]
    Forbidden,
    #[error("it depends on a condition or a value that only CI knows")]
    OnlyInCi,
    #[error("the project's own command for these tests starts containers")]
    NeedsContainers,
    #[error("its folder has no tests")]
    NoTests,
    #[error("the project doesn't name it as an everyday check")]
    NotEveryday,
    #[error("a build is needed only where there are neither tests nor a type check")]
    NeedlessBuild,
    #[error("another command of its kind was picked")]
    Surplus,
}

#[derive(Default)]
pub struct Choice<'a> {
    pub picks: Vec<Pick<'a>>,
    /// These stand in for no other command.
    pub left_off: Vec<(Pick<'a>, Reason)>,
    follower: Follower,
    /// What each line does that the project's instructions forbid.
    forbidden: Vec<Trace>,
}

impl<'a> Choice<'a> {
    pub fn make(packages: &[Folder<'a>], jobs: Vec<ci::Job<'a>>) -> Self {
        let (guide, mut choice) = (guides::read(packages), Self::default());
        choice.forbidden =
            guide.forbidden.iter().map(|line| choice.follower.trace(&line.folder, &line.text)).collect();
        for candidate in candidates::all(packages, guide.lines, jobs, &choice.follower) {
            choice.consider(candidate, 0);
        }
        choice.leave_off_needless_builds();
        let picks = &choice.picks;
        choice.left_off.retain(|(offer, _)| !offer.is_run_by(picks));
        choice
    }

    fn consider(&mut self, mut candidate: Candidate<'a>, depth: usize) {
        let trace = self.follower.trace(&candidate.folder, &candidate.line);
        candidate.line = whole_run::line(&candidate, &trace);
        let pick = Pick { candidate, trace };
        let Pick { candidate, trace } = &pick;
        let mut reason = self.reason_against(&pick);
        let parts = if depth < DEEPEST && trace.work.iter().any(|work| !self.is_done(work)) {
            Parts::of(&self.follower, &candidate.folder, &candidate.line)
        } else {
            Parts::default()
        };
        // Packages are built in their order, which only the whole knows.
        // A script such as `check` only calls others, some of which were picked already.
        let repeats_a_check = trace.work.iter().any(|work| work.kind() != Kind::Build && self.is_done(work));
        if reason.is_none() && repeats_a_check && parts.are_all_of_it() {
            reason = Some(Reason::Surplus);
        }
        let is_better_apart = parts.only_enter_packages()
            && parts.calls.len() <= MOST_PACKAGES_APART
            && trace.work.iter().all(|work| work.kind() != Kind::Build);
        let offered = self.left_off.len();
        if reason.is_some() || is_better_apart {
            for (folder, line) in parts.calls {
                self.consider(Candidate { folder, line, ..candidate.clone() }, depth + 1);
            }
        }
        if matches!(reason, Some(Reason::Hazard(Hazard::Containers | Hazard::Browser)))
            && let Some(line) = pick.line_for_the_other_tests()
        {
            self.consider(Candidate { line, ..candidate.clone() }, depth + 1);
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

    fn reason_against(&self, pick: &Pick) -> Option<Reason> {
        let Pick { candidate, trace } = pick;
        let repeats_tests = trace.work.iter().any(|work| work.kind() == Kind::Tests && self.is_done(work))
            || pick.suites().any(|suite| self.has_run_all_of(&suite));
        if candidate.authority == Authority::OnlyInCi {
            Some(Reason::OnlyInCi)
        } else if let Some(hazard) = &trace.hazard {
            Some(Reason::Hazard(hazard.clone()))
        } else if self.is_forbidden(candidate, trace) {
            Some(Reason::Forbidden)
        } else if trace.work.is_empty() {
            Some(Reason::Unknown)
        } else if repeats_tests
            || trace.work.iter().filter(|work| self.is_done(work)).count() * 3 > trace.work.len() * 2
        {
            Some(Reason::Surplus)
        } else if let Some(doubt) = &trace.doubt {
            Some(Reason::Doubt(doubt.clone()))
        } else if self.lacks_tests(candidate, trace) {
            Some(Reason::NoTests)
        } else if let Some(program) = absent_toolchain(candidate, trace) {
            Some(Reason::Hazard(Hazard::Missing(program)))
        } else if !self.is_everyday(candidate, trace) {
            Some(Reason::NotEveryday)
        } else if self.stands_in_for_containers(candidate, trace) {
            Some(Reason::NeedsContainers)
        } else {
            let need = pick.suites().flat_map(|suite| suite.needs()).next()?;
            Some(Reason::Hazard(need.hazard))
        }
    }

    /// Whether each of its files is in a package whose tests were picked.
    fn has_run_all_of(&self, suite: &Suite) -> bool {
        let tested =
            self.picks.iter().flat_map(|pick| &pick.trace.work).filter(|work| work.kind() == Kind::Tests);
        let folders: Vec<_> = tested
            .map(|work| work.folder.as_str())
            .filter(|folder| folder.len() > suite.folder.path.len())
            .collect();
        let is_run =
            |file: &&str| folders.iter().any(|folder| tree::is_within(&suite.folder.path_of(file), folder));
        !suite.files.is_empty() && suite.files.iter().all(is_run)
    }

    /// Whether it is only the usual way to run tests for which the project's own command first starts containers.
    fn stands_in_for_containers(&self, candidate: &Candidate, trace: &Trace) -> bool {
        let runs_the_same = |own: &Work| {
            trace.work.iter().any(|work| {
                work.kind() == Kind::Tests && (&work.folder, &work.program) == (&own.folder, &own.program)
            })
        };
        let is_the_projects = |(other, _): &(Pick, Reason)| {
            other.trace.hazard == Some(Hazard::Containers)
                && matches!(other.candidate.authority, Authority::Recipes(_) | Authority::Guide)
                && !names::is_for_live_tests(&other.candidate.line)
                && other.trace.work.iter().any(runs_the_same)
        };
        candidate.authority == Authority::Manifest && self.left_off.iter().any(is_the_projects)
    }

    /// Another line that does all the same work is forbidden too. A guide that also names it as a command to run
    /// forbids it only at certain times.
    fn is_forbidden(&self, candidate: &Candidate, trace: &Trace) -> bool {
        // A ban on `go test` also covers our guess `go test ./...`, but not the project's recipe that runs it.
        let is_a_guess = candidate.authority == Authority::Manifest;
        let is_done_too = |work: &Work| {
            let is_same =
                |own: &Work| own.words == work.words || (is_a_guess && own.words.starts_with(&work.words));
            trace.work.iter().any(|own| own.folder == work.folder && is_same(own))
        };
        let is_it = |forbidden: &Trace| {
            let mut checks =
                forbidden.work.iter().filter(|work| work.kind() != Kind::Build || forbidden.only_builds());
            !forbidden.work.is_empty() && checks.all(is_done_too)
        };
        candidate.authority != Authority::Guide && self.forbidden.iter().any(is_it)
    }

    fn is_done(&self, work: &Work) -> bool {
        self.picks.iter().any(|pick| pick.covers(work, &[work.kind()]))
    }

    fn runs_program_of(&self, work: &Work) -> bool {
        let mut done = self.picks.iter().flat_map(|pick| &pick.trace.work);
        work.kind() == Kind::Tests || done.any(|done| done.program.is_none() || done.program == work.program)
    }

    /// Whether it comes from a subfolder's own files, and that subfolder has no tests.
    fn lacks_tests(&self, candidate: &Candidate, trace: &Trace) -> bool {
        let folder = &candidate.folder;
        let has_tests = |trace: &Trace| {
            trace.work.iter().any(|work| work.kind() == Kind::Tests && work.folder == folder.path)
        };
        let needs_tests = match candidate.authority {
            _ if folder.path.is_empty() => false,
            Authority::Manifest | Authority::Custom => !packages::is_in_workspace(folder),
            Authority::Guide => has_tests(trace),
            // The runner would find nothing to run. Where no package has a test file, they may have other names.
            Authority::Recipes(_) if has_tests(trace) => {
                packages::is_in_workspace(folder) && packages::has_tests(&folder.tree.top())
            }
            Authority::Recipes(_) => packages::is_side(folder),
            _ => false,
        };
        needs_tests && !self.picks.iter().any(|pick| has_tests(&pick.trace)) && !packages::has_tests(folder)
    }

    fn is_everyday(&self, candidate: &Candidate, trace: &Trace) -> bool {
        match candidate.authority {
            _ if packages::is_for_tests(&candidate.folder.path)
                || packages::is_sample(&candidate.folder.path)
                || candidate.folder.path.split('/').any(|part| part == "integration") =>
            {
                false
            }
            // A side job's build or own script, such as a test of the release tooling, is not the project's suite.
            Authority::SideCi | Authority::PartInCi => {
                let is_the_projects = |work: &Work| work.program.is_none() || work.ecosystem.is_some();
                !trace.only_builds() && trace.work.iter().any(is_the_projects)
            }
            Authority::Custom => self.picks.iter().all(|pick| pick.candidate.authority > Authority::Ci),
            Authority::OtherRecipe => false,
            _ => true,
        }
    }

    /// Leaves out what is no check at all, such as a step that installs.
    fn offer(&mut self, pick: Pick<'a>, reason: Reason) {
        let authority = pick.candidate.authority;
        let is_from_ci = matches!(authority, Authority::Ci | Authority::SideCi | Authority::PartInCi);
        let is_no_check = match reason {
            Reason::Hazard(Hazard::Placeholder) => true,
            Reason::Hazard(Hazard::Fixes) if pick.trace.work.is_empty() => {
                is_from_ci || self.checks_the_format(&pick)
            }
            Reason::Hazard(_) => pick.trace.work.is_empty() && is_from_ci,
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
            let is_tested_by_others = !folder.path.is_empty()
                && (packages::is_in_workspace(folder) || packages::has_tests(folder))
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

/// A side package may be for another platform, such as an app for macOS, and then its compiler is not here.
fn absent_toolchain(candidate: &Candidate, trace: &Trace) -> Option<String> {
    let work =
        trace.work.first().filter(|work| work.ecosystem.is_some_and(|ecosystem| ecosystem.compiles))?;
    let program = work.words.first().filter(|program| !program.contains('/'))?;
    let is_guessed = candidate.authority == Authority::Manifest && packages::is_side(&candidate.folder);
    (is_guessed && which::which(program).is_err()).then(|| program.clone())
}

/// A step of a CI job that only moves files around or holds its script together.
fn is_plumbing(candidate: &Candidate) -> bool {
    let steps = script::steps(&candidate.folder, &candidate.line);
    steps.first().is_some_and(|step| {
        matches!(step.invocation.role, Role::FileTool | Role::Filter | Role::Evaluator | Role::Interpreter)
    })
}
