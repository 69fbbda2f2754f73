//! pytest and unittest.

use std::collections::HashMap;

use super::{Found, Reader, number_after, tally_in_words, tally_of_total};
use crate::parse::output::quote::Quote;

const MOST_SECTIONS: usize = 2_000;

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
        let title = line.strip_prefix('_').and_then(|it| it.strip_suffix('_')).map(|it| it.trim_matches('_'));
        if let Some(title) =
            title.and_then(|it| it.strip_prefix(' ')?.strip_suffix(' ')).filter(|it| !it.starts_with('_'))
        {
            let title =
                title.strip_prefix("ERROR ").map_or(title, |rest| rest.rsplit(' ').next().unwrap_or(rest));
            self.current = (self.sections.len() < MOST_SECTIONS).then(|| title.to_owned());
        } else if let (Some(title), true) =
            (&self.current, line.starts_with("E  ") || line.starts_with(">  "))
        {
            self.sections.entry(title.clone()).or_default().push(line);
        } else if let Some(failure) = failed_test(line) {
            if self.named.len() < 10 * MOST_SECTIONS {
                self.named.push(failure);
            }
        } else if line.starts_with("!!!") && (line.contains("stopping after") || line.contains("Interrupted"))
        {
            found.stopped_early = true;
        } else if is_summary(line.trim_matches(['=', ' '])) {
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

/// From `FAILED a.py::t - why`, or from `a.py::t FAILED [ 50%]`.
fn failed_test(line: &str) -> Option<(String, String)> {
    let rest = match line.strip_prefix("FAILED ").or(line.strip_prefix("ERROR ")) {
        Some(rest) => rest,
        None => line.strip_suffix("%]")?.split_once(" FAILED ")?.0,
    };
    // A parameter may hold ` - ` too.
    let is_outside_brackets =
        |at: &usize| rest[..*at].matches('[').count() <= rest[..*at].matches(']').count();
    let end =
        rest.match_indices(" - ").map(|(at, _)| at).take(8).find(is_outside_brackets).unwrap_or(rest.len());
    let (name, reason) = rest.split_at(end);
    let file = name.split("::").next()?;
    let is_test = !file.contains(' ') && (name.contains("::") || file.rsplit('.').next() == Some("py"));
    is_test.then(|| (name.to_owned(), reason.trim_start_matches(" - ").to_owned()))
}

/// As in `1 failed, 2 passed in 0.12s`.
fn is_summary(line: &str) -> bool {
    let Some((counts, time)) = line.split_once(" in ") else { return false };
    let is_count = |part: &str| part.split_once(' ').is_some_and(|(number, _)| number.parse::<u32>().is_ok());
    let has_time = time.split(' ').next().is_some_and(|it| it.trim_end_matches('s').parse::<f64>().is_ok());
    let speaks_of_tests =
        ["passed", "failed", "skipped", "error", "deselected"].iter().any(|it| counts.contains(it));
    has_time && speaks_of_tests && counts.split(", ").all(is_count)
}

#[derive(Default)]
pub struct Unittest {
    follows_a_rule: bool,
    ran: Option<usize>,
    open: Option<(String, Quote)>,
}

impl Reader for Unittest {
    fn read(&mut self, line: &str, found: &mut Found) {
        let is_rule = |c: char| line.len() >= 60 && line.chars().all(|it| it == c);
        let title = line.strip_prefix("FAIL: ").or(line.strip_prefix("ERROR: "));
        if let (Some(name), true) = (title, self.follows_a_rule) {
            self.open = Some((name.to_owned(), Quote::default()));
        } else if is_rule('=') {
            self.finish(found);
        } else if line.starts_with("Ran ") && line.contains(" test") && line.contains(" in ") {
            self.finish(found);
            self.ran = Some(number_after(line, "Ran "));
        } else if (line == "OK" || line.starts_with("OK (") || line.starts_with("FAILED ("))
            && let Some(ran) = self.ran.take()
        {
            let line = line.replace("expected failures", "expected");
            let failed = number_after(&line, "failures=") + number_after(&line, "errors=");
            found.count(tally_of_total(
                ran,
                failed,
                number_after(&line, "skipped=") + number_after(&line, "expected="),
            ));
        } else if let (Some((_, quote)), false) =
            (&mut self.open, is_rule('-') || line.starts_with("Traceback"))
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
