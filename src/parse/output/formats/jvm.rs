//! Maven's Surefire, Gradle, and dotnet test.

use super::{Found, Reader, number_after, number_before, tally_of_total, without_time};
use crate::parse::output::Tally;

pub struct Maven;

impl Reader for Maven {
    fn read(&mut self, line: &str, found: &mut Found) {
        let text = ["[ERROR] ", "[INFO] ", "[WARNING] "]
            .iter()
            .find_map(|level| line.strip_prefix(level))
            .unwrap_or(line);
        // Each class has such a line too, with its time.
        if text.starts_with("Tests run: ") {
            if !text.contains("Time elapsed") {
                let failed = number_after(text, "Failures:") + number_after(text, "Errors:");
                found.count(tally_of_total(
                    number_after(text, "Tests run:"),
                    failed,
                    number_after(text, "Skipped:"),
                ));
            }
        } else if (text.ends_with("<<< FAILURE!") || text.ends_with("<<< ERROR!"))
            && let Some((name, _)) = text.split_once(" Time elapsed")
        {
            found.test_explained_below(name.trim_end_matches([' ', '-']));
        } else if line.starts_with("[INFO]") {
            found.end_quote();
            // A module that depends on one that failed.
            found.stopped_early |= line.ends_with(" SKIPPED");
        }
    }
}

#[derive(Default)]
pub struct Gradle {
    is_in_failure: bool,
}

impl Reader for Gradle {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some(name) =
            line.strip_suffix(" FAILED").filter(|name| name.contains(" > ") && !name.starts_with([' ', '>']))
        {
            self.is_in_failure = true;
            found.test_explained_below(name);
        } else if line.contains(" completed, ") && line.starts_with(|c: char| c.is_ascii_digit()) {
            let total = number_before(line, &["test", "tests"]);
            found.count(tally_of_total(
                total,
                number_before(line, &["failed"]),
                number_before(line, &["skipped"]),
            ));
        } else if !line.starts_with(' ') && std::mem::take(&mut self.is_in_failure) {
            found.end_quote();
        }
    }
}

pub struct Dotnet;

impl Reader for Dotnet {
    fn read(&mut self, line: &str, found: &mut Found) {
        if let Some(name) = line.strip_prefix("  Failed ").filter(|name| without_time(name) != *name) {
            found.test_explained_below(without_time(name));
        } else if line.starts_with("Failed!  - ") || line.starts_with("Passed!  - ") {
            let [passed, failed, skipped] =
                ["Passed:", "Failed:", "Skipped:"].map(|label| number_after(line, label));
            found.count(Tally { passed, failed, skipped });
        }
    }
}
