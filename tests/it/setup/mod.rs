//! `stopguard init` and `stopguard uninstall`.

mod detect;
mod faults;
mod install;
mod launcher;
mod monorepo;
mod stored_formats;
