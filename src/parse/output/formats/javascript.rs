//! Jest, Vitest, Mocha and Bun.

use super::{Found, Reader, after_number, tally_in_words, without_time};
use crate::parse::output::Tally;
use crate::parse::output::quote::Quote;

#[derive(Default)]
pub struct Jest {
    /// The file that has failed last.
    file: Option<String>,
}

impl Reader for Jest {
    fn read(&mut self, line: &str, found: &mut Found) {
        let text = line.trim_start();
        if let Some(file) = text.strip_prefix("FAIL ").filter(|_| !is_vitests(text)) {
            found.end_quote();
            self.file = Some(without_time(file.trim()).to_owned());
        } else if text.starts_with("PASS ") || text == "● Console" || line.starts_with("Test Suites:") {
            found.end_quote();
        } else if let (Some(name), Some(file)) = (line.strip_prefix("  ● "), &self.file) {
            found.test_explained_below(&format!("{file} › {name}"));
        } else if line.starts_with("Tests:") && line.ends_with(" total") {
            self.file = None;
            found.count(tally_in_words(line));
        }
    }
}

pub struct Vitest;

impl Reader for Vitest {
    fn read(&mut self, line: &str, found: &mut Found) {
        let text = line.trim_start();
        if is_vitests(text) {
            found.test_explained_below(text.trim_start_matches("FAIL"));
        } else if text.starts_with("⎯") {
            found.end_quote();
        } else if (text.starts_with("Tests  ") && text.ends_with(')'))
            || (text.starts_with("Errors  ") && text.contains(" error"))
        {
            found.count(tally_in_words(text));
        }
    }
}

/// It names a test after its file, or repeats a file that can't be loaded in brackets.
fn is_vitests(text: &str) -> bool {
    text.starts_with("FAIL  ") && (text.contains(" > ") || text.ends_with(" ]"))
}

#[derive(Default)]
pub struct Mocha {
    has_counts: bool,
    /// The failures follow their count.
    is_in_list: bool,
    /// A title runs over a line for each suite, up to a colon.
    title: Option<String>,
}

impl Reader for Mocha {
    fn read(&mut self, line: &str, found: &mut Found) {
        let words: Vec<_> = line.split_whitespace().take(3).collect();
        match words.as_slice() {
            [number, "passing", _] if number.parse::<u32>().is_ok() => {
                *self = Self { has_counts: true, ..Self::default() };
                found.count(tally_in_words(line));
            }
            [number, word @ ("pending" | "failing")] if self.has_counts && number.parse::<u32>().is_ok() => {
                self.is_in_list = *word == "failing";
                found.count(tally_in_words(line));
            }
            _ if self.is_in_list => {
                if let Some(start) = after_number(line).filter(|_| !line.starts_with("    ")) {
                    found.end_quote();
                    self.title = Some(start.to_owned());
                } else if let Some(title) = &mut self.title {
                    title.extend([" ", line.trim()]);
                }
                if let Some(title) = self.title.take_if(|title| title.ends_with(':') || line.is_empty()) {
                    found.test_explained_below(title.trim_end_matches([':', ' ']));
                }
            }
            _ => {}
        }
    }
}

/// It prints the reason before the test's name.
#[derive(Default)]
pub struct Bun {
    file: String,
    /// From the latest `error:` on.
    why: Option<Quote>,
    /// The closing list repeats the names without their files.
    is_in_list: bool,
    counts: Tally,
}

impl Reader for Bun {
    fn read(&mut self, line: &str, found: &mut Found) {
        let is_test_file =
            |name: &&str| !name.contains(' ') && ["test.", "spec."].iter().any(|it| name.contains(it));
        if let Some(file) = line.strip_suffix(':').filter(is_test_file) {
            (self.file, self.why, self.is_in_list) = (file.to_owned(), None, false);
        } else if let (Some(name), false) = (line.strip_prefix("(fail) "), self.is_in_list) {
            let why = self.why.take().map(|why| why.text()).unwrap_or_default();
            found.test(&format!("{} > {}", self.file, without_time(name)), &why);
        } else if line.ends_with(" failed:") && line.contains(" test") {
            self.is_in_list = !self.file.is_empty();
        } else if let [number, "pass" | "fail" | "skip" | "todo" | "error" | "errors"] =
            line.split_whitespace().take(3).collect::<Vec<_>>()[..]
            && number.parse::<u32>().is_ok()
        {
            self.counts = self.counts + tally_in_words(line);
        } else if line.starts_with("Ran ") && line.contains(" across ") {
            self.finish(found);
        } else if line.starts_with("error: ") || (!line.starts_with(' ') && line.contains("Error: ")) {
            self.why.insert(Quote::default()).push(line);
        } else if let Some(why) = &mut self.why {
            why.push(line);
        }
    }

    fn finish(&mut self, found: &mut Found) {
        let counts = std::mem::take(self).counts;
        if counts.passed > 0 || counts.failed > 0 {
            found.count(counts);
        }
    }
}
