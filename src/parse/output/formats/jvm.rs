//! Maven's Surefire and Gradle.

use super::{Found, Pattern, Reader, tally_of_total};

/// Each class has such a line too, which goes on with its time.
static MAVEN_COUNTS: Pattern = Pattern::new(
    "Tests run: ",
    r"^(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$",
);
static MAVEN_FAILURE: Pattern =
    Pattern::new("<<< ", r"^(?:\[\w+\] )?(.+?)[ -]+Time elapsed.*<<< (?:FAILURE|ERROR)!$");
static GRADLE_FAILURE: Pattern = Pattern::new(" FAILED", "^([^ >].* > .+) FAILED$");
static GRADLE_COUNTS: Pattern =
    Pattern::new(" completed, ", r"^(\d+) tests? completed(?:, (\d+) failed)?(?:, (\d+) skipped)?");

pub struct Maven;

impl Reader for Maven {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some([total, failures, errors, skipped]) = MAVEN_COUNTS.numbers(line) {
            found.count(tally_of_total(total, failures.saturating_add(errors), skipped));
        } else if let Some([name]) = MAVEN_FAILURE.groups(line)
            && !name.starts_with("Tests run: ")
        {
            found.test_explained_below(name);
        } else if line.starts_with("[INFO]") {
            found.end_quote();
            // A module that depends on one that failed.
            found.stopped_early |= line.ends_with(" SKIPPED");
        }
    }
}

#[derive(Default)]
pub struct Gradle {
    is_in_failure: bool,
}

impl Reader for Gradle {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some([name]) = GRADLE_FAILURE.groups(line) {
            self.is_in_failure = true;
            found.test_explained_below(name);
        } else if let Some([total, failed, skipped]) = GRADLE_COUNTS.numbers(line) {
            found.count(tally_of_total(total, failed, skipped));
        } else if self.is_in_failure && !line.starts_with(' ') {
            self.is_in_failure = false;
            found.end_quote();
        }
    }
}
