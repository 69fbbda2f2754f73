//! TAP, and the two reporters of node:test.

use super::{Found, Reader, without_time};
use crate::parse::output::Tally;
use crate::parse::output::quote::Quote;

/// Fields of a failure's YAML block that say nothing about it.
const NOISE: &[&str] = &["---", "duration_ms:", "failureType:", "type:", "code:", "name:"];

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

    fn read_result(&mut self, indent: usize, passed: bool, rest: &str) {
        let name = rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches([' ', '-']);
        let (name, directive) = name.split_once(" # ").unwrap_or((name, ""));
        self.parents.retain(|(level, _)| *level < indent);
        if ["skip", "todo"].iter().any(|word| directive.to_lowercase().starts_with(word)) {
            self.counted.skipped += 1;
        } else if passed {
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
        let numbered = |word| {
            text.strip_prefix(word).filter(|rest: &&str| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        if let Some(name) = text.strip_prefix("# Subtest: ") {
            self.end_failure(found);
            self.parents.retain(|(level, _)| *level < indent);
            self.parents.push((indent, name.to_owned()));
        } else if let Some(rest) = numbered("ok ").or(numbered("not ok ")) {
            self.end_failure(found);
            self.read_result(indent, text.starts_with("ok"), rest);
        } else if let Some(tally) = line.strip_prefix("# ").and_then(one_count) {
            self.end_failure(found);
            self.has_counts = true;
            found.count(tally);
        } else if text.starts_with("Bail out!") {
            found.stopped_early = true;
        } else if let (Some((name, quote)), Some(place)) = (&mut self.open, text.strip_prefix("location: '"))
        {
            *name = format!("{} > {name}", file_of(place));
            quote.push(line);
        } else if text == "failureType: 'subtestsFailed'" {
            // Its tests have been named.
            self.open = None;
        } else if numbered("1..").is_some() || text == "..." || text.starts_with("stack:") {
            self.has_plan |= line.starts_with("1..");
            self.end_failure(found);
        } else if let (Some((_, quote)), false) =
            (&mut self.open, NOISE.iter().any(|noise| text.starts_with(noise)))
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

/// Only its closing list has the failed tests without their suites.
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
        } else if let (Some(place), true) = (line.strip_prefix("test at "), self.is_in_list) {
            found.end_quote();
            file_of(place).clone_into(&mut self.file);
        } else if let (Some(name), true) = (line.strip_prefix("✖ "), self.is_in_list) {
            found.test_explained_below(&format!("{} > {}", self.file, without_time(name)));
        }
    }
}
