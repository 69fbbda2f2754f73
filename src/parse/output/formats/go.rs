//! go test. It names a package only after its tests, and counts them only under `-v`.

use std::collections::HashMap;

use super::{Found, Reader, without_time};
use crate::parse::output::Tally;
use crate::parse::output::quote::Quote;

const MOST_TESTS: usize = 5_000;

#[derive(Default)]
pub struct Go {
    /// Those of the package that is being printed.
    failed: Vec<String>,
    /// What each test logged: after its result, or under `-v` before it.
    logs: HashMap<String, Quote>,
    current: Option<String>,
    counted: Tally,
    is_verbose: bool,
}

impl Go {
    fn end_package(&mut self, package: &str, found: &mut Found) {
        for test in std::mem::take(&mut self.failed) {
            found.test(
                &format!("{package} {test}"),
                &self.logs.get(&test).map(Quote::text).unwrap_or_default(),
            );
        }
        (self.logs, self.current) = Default::default();
    }
}

impl Reader for Go {
    fn read(&mut self, line: &str, found: &mut Found) {
        let text = line.trim_start();
        let announced =
            ["=== RUN ", "=== CONT ", "=== NAME "].iter().find_map(|mark| text.strip_prefix(mark));
        if let Some(test) = announced {
            (self.current, self.is_verbose) = (Some(test.trim().to_owned()), true);
        } else if let Some(test) = text.strip_prefix("--- FAIL: ").map(without_time) {
            self.counted.failed += 1;
            self.current = Some(test.to_owned());
            self.failed.extend((self.failed.len() < MOST_TESTS).then(|| test.to_owned()));
        } else if let Some(test) = text.strip_prefix("--- PASS: ") {
            self.counted.passed += 1;
            self.logs.remove(without_time(test));
        } else if text.starts_with("--- SKIP: ") {
            self.counted.skipped += 1;
        } else if let Some(rest) = line.strip_prefix("FAIL\t") {
            let package = rest.split(['\t', ' ']).next().unwrap_or(rest);
            // It didn't compile, or it crashed outside a test.
            if self.failed.is_empty() {
                found.stopped_early = true;
                found.test(package, "");
            }
            self.end_package(package, found);
        } else if line.starts_with("ok  \t") {
            found.has_passed_some = true;
            self.end_package("", found);
        } else if let Some(test) = &self.current {
            found.stopped_early |= line.starts_with("panic: ");
            if line != "FAIL" && self.logs.len() < MOST_TESTS {
                self.logs.entry(test.clone()).or_default().push(text);
            }
        }
    }

    fn finish(&mut self, found: &mut Found) {
        self.end_package("", found);
        if self.is_verbose {
            found.count(self.counted);
        }
    }
}
