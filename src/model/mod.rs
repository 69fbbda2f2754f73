//! The words that every layer shares. Nothing here knows an agent, or touches the disk.

mod recorder;
mod scope;
mod task;
mod timeline;

pub use recorder::Recorder;
pub use scope::Scope;
pub use task::Task;
pub use timeline::{Access, Action, Call, Coverage, Outcome, Step, Timeline};
