//! The operating system: environment, files and processes. Every `cfg` on the platform is in [`platform`].

pub mod ancestry;
pub mod env;
pub mod foreground;
pub mod fs;
pub mod platform;
pub mod process;
mod tail;

pub use env::Env;
