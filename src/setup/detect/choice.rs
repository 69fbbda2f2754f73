//! The commands that were picked so far, and what speaks against one more.

use super::candidates::{Authority, Candidate};
use super::doubt::Doubt;
use super::ecosystems::Ecosystem;
use super::follow::{Kind, Trace, Work};
use super::hazard::Hazard;
use super::pick::Pick;
use super::suite::Suite;
use super::{names, packages, tree};
use crate::parse::command::Purpose;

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
    /// What each line does that the project's instructions forbid.
    pub forbidden: Vec<Trace>,
}

impl Choice<'_> {
    pub fn reason_against(&self, pick: &Pick) -> Option<Reason> {
        let Pick { candidate, trace } = pick;
        let repeats_tests = trace.work.iter().any(|work| work.kind() == Kind::Tests && self.is_done(work))
            || pick.suites().any(|suite| self.has_run_most_of(&suite));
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

    /// Whether most of its files are in packages below whose tests were picked.
    fn has_run_most_of(&self, suite: &Suite) -> bool {
        let tested =
            self.picks.iter().flat_map(|pick| &pick.trace.work).filter(|work| work.kind() == Kind::Tests);
        let folders: Vec<_> = tested
            .map(|work| work.folder.as_str())
            .filter(|folder| folder.len() > suite.folder.path.len())
            .collect();
        let is_run =
            |file: &&str| folders.iter().any(|folder| tree::is_within(&suite.folder.path_of(file), folder));
        2 * suite.files.iter().copied().filter(is_run).count() > suite.files.len()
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

    pub fn is_done(&self, work: &Work) -> bool {
        self.picks.iter().any(|pick| pick.covers(work, &[work.kind()]))
    }

    pub fn runs_program_of(&self, work: &Work) -> bool {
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
        let tests_cis_tooling =
            trace.work.iter().flat_map(|work| &work.arguments).any(|word| word.starts_with(".github/"));
        match candidate.authority {
            _ if tests_cis_tooling && trace.main_purpose() == Purpose::Tests => false,
            _ if packages::is_for_tests(&candidate.folder.path)
                || packages::is_sample(&candidate.folder.path)
                || candidate.folder.path.split('/').any(|part| part == "integration") =>
            {
                false
            }
            // A side job's build or own script, such as a test of the release tooling, is not the project's suite.
            Authority::SideCi | Authority::PartInCi => {
                let is_used = |ecosystem: &Ecosystem| {
                    candidate.folder.ancestors().any(|folder| ecosystem.manifest_in(&folder).is_some())
                };
                let is_the_projects =
                    |work: &Work| work.program.is_none() || work.ecosystem.is_some_and(is_used);
                !trace.only_builds() && trace.work.iter().any(is_the_projects)
            }
            Authority::Custom => self.picks.iter().all(|pick| pick.candidate.authority > Authority::SideCi),
            Authority::OtherRecipe => false,
            _ => true,
        }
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
