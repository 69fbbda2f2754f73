//! A run that fails because too little code is covered. The figure moves with every edit, so the name has none.

use super::{Found, Pattern, Reader};

static TOO_LOW: [Pattern; 3] = [
    // coverage.py and pytest-cov
    Pattern::new("Coverage failure: ", "^(?:ERROR: )?Coverage failure: total of "),
    Pattern::new("Required test coverage", "^FAIL Required test coverage"),
    // Jest, Vitest, c8 and nyc
    Pattern::new("threshold", "^(?:Jest|ERROR): .*[Cc]overage .*(?:does not meet|not met)"),
];

/// Some tools say it several times.
#[derive(Default)]
pub struct Coverage {
    is_named: bool,
}

impl Reader for Coverage {
    fn read(&mut self, line: &str, found: &mut Found) {
        if !self.is_named && TOO_LOW.iter().any(|pattern| pattern.matches(line)) {
            self.is_named = true;
            found.diagnostic("coverage is below its threshold", line);
        }
    }
}
