//! Which tests or files a line is told to check.

use super::script::Step;
use super::tree::{self, Folder};
use super::{ci, follow, names, packages};
use crate::parse::command::{Role, leaves_out, left_out};
use crate::parse::path::FileKind;
use crate::support::text::is_listed;

/// Options that pick some of the tests.
const SELECTING: &str = "--bin --doc --filter --grep --lib --package --test --testNamePattern -k -p -run -t";
/// Words that say what a runner does, as in `vitest run`.
const VERBS: &str = "analyse check discover run";

/// The files and folders that a runner is given, from its own folder.
pub fn paths(folder: &Folder, arguments: &[String]) -> Vec<String> {
    let mut paths = Vec::new();
    let mut previous = "";
    for argument in arguments {
        let is_a_value =
            previous.starts_with("--") && !previous.contains('=') && !ci::portable::is_switch(previous);
        let start = argument.split(['*', ':']).next().unwrap_or_default().trim_end_matches("...");
        // The word `test` of `go test` is no folder.
        let is_a_verb = previous.is_empty() && argument == "test" && arguments.len() > 1;
        if !argument.starts_with('-') && !is_a_value && !is_a_verb {
            paths.extend(tree::resolve("", start).filter(|path| folder.has(path)));
        }
        previous = argument;
    }
    paths
}

/// Whether the line runs a suite without its tests that need other services, as `pytest -m "not live"` does.
pub fn leaves_out_live_tests(trace: &follow::Trace) -> bool {
    // A guide may also show how to leave out one test by its name.
    let is_a_kind_of_test = |value: &str| names::is_for_live_tests(value) && !value.starts_with("not test_");
    trace.work.iter().any(|work| left_out(&work.arguments).into_iter().any(is_a_kind_of_test))
}

/// Such as `pytest tests/integration`.
pub fn names_side_tests(steps: &[Step]) -> bool {
    steps.iter().any(|step| {
        step.invocation.args.iter().any(|folder| {
            let exists = step.start.as_ref().is_some_and(|start| start.enter(folder).is_some());
            packages::is_for_tests(folder) && exists && ci::is_side_name(folder)
        })
    })
}

/// Whether the line is told to check only some files, tests or crates. Folders don't count: they are the suite.
pub fn is_partial(steps: &[Step]) -> bool {
    let Some(step) = steps.first() else { return false };
    let invocation = &step.invocation;
    let arguments = match (follow::call_in(step), invocation.role) {
        (Some(call), _) => call.arguments,
        (None, Role::Check(_) | Role::Formatter) => invocation.args.clone(),
        (None, Role::Toolchain | Role::PackageManager) => invocation.args.iter().skip(1).cloned().collect(),
        (None, Role::Script) => return FileKind::of(&invocation.program) == FileKind::Test,
        (None, _) => Vec::new(),
    };
    // Without a package, Go checks only the folder that it is in.
    if invocation.program == "go" && arguments.iter().all(|argument| argument.starts_with('-')) {
        return true;
    }
    let mut previous = "";
    for (at, argument) in arguments.iter().enumerate() {
        let path = argument.split(['*', ':']).next().unwrap_or_default().trim_end_matches("/...");
        let selects = if argument.starts_with('-') {
            let only_leaves_out = arguments.get(at + 1).is_some_and(|value| value.starts_with("not "));
            is_listed(SELECTING, argument.split('=').next().unwrap_or_default()) && !only_leaves_out
        } else if previous.starts_with('-') && !ci::portable::is_switch(previous) {
            FileKind::of(path) == FileKind::Test && !leaves_out(previous)
        } else if invocation.program == "go" {
            // To Go, a folder is one package.
            argument != "." && !argument.ends_with("...")
        } else {
            !is_listed(VERBS, argument) && step.start.as_ref().is_none_or(|start| start.enter(path).is_none())
        };
        if selects {
            return true;
        }
        previous = argument;
    }
    false
}
