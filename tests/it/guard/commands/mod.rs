//! Running the configured commands, and judging their failures.

pub mod blame;
mod failures;
mod old_failures;
mod running;
mod secrets;
mod waiting;
