//! cargo test and nextest.

use super::{Found, Reader, number_before, tally_in_words};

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
        if let Some((status, test)) = nextest_status(text) {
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
        } else if let Some(test) = line
            .strip_prefix("test ")
            .and_then(|it| it.strip_suffix(" ... FAILED"))
            .or(line.strip_suffix(" --- FAILED"))
        {
            found.test(without_line(test), "");
        } else if let Some(test) = line.strip_prefix("---- ").and_then(|it| it.strip_suffix(" stdout ----")) {
            found.test_explained_below(without_line(test));
        } else if line == "failures:" || line.starts_with("note: run with") || line == "stack backtrace:" {
            found.end_quote();
        } else if line.starts_with("test result: ") {
            self.has_given_up = false;
            found.count(tally_in_words(line));
        } else if line.starts_with("error: test failed") {
            self.has_given_up = true;
        } else if line.starts_with("error: ")
            && (line.ends_with("target failed:") || line.ends_with("targets failed:"))
        {
            self.has_given_up = false;
        }
    }

    fn finish(&mut self, found: &mut Found) {
        found.stopped_early |= self.has_given_up;
    }
}

/// From `FAIL [   0.003s] (2/9) shop tests::total`.
fn nextest_status(line: &str) -> Option<(&str, &str)> {
    let (status, rest) = line.split_once(" [")?;
    let (time, test) = rest.split_once("s] ")?;
    time.trim().parse::<f64>().ok()?;
    let test = test.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(test, |(_, test)| test);
    Some((status, test))
}

/// A doctest's name has its line, and a test that should panic says so.
fn without_line(test: &str) -> &str {
    test.split(" (line ").next().unwrap_or(test).trim_end_matches(" - should panic")
}
