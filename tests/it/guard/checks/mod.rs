//! One file or folder for each check. The `command` check is in `guard::commands`.

mod claims;
mod promise;
mod summary;
mod tampering;
mod tasks;
