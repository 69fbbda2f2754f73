//! Test runners and linters: which shell lines start one, and what its output says.

mod junit;
mod output;
mod report;
mod unknown;

pub use junit::read_junit;
pub use output::read;
pub use report::{Failure, Report, Tally};
