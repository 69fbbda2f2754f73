//! What is shipped beside the binary: archives, packages, install.sh and the GitHub Action.

mod action;
#[cfg(unix)]
mod packages;
#[cfg(unix)]
mod release;
