//! `RSpec`.

use super::{Found, NUMBERED, Pattern, Reader, tally_of_total};

static COUNTS: Pattern = Pattern::new(" example", r"^(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?");

#[derive(Default)]
pub struct RSpec {
    /// Pending examples are numbered in the same way.
    is_in_failures: bool,
}

impl Reader for RSpec {
    fn read(&mut self, line: &str, found: &mut Found) {
        if line == "Failures:" {
            self.is_in_failures = true;
        } else if line.starts_with("Finished in ") {
            self.is_in_failures = false;
            found.end_quote();
        } else if self.is_in_failures
            && let Some([name]) = NUMBERED.groups(line)
        {
            found.test_explained_below(name);
        } else if let Some(file) = line.strip_prefix("An error occurred while loading ") {
            found.stopped_early = true;
            found.test_explained_below(file.trim_end_matches('.'));
        } else if let Some([total, failed, pending]) = COUNTS.numbers(line) {
            found.count(tally_of_total(total, failed, pending));
        }
    }
}
