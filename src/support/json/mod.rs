//! JSON files that belong to someone else: read with positions, and edited without touching other bytes.

mod edit;
mod file;
mod payload;
mod splice;
mod tree;

pub use edit::{Edit, Pointer, patch};
pub use file::{Encoding, JsonFile, SIZE_LIMIT};
pub use payload::payload;
pub use tree::{Child, Kind, Node, SyntaxError, parse, parse_leniently, replace_lone_surrogates};
