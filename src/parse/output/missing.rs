//! The lines by which a command says that a program, a module or the tests themselves are not there.

const NO_PROGRAM: &[&str] =
    &["command not found", "Failed to spawn", "could not determine executable", "is not recognized as"];
const NO_TASK: &[&str] = &["Missing script", "No rule to make target", "no such command"];
/// pytest rejects the arguments of a plugin that is not installed.
const NO_MODULE: &[&str] =
    &["No module named", "cannot load such file", "missing go.sum entry", "error: unrecognized arguments"];
const NO_TESTS: &[&str] = &["no tests ran", "NO TESTS RAN", "No tests found", "No test files found"];
/// A name in quotes follows these. If it is one of the project's own files, no dependency is missing.
const BEFORE_A_PACKAGE: &[&str] = &["Cannot find module '", "Cannot find package '"];

pub fn is_reported_by(line: &str) -> bool {
    let lacks_package =
        |words: &&str| line.split_once(*words).is_some_and(|(_, name)| !name.starts_with('.'));
    // As in `sh: 1: jest: not found`.
    let is_from_sh = || line.split(": ").nth(1).is_some_and(|number| number.parse::<u32>().is_ok());
    [NO_PROGRAM, NO_TASK, NO_MODULE, NO_TESTS].into_iter().flatten().any(|words| line.contains(words))
        || (BEFORE_A_PACKAGE.iter().any(lacks_package) && !line.contains("error TS"))
        || (line.ends_with(": not found") && is_from_sh())
        || (line.ends_with(": No such file or directory")
            && (line.starts_with("make") || line.starts_with("env: ")))
}
