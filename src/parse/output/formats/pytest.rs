//! pytest. It explains each failure under the test's short name, and gives the full one only in its summary.

use std::collections::{HashMap, HashSet, VecDeque};

use super::{Found, Pattern, Reader, tally_in_words};
use crate::parse::output::quote::Quote;

const MOST_FAILURES: usize = 10_000;

static SECTION: Pattern = Pattern::new("_ ", r"^_+ (ERROR (?:at \w+ of|collecting) )?([^_].*) _+$");
/// As in `FAILED a.py::t - why` or `SUBFAILED(i=2) a.py::t - why`. A parameter in brackets may hold ` - ` too.
static IN_SUMMARY: Pattern = Pattern::new(
    "",
    r"(?x) ^ (?: FAILED | (ERROR) | SUBFAIL(?:ED)? (.*?) ) \x20
      ( (?: \S+ | [^:=()\[\]]+\.py ) :: [^\[]+? (?: \[ (?: [^\[\]] | \[[^\]]*\] )* \] | \[.*?\] )? | \S+\.py )
      (?: \x20-\x20 (.*) )? $",
);
static IN_PROGRESS: Pattern = Pattern::new(" FAILED ", r"^(\S+::.+?) FAILED .*%\]$");
/// As in `1 failed, 2 passed in 0.12s`.
static COUNTS: Pattern = Pattern::new(
    " in ",
    r"(?x) ^ [=\x20]* (?: \d+\x20[a-z\x20]+,\x20 )* \d+\x20 (?: x?passed | x?failed | skipped | errors? | deselected )
      (?: ,\x20\d+\x20[a-z\x20]+ )* \x20in\x20 [\d.]+ s? (?: \x20 | $ )",
);

#[derive(Default)]
pub struct Pytest {
    /// Each with its marked lines. Tests in different files may have the same title.
    sections: Vec<(Title, Quote)>,
    is_in_section: bool,
    named: Vec<Named>,
    /// A run has begun, and has not given its count yet.
    is_running: bool,
    /// pytest's own traceback, and its last line.
    internal_error: Option<(String, Quote)>,
}

/// A test has one section if it fails, and another if its fixture does.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Title {
    text: String,
    is_error: bool,
}

struct Named {
    name: String,
    is_error: bool,
    /// The summary's own reason, which is cut short.
    reason: String,
}

impl Named {
    fn title(&self) -> Title {
        let test = self.name.split_once("::").map_or(self.name.as_str(), |(_, test)| test);
        Title { text: test.replace("::", "."), is_error: self.is_error }
    }
}

impl Reader for Pytest {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some([error, title]) = SECTION.groups(line) {
            self.is_in_section = self.sections.len() < MOST_FAILURES;
            if self.is_in_section {
                let title = Title { text: title.replace("::", "."), is_error: !error.is_empty() };
                self.sections.push((title, Quote::default()));
            }
        } else if line.starts_with("E  ") || line.starts_with(">  ") {
            if self.is_in_section
                && let Some((_, quote)) = self.sections.last_mut()
            {
                quote.push(line);
            }
        } else if let Some(text) = line.strip_prefix("INTERNALERROR> ") {
            let (last, quote) = self.internal_error.get_or_insert_default();
            text.clone_into(last);
            quote.push(text);
        } else if let Some(named) = failed_test(line) {
            if self.named.len() < MOST_FAILURES {
                self.named.push(named);
            }
        } else if line.starts_with("!!!") {
            found.stopped_early |=
                ["stopping after", "Interrupt", "Exit"].iter().any(|why| line.contains(why));
        } else if COUNTS.matches(line) {
            self.end_run(found);
            found.count(tally_in_words(line));
        } else if line.starts_with("---") && line.contains(" Captured ") {
            self.is_in_section = false;
        } else if line.starts_with("===") && line.contains(" test session starts ") {
            self.is_running = true;
        }
    }

    fn finish(&mut self, found: &mut Found) {
        found.stopped_early |= self.is_running;
        self.end_run(found);
    }
}

impl Pytest {
    fn end_run(&mut self, found: &mut Found) {
        let Self { sections, named, internal_error, .. } = std::mem::take(self);
        if let Some((last, quote)) = internal_error {
            found.crash(&format!("pytest: {last}"), &quote.text());
        }
        // With `-rN` there is no summary, and the titles are all that there is.
        if named.is_empty() {
            for (title, quote) in sections.iter().filter(|(_, quote)| !quote.is_empty()) {
                found.test(&title.text, &quote.text());
                found.end_suite();
            }
        }
        // Sections and names come in the same order, which tells namesakes apart.
        let mut quotes = HashMap::<Title, VecDeque<Quote>>::new();
        for (title, quote) in sections {
            quotes.entry(title).or_default().push_back(quote);
        }
        let mut seen = HashSet::new();
        for test in &named {
            let is_first_mention = seen.insert((&test.name, test.is_error));
            let section =
                quotes.get_mut(&test.title()).filter(|_| is_first_mention).and_then(VecDeque::pop_front);
            let quote = section.filter(|quote| !quote.is_empty()).unwrap_or_else(|| Quote::of(&test.reason));
            found.test(&test.name, &quote.text());
        }
    }
}

fn failed_test(line: &str) -> Option<Named> {
    if let Some([name]) = IN_PROGRESS.groups(line) {
        return Some(Named { name: name.to_owned(), is_error: false, reason: String::new() });
    }
    if !["FAILED ", "ERROR ", "SUBFAIL"].iter().any(|word| line.starts_with(word)) {
        return None;
    }
    let [error, subtest, test, reason] = IN_SUMMARY.groups(line)?;
    let name = format!("{test} {subtest}").trim_end().to_owned();
    Some(Named { name, is_error: !error.is_empty(), reason: reason.to_owned() })
}
