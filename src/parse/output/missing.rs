//! The lines by which a command says that a program, a module or the tests themselves are not there.

const ANYWHERE: &[&str] = &[
    "command not found",
    "No module named",
    "cannot load such file",
    "Missing script",
    "No rule to make target",
    "Failed to spawn",
    "no such command",
    "could not determine executable",
    "is not recognized as",
    "error: unrecognized arguments",
    "no tests ran",
    "NO TESTS RAN",
    "No tests found",
    "No test files found",
    "missing go.sum entry",
];
/// A name in quotes follows these. If it is one of the project's own files, no dependency is missing.
const BEFORE_A_PACKAGE: &[&str] = &["Cannot find module '", "Cannot find package '"];

pub fn is_told_by(line: &str) -> bool {
    let lacks_package =
        |words: &&str| line.split_once(*words).is_some_and(|(_, name)| !name.starts_with('.'));
    // As in `sh: 1: jest: not found`.
    let is_from_sh = || line.split(": ").nth(1).is_some_and(|number| number.parse::<u32>().is_ok());
    ANYWHERE.iter().any(|words| line.contains(words))
        || (BEFORE_A_PACKAGE.iter().any(lacks_package) && !line.contains("error TS"))
        || (line.ends_with(": not found") && is_from_sh())
        || (line.ends_with(": No such file or directory")
            && (line.starts_with("make") || line.starts_with("env: ")))
}
