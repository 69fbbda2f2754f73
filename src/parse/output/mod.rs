//! What the output of a test runner or a linter says.

mod formats;
mod found;
mod junit;
mod missing;
mod name;
mod pattern;
mod quote;
mod reading;
mod report;
mod stable;
#[cfg(test)]
mod tests;
mod unknown;
mod verdict;

pub use junit::read_junit;
pub use name::{file_of, shorten, title_of};
pub use reading::{read, read_text};
pub use report::{Failure, FailureKind, Report, Tally};
