//! Claude Code's formats and files, parsed into types.

pub mod audience;
pub mod client;
pub mod entries;
pub mod one_run;
pub mod places;
pub mod plugins;
pub mod protocol;
pub mod sessions;
pub mod settings;
pub mod shell_env;
pub mod start_folder;
pub mod tasks;
mod teams;
pub mod tools;
pub mod transcript;
