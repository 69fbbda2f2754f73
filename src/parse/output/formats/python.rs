//! pytest and unittest.

use std::collections::HashMap;

use super::{Found, Pattern, Reader, tally_in_words, tally_of_total};
use crate::parse::output::quote::Quote;

const MOST_SECTIONS: usize = 2_000;

static SECTION: Pattern = Pattern::new("_ ", r"^_+ (ERROR (?:at \w+ of|collecting) )?([^_].*) _+$");
/// As in `FAILED a.py::t - why`. A parameter in brackets may hold ` - ` too.
static IN_SUMMARY: Pattern =
    Pattern::new(" ", r"^(FAILED|ERROR) (\S+::[^\[]+?(?:\[.*?\])?|\S+\.py)(?: - (.*))?$");
static IN_PROGRESS: Pattern = Pattern::new(" FAILED ", r"^(\S+::.+?) FAILED .*%\]$");
/// As in `1 failed, 2 passed in 0.12s`.
static COUNTS: Pattern = Pattern::new(
    " in ",
    r"^[= ]*(?:\d+ [a-z ]+, )*\d+ (?:passed|failed|skipped|errors?|deselected|xpassed|xfailed)(?:, \d+ [a-z ]+)* in [\d.]+s?(?: |$)",
);
static UNITTEST_TOTAL: Pattern = Pattern::new("Ran ", r"^Ran (\d+) tests? in ");
static UNITTEST_RESULT: Pattern = Pattern::new(
    "",
    r"^(?:OK$|(?:OK|FAILED) \((?:failures=(\d+))?[, ]*(?:errors=(\d+))?[, ]*(?:skipped=(\d+))?[, ]*(?:expected failures=(\d+))?)",
);

/// It explains each failure under the test's short name, and gives the full one only in its summary.
#[derive(Default)]
pub struct Pytest {
    /// The marked lines of each section, by its title.
    sections: HashMap<String, Quote>,
    current: Option<String>,
    /// The failed tests' full names, each with the summary's own reason.
    named: Vec<(String, String)>,
}

impl Reader for Pytest {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some([_, title]) = SECTION.groups(line) {
            self.current = (self.sections.len() < MOST_SECTIONS).then(|| title.to_owned());
        } else if let Some(title) = &self.current
            && (line.starts_with("E  ") || line.starts_with(">  "))
        {
            self.sections.entry(title.clone()).or_default().push(line);
        } else if let Some([_, name, reason]) = IN_SUMMARY.groups(line) {
            self.named.push((name.to_owned(), reason.to_owned()));
        } else if let Some([name]) = IN_PROGRESS.groups(line) {
            self.named.push((name.to_owned(), String::new()));
        } else if line.starts_with("!!!") && (line.contains("stopping after") || line.contains("Interrupted"))
        {
            found.stopped_early = true;
        } else if COUNTS.matches(line) {
            self.finish(found);
            found.count(tally_in_words(line));
        }
    }

    fn finish(&mut self, found: &mut Found) {
        let Self { sections, named, .. } = std::mem::take(self);
        for (name, reason) in &named {
            let title = name.split_once("::").map_or(name.clone(), |(_, test)| test.replace("::", "."));
            found.test(name, &sections.get(&title).map_or_else(|| reason.clone(), Quote::text));
        }
        // With `-rN` there is no summary.
        if named.is_empty() {
            let mut sections: Vec<_> = sections.iter().collect();
            sections.sort_by_key(|(title, _)| *title);
            for (title, quote) in sections {
                found.test(title, &quote.text());
            }
        }
    }
}

#[derive(Default)]
pub struct Unittest {
    follows_a_rule: bool,
    ran: Option<usize>,
    open: Option<(String, Quote)>,
}

impl Reader for Unittest {
    fn read(&mut self, line: &str, found: &mut Found) {
        let is_rule = |c: char| line.len() >= 60 && line.chars().all(|other| other == c);
        let title = line.strip_prefix("FAIL: ").or(line.strip_prefix("ERROR: "));
        if self.follows_a_rule
            && let Some(name) = title
        {
            self.open = Some((name.to_owned(), Quote::default()));
        } else if is_rule('=') {
            self.finish(found);
        } else if let Some([total]) = UNITTEST_TOTAL.numbers(line) {
            self.finish(found);
            self.ran = Some(total);
        } else if let Some(total) = self.ran
            && let Some([failures, errors, skipped, expected]) = UNITTEST_RESULT.numbers(line)
        {
            self.ran = None;
            found.count(tally_of_total(
                total,
                failures.saturating_add(errors),
                skipped.saturating_add(expected),
            ));
        } else if let Some((_, quote)) = &mut self.open
            && !is_rule('-')
            && !line.starts_with("Traceback")
        {
            quote.push(line);
        }
        self.follows_a_rule = is_rule('=');
    }

    fn finish(&mut self, found: &mut Found) {
        if let Some((name, quote)) = self.open.take() {
            found.test(&name, &quote.text());
        }
    }
}
