//! Windows with Git Bash. Tests that make links need Developer Mode, or an administrator.

use std::fs::Metadata;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Folders;

pub const HOME_VAR: &str = "USERPROFILE";

pub const FOLDERS: Folders = Folders {
    config: "AppData/Roaming/stopguard/config",
    data: "AppData/Local/stopguard/data",
    state: "AppData/Local/stopguard/data/state",
};

/// A home folder and a repository with all that a name may hold and a shell would read.
pub const AWKWARD_NAMES: (&str, &str) = ("ho me's $HOME 家!", "re po's $x `y` 語");

/// A shell line that succeeds once the process `$pid` has ended.
pub const HAS_ENDED: &str = "! kill -0 $pid";

/// A new folder, and its path. It is at the drive's top: the usual place lies below the real profile, whose
/// `.claude` a search of the parent folders would find.
pub fn temp_dir() -> (tempfile::TempDir, PathBuf) {
    let drive = std::env::var("SYSTEMDRIVE").unwrap();
    let dir = tempfile::Builder::new().prefix("sg").tempdir_in(format!(r"{drive}\")).unwrap();
    let path = dir.path().to_owned();
    (dir, path)
}

/// What the system's programs need besides HOME and PATH.
pub fn variables(_root: &Path, home: &Path) -> Vec<(&'static str, String)> {
    let below_home = |path| home.join(path).display().to_string();
    let mut variables = vec![
        (HOME_VAR, home.display().to_string()),
        ("APPDATA", below_home(r"AppData\Roaming")),
        ("LOCALAPPDATA", below_home(r"AppData\Local")),
        ("LANG", "C.UTF-8".to_owned()),
        // Otherwise `ln -s` copies.
        ("MSYS", "winsymlinks:nativestrict".to_owned()),
    ];
    // The first Git Bash to start makes its TEMP the /tmp of all others, so that one must outlive the test.
    let inherited = ["COMSPEC", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP"];
    variables.extend(inherited.map(|name| (name, std::env::var(name).unwrap())));
    variables
}

/// A PATH with `bin` and git. Git Bash adds all its own tools.
pub fn path_with_tools(bin: &Path, _tools: &str) -> String {
    format!("{};{}", bin.display(), git_for_windows().join("cmd").display())
}

pub fn add_binary(binary: &Path, bin: &Path) {
    std::fs::copy(binary, bin.join(binary.file_name().unwrap())).unwrap();
}

/// Lets any program start a script by its name, through a batch file as npm's programs have.
pub fn make_startable(script: &Path) {
    let batch = format!("@\"{}\" \"{}\" %*\r\n", bash().display(), with_slashes(script));
    std::fs::write(script.with_extension("cmd"), batch).unwrap();
}

/// The shell that the client runs hooks with. It splits its command line by rules of its own.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new(bash());
    command.arg("-c").raw_arg(format!("\"{}\"", line.replace('\\', r"\\").replace('"', "\\\"")));
    command
}

pub fn mode(meta: &Metadata) -> u32 {
    meta.permissions().readonly().into()
}

/// A path as the shell takes it, and as stopguard shows it.
pub fn with_slashes(path: &Path) -> String {
    path.display().to_string().replace('\\', "/")
}

/// Puts `[root]` for the start of every path below `root`, also in JSON, and slashes in the rest of it.
pub fn without_root(text: &str, root: &Path) -> String {
    let native = root.display().to_string();
    let spellings = [native.replace('\\', r"\\"), native, with_slashes(root)];
    let text = spellings.iter().fold(text.to_owned(), |text, it| text.replace(it, "[root]"));
    let mend = |word: &str| {
        if word.contains("[root]") { word.replace(r"\\", "/").replace('\\', "/") } else { word.to_owned() }
    };
    text.split_inclusive([' ', '\n', '"']).map(mend).collect()
}

fn bash() -> PathBuf {
    git_for_windows().join(r"bin\bash.exe")
}

fn git_for_windows() -> PathBuf {
    let git = which::which("git").unwrap();
    git.ancestors().skip(2).find(|dir| dir.join(r"bin\bash.exe").is_file()).unwrap().to_owned()
}
