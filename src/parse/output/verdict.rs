//! The lines by which a runner or a linter says that it failed. A pipe may leave nothing else.

use super::formats::number_before;

pub fn says_it_failed(line: &str) -> bool {
    // The closing line of Ruff, mypy, tsc or ESLint.
    let is_count = line.starts_with("Found ") || (line.starts_with('✖') && line.contains(" problem"));
    if is_count {
        let errors = number_before(&line.replace(['(', '.'], " "), &["error", "errors"]);
        return errors > 0 && !line.contains(" 0 remaining");
    }
    let is_from_make = line.starts_with("make") && line.contains(": *** [") && line.contains("] Error ");
    is_from_make
        || line.starts_with("error: could not compile")
        || (line.starts_with("===") && line.contains("= FAILURES ="))
}
