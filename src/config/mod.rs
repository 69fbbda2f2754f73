//! The guard's configuration: its types, its layers, and edits that keep comments.

mod approvals;
mod confine;
pub mod edit;
pub mod files_placeholder;
mod globs;
mod layers;
mod model;
mod removal;
pub mod starter;
pub mod trust;

pub use globs::Globs;
pub use layers::{Layer, Layers, exists_in, file, neutral_file, project_around};
pub use model::{Command, Config, MAX_COMMAND_TIMEOUT, Mode, Since, Style, Unmentioned, When};
