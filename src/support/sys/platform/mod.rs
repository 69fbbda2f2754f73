//! What differs between systems. Both files define the same names.

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

/// The user's home, and stopguard's own folders.
pub struct Folders {
    pub home: std::path::PathBuf,
    pub config: std::path::PathBuf,
    pub data: std::path::PathBuf,
    pub state: std::path::PathBuf,
}
