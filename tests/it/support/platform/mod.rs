//! What differs between systems, so that tests needn't. Both files define the same names.
//!
//! Shell lines in tests keep to POSIX, with one exception: `sed -i SCRIPT`, which agents write and the guard
//! has to recognise, works everywhere.

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

/// Where 0.1.0 kept its files, below the home folder. Every later release must look there too.
pub struct Folders {
    pub config: &'static str,
    pub data: &'static str,
    pub state: &'static str,
}

pub const LINUX_FOLDERS: Folders =
    Folders { config: ".config/stopguard", data: ".local/share/stopguard", state: ".local/state/stopguard" };
