//! Linters and type checkers that have a layout of their own: `ESLint`, Biome and pyright.

use super::diagnostics::name;
use super::{Found, Pattern, Reader};
use crate::parse::output::found::MOST_FAILURES;
use crate::parse::output::quote::Quote;
use crate::support::text::single_spaced;

static ESLINT_PROBLEM: Pattern = Pattern::new("  ", r"^ +\d+:\d+ +(error|warning)  +(.+)");
/// An absolute path. Other lines that start at the margin go on with a long message.
static ESLINT_FILE: Pattern = Pattern::new(".", r"^(?:/|[A-Za-z]:\\).*\.\w+$|^[\w./\\-]+\.\w+$");
/// As in `a.js:2:2 lint/suspicious/noDebugger  FIXABLE  ━━━`, or `a.js format ━━━`.
static BIOME_HEADING: Pattern =
    Pattern::new(" ━", r"^(.+?\.\w+)(?::\d+:\d+)? ([a-z][\w/]*)(?: +[A-Z]+)* +(?:━)+$");
static BIOME_MESSAGE: Pattern = Pattern::new("  ", "^  (×|✖|!|⚠|i|ℹ) (.+)");
static BIOME_COUNT: Pattern = Pattern::new("Found ", r"^Found (\d+) errors\.$");
static PYRIGHT_ERROR: Pattern = Pattern::new(" - error: ", r"^  (\S.*?):\d+:\d+ - (error: .+)");

/// Warnings fail a run only if it has a limit for them. Each is a name and a quote.
#[derive(Default)]
struct Warnings(Vec<(String, String)>);

impl Warnings {
    fn hold(&mut self, name: String, quote: &str) {
        if self.0.len() < MOST_FAILURES {
            self.0.push((name, quote.to_owned()));
        }
    }

    fn count_as_failures(&mut self, found: &mut Found) {
        for (name, quote) in self.0.drain(..) {
            found.diagnostic(&name, &quote);
        }
    }
}

/// Its default format names a file once, above its problems.
#[derive(Default)]
pub struct Eslint {
    file: String,
    warnings: Warnings,
}

impl Reader for Eslint {
    fn read(&mut self, line: &str, found: &mut Found) {
        if line.contains("found too many warnings") {
            self.warnings.count_as_failures(found);
        } else if let Some([level, message]) = ESLINT_PROBLEM.groups(line) {
            // One long message pads all the others.
            let quote = single_spaced(line);
            if level == "error" {
                found.diagnostic(&name(&self.file, message), &quote);
            } else {
                self.warnings.hold(name(&self.file, message), &quote);
            }
        } else if ESLINT_FILE.matches(line) {
            line.clone_into(&mut self.file);
        }
    }
}

/// A heading names the file and the rule. The mark before the message below it says how severe it is.
#[derive(Default)]
pub struct Biome {
    /// The file, the rule, and the heading's line without its ruler.
    heading: Option<(String, String, String)>,
    open: Option<(String, Quote)>,
    warnings: Warnings,
    errors_shown: usize,
    /// It prints only the first twenty.
    has_left_some_out: bool,
}

impl Reader for Biome {
    fn read(&mut self, line: &str, found: &mut Found) {
        if !line.is_empty() && !line.starts_with(' ') {
            self.finish(found);
            self.heading = BIOME_HEADING
                .groups(line)
                .map(|[file, rule]| (file.into(), rule.into(), line.trim_end_matches(['━', ' ']).into()));
            self.has_left_some_out |= line.starts_with("Diagnostics not shown: ");
            if let Some([total]) = BIOME_COUNT.numbers(line).filter(|_| self.has_left_some_out) {
                // Each counts, so that a higher total than before shows as a new failure.
                for _ in self.errors_shown..total.min(MOST_FAILURES) {
                    found.diagnostic("an error that Biome didn't show", "");
                }
                (self.errors_shown, self.has_left_some_out) = (0, false);
            }
            found.stopped_early |= self.has_left_some_out;
        } else if let Some((file, rule, heading)) = &self.heading
            && let Some([mark, message]) = BIOME_MESSAGE.groups(line)
        {
            let (name, quote) = (name(file, &format!("{rule} {message}")), format!("{heading}\n{line}"));
            match mark {
                "×" | "✖" => {
                    self.errors_shown += 1;
                    self.open = Some((name, Quote::of(&quote)));
                }
                "!" | "⚠" => self.warnings.hold(name, &quote),
                _ => {}
            }
            self.heading = None;
        } else if line.ends_with("Some warnings were emitted while running checks.") {
            self.warnings.count_as_failures(found);
        } else if let Some((_, quote)) = &mut self.open {
            quote.push(line);
        }
    }

    fn finish(&mut self, found: &mut Found) {
        if let Some((name, quote)) = self.open.take() {
            found.diagnostic(&name, &quote.text());
        }
    }
}

/// The details of an error follow it, further indented.
pub fn pyright(line: &str, found: &mut Found) {
    if let Some([file, message]) = PYRIGHT_ERROR.groups(line) {
        found.diagnostic_explained_below(&name(file, message));
        found.end_quote_at(|line| !line.chars().take(3).all(char::is_whitespace));
    }
}
