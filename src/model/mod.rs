//! The words that every layer shares. Types only: nothing here knows an agent, or touches the disk.

mod scope;

pub use scope::Scope;
