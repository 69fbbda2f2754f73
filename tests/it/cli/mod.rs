//! Commands that have no part of their own, and what all commands print.

mod check;
#[cfg(unix)]
mod interview;
mod masking;
mod run;
mod status;
mod switches;
