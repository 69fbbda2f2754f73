//! Every line that a project offers as a check, with the best witness first.

use super::ecosystems::Ecosystem;
use super::follow::{self, Follower};
use super::recipes::Tool;
use super::script::Step;
use super::tree::Folder;
use super::{ci, names, packages, script, selection};
use crate::parse::command::{Effect, Purpose, Role};
use crate::parse::path::FileKind;
use crate::parse::shell::Word;
use crate::support::text::{extension, file_name, is_listed};

const PRE_COMMIT: &str = ".pre-commit-config.yaml";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Authority {
    /// CLAUDE.md or AGENTS.md, which say what the agent should run on a developer's machine.
    Guide,
    Ci,
    /// A job for releases, coverage, other systems and the like.
    SideCi,
    Recipes(Tool),
    Manifest,
    /// A step of CI's that checks only a part of the code, or runs only the tests that need other services.
    PartInCi,
    /// The ecosystem's custom alone.
    Custom,
    /// A recipe that is named like a check, but not like the everyday one.
    OtherRecipe,
    /// A step of CI's that depends on what only CI knows.
    OnlyInCi,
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

pub fn all<'a>(
    packages: &[Folder<'a>],
    guide: Vec<(ci::Line<'a>, String)>,
    jobs: Vec<ci::Job<'a>>,
    follower: &Follower,
) -> Vec<Candidate<'a>> {
    let mut all = from_guides(guide, follower);
    for job in jobs {
        for line in job.lines {
            if !line.is_named_like_a_check && follower.trace(&line.folder, &line.text).work.is_empty() {
                continue;
            }
            let steps = script::steps(&line.folder, &line.text);
            let is_a_part = selection::is_partial(&steps) || selection::names_side_tests(&steps);
            let authority = if line.place == ci::Place::OnlyInCi {
                Authority::OnlyInCi
            } else if is_a_part || line.place == ci::Place::WithServices {
                Authority::PartInCi
            } else if job.is_side {
                Authority::SideCi
            } else {
                Authority::Ci
            };
            all.push(Candidate::of(line, &job.file, authority));
        }
    }
    for folder in packages {
        let mut add = |line, file: &str, authority| {
            let (folder, source) = (folder.clone(), folder.path_of(file));
            all.push(Candidate { folder, line, source, unset: Vec::new(), authority });
        };
        for tool in Tool::ALL {
            let Some(file) = tool.file(folder) else { continue };
            for name in names::checks(follower.recipes(tool, folder).keys()) {
                let authority =
                    if names::is_usual(name) { Authority::Recipes(tool) } else { Authority::OtherRecipe };
                add(tool.line(folder, name), file, authority);
            }
        }
        if folder.has(PRE_COMMIT) {
            add("pre-commit run --all-files".to_owned(), PRE_COMMIT, Authority::OtherRecipe);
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
    let (mut quick, others): (Vec<_>, Vec<_>) =
        all.iter().cloned().partition(|candidate| is_the_quick_suite(candidate, &all, follower));
    quick.extend(others);
    quick
}

/// Where the project has a way to run its tests without those that need other services, that one comes first.
fn is_the_quick_suite(candidate: &Candidate, all: &[Candidate], follower: &Follower) -> bool {
    if candidate.authority > Authority::Ci {
        return false;
    }
    let trace_of = |candidate: &Candidate| follower.trace(&candidate.folder, &candidate.line);
    let trace = trace_of(candidate);
    let is_run_by_ci =
        |other: &Candidate| other.authority == Authority::Ci && trace_of(other).leaves == trace.leaves;
    let is_the_unit_suite = candidate.authority == Authority::Guide
        && names::is_for_unit_tests(&candidate.line)
        && all.iter().any(is_run_by_ci)
        && candidate
            .folder
            .files()
            .any(|file| FileKind::of(file) == FileKind::Test && names::is_for_live_tests(file));
    trace.main_purpose() == Purpose::Tests && (is_the_unit_suite || selection::leaves_out_live_tests(&trace))
}

impl<'a> Candidate<'a> {
    fn of(line: ci::Line<'a>, source: &str, authority: Authority) -> Self {
        Self { folder: line.folder, line: line.text, source: source.to_owned(), unset: line.unset, authority }
    }
}

/// A guide also shows how to run one test, and names tools in passing. Only its whole commands count.
fn from_guides<'a>(lines: Vec<(ci::Line<'a>, String)>, follower: &Follower) -> Vec<Candidate<'a>> {
    let mut ranked = Vec::new();
    for (mut line, file) in lines {
        line.text = own_script_for(&line, follower).unwrap_or(line.text);
        let (trace, steps) =
            (follower.trace(&line.folder, &line.text), script::steps(&line.folder, &line.text));
        let recipes: Vec<_> = steps.iter().filter_map(follow::call_in).flat_map(|call| call.names).collect();
        let scripts =
            steps.iter().map(|step| &step.invocation).filter(|invocation| invocation.role == Role::Script);
        let called: Vec<_> = recipes.iter().chain(scripts.map(|script| &script.program)).collect();
        let is_at_home = |work: &follow::Work| {
            work.ecosystem.is_none_or(|ecosystem| ecosystem.manifest_in(&line.folder).is_some())
        };
        let is_elsewhere = recipes.is_empty() && !trace.work.iter().all(is_at_home);
        // A line that builds and then does something else, such as starting a server, is no check.
        let does_a_check = !trace.work.is_empty() && (trace.is_understood() || !trace.only_builds());
        let is_a_check = does_a_check
            || called.iter().any(|name| names::is_like_a_check(name))
            || steps.iter().any(is_a_tool_named_like_a_check);
        if !is_a_check || is_elsewhere || cannot_start(&line) {
            continue;
        }
        let is_an_example = selection::is_partial(&steps) || steps.iter().any(gives_a_script_options);
        let is_for_special_occasions =
            called.iter().any(|name| ci::is_side_name(name) || names::is_for_live_tests(name))
                || selection::names_side_tests(&steps)
                || steps.iter().any(sets_a_switch);
        if is_an_example || is_for_special_occasions {
            continue;
        }
        // A script that does everything stops at the first part that fails.
        let does_everything = trace.does(Purpose::Tests) && trace.does(Purpose::Lint);
        let rank = (does_everything, !recipes.iter().all(|name| names::is_usual(name)));
        ranked.push((rank, Candidate::of(line, &file, Authority::Guide)));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}

/// A line of a folder's listing, such as `tests/unit`, can't. Nor can a bare `eslint`, which only scripts find.
fn cannot_start(line: &ci::Line) -> bool {
    let first = line.text.split(' ').next().unwrap_or_default();
    let is_a_runtime = matches!(Role::of(first), Some(Role::Interpreter | Role::PackageManager));
    if !is_a_runtime
        && Ecosystem::of_tool(first).is_some_and(|ecosystem| ecosystem.is_manifest("package.json"))
    {
        return true;
    }
    let is_a_program = Role::of(file_name(first)).is_some_and(|role| role != Role::Reader);
    let is_a_script = is_listed("bash sh", extension(first)) || extension(first).is_empty();
    first.contains('/') && !is_a_program && !(is_a_script && line.folder.text_if_any(first).is_some())
}

/// Such as `ruff format .`, `bundle exec erb_lint` or `xcodebuild test -scheme App`. Unknown words may be prose,
/// unless they have an option or a path.
fn is_a_tool_named_like_a_check(step: &Step) -> bool {
    let invocation = &step.invocation;
    let is_a_command = invocation.role != Role::Unknown
        || invocation.layers().count() > 1
        || invocation.args.iter().any(|argument| argument.starts_with('-') || argument.contains('/'));
    let subcommand =
        invocation.subcommand().filter(|_| matches!(invocation.role, Role::Toolchain | Role::Unknown));
    let is_named = names::is_like_a_check(&invocation.program)
        || subcommand.is_some_and(|word| {
            word.chars().all(char::is_alphabetic) && word != "build" && names::is_like_a_check(word)
        });
    invocation.role == Role::Formatter || (is_a_command && is_named && invocation.effect() != Effect::Reads)
}

/// A guide says `bun test` or `node --test` to name the runner. The package's own script knows how to start it,
/// unless that script is unsafe.
fn own_script_for(line: &ci::Line, follower: &Follower) -> Option<String> {
    let tool = match line.text.as_str() {
        "bun test" | "node --test" => Tool::Node,
        "deno test" => Tool::Deno,
        _ => return None,
    };
    let script = tool.line(&line.folder, "test");
    let trace = follower.trace(&line.folder, &script);
    (trace.hazard.is_none() && trace.doubt.is_none()).then_some(script)
}

/// Whether it sets a variable such as `UPDATE_GOLDEN=1`.
fn sets_a_switch(step: &Step) -> bool {
    let is_switch = |word: &Word| {
        let assignment = word.text();
        let (name, value) = assignment.split_once('=').unwrap_or_default();
        name != "CI" && !ci::portable::is_carried(name, value)
    };
    step.invocation.written.all_words().filter(|word| word.is_assignment()).any(is_switch)
}

/// What an option does to a script of the project's own is not known. `bin/test -l` may only list the tests.
fn gives_a_script_options(step: &Step) -> bool {
    step.invocation.role == Role::Script
        && step.invocation.args.iter().any(|argument| argument.starts_with('-'))
}
