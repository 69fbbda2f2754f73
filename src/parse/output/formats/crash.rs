//! Crashes of an interpreter or a process, whichever runner it was running.
//!
//! A test may print such lines too. So one counts only if no runner gives its closing count afterwards.

use super::{Found, Pattern, Reader};
use crate::parse::output::quote::Quote;

/// A stack's first lines are enough.
const LINES_QUOTED: usize = 8;

/// The group of each says what happened.
static FATAL: [Pattern; 10] = [
    Pattern::new("Fatal Python error", "^[.FEsx]*(?:.* )?(Fatal Python error: .*)"),
    // pytest-timeout, when it ends the whole run
    Pattern::new("+ Timeout +", r"\+{5} (Timeout) \+{5}"),
    Pattern::new("FATAL ERROR: ", "^(FATAL ERROR: .*)"),
    // Jest, and then Mocha
    Pattern::new("process.exit", "^ *● +(process.exit called.*)"),
    Pattern::new("Exception during run", "^ *(Exception during run: .*)"),
    // A shell, about the program that it ran
    Pattern::new("ed", r"^(?:\S*sh: .* \d+ )?(Aborted|Killed)(?: \(core dumped\))?(?:$|  )"),
    Pattern::new("Segmentation fault", r"^(?:\S*sh: .* \d+ )?(Segmentation fault)"),
    Pattern::new("Sanitizer: ", r"^==\d+== ?ERROR: (\w+Sanitizer: \S+)"),
    Pattern::new("The forked VM", r"^\[ERROR\] .*(The forked VM terminated)"),
    Pattern::new("Test host process crashed", "(Test host process crashed)"),
];
/// The first line of an exception in Node.js, or the last in Python.
static EXCEPTION: Pattern = Pattern::new("E", r"^[\w.]*(?:Error|Exception)\b(?: \[\w+\])?(?::|$)");
static NODE_EXIT: Pattern = Pattern::new("Node.js v", r"^Node\.js v\d");

struct Crash {
    what: String,
    quote: Quote,
    lines: usize,
    /// How many closing counts came before it.
    counts_before: usize,
}

impl Crash {
    fn new(what: &str, found: &Found) -> Self {
        Self { what: what.to_owned(), quote: Quote::default(), lines: 0, counts_before: found.counts }
    }

    fn push(&mut self, line: &str) {
        let is_foreign_frame = line.contains("/site-packages/");
        if self.lines < LINES_QUOTED && !is_foreign_frame {
            self.lines += 1;
            self.quote.push(line);
        }
    }
}

#[derive(Default)]
pub struct Fatal {
    /// Only the first, since the shell repeats in its own words what the program said.
    crash: Option<Crash>,
}

impl Reader for Fatal {
    fn read(&mut self, line: &str, found: &mut Found) {
        self.crash.take_if(|crash| crash.counts_before < found.counts);
        if self.crash.is_none()
            && let Some([what]) = FATAL.iter().find_map(|pattern| pattern.groups(line))
        {
            found.end_quote();
            self.crash = Some(Crash::new(what, found));
        }
        if let Some(crash) = &mut self.crash {
            crash.push(line);
        }
    }

    fn finish(&mut self, found: &mut Found) {
        if let Some(crash) = self.crash.take() {
            found.crash(&crash.what, &crash.quote.text());
        }
    }
}

/// An exception that ended Node.js or Python. That is also how a plain script fails, and then its whole output
/// tells two failures apart better than a name. So it is named only where other failures would hide it.
#[derive(Default)]
pub struct Uncaught {
    latest: Option<Crash>,
    /// Python prints the stack first.
    traceback: Option<Quote>,
    has_ended_the_program: bool,
}

impl Reader for Uncaught {
    fn read(&mut self, line: &str, found: &mut Found) {
        if line == "Traceback (most recent call last):" {
            self.traceback = Some(Quote::default());
        } else if EXCEPTION.matches(line) {
            // A traceback beside a runner's count belongs to a test, or to a clean-up that went wrong.
            self.has_ended_the_program = self.traceback.is_some() && found.counts == 0;
            let quote = self.traceback.take().unwrap_or_default();
            self.latest.insert(Crash { quote, ..Crash::new(line, found) }).push(line);
        } else if NODE_EXIT.matches(line) {
            self.has_ended_the_program = true;
        } else if let Some(traceback) = &mut self.traceback {
            traceback.push(line);
        } else if !self.has_ended_the_program
            && let Some(crash) = &mut self.latest
        {
            crash.push(line);
        }
    }

    fn finish(&mut self, found: &mut Found) {
        if let Some(crash) = self.latest.take()
            && self.has_ended_the_program
            && crash.counts_before == found.counts
            && !found.has_quoted(&crash.what)
        {
            found.stopped_early = true;
            if found.has_failures() {
                found.crash(&crash.what, &crash.quote.text());
            }
        }
    }
}
