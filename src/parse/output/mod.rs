//! Test runners and linters: which shell lines start one, and what its output says.

mod formats;
mod found;
mod junit;
mod missing;
mod output;
mod purpose;
mod quote;
mod report;
#[cfg(test)]
mod tests;
mod unknown;
mod verdict;

pub use junit::read_junit;
pub use output::{read, read_text};
pub use purpose::{Purpose, purposes, purposes_of};
pub use report::{Failure, FailureKind, Report, Tally};
