//! Picks the checks from all that a project offers.
//!
//! Candidates come in the order of their authority. One is picked if it is safe to run at every stop, and does
//! work that no earlier pick does.

use super::ecosystems::node;
use super::follow::{Follower, Trace, Work};
use super::hazard::{self, Hazard};
use super::parts::Parts;
use super::recipes::Tool;
use super::tree::{self, Folder, Tree};
use super::{MOST_PACKAGES_APART, Purpose, ci, names, packages};
use crate::support::text::file_name;

/// How many runs of one program are taken from one CI job, which may try every set of features.
const MOST_VARIANTS: usize = 4;
/// How far recipes that call recipes are taken apart.
const DEEPEST: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Authority {
    Ci,
    /// A job for releases, coverage, other systems and the like.
    SideCi,
    Recipes(Tool),
    Manifest,
    /// The ecosystem's custom alone.
    Custom,
}

#[derive(Clone)]
pub struct Candidate<'a> {
    pub folder: Folder<'a>,
    pub line: String,
    /// The file that it came from.
    pub source: String,
    /// The variables that CI gives it, and the line doesn't.
    pub unset: Vec<String>,
    authority: Authority,
    /// The CI job, or the script, that it is one step of.
    sequence: Option<usize>,
}

impl Candidate<'_> {
    fn is_from_ci(&self) -> bool {
        self.authority <= Authority::SideCi
    }
}

pub struct Pick<'a> {
    pub candidate: Candidate<'a>,
    pub trace: Trace,
    /// The project's CI was understood, and does without this build, custom or unknown script.
    pub is_extra: bool,
}

#[derive(Default)]
pub struct Choice<'a> {
    pub picks: Vec<Pick<'a>>,
    /// Those with a step that could not be read. They stand in for no other.
    pub doubtful: Vec<Pick<'a>>,
    refused: Vec<(Candidate<'a>, Trace)>,
    follower: Follower,
    sequences: usize,
}

impl<'a> Choice<'a> {
    pub fn make(tree: &'a Tree, packages: &[Folder<'a>]) -> Self {
        let mut choice = Self::default();
        for job in ci::jobs(tree) {
            let sequence = Some(choice.new_sequence());
            let authority = if job.is_side { Authority::SideCi } else { Authority::Ci };
            for ci::Line { folder, text: line, unset } in job.lines {
                let source = job.file.clone();
                choice.consider(Candidate { folder, line, source, unset, authority, sequence }, 0);
            }
        }
        for folder in packages {
            let candidate = |line, file: &str, authority| Candidate {
                folder: folder.clone(),
                line,
                source: folder.path_of(file),
                unset: Vec::new(),
                authority,
                sequence: None,
            };
            for (tool, file) in Tool::ALL.into_iter().filter_map(|tool| Some((tool, tool.file(folder)?))) {
                for name in names::checks(choice.follower.recipes(tool, folder).keys()) {
                    choice.consider(candidate(tool.line(folder, name), file, Authority::Recipes(tool)), 0);
                }
            }
            for (ecosystem, file) in packages::ecosystems(folder) {
                for usual in (ecosystem.commands)(folder) {
                    let authority =
                        if usual.is_only_customary { Authority::Custom } else { Authority::Manifest };
                    choice.consider(candidate(usual.line, file, authority), 0);
                }
            }
        }
        choice
    }

    /// The project's own scripts that were refused, where no pick does their work.
    pub fn left_out(&self) -> impl Iterator<Item = (&Candidate<'a>, Hazard)> {
        self.refused.iter().filter_map(|(candidate, trace)| {
            let is_done = |work: &Work| self.picks.iter().any(|pick| pick.covering(work).next().is_some());
            (!candidate.is_from_ci() && !trace.work.iter().all(is_done)).then_some((candidate, trace.hazard?))
        })
    }

    fn new_sequence(&mut self) -> usize {
        self.sequences += 1;
        self.sequences
    }

    fn consider(&mut self, mut candidate: Candidate<'a>, depth: usize) {
        let trace = self.follower.trace(&candidate.folder, &candidate.line);
        if !trace.work.iter().any(|work| self.is_new(&candidate, work)) {
            return;
        }
        let parts = if depth < DEEPEST {
            Parts::of(&self.follower, &candidate.folder, &candidate.line)
        } else {
            Parts::default()
        };
        let repeats_tests =
            trace.work.iter().any(|work| work.purpose == Purpose::Tests && self.is_repeat(work));
        // Packages are built in their order, which only the whole knows.
        let is_better_apart = parts.only_enter_packages()
            && parts.calls.len() <= MOST_PACKAGES_APART
            && !trace.does(Purpose::Build);
        let is_unfit = trace.hazard.is_some() || repeats_tests || is_better_apart;
        if is_unfit || trace.doubt.is_some() {
            let sequence = Some(candidate.sequence.unwrap_or_else(|| self.new_sequence()));
            for (folder, line) in parts.calls {
                self.consider(Candidate { folder, line, sequence, ..candidate.clone() }, depth + 1);
            }
        }
        if is_unfit {
            if depth == 0 && trace.hazard.is_some() {
                self.refused.push((candidate, trace));
            }
            return;
        }
        if trace.leaves.iter().any(|leaf| hazard::watches_outside_ci(&leaf.words))
            && !candidate.line.starts_with("CI=")
        {
            candidate.line.insert_str(0, "CI=true ");
        }
        let pick = Pick { is_extra: self.is_extra(&candidate, &trace), candidate, trace };
        let is_the_same = |other: &Pick| other.trace.leaves == pick.trace.leaves;
        if pick.trace.doubt.is_none() {
            self.picks.push(pick);
        } else if !self.doubtful.iter().any(is_the_same) {
            self.doubtful.push(pick);
        }
    }

    fn is_extra(&self, candidate: &Candidate, trace: &Trace) -> bool {
        let in_ci: Vec<_> =
            self.picks.iter().filter(|pick| pick.candidate.authority == Authority::Ci).collect();
        let is_only_a_name_beside_ci = |work: &Work| {
            let mut done = in_ci.iter().flat_map(|pick| &pick.trace.work);
            work.program.is_none() && done.any(|it| it.purpose == work.purpose && it.folder == work.folder)
        };
        let is_dispensable = candidate.authority == Authority::Custom
            || trace.main_purpose() == Purpose::Build
            || trace.work.iter().all(is_only_a_name_beside_ci);
        is_dispensable && !in_ci.is_empty() && candidate.authority != Authority::Ci
    }

    fn is_new(&self, candidate: &Candidate, work: &Work) -> bool {
        // A side job's own script, such as a test of the release tooling, is not the project's suite.
        if candidate.authority == Authority::SideCi && work.program.is_some() && work.ecosystem.is_none() {
            return false;
        }
        let earlier: Vec<_> =
            self.picks.iter().flat_map(|pick| pick.covering(work).map(|it| (&pick.candidate, it))).collect();
        let variants =
            self.picks.iter().filter(|pick| pick.covering(work).any(|it| it.program == work.program)).count();
        let leaves_room = |(other, done): &(&Candidate, &Work)| {
            // A suite that CI splits over steps or jobs is needed whole.
            if candidate.authority == Authority::Ci
                && work.purpose == Purpose::Tests
                && tests_more(candidate.folder.tree, work, done)
            {
                return true;
            }
            if candidate.sequence.is_some()
                && other.sequence == candidate.sequence
                && done.words != work.words
            {
                // What runs one after another is meant to add up, short of building it all again.
                let builds_again = work.purpose == Purpose::Build
                    || work.program.as_deref() == Some("cargo check")
                    || work.words.iter().any(|it| it == "--release");
                return variants < if builds_again { 1 } else { MOST_VARIANTS };
            }
            let is_another_program =
                work.program.is_some() && done.program.is_some() && work.program != done.program;
            other.authority == candidate.authority
                && is_another_program
                && (candidate.is_from_ci() || work.purpose == Purpose::Lint)
                && work.purpose != Purpose::Build
        };
        earlier.iter().all(leaves_room)
    }

    fn is_repeat(&self, work: &Work) -> bool {
        self.picks
            .iter()
            .flat_map(|pick| &pick.trace.work)
            .any(|it| it.folder == work.folder && it.words == work.words)
    }
}

/// Whether `done` was told to test only some files or crates, and `work` goes beyond them.
fn tests_more(tree: &Tree, work: &Work, done: &Work) -> bool {
    let (wanted, tested) = (targets(tree, work), targets(tree, done));
    let is_tested = |target: &String| tested.iter().any(|it| tree::is_within(target, it));
    !tested.is_empty() && (wanted.is_empty() || !wanted.iter().all(is_tested))
}

/// The paths and the crates that a known runner is given.
fn targets(tree: &Tree, work: &Work) -> Vec<String> {
    let Some(last) = work.program.as_deref().and_then(|program| program.rsplit(' ').next()) else {
        return Vec::new();
    };
    let words: Vec<_> = work.words.iter().skip_while(|word| file_name(word) != last).collect();
    let target = |pair: &[&String]| {
        if last == "test" && ["-p", "--package"].contains(&pair[0].as_str()) {
            return Some(pair[1].clone());
        }
        let path = tree::resolve(&work.folder, pair[1].split('*').next()?.trim_end_matches("/..."))?;
        (path != work.folder && !pair[0].starts_with("--ignore") && tree.top().has(&path)).then_some(path)
    };
    words.windows(2).filter_map(target).collect()
}

impl Pick<'_> {
    /// The work of this pick that is of the same kind as `work`, on the same code.
    fn covering(&self, work: &Work) -> impl Iterator<Item = &Work> {
        self.trace.work.iter().filter(move |done| {
            let is_same_language = match (done.ecosystem, work.ecosystem) {
                (Some(a), Some(b)) => a.manifests == b.manifests,
                // A spell checker doesn't stand in for a language's linter.
                (None, Some(_)) => done.program.is_none() || done.purpose != Purpose::Lint,
                (_, None) => true,
            };
            done.purpose == work.purpose && is_same_language && self.reaches(done, &work.folder)
        })
    }

    fn reaches(&self, done: &Work, folder: &str) -> bool {
        if done.folder == folder || !tree::is_within(folder, &done.folder) {
            return done.folder == folder;
        }
        let mut named = done.words.iter().skip(1).filter_map(|word| tree::resolve(&done.folder, word));
        let is_member = || {
            let top = self.candidate.folder.tree.top().enter(&done.folder);
            top.is_some_and(|top| node::members(&top).iter().any(|member| member.path == folder))
        };
        // A script at the top of a workspace may test only the top. CI would not leave it at that.
        let is_for_all =
            done.program.is_some() && (done.purpose != Purpose::Tests || self.candidate.is_from_ci());
        named.any(|path| tree::is_within(&path, folder)) || (is_for_all && is_member())
    }
}
