//! The lines by which a runner or a linter says that it failed. A pipe may leave nothing else.

use super::pattern::Pattern;

static VERDICTS: [Pattern; 7] = [
    // Ruff, mypy, tsc and Biome
    Pattern::new("Found ", r"^Found [1-9]\d* errors?\b"),
    // pyright
    Pattern::new(" information", r"^[1-9]\d* errors?, \d+ warning"),
    // ESLint
    Pattern::new(" problem", r"^✖ \d+ problems? \([1-9]\d* error"),
    // go test
    Pattern::new("FAIL", "^FAIL$"),
    // make, cargo and pytest
    Pattern::new("] Error ", r"^make.*: \*\*\* \["),
    Pattern::new("could not compile", "^error: could not compile"),
    Pattern::new("= FAILURES =", "^==="),
];

pub fn says_it_failed(line: &str) -> bool {
    VERDICTS.iter().any(|verdict| verdict.matches(line)) && !line.contains(" 0 remaining")
}
