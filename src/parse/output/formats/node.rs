//! TAP, and the two reporters of node:test.

use super::{Found, Pattern, Reader, without_time};
use crate::parse::output::Tally;
use crate::parse::output::quote::Quote;

/// Fields of a failure's YAML block that say nothing about it.
const NOISE: &[&str] = &["---", "duration_ms:", "failureType:", "type:", "code:", "name:"];

static TAP_RESULT: Pattern = Pattern::new("ok ", r"^ *(ok|not ok) \d+[ -]*(.*?)(?: # ((?i:skip|todo))?.*)?$");
static TAP_PLAN: Pattern = Pattern::new("1..", r"^ *1\.\.\d");

#[derive(Default)]
pub struct Tap {
    /// The suites that are open, each with its indentation.
    parents: Vec<(usize, String)>,
    open: Option<(String, Quote)>,
    /// For a producer that prints no counts.
    counted: Tally,
    has_plan: bool,
    has_counts: bool,
}

impl Tap {
    fn end_failure(&mut self, found: &mut Found) {
        if let Some((name, quote)) = self.open.take() {
            found.test(&name, &quote.text());
        }
    }

    fn read_result(&mut self, indent: usize, [result, name, directive]: [&str; 3]) {
        self.parents.retain(|(level, _)| *level < indent);
        if !directive.is_empty() {
            self.counted.skipped += 1;
        } else if result == "ok" {
            self.counted.passed += 1;
        } else {
            self.counted.failed += 1;
            let path: Vec<_> = self.parents.iter().map(|(_, name)| name.as_str()).chain([name]).collect();
            self.open = Some((path.join(" > "), Quote::default()));
        }
    }
}

impl Reader for Tap {
    fn read(&mut self, line: &str, found: &mut Found) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        if let Some(name) = text.strip_prefix("# Subtest: ") {
            self.end_failure(found);
            self.parents.retain(|(level, _)| *level < indent);
            self.parents.push((indent, name.to_owned()));
        } else if let Some(result) = TAP_RESULT.groups(line) {
            self.end_failure(found);
            self.read_result(indent, result);
        } else if let Some(tally) = line.strip_prefix("# ").and_then(one_count) {
            self.end_failure(found);
            self.has_counts = true;
            found.count(tally);
        } else if text.starts_with("Bail out!") {
            found.stopped_early = true;
        } else if let Some((name, quote)) = &mut self.open
            && let Some(place) = text.strip_prefix("location: '")
        {
            *name = in_file(file_of(place), name);
            quote.push(line);
        } else if text == "failureType: 'subtestsFailed'" {
            // Its tests have been named.
            self.open = None;
        } else if TAP_PLAN.matches(line) || text == "..." || text.starts_with("stack:") {
            self.has_plan |= line.starts_with("1..");
            self.end_failure(found);
        } else if let Some((_, quote)) = &mut self.open
            && !NOISE.iter().any(|noise| text.starts_with(noise))
        {
            quote.push(line);
        }
    }

    fn finish(&mut self, found: &mut Found) {
        self.end_failure(found);
        if self.has_plan && !self.has_counts {
            found.count(self.counted);
        }
    }
}

/// From `FILE:LINE:COLUMN`.
fn file_of(place: &str) -> &str {
    place.rsplitn(3, ':').last().unwrap_or(place).trim_start_matches("file://")
}

/// A file that crashes is reported as a test, whose name is the file's absolute path.
fn in_file(file: &str, name: &str) -> String {
    if name.ends_with(file) { file.to_owned() } else { format!("{file} > {name}") }
}

/// Both reporters end with lines such as `pass 3`.
fn one_count(text: &str) -> Option<Tally> {
    let (word, number) = text.split_once(' ')?;
    let (number, none) = (number.trim().parse().ok()?, Tally::default());
    match word {
        "pass" => Some(Tally { passed: number, ..none }),
        "fail" | "cancelled" => Some(Tally { failed: number, ..none }),
        "skipped" | "skip" | "todo" => Some(Tally { skipped: number, ..none }),
        _ => None,
    }
}

/// The spec reporter. Only its closing list is read, since that names the failed tests and not their suites.
#[derive(Default)]
pub struct Spec {
    is_in_list: bool,
    file: String,
}

impl Reader for Spec {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some(tally) = line.strip_prefix("ℹ ").and_then(one_count) {
            self.is_in_list = false;
            found.count(tally);
        } else if line == "✖ failing tests:" {
            self.is_in_list = true;
        } else if self.is_in_list
            && let Some(place) = line.strip_prefix("test at ")
        {
            found.end_quote();
            file_of(place).clone_into(&mut self.file);
        } else if self.is_in_list
            && let Some(name) = line.strip_prefix("✖ ")
        {
            found.test_explained_below(&in_file(&self.file, without_time(name)));
        }
    }
}
