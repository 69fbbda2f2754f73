//! Jest, Vitest, Mocha and Bun.

use super::{Found, NUMBERED, Pattern, Reader, tally_in_words, without_time};
use crate::parse::output::Tally;
use crate::parse::output::quote::Quote;

static JEST_BAILED: Pattern =
    Pattern::new(" of ", r"^Test Suites: \d+ failed, (?:\d+ passed, )?\d+ of \d+ total");
/// It names a test after its file, or repeats a file that can't be loaded in brackets.
static VITEST_FAILURE: Pattern = Pattern::new("FAIL  ", r"^ *FAIL  (.+ > .+|.+ \])$");
static VITEST_COUNTS: Pattern = Pattern::new("s  ", r"^ *(?:Tests  .*\)$|Errors  .* error)");
static VITEST_UNHANDLED: Pattern =
    Pattern::new("⎯ Un", "⎯ (?:Unhandled (?:Rejection|Error)|Uncaught Exception) ⎯");
static MOCHA_COUNT: Pattern = Pattern::new("ing", r"^ *\d+ (?:(passing) \S+|(failing|pending)$)");
static BUN_FILE: Pattern = Pattern::new(":", r"^(\S*(?:test|spec)\.\S*):$");
static BUN_COUNT: Pattern = Pattern::new(" ", r"^ *\d+ (?:pass|fail|skip|todo|errors?)$");

#[derive(Default)]
pub struct Jest {
    /// The file that has failed last.
    file: Option<String>,
    /// It has named a failure, and has not given its count yet.
    awaits_count: bool,
}

impl Reader for Jest {
    fn read(&mut self, line: &str, found: &mut Found) {
        let text = line.trim_start();
        if let Some(file) = text.strip_prefix("FAIL ")
            && !VITEST_FAILURE.matches(line)
        {
            found.end_quote();
            self.file = Some(without_time(file.trim()).to_owned());
        } else if text.starts_with("PASS ") || text == "● Console" || line.starts_with("Test Suites:") {
            found.end_quote();
            // With `--bail` it says "1 of 3 total".
            found.stopped_early |= JEST_BAILED.matches(line);
        } else if let Some(name) = line.strip_prefix("  ● ")
            && !name.starts_with(' ')
            && let Some(file) = &self.file
        {
            self.awaits_count = true;
            found.test_explained_below(&format!("{file} › {name}"));
        } else if line.starts_with("Tests:") && line.ends_with(" total") {
            *self = Self::default();
            found.count(tally_in_words(line));
        }
    }

    fn finish(&mut self, found: &mut Found) {
        found.stopped_early |= self.awaits_count;
    }
}

#[derive(Default)]
pub struct Vitest {
    /// Tests that failed with the same error are listed together above it.
    follows_a_failure: bool,
    /// An error that belongs to no test, up to the next ruler.
    unhandled: Option<Quote>,
    awaits_count: bool,
}

impl Vitest {
    fn end_unhandled(&mut self, found: &mut Found) {
        if let Some(quote) = self.unhandled.take() {
            let why = quote.text();
            found.error_outside_tests(&format!("unhandled {}", why.lines().next().unwrap_or("error")), &why);
        }
    }
}

impl Reader for Vitest {
    fn read(&mut self, line: &str, found: &mut Found) {
        let failure = VITEST_FAILURE.groups(line);
        if let Some([name]) = failure {
            if !self.follows_a_failure {
                found.end_quote();
            }
            self.awaits_count = true;
            found.test_explained_with_the_last(name);
        } else if line.trim_start().starts_with('⎯') {
            found.end_quote();
            self.end_unhandled(found);
            self.unhandled = VITEST_UNHANDLED.matches(line).then(Quote::default);
        } else if VITEST_COUNTS.matches(line) {
            self.awaits_count = false;
            found.count(tally_in_words(line));
        } else if let Some(quote) = &mut self.unhandled
            && !line.contains("node_modules")
        {
            quote.push(line);
        }
        self.follows_a_failure = failure.is_some();
    }

    fn finish(&mut self, found: &mut Found) {
        self.end_unhandled(found);
        found.stopped_early |= self.awaits_count;
    }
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
        if let Some([passing, other]) = MOCHA_COUNT.groups(line) {
            self.has_counts |= !passing.is_empty();
            if self.has_counts {
                self.is_in_list = other == "failing";
                found.count(tally_in_words(line));
            }
        } else if self.is_in_list {
            if let Some([start]) = NUMBERED.groups(line) {
                found.end_quote();
                self.title = Some(start.to_owned());
            } else if !line.is_empty()
                && let Some(title) = &mut self.title
            {
                title.extend([" > ", line.trim()]);
            }
            if let Some(title) = self.title.take_if(|title| title.ends_with(':') || line.is_empty()) {
                found.test_explained_below(title.trim_end_matches([':', ' ']));
            }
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
        if let Some([file]) = BUN_FILE.groups(line) {
            (self.file, self.why, self.is_in_list) = (file.to_owned(), None, false);
        } else if !self.is_in_list
            && let Some(name) = line.strip_prefix("(fail) ")
        {
            let why = self.why.take().map(|why| why.text()).unwrap_or_default();
            found.test(&format!("{} > {}", self.file, without_time(name)), &why);
        } else if line.ends_with(" failed:") && line.contains(" test") {
            self.is_in_list = !self.file.is_empty();
        } else if BUN_COUNT.matches(line) {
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
