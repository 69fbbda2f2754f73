//! What a work tree holds at one moment, and what has changed in it since another.

pub mod changes;
pub mod copies;
pub mod provenance;
pub mod snapshot;
pub mod tree_key;
