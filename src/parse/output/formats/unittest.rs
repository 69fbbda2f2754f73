//! Python's unittest.

use super::{Found, Pattern, Reader, tally_of_total};
use crate::parse::output::quote::Quote;

static TOTAL: Pattern = Pattern::new("Ran ", r"^Ran (\d+) tests? in ");
static RESULT: Pattern = Pattern::new(
    "",
    r"^(?:OK$|(?:OK|FAILED) \((?:failures=(\d+))?[, ]*(?:errors=(\d+))?[, ]*(?:skipped=(\d+))?[, ]*(?:expected failures=(\d+))?)",
);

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
        } else if let Some([total]) = TOTAL.numbers(line) {
            self.finish(found);
            self.ran = Some(total);
        } else if let Some(total) = self.ran
            && let Some([failures, errors, skipped, expected]) = RESULT.numbers(line)
        {
            self.ran = None;
            let (failed, skipped) = (failures.saturating_add(errors), skipped.saturating_add(expected));
            found.count(tally_of_total(total, failed, skipped));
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
