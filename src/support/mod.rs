//! Plumbing: git, JSON, processes, files and text.

pub(crate) mod diagnostic;
pub(crate) mod git;
pub mod json;
pub(crate) mod lists;
pub(crate) mod mask;
pub(crate) mod store;
pub(crate) mod sys;
pub(crate) mod text;
