//! go test, plain or with `-json`, and gotestsum.
//!
//! go test names a package only after its tests, and counts them only under `-v`.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use super::{Found, Pattern, Reader, Tally, diagnostics, tally_of_total};
use crate::parse::output::quote::Quote;

const MOST_TESTS: usize = 5_000;
/// Frames of the runtime and of the test harness, which say nothing about a panic.
const OWN_FRAMES: &[&str] = &["testing.", "panic(", "runtime.", "created by testing."];
const OWN_FILES: &[&str] = &["/src/testing/", "/src/runtime/", "_testmain.go"];

static START: Pattern = Pattern::new("=== ", r"^ *=== (?:RUN|CONT|NAME|PAUSE) +(\S+)");
static RESULT: Pattern = Pattern::new("--- ", r"^ *--- (FAIL|PASS|SKIP): (\S+)");
static PACKAGE_RESULT: Pattern = Pattern::new("\t", r"^(FAIL|ok  )\t(\S+)( \[.* failed\])?");
/// The test is missing if the package itself failed, and its time is `unknown` if it never ended.
static GOTESTSUM_FAILURE: Pattern = Pattern::new("=== FAIL: ", r"^=== FAIL: (\S+) (\S*) (?:.* )?\((.*)\)$");
static GOTESTSUM_COUNTS: Pattern = Pattern::new(
    "DONE ",
    r"^DONE (?:\d+ runs, )?(\d+) tests?(?:, (\d+) skipped)?(?:, (\d+) failures?)?(?:, (\d+) errors?)? in ",
);

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct JsonEvent {
    action: String,
    #[serde(default)]
    package: String,
    #[serde(default)]
    output: String,
}

#[derive(Default)]
pub struct Go {
    /// The packages being printed. Under `-json` they take turns; otherwise there is one, without a name.
    running: BTreeMap<String, Package>,
    /// Finished packages are held back, because gotestsum's summary repeats them.
    ended: Vec<(String, Package)>,
    is_in_summary: bool,
}

#[derive(Default)]
struct Package {
    failed: Vec<String>,
    /// What each test logged: after its result, or under `-v` before it.
    logs: HashMap<String, Quote>,
    current: Option<String>,
    /// What was printed outside any test's log since the last test began or ended.
    stray: Quote,
    /// Its first line, and its stack.
    panic: Option<(String, Quote)>,
    /// Only under `-v`.
    counted: Option<Tally>,
    /// The test program printed its own last line, so it ran to its end.
    has_closed: bool,
    end: End,
}

#[derive(Default, PartialEq)]
enum End {
    /// The output stops before the package's result.
    #[default]
    Unseen,
    Passed,
    Failed,
    NotBuilt,
}

impl Reader for Go {
    fn read(&mut self, line: &str, found: &mut Found) {
        if line.starts_with("{\"")
            && let Ok(event) = serde_json::from_str::<JsonEvent>(line)
        {
            match event.action.as_str() {
                "output" => self.read_plain(&event.package, event.output.trim_end()),
                "build-output" => diagnostics::read_one_line(event.output.trim_end(), found),
                _ => {}
            }
        } else if let Some([total, skipped, failed, errors]) = GOTESTSUM_COUNTS.numbers(line) {
            // gotestsum's own count replaces that of `go test -v`.
            for (name, package) in std::mem::take(self).ended {
                package.report(&name, found);
            }
            found.stopped_early |= errors > 0;
            found.count(tally_of_total(total, failed, skipped));
        } else if !self.read_summary(line) {
            self.read_plain("", line);
        }
    }

    fn finish(&mut self, found: &mut Found) {
        let Self { running, ended, .. } = std::mem::take(self);
        let packages: Vec<_> = ended.into_iter().chain(running).collect();
        for (name, package) in &packages {
            package.report(name, found);
        }
        // After a crash, nobody knows how many tests there are.
        if !packages.iter().any(|(_, package)| package.has_crashed()) {
            for tally in packages.iter().filter_map(|(_, package)| package.counted) {
                found.count(tally);
            }
        }
    }
}

impl Go {
    fn read_plain(&mut self, key: &str, line: &str) {
        let Some([result, name, not_built]) = PACKAGE_RESULT.groups(line) else {
            self.running.entry(key.to_owned()).or_default().read(line);
            return;
        };
        let mut package = self.running.remove(key).unwrap_or_default();
        package.end = match (result, not_built) {
            ("FAIL", "") => End::Failed,
            ("FAIL", _) => End::NotBuilt,
            _ => End::Passed,
        };
        if package.stray.is_empty() {
            package.stray.push(line);
        }
        if self.ended.len() < MOST_TESTS {
            self.ended.push((name.to_owned(), package));
        }
    }

    /// Whether the line belongs to gotestsum's summary. Each entry there is read as a package with one test.
    fn read_summary(&mut self, line: &str) -> bool {
        if line == "=== Failed" {
            *self = Self { is_in_summary: true, ..Self::default() };
        } else if !self.is_in_summary || line == "=== Errors" {
            self.is_in_summary = false;
        } else if let Some([name, test, time]) = GOTESTSUM_FAILURE.groups(line) {
            let mut package =
                Package { has_closed: time != "unknown", end: End::Failed, ..Package::default() };
            if !test.is_empty() {
                package.failed.push(test.to_owned());
                package.current = Some(test.to_owned());
            }
            self.ended.push((name.to_owned(), package));
        } else if let Some((_, package)) = self.ended.last_mut() {
            if line.is_empty() && package.has_closed && !package.failed.is_empty() {
                package.end_stray();
            }
            package.read_output(line);
            if line.ends_with(" failed]") && package.failed.is_empty() {
                package.end = End::NotBuilt;
            }
        }
        self.is_in_summary
    }
}

impl Package {
    fn read(&mut self, line: &str) {
        if let Some([test]) = START.groups(line) {
            self.counted.get_or_insert_default();
            self.turn_to(test);
        } else if let Some([result, test]) = RESULT.groups(line) {
            self.turn_to(test);
            self.record(result, test);
        } else if line == "FAIL" || line == "PASS" {
            self.end_stray();
            self.has_closed = true;
            self.current = None;
        } else {
            self.read_output(line);
        }
    }

    /// The program is still running, so anything that looked like its end was a test's own output.
    fn turn_to(&mut self, test: &str) {
        self.end_stray();
        self.current = Some(test.to_owned());
        self.panic = None;
        self.has_closed = false;
    }

    /// What a test printed explains it if it logged nothing. That is how an example fails.
    fn end_stray(&mut self) {
        let stray = std::mem::take(&mut self.stray);
        if let Some(test) = &self.current
            && !stray.is_empty()
            && self.logs.len() < MOST_TESTS
        {
            self.logs.entry(test.clone()).or_insert(stray);
        }
    }

    fn record(&mut self, result: &str, test: &str) {
        if let Some(counted) = &mut self.counted {
            match result {
                "FAIL" => counted.failed += 1,
                "PASS" => counted.passed += 1,
                _ => counted.skipped += 1,
            }
        }
        if result != "FAIL" {
            self.logs.remove(test);
            self.current = None;
        } else if self.failed.len() < MOST_TESTS {
            self.failed.push(test.to_owned());
        }
    }

    fn read_output(&mut self, line: &str) {
        if self.panic.is_none() && (line.starts_with("panic: ") || line.starts_with("fatal error: ")) {
            self.panic = Some((line.to_owned(), Quote::default()));
        }
        if let Some((_, stack)) = &mut self.panic {
            let is_noise = OWN_FRAMES.iter().any(|frame| line.starts_with(frame))
                || OWN_FILES.iter().any(|file| line.contains(file));
            if !is_noise {
                stack.push(line);
            }
        } else if let Some(test) = &self.current
            && line.starts_with(' ')
            && self.logs.len() < MOST_TESTS
        {
            self.logs.entry(test.clone()).or_default().push(line);
        } else if self.current.is_some() || self.end == End::Failed {
            self.stray.push(line);
        }
    }

    fn has_crashed(&self) -> bool {
        match self.end {
            End::Failed => !self.has_closed || self.failed.is_empty() || self.panic.is_some(),
            End::Unseen => self.panic.is_some() && !self.has_closed,
            End::Passed | End::NotBuilt => false,
        }
    }

    /// A panic in a test's own goroutine is recovered, to report that test as failed. It is that test's error.
    fn test_that_panicked(&self) -> Option<&String> {
        let (message, _) = self.panic.as_ref()?;
        self.failed.last().filter(|_| message.contains(" [recovered"))
    }

    fn report(&self, name: &str, found: &mut Found) {
        // gotestsum calls the module's top package `.`.
        let name = if name == "." { "" } else { name };
        for test in &self.failed {
            let why = match &self.panic {
                Some((_, stack)) if self.test_that_panicked() == Some(test) => stack.text(),
                _ => self.logs.get(test).map(Quote::text).unwrap_or_default(),
            };
            found.test(&format!("{name} {test}"), &why);
        }
        found.stopped_early |= self.has_crashed();
        if self.has_crashed() && self.test_that_panicked().is_none() {
            match &self.panic {
                Some((message, stack)) => found.crash(&format!("{name} {message}"), &stack.text()),
                None => found.crash(&format!("{name} exited abnormally"), &self.stray.text()),
            }
        }
        match self.end {
            End::NotBuilt => {
                found.stopped_early = true;
                found.test(if name.is_empty() { "." } else { name }, &self.stray.text());
            }
            End::Unseen => found.stopped_early |= !self.failed.is_empty() && !self.has_closed,
            End::Passed => found.has_passed_some = true,
            End::Failed => {}
        }
    }
}
