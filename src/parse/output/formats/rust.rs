//! cargo test and nextest.

use std::collections::BTreeSet;

use super::{Found, Pattern, Reader, number_before, tally_in_words};
use crate::parse::output::quote::Quote;

/// As in `FAIL [   0.003s] (2/9) shop tests::total`.
static NEXTEST_STATUS: Pattern = Pattern::new("s] ", r"^ *(.+?) \[ *[\d.]+s\] (?:\(.*?\) )?(.*)");
static TARGET: Pattern = Pattern::new("Running ", r"^ +Running (?:unittests )?(\S+) \(");
static START: Pattern = Pattern::new("running ", r"^running \d+ tests?$");
static RESULT: Pattern = Pattern::new(" ... ", r"^test (.+) \.\.\. (ok|FAILED|ignored)");
static SLOW: Pattern = Pattern::new(" has been running", "^test (.+) has been running for over");
/// cargo says this only of a test program that did not end in the usual way.
static DIED: Pattern = Pattern::new(
    "process didn't exit",
    r"^  process didn't exit successfully: `[^ ]*deps[/\\].*` \((signal: \d+|exit \w+: \w+)",
);
static EXPLANATION: Pattern = Pattern::new(" stdout ----", "^---- (.+) stdout ----$");
static RAN_ALL_TARGETS: Pattern = Pattern::new(" failed:", r"^error: \d+ targets? failed:$");

#[derive(Default)]
pub struct Cargo {
    /// nextest quotes each test's own output, which must not be read again.
    is_nextest: bool,
    /// Without `--no-fail-fast`, it runs no test program after the first that fails.
    has_given_up: bool,
    /// The source file of the test program that was started last.
    target: String,
    /// What that program has printed apart from results, until it gives its count.
    unfinished: Option<Quote>,
    /// Tests that it has called slow, and that have no result yet.
    slow: BTreeSet<String>,
}

impl Reader for Cargo {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some([status, test]) = NEXTEST_STATUS.groups(line) {
            self.is_nextest = true;
            read_nextest_status(status, test, found);
        } else if self.is_nextest {
            let text = line.trim_start();
            if text.starts_with("thread '") {
                found.restart_quote();
            } else if text.starts_with("note: run with") || text.starts_with("────") {
                found.end_quote();
            }
        } else {
            self.read_test(line, found);
            self.read_program(line, found);
        }
    }

    fn finish(&mut self, found: &mut Found) {
        found.stopped_early |= self.has_given_up || self.unfinished.is_some();
        for test in &self.slow {
            let why = format!("test {test} ran for over a minute, and never ended");
            found.crash(&format!("{test} hangs"), &why);
        }
    }
}

impl Cargo {
    fn read_test(&mut self, line: &str, found: &mut Found) {
        if let Some([test, result]) = RESULT.groups(line) {
            self.slow.remove(test);
            if result == "FAILED" {
                found.test(without_line(test), "");
            }
        } else if let Some(test) = line.strip_suffix(" --- FAILED") {
            found.test(without_line(test), "");
        } else if let Some([test]) = SLOW.groups(line) {
            self.slow.insert(test.to_owned());
        } else if let Some([test]) = EXPLANATION.groups(line) {
            found.test_explained_below(without_line(test));
        } else if line == "failures:" || line.starts_with("note: run with") || line == "stack backtrace:" {
            found.end_quote();
        } else if let Some(quote) = &mut self.unfinished {
            quote.push(line);
        }
    }

    fn read_program(&mut self, line: &str, found: &mut Found) {
        if let Some([target]) = TARGET.groups(line) {
            target.clone_into(&mut self.target);
        } else if START.matches(line) {
            self.unfinished = Some(Quote::default());
        } else if line.starts_with("test result: ") {
            self.has_given_up = false;
            self.unfinished = None;
            self.slow.clear();
            found.count(tally_in_words(line));
            found.end_suite();
        } else if let Some([how]) = DIED.groups(line) {
            let quote = self.unfinished.take().unwrap_or_else(|| Quote::of(line));
            found.crash(&format!("{} ({how})", self.target), &quote.text());
        } else if line.starts_with("error: test failed") {
            self.has_given_up = true;
        } else if RAN_ALL_TARGETS.matches(line) {
            self.has_given_up = false;
        }
    }
}

fn read_nextest_status(status: &str, test: &str, found: &mut Found) {
    if status == "Summary" {
        // As in "2/9 tests run".
        found.stopped_early |= test.split(' ').next().is_some_and(|count| count.contains('/'));
        let mut tally = tally_in_words(test);
        tally.failed += number_before(test, &["timed"]);
        found.count(tally);
    } else if ["FAIL", "TIMEOUT", "ABORT"].contains(&status) || status.starts_with("SIG") {
        // The test's program comes first.
        found.test_explained_below(&test.replacen(' ', " > ", 1));
    } else {
        found.end_quote();
    }
}

/// A doctest's name has its line, and a test that should panic says so.
fn without_line(test: &str) -> &str {
    test.split(" (line ").next().unwrap_or(test).trim_end_matches(" - should panic")
}
