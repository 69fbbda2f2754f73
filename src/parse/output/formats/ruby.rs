//! `RSpec`.

use super::{Found, Reader, after_number, number_before, tally_of_total};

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
        } else if let (Some(name), true) =
            (after_number(line), self.is_in_failures && !line.starts_with("    "))
        {
            found.test_explained_below(name);
        } else if let Some(file) = line.strip_prefix("An error occurred while loading ") {
            found.stopped_early = true;
            found.test_explained_below(file.trim_end_matches('.'));
        } else if line.starts_with(|c: char| c.is_ascii_digit())
            && line.contains(" example")
            && line.contains(" failure")
        {
            let (total, failed) = (
                number_before(line, &["example", "examples"]),
                number_before(line, &["failure", "failures"]),
            );
            found.count(tally_of_total(total, failed, number_before(line, &["pending"])));
        }
    }
}
