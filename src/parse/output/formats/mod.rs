//! One small reader for each format. A new one is a function or a type here, and a line in [`all`].

mod coverage;
mod crash;
mod diagnostics;
mod dotnet;
mod go;
mod javascript;
mod jvm;
mod linters;
mod node;
mod pytest;
mod ruby;
mod rust;
mod unittest;

use super::Tally;
use super::found::Found;
use super::pattern::Pattern;

/// As in `  12) name`. A deeper indentation belongs to an error's own text.
static NUMBERED: Pattern = Pattern::new(") ", r"^ {0,3}\d+\) (.+)");
static TIMED: Pattern = Pattern::new("", r"^(.*?) *[(\[][\d<][^(\[]*[sm][)\]]$");

pub trait Reader {
    /// The line has no colours, and no white space at its end.
    fn read(&mut self, line: &str, found: &mut Found);

    fn finish(&mut self, _found: &mut Found) {}
}

/// A reader that remembers nothing between lines is a plain function.
impl<F: Fn(&str, &mut Found)> Reader for F {
    fn read(&mut self, line: &str, found: &mut Found) {
        self(line, found);
    }
}

pub fn all() -> Vec<Box<dyn Reader>> {
    vec![
        Box::<pytest::Pytest>::default(),
        Box::<unittest::Unittest>::default(),
        Box::<node::Tap>::default(),
        Box::<node::Spec>::default(),
        Box::<javascript::Jest>::default(),
        Box::<javascript::Vitest>::default(),
        Box::<javascript::Mocha>::default(),
        Box::<javascript::Bun>::default(),
        Box::<go::Go>::default(),
        Box::<rust::Cargo>::default(),
        Box::<ruby::RSpec>::default(),
        Box::new(jvm::maven),
        Box::new(jvm::gradle),
        Box::new(dotnet::vs_test),
        Box::<dotnet::TestingPlatform>::default(),
        Box::<diagnostics::Diagnostics>::default(),
        Box::<linters::Eslint>::default(),
        Box::<linters::Biome>::default(),
        Box::new(linters::pyright),
        Box::<coverage::Coverage>::default(),
        // These come last, since they depend on what the others found.
        Box::<crash::Fatal>::default(),
        Box::<crash::Uncaught>::default(),
    ]
}

/// The sum of the numbers that stand before any of these words, as in `2 failed, 1 error`.
fn number_before(line: &str, words: &[&str]) -> usize {
    let all: Vec<_> = line.split([' ', ',', ';', '|']).filter(|word| !word.is_empty()).collect();
    let numbers =
        all.windows(2).filter(|pair| words.contains(&pair[1])).filter_map(|pair| pair[0].parse().ok());
    numbers.fold(0, usize::saturating_add)
}

/// The usual words of a summary line.
fn tally_in_words(line: &str) -> Tally {
    Tally {
        passed: number_before(line, &["passed", "passing", "pass", "xpassed"]),
        failed: number_before(line, &["failed", "failing", "fail", "error", "errors"]),
        skipped: number_before(line, &["skipped", "pending", "skip", "todo", "ignored", "xfailed"]),
    }
}

/// For a runner that gives a total instead of the number that passed.
fn tally_of_total(total: usize, failed: usize, skipped: usize) -> Tally {
    Tally { passed: total.saturating_sub(failed).saturating_sub(skipped), failed, skipped }
}

/// A name without the time in brackets at its end.
fn without_time(name: &str) -> &str {
    TIMED.groups(name).map_or(name, |[name]| name)
}
