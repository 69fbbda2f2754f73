//! The types that every layer shares. Nothing here knows an agent's formats, or touches the disk.

mod agent;
mod edit;
mod event;
mod recorder;
mod scope;
mod task;
mod timeline;

pub use agent::AgentId;
pub use edit::Edited;
pub use event::{
    Audience, Directive, Event, FEEDBACK_OPENING, Intent, NewTask, NewTasks, Origin, Pending, Prompt, Reply,
    Request, Stop, Subagent,
};
pub use recorder::Recorder;
pub use scope::Scope;
pub use task::{StoredList, Task};
pub use timeline::{Access, Action, Call, Coverage, Outcome, Step, Timeline};
