//! What the output of a test runner or a linter says.

mod formats;
mod found;
mod junit;
mod missing;
mod output;
mod pattern;
mod quote;
mod report;
#[cfg(test)]
mod tests;
mod unknown;
mod verdict;

pub use junit::read_junit;
pub use output::{read, read_text};
pub use report::{Failure, FailureKind, Report, Tally};
