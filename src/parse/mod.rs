//! Text in, types out. Each kind of text has one reader here, which every feature shares.

pub(crate) mod command;
pub(crate) mod data;
pub mod message;
pub mod output;
pub(crate) mod path;
pub(crate) mod scripts;
pub(crate) mod shell;
pub mod tasks;
