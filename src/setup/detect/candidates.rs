//! Every line that a project offers as a check, with the best witness first.

use super::ecosystems::Ecosystem;
use super::follow::{self, Follower};
use super::recipes::Tool;
use super::tree::{Folder, Tree};
use super::{ci, guides, names, packages, script};
use crate::parse::command::{Purpose, Role};
use crate::parse::path::FileKind;
use crate::parse::shell::Word;
use crate::support::text::{extension, file_name, is_listed};

/// Options that pick some of the tests.
const SELECTING: &str = "--bin --doc --filter --grep --lib --package --test --testNamePattern -k -p -run -t";
/// Words that say what a runner does, as in `vitest run`.
const VERBS: &str = "analyse check discover run";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Authority {
    /// CLAUDE.md or AGENTS.md, which say what the agent should run on a developer's machine.
    Guide,
    Ci,
    /// A job for releases, coverage, other systems and the like.
    SideCi,
    Recipes(Tool),
    Manifest,
    /// A step of CI's that checks only a part of the code.
    PartInCi,
    /// The ecosystem's custom alone.
    Custom,
    /// A recipe that is named like a check, but not like the everyday one.
    OtherRecipe,
}

#[derive(Clone)]
pub struct Candidate<'a> {
    pub folder: Folder<'a>,
    pub line: String,
    /// The file that it came from.
    pub source: String,
    /// The variables that CI gives it, and the line doesn't.
    pub unset: Vec<String>,
    pub authority: Authority,
}

pub fn all<'a>(tree: &'a Tree, packages: &[Folder<'a>], follower: &Follower) -> Vec<Candidate<'a>> {
    let mut all = from_guides(packages, follower);
    for job in ci::jobs(tree) {
        for line in job.lines {
            if !line.is_named_like_a_check && follower.trace(&line.folder, &line.text).work.is_empty() {
                continue;
            }
            let authority = if is_partial(&line) {
                Authority::PartInCi
            } else if job.is_side || names_side_tests(&line) {
                Authority::SideCi
            } else {
                Authority::Ci
            };
            all.push(Candidate::of(line, &job.file, authority));
        }
    }
    for folder in packages {
        let mut add = |text, file: &str, authority| {
            let line =
                ci::Line { folder: folder.clone(), text, unset: Vec::new(), is_named_like_a_check: true };
            all.push(Candidate::of(line, &folder.path_of(file), authority));
        };
        for tool in Tool::ALL {
            let Some(file) = tool.file(folder) else { continue };
            for name in names::checks(follower.recipes(tool, folder).keys()) {
                let authority =
                    if names::is_usual(name) { Authority::Recipes(tool) } else { Authority::OtherRecipe };
                add(tool.line(folder, name), file, authority);
            }
        }
        for (ecosystem, file) in packages::ecosystems(folder) {
            for usual in (ecosystem.commands)(folder) {
                add(
                    usual.line,
                    file,
                    if usual.is_only_customary { Authority::Custom } else { Authority::Manifest },
                );
            }
        }
    }
    // A script at the top may stand for those of the packages, so recipes and manifests keep their order.
    all.sort_by_key(|candidate| match candidate.authority {
        Authority::Recipes(_) => Authority::Manifest,
        authority => authority,
    });
    all
}

impl<'a> Candidate<'a> {
    fn of(line: ci::Line<'a>, source: &str, authority: Authority) -> Self {
        Self { folder: line.folder, line: line.text, source: source.to_owned(), unset: line.unset, authority }
    }
}

/// A guide also shows how to run one test, and names tools in passing. Only its whole commands count.
fn from_guides<'a>(packages: &[Folder<'a>], follower: &Follower) -> Vec<Candidate<'a>> {
    let mut ranked = Vec::new();
    for folder in packages {
        for file in guides::FILES {
            for line in guides::read(folder, file).lines {
                let trace = follower.trace(&line.folder, &line.text);
                let recipes = called_recipes(&line);
                let is_at_home = |work: &follow::Work| {
                    work.ecosystem.is_none_or(|ecosystem| ecosystem.manifest_in(&line.folder).is_some())
                };
                let is_elsewhere = recipes.is_empty() && !trace.work.iter().all(is_at_home);
                let called = [recipes.clone(), called_scripts(&line)].concat();
                // A line that builds and then does something else, such as starting a server, is no check.
                let does_a_check = !trace.work.is_empty() && (trace.is_understood() || !trace.only_builds());
                let is_a_check = does_a_check || called.iter().any(|name| names::is_like_a_check(name));
                if !is_a_check
                    || is_elsewhere
                    || cannot_start(&line)
                    || is_partial(&line)
                    || gives_a_script_options(&line)
                {
                    continue;
                }
                if called.iter().any(|name| ci::is_side_name(name))
                    || names_side_tests(&line)
                    || sets_a_switch(&line)
                {
                    continue;
                }
                // A script that does everything stops at the first part that fails.
                let does_everything = trace.does(Purpose::Tests) && trace.does(Purpose::Lint);
                let rank = (does_everything, !recipes.iter().all(|name| names::is_usual(name)));
                ranked.push((rank, Candidate::of(line, &folder.path_of(file), Authority::Guide)));
            }
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}

/// A line of a folder's listing, such as `tests/unit`, can't. Nor can a bare `eslint`, which only scripts find.
fn cannot_start(line: &ci::Line) -> bool {
    let first = line.text.split(' ').next().unwrap_or_default();
    if Ecosystem::of_tool(first).is_some_and(|ecosystem| ecosystem.is_manifest("package.json")) {
        return true;
    }
    let is_a_program = Role::of(file_name(first)).is_some_and(|role| role != Role::Reader);
    let is_a_script = is_listed("bash sh", extension(first)) || extension(first).is_empty();
    first.contains('/') && !is_a_program && !(is_a_script && line.folder.text_if_any(first).is_some())
}

/// Whether it sets a variable such as `UPDATE_GOLDEN=1`, which makes it a run for a special occasion.
fn sets_a_switch(line: &ci::Line) -> bool {
    let is_switch = |word: &Word| {
        let assignment = word.text();
        let (name, value) = assignment.split_once('=').unwrap_or_default();
        name != "CI" && !ci::portable::is_carried(name, value)
    };
    let steps = script::steps(&line.folder, &line.text);
    steps
        .iter()
        .flat_map(|step| step.invocation.written.all_words())
        .filter(|word| word.is_assignment())
        .any(is_switch)
}

/// Such as `pytest tests/integration`.
fn names_side_tests(line: &ci::Line) -> bool {
    let steps = script::steps(&line.folder, &line.text);
    let mut arguments = steps.iter().flat_map(|step| &step.invocation.args);
    arguments.any(|folder| {
        packages::is_for_tests(folder) && line.folder.enter(folder).is_some() && ci::is_side_name(folder)
    })
}

fn called_recipes(line: &ci::Line) -> Vec<String> {
    let steps = script::steps(&line.folder, &line.text);
    steps.iter().filter_map(follow::call_in).flat_map(|call| call.names).collect()
}

/// What an option does to a script of the project's own is not known. `bin/test -l` may only list the tests.
fn gives_a_script_options(line: &ci::Line) -> bool {
    let steps = script::steps(&line.folder, &line.text);
    steps.iter().any(|step| {
        step.invocation.role == Role::Script
            && step.invocation.args.iter().any(|argument| argument.starts_with('-'))
    })
}

fn called_scripts(line: &ci::Line) -> Vec<String> {
    let steps = script::steps(&line.folder, &line.text).into_iter();
    steps.filter(|step| step.invocation.role == Role::Script).map(|step| step.invocation.program).collect()
}

/// Whether the line is told to check only some files, tests or crates. Folders don't count: they are the suite.
fn is_partial(line: &ci::Line) -> bool {
    let Some(step) = script::steps(&line.folder, &line.text).into_iter().next() else { return false };
    let invocation = &step.invocation;
    let arguments = match (follow::call_in(&step), invocation.role) {
        (Some(call), _) => call.arguments,
        (None, Role::Check(_) | Role::Formatter) => invocation.args.clone(),
        (None, Role::Toolchain) => invocation.args.iter().skip(1).cloned().collect(),
        (None, Role::Script) => return FileKind::of(&invocation.program) == FileKind::Test,
        (None, _) => Vec::new(),
    };
    // Without a package, Go checks only the folder that it is in.
    if invocation.program == "go" && arguments.iter().all(|argument| argument.starts_with('-')) {
        return true;
    }
    let mut previous = "";
    for argument in &arguments {
        let path = argument.split(['*', ':']).next().unwrap_or_default().trim_end_matches("/...");
        let selects = if argument.starts_with('-') {
            is_listed(SELECTING, argument.split('=').next().unwrap_or_default())
        } else if previous.starts_with('-') && !ci::portable::is_switch(previous) {
            FileKind::of(path) == FileKind::Test && !previous.starts_with("--ignore")
        } else if invocation.program == "go" {
            // To Go, a folder is one package.
            argument != "." && !argument.ends_with("...")
        } else {
            !is_listed(VERBS, argument) && line.folder.enter(path).is_none()
        };
        if selects {
            return true;
        }
        previous = argument;
    }
    false
}
