//! Text in, types out. Each kind of text has one reader here, which every feature shares.

pub mod message;
pub(crate) mod output;
pub(crate) mod path;
pub(crate) mod shell;
pub mod tasks;
