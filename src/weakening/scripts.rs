//! Finds `|| true` added to a test command in a package script, recipe, shell script or workflow.

use super::tally::Tally;
use super::{FileChange, Kind, Weakening, paths};

const FILE_NAMES: &[&str] = &[
    "package.json",
    "Makefile",
    "makefile",
    "GNUmakefile",
    "justfile",
    "Justfile",
    ".justfile",
    ".gitlab-ci.yml",
];
const FILE_ENDINGS: &[&str] = &[".sh", ".bash", ".mk", ".just"];
const WORKFLOW_FOLDERS: &[&str] = &[".github/workflows/", ".circleci/"];

const EXCUSES: &[&str] = &["true", ":", "exit 0", "/bin/true"];
/// Programs that always run tests.
const RUNNERS: &[&str] = &[
    "jest",
    "vitest",
    "mocha",
    "ava",
    "tap",
    "karma",
    "pytest",
    "unittest",
    "tox",
    "nox",
    "rspec",
    "nextest",
    "gotestsum",
    "ctest",
    "bats",
    "phpunit",
];
/// Programs that run tests when an argument says so.
const TOOLS: &[&str] = &[
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "deno",
    "node",
    "cargo",
    "go",
    "make",
    "MAKE",
    "just",
    "mvn",
    "mvnw",
    "gradle",
    "gradlew",
    "dotnet",
    "rake",
    "rails",
    "playwright",
    "ng",
    "turbo",
    "react-scripts",
    "python",
    "python3",
    "bash",
    "sh",
];
/// Words that come before the program.
const LAUNCHERS: &[&str] = &[
    "npx",
    "bunx",
    "uv",
    "uvx",
    "poetry",
    "pipenv",
    "bundle",
    "exec",
    "run",
    "run:",
    "script:",
    "env",
    "cross-env",
    "time",
    "timeout",
    "coverage",
    "nyc",
    "c8",
    "then",
    "do",
];
/// Arguments with which a tool or runner runs no test.
const OTHER_JOBS: &[&str] = &["install", "uninstall", "add", "remove", "clean", "--version", "--help"];

pub fn is_script(path: &str) -> bool {
    FILE_NAMES.contains(&paths::file_name(path))
        || FILE_ENDINGS.iter().any(|ending| path.ends_with(ending))
        || (WORKFLOW_FOLDERS.iter().any(|folder| path.starts_with(folder))
            && matches!(path.rsplit('.').next(), Some("yml" | "yaml")))
}

struct Excused {
    line: usize,
    excuse: &'static str,
    command: String,
}

pub fn find(changes: &[&FileChange]) -> Vec<Weakening> {
    let changes = || changes.iter().filter(|change| is_script(change.path));
    let old: Vec<_> = changes().flat_map(|change| excused_tests(change.path, change.before)).collect();
    let mut unmatched: Tally<_> = old.iter().map(|old| old.command.clone()).collect();
    let mut new: Vec<_> = changes()
        .flat_map(|change| excused_tests(change.path, change.after).into_iter().map(|new| (change.path, new)))
        .collect();
    let total = new.len();
    new.retain(|(_, new)| !unmatched.take(&new.command));
    // Each old one without a twin may have been edited into a new one.
    let edited = old.len() - (total - new.len());
    let found = new.into_iter().skip(edited).map(|(path, new)| Weakening {
        path: path.to_owned(),
        line: Some(new.line),
        kind: Kind::Skipped,
        what: format!("`|| {}` was added to a test command", new.excuse),
    });
    found.collect()
}

fn excused_tests(path: &str, text: Option<&str>) -> Vec<Excused> {
    let text = text.unwrap_or_default();
    let lines =
        if paths::file_name(path) == "package.json" { package_scripts(text) } else { logical_lines(text) };
    let mut found = Vec::new();
    for (line, script) in lines {
        let script = without_quotes_and_comment(&script);
        for list in script.split(';') {
            let alternatives: Vec<_> = list.split("||").collect();
            for pair in alternatives.windows(2) {
                let fallback = pair[1].split(['&', ')']).next().unwrap_or_default().trim();
                if let Some(excuse) = EXCUSES.iter().find(|excuse| **excuse == fallback)
                    && runs_tests(pair[0])
                {
                    found.push(Excused { line, excuse, command: pair[0].split_whitespace().collect() });
                }
            }
        }
    }
    found
}

/// The scripts that may hold `||`, with their lines.
fn package_scripts(text: &str) -> Vec<(usize, String)> {
    let package: serde_json::Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let Some(scripts) = package["scripts"].as_object() else { return Vec::new() };
    let mut lines = std::collections::HashMap::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| line.contains("||")) {
        lines.extend(line.split('"').map(|name| (name, number)));
    }
    let scripts = scripts
        .iter()
        .filter_map(|(name, script)| Some((*lines.get(name.as_str())?, script.as_str()?.to_owned())));
    scripts.collect()
}

/// Lines with their continuations, numbered by where they end.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let (mut lines, mut pending) = (Vec::new(), String::new());
    for (line, number) in text.lines().zip(1..) {
        let continued = line.trim_end().strip_suffix('\\');
        pending.push_str(continued.unwrap_or(line));
        if continued.is_none() {
            let line = std::mem::take(&mut pending);
            // YAML may quote the whole command.
            let quoted = line
                .split_once("run: ")
                .and_then(|(_, value)| value.trim().strip_prefix(['"', '\''])?.strip_suffix(['"', '\'']));
            lines.push((number, quoted.map_or_else(|| line.clone(), str::to_owned)));
        }
    }
    lines
}

fn without_quotes_and_comment(script: &str) -> String {
    let mut bare = String::new();
    let mut quote = None;
    for c in script.chars() {
        match (quote, c) {
            (None, '#') if bare.is_empty() || bare.ends_with([' ', '\t', '@']) => break,
            (None, '"' | '\'') => quote = Some(c),
            (None, _) => bare.push(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
    }
    bare
}

/// Whether the status of `commands` is a test run's. That of `out=$(…)` or `… | grep` is set aside
/// in order to look at the output, and `(rm x || true)` covers only what is in its brackets.
fn runs_tests(commands: &str) -> bool {
    if commands.contains("=$(") || commands.contains("| grep") {
        return false;
    }
    let group = commands.rsplit_once("&& (").filter(|(_, group)| !group.contains(')'));
    group.map_or(commands, |(_, group)| group).split("&&").any(is_test_command)
}

fn is_test_command(command: &str) -> bool {
    let words = command.split_whitespace().map(|word| word.trim_matches(['@', '(', ')', '$', '{', '}']));
    let words: Vec<_> = words
        .skip_while(|word| {
            word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                || word.contains('=')
                || word.is_empty()
                || LAUNCHERS.contains(word)
        })
        .collect();
    let Some((program, arguments)) = words.split_first() else { return false };
    let is_runner = |word: &str| RUNNERS.contains(&paths::file_name(word));
    let says_test =
        |word: &str| word.split(|c: char| !c.is_alphanumeric()).any(|part| matches!(part, "test" | "tests"));
    let runs = is_runner(program)
        || (program.contains('/') && says_test(paths::file_name(program)))
        || (TOOLS.contains(&paths::file_name(program))
            && arguments
                .iter()
                .take_while(|word| !word.contains(['>', '|']))
                .any(|word| is_runner(word) || says_test(word)));
    runs && !arguments
        .iter()
        .any(|word| word.split([':', '-']).chain([*word]).any(|part| OTHER_JOBS.contains(&part)))
}
