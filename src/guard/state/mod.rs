//! What the guard remembers from one hook event to the next.

pub mod log;
pub mod presence;
pub mod results;
pub mod run;
pub mod switches;
