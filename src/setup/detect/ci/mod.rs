//! What a project's CI runs at each push, as lines that can run here.

pub mod portable;

use super::names;
use super::tree::{Folder, Tree};
use crate::parse::scripts::ci;
use crate::support::text::file_name;

/// A job with one of these in its name tests something else than the work tree as it is.
const EXOTIC: &str = "bench codspeed perf fuzz miri sanitiz asan tsan valgrind downstream external e2e \
    browser playwright cypress codeql wasm mutant";
/// A job with one of these is seldom the everyday one.
const SIDE: &str = "cov msrv min old nightly beta integration smoke live slow network release deploy \
    publish pages doc example cross win mac android ios nix";
const PLAIN: &[&str] = &["test", "tests", "unit", "ci", "lint", "check", "checks", "build", "main"];

pub struct Job<'a> {
    pub file: String,
    pub is_side: bool,

    pub services: Vec<String>,
    pub lines: Vec<Line<'a>>,
}

pub struct Line<'a> {
    pub folder: Folder<'a>,
    pub text: String,
    /// The variables that CI gives it and that may matter, but that can't be carried here.
    pub unset: Vec<String>,
    /// Its step is, or it is the whole of a step in a job that is.
    pub is_named_like_a_check: bool,
    pub place: Place,
}

/// Where a line can run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Anywhere,
    /// Its step is named for tests that need other services.
    WithServices,
    /// It depends on a condition or a value that only CI knows.
    OnlyInCi,
}

/// Whether a job or a recipe of this name is seldom the everyday one.
pub fn is_side_name(name: &str) -> bool {
    has_word_starting_with(name, SIDE)
}

fn has_word_starting_with(name: &str, starts: &str) -> bool {
    name.split(|c: char| !c.is_alphanumeric())
        .any(|word| starts.split_whitespace().any(|start| word.starts_with(start)))
}

/// The everyday jobs first.
pub fn jobs(tree: &Tree) -> Vec<Job<'_>> {
    let top = tree.top();
    let mut ranked = Vec::new();
    let files = top.files().filter(|file| ci::is_ci_file(file));
    for (file, mut job) in
        files.flat_map(|file| ci::jobs(file, &top.yaml(file)).into_iter().map(move |job| (file, job)))
    {
        job.steps.retain(|step| step.excuse.is_none() && !step.is_unusual);
        let stem = file_name(file).split('.').next().unwrap_or_default();
        let name = format!("{stem} {}", job.name).to_lowercase();
        let words: Vec<_> =
            name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        if !job.is_everyday || has_word_starting_with(&name, EXOTIC) {
            continue;
        }
        job.steps.sort_by_key(|step| !step.condition.is_empty());
        let is_side = is_side_name(&name) || job.is_elsewhere;
        let unusual_words = words.iter().filter(|word| !PLAIN.contains(word)).count();
        let is_a_checking_job = unusual_words < words.len();
        let mut lines = Vec::new();
        for step in &job.steps {
            let is_named_like_a_check = step.name.to_lowercase().split(' ').any(names::is_like_a_check)
                || (is_a_checking_job && step.script.trim().lines().count() == 1);
            let is_live = names::is_for_live_tests(&step.name) && !names::is_for_unit_tests(&step.name);
            for line in portable::lines(&top, step) {
                let place =
                    if is_live && line.place == Place::Anywhere { Place::WithServices } else { line.place };
                lines.push(Line { is_named_like_a_check, place, ..line });
            }
            if step.script.lines().any(|line| line.contains("compose") && line.contains(" up")) {
                job.services.push("services with Docker Compose".to_owned());
            }
        }
        ranked.push((unusual_words, Job { file: file.to_owned(), is_side, services: job.services, lines }));
    }
    ranked.sort_by_key(|(unusual_words, job)| (job.is_side, *unusual_words));
    ranked.into_iter().map(|(_, job)| job).collect()
}
