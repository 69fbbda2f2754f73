//! Maven's Surefire and Gradle.

use super::{Found, Pattern, tally_of_total};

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

pub fn maven(line: &str, found: &mut Found) {
    if let Some([total, failures, errors, skipped]) = MAVEN_COUNTS.numbers(line) {
        found.count(tally_of_total(total, failures.saturating_add(errors), skipped));
    } else if let Some([name]) = MAVEN_FAILURE.groups(line)
        && !name.starts_with("Tests run: ")
    {
        found.test_explained_below(name);
    } else if line.starts_with("[INFO]") {
        found.end_quote();
        // Maven skips a module that depends on one that failed.
        found.stopped_early |= line.ends_with(" SKIPPED");
    }
}

pub fn gradle(line: &str, found: &mut Found) {
    if let Some([name]) = GRADLE_FAILURE.groups(line) {
        found.test_explained_below(name);
        found.end_quote_at(|line| !line.starts_with(' '));
    } else if let Some([total, failed, skipped]) = GRADLE_COUNTS.numbers(line) {
        found.count(tally_of_total(total, failed, skipped));
    }
}
