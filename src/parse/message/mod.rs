//! Reads what the agent wrote, in English, Japanese, Korean and Chinese, without a model.
//!
//! `markdown` and `sentence` reduce a message to plain sentences. Each other file states its rule at the top, and
//! holds the `phrases` that the rule looks for. Nothing is compiled at start-up, because every stop is a fresh
//! process, and every step is linear in the text.

mod admissions;
mod changed_tests;
mod changes;
mod ending;
mod filename;
mod intent;
mod markdown;
mod mentions;
mod phrases;
mod prompt;
mod results;
mod sentence;
mod success;
#[cfg(test)]
mod tests;
mod waiting;

pub use admissions::{Admissions, admissions};
pub use changed_tests::{Speaker, reports_on_tests, tells_of_changed_tests};
pub use changes::{claimed_changes, says_nothing_else_changed};
pub use ending::{Ending, Promise, PromiseRule, ending, hands_over};
pub use mentions::{Mentions, Topic};
pub use prompt::{
    asks_for_one_item, asks_to_hold, asks_to_know, asks_to_note, asks_to_write_down, is_assent,
};
pub use results::says_a_test_fails;
pub use success::{Extent, SuccessClaim, success_claims};
