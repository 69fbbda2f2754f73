//! What `init`, `uninstall` and `upgrade` do: finding a project's commands, and changing the user's files.

pub mod detect;
pub mod disabled;
pub mod install;
pub mod transaction;
pub mod upgrade;
