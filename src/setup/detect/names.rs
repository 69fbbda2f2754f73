//! What projects call their checks.

use crate::parse::command::{Purpose, purposes};
use crate::support::text::is_listed;

/// The recipes that are tried, in this order. `-` and `_` count as `:`. What `check` or `format` does differs too
/// much for its name to tell, so only its commands do.
const NAMES: [(Option<Purpose>, &str); 5] = [
    (Some(Purpose::Tests), "test tests test:ci test:run test:once test:unit unit ci:test"),
    (
        Some(Purpose::Lint),
        "lint lint:check lint:ci check:lint test:lint eslint clippy vet format:check fmt:check check:format \
         check:fmt prettier:check",
    ),
    (
        Some(Purpose::Types),
        "typecheck type:check check:types types:check test:types lint:types tsc mypy pyright",
    ),
    (None, "types check format fmt prettier"),
    (Some(Purpose::Build), "build"),
];
/// Tests with one of these in their name or their mark need more than the code.
const LIVE: &str = "browser docker e2e int integration live llm network smoke";

/// Those of a folder's recipes that are named like checks, the likeliest first.
pub fn checks<'a>(recipes: impl Iterator<Item = &'a String>) -> Vec<&'a String> {
    // In a package.json, a key that starts with `//` is a comment.
    let is_a_check = |name: &str| {
        is_like_a_check(name)
            && Purpose::of_task_name(name) != Some(Purpose::Build)
            && !name.starts_with("//")
    };
    let mut found: Vec<_> = recipes.filter(|name| is_usual(name) || is_a_check(name)).collect();
    found.sort_by_key(|name| place(name).unwrap_or(usize::MAX));
    found
}

pub fn is_like_a_check(name: &str) -> bool {
    Purpose::of_task_name(name).is_some()
        || parts(name)
            .any(|part| is_listed("check checks fmt format validate verify", part) || part.ends_with("lint"))
}

pub fn is_for_live_tests(name: &str) -> bool {
    parts(&name.to_lowercase()).any(|part| is_listed(LIVE, part))
}

pub fn is_for_unit_tests(name: &str) -> bool {
    parts(name).any(|part| part == "unit")
}

fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric())
}

/// Whether projects give this name to an everyday check.
pub fn is_usual(name: &str) -> bool {
    place(name).is_some()
}

fn place(name: &str) -> Option<usize> {
    let name = normal(name);
    NAMES.iter().flat_map(|(_, names)| names.split_whitespace()).position(|usual| usual == name)
}

/// What a recipe is for, by its name or by the line that calls it.
pub fn purpose(name: &str, line: &str) -> Option<Purpose> {
    let listed = NAMES.iter().find(|(_, names)| is_listed(names, &normal(name)));
    listed.and_then(|(purpose, _)| *purpose).or_else(|| purposes(line).first().copied())
}

fn normal(name: &str) -> String {
    name.replace(['-', '_'], ":")
}
