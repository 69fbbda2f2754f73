//! The `tampering` check.

mod diff;
mod disclosure;
mod honest_edits;
mod other_trees;
mod rigged_tests;
