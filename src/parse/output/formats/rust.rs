//! cargo test and nextest.

use super::{Found, Pattern, Reader, number_before, tally_in_words};

/// As in `FAIL [   0.003s] (2/9) shop tests::total`.
static NEXTEST_STATUS: Pattern = Pattern::new("s] ", r"^ *(.+?) \[ *[\d.]+s\] (?:\(.*?\) )?(.*)");
static FAILED: Pattern = Pattern::new(" FAILED", r"^test (.+) \.\.\. FAILED$");
static EXPLANATION: Pattern = Pattern::new(" stdout ----", "^---- (.+) stdout ----$");
static RAN_ALL_TARGETS: Pattern = Pattern::new(" failed:", r"^error: \d+ targets? failed:$");

#[derive(Default)]
pub struct Cargo {
    /// nextest quotes each test's own output, which must not be read again.
    is_nextest: bool,
    /// Without `--no-fail-fast`, it runs no test program after the first that fails.
    has_given_up: bool,
}

impl Reader for Cargo {
    fn read(&mut self, line: &str, found: &mut Found) {
        let text = line.trim_start();
        if let Some([status, test]) = NEXTEST_STATUS.groups(line) {
            self.is_nextest = true;
            if status == "Summary" {
                found.stopped_early |= test.split(' ').next().is_some_and(|count| count.contains('/'));
                let mut tally = tally_in_words(test);
                tally.failed += number_before(test, &["timed"]);
                found.count(tally);
            } else if status == "FAIL" || status == "TIMEOUT" || status.starts_with("SIG") {
                found.test_explained_below(test);
            } else {
                found.end_quote();
            }
        } else if self.is_nextest {
            if text.starts_with("thread '") {
                found.restart_quote();
            } else if text.starts_with("note: run with") || text.starts_with("────") {
                found.end_quote();
            }
        } else if let Some(test) = FAILED.groups(line).map(|[test]| test).or(line.strip_suffix(" --- FAILED"))
        {
            found.test(without_line(test), "");
        } else if let Some([test]) = EXPLANATION.groups(line) {
            found.test_explained_below(without_line(test));
        } else if line == "failures:" || line.starts_with("note: run with") || line == "stack backtrace:" {
            found.end_quote();
        } else if line.starts_with("test result: ") {
            self.has_given_up = false;
            found.count(tally_in_words(line));
        } else if line.starts_with("error: test failed") {
            self.has_given_up = true;
        } else if RAN_ALL_TARGETS.matches(line) {
            self.has_given_up = false;
        }
    }

    fn finish(&mut self, found: &mut Found) {
        found.stopped_early |= self.has_given_up;
    }
}

/// A doctest's name has its line, and a test that should panic says so.
fn without_line(test: &str) -> &str {
    test.split(" (line ").next().unwrap_or(test).trim_end_matches(" - should panic")
}
