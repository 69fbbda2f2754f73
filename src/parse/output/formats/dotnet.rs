//! dotnet test, with `VSTest` or with Microsoft.Testing.Platform.

use super::{Found, Pattern, Reader, Tally};

static VSTEST_FAILURE: Pattern = Pattern::new("  Failed ", r"^  Failed (.+) \[[\d<][^\[]*\]$");
static VSTEST_COUNTS: Pattern =
    Pattern::new("Skipped:", r"^ *(?:Failed|Passed)! +- Failed: +(\d+), Passed: +(\d+), Skipped: +(\d+)");
/// As in `failed AddsUp (1s 12ms)`. A test that ran out of time is `failed (canceled)`.
static PLATFORM_RESULT: Pattern =
    Pattern::new("ms)", r"^(failed|passed|skipped) (?:\(canceled\) )?(.+) \((?:\d+[dhms] )*\d+ms\)$");
static PLATFORM_COUNT: Pattern = Pattern::new(": ", r"^ +(total|failed|succeeded|skipped|error): (\d+)$");

pub fn vs_test(line: &str, found: &mut Found) {
    if let Some([name]) = VSTEST_FAILURE.groups(line) {
        found.test_explained_below(name);
    } else if let Some([failed, passed, skipped]) = VSTEST_COUNTS.numbers(line) {
        found.count(Tally { passed, failed, skipped });
    }
}

/// Its summary has one count on each line, and ends with the duration.
#[derive(Default)]
pub struct TestingPlatform {
    awaits_summary: bool,
    /// The summary that is being read.
    summary: Option<Tally>,
}

impl Reader for TestingPlatform {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some(["failed", name]) = PLATFORM_RESULT.groups(line) {
            self.awaits_summary = true;
            found.test_explained_below(name);
            found.end_quote_at(|line| !line.is_empty() && !line.starts_with(' '));
            // A test is named once and without its class, so the same name again is another test.
            found.end_suite();
        } else if let Some(verdict) = line.strip_prefix("Test run summary: ") {
            self.awaits_summary = false;
            self.summary = Some(Tally::default());
            if verdict.starts_with("Aborted") {
                found.crash("the test run was aborted", line);
            }
        } else if let Some(tally) = &mut self.summary {
            match PLATFORM_COUNT.groups(line) {
                Some(["error", _]) => found.crash("a test program ended with an error", line.trim()),
                Some(["succeeded", count]) => tally.passed = count.parse().unwrap_or(0),
                Some(["failed", count]) => tally.failed = count.parse().unwrap_or(0),
                Some(["skipped", count]) => tally.skipped = count.parse().unwrap_or(0),
                _ if line.trim_start().starts_with("duration: ") => self.finish(found),
                _ => {}
            }
        }
    }

    fn finish(&mut self, found: &mut Found) {
        found.stopped_early |= self.awaits_summary;
        if let Some(tally) = self.summary.take() {
            found.count(tally);
        }
    }
}
