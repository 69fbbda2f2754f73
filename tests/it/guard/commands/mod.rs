//! Running the configured commands, and judging their failures.

mod failures;
mod old_failures;
mod running;
mod secrets;
