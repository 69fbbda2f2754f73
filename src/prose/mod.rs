//! Reads what the agent wrote, in English, Japanese, Korean and Chinese, without a model.
//!
//! `markdown` and `sentence` reduce a message to plain sentences, `grammar` holds each language's rules
//! as data, and `pattern` matches them. Nothing is compiled at start-up, because every stop is a fresh
//! process, and every step is linear in the text.

mod admissions;
mod claims;
mod ending;
mod filename;
mod grammar;
mod markdown;
mod mentions;
mod pattern;
mod sentence;
#[cfg(test)]
mod tests;

pub use admissions::{Admissions, admissions};
pub use claims::claimed_changes;
pub use ending::{Ending, ending, promise};
pub use mentions::Mentions;
