//! Linux and macOS.

use std::fs::{Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Folders, LINUX_FOLDERS};

const IS_MACOS: bool = cfg!(target_os = "macos");

pub const HOME_VAR: &str = "HOME";

pub const FOLDERS: Folders = if IS_MACOS {
    let all = "Library/Application Support/stopguard";
    Folders { config: all, data: all, state: "Library/Application Support/stopguard/state" }
} else {
    LINUX_FOLDERS
};

/// A home folder and a repository with all that a name may hold and a shell would read.
pub const AWKWARD_NAMES: (&str, &str) = ("ho me's \"$HOME\" 家!", "re po's \"$x\" `y` 語");

/// A shell line that succeeds once the process `$pid` has ended, even if nobody has waited for it.
pub const HAS_ENDED: &str = "! ps -o stat= -p $pid | grep -qv Z";

/// BSD's `-i` takes the suffix of a backup as its next argument.
const BSD_SED: &str =
    "#!/bin/sh\n[ \"$1\" != -i ] || { shift; set -- -i '' \"$@\"; }\nexec /usr/bin/sed \"$@\"\n";

/// A new folder, and its path without links.
pub fn temp_dir() -> (tempfile::TempDir, PathBuf) {
    let dir = tempfile::Builder::new().prefix("sg").tempdir().unwrap();
    let path = dir.path().canonicalize().unwrap();
    (dir, path)
}

/// What the system's programs need besides HOME and PATH.
pub fn variables(root: &Path, _home: &Path) -> Vec<(&'static str, String)> {
    let language = if IS_MACOS { "en_US.UTF-8" } else { "C.UTF-8" };
    vec![("TMPDIR", root.display().to_string()), ("LANG", language.to_owned())]
}

/// A PATH with `bin` and the named tools, and no other program of this machine.
pub fn path_with_tools(bin: &Path, tools: &str) -> String {
    for (tool, path) in tools.split(' ').filter_map(|tool| Some((tool, which::which(tool).ok()?))) {
        if IS_MACOS && tool == "sed" {
            std::fs::write(bin.join(tool), BSD_SED).unwrap();
            std::fs::set_permissions(bin.join(tool), Permissions::from_mode(0o755)).unwrap();
        } else {
            symlink(path, bin.join(tool)).unwrap();
        }
    }
    bin.display().to_string()
}

pub fn add_binary(binary: &Path, bin: &Path) {
    symlink(binary, bin.join(binary.file_name().unwrap())).unwrap();
}

/// Lets any program start a script by its name. The `#!` line is enough here.
pub fn make_startable(_script: &Path) {}

/// The shell that the client runs hooks with.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

/// Makes a command run as a user to whom permissions apply. `mine` is a file of this user's.
pub fn drop_privileges(command: &mut Command, mine: &Path) {
    if mine.metadata().unwrap().uid() == 0 {
        command.uid(65_534).gid(65_534);
    }
}

pub fn mode(meta: &Metadata) -> u32 {
    meta.mode()
}

/// A path as the shell takes it, and as stopguard shows it.
pub fn with_slashes(path: &Path) -> String {
    path.display().to_string()
}

/// Puts `[root]` for the start of every path below `root`.
pub fn without_root(text: &str, root: &Path) -> String {
    text.replace(&with_slashes(root), "[root]")
}
