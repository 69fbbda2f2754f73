//! Windows, with or without Git Bash.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject};
use self_update::ureq::tls::TlsProvider;

use super::Folders;

pub const HOME_VAR: &str = "USERPROFILE";

/// The system itself reads a script's `#!` line.
pub const HAS_SHEBANGS: bool = false;

/// The system's part of a release archive's name.
pub const RELEASE_SYSTEM: &str = "pc-windows-msvc";

pub const TLS: TlsProvider = TlsProvider::NativeTls;

/// A variable's name in the one spelling that it is kept under. Case doesn't count: PATH is usually `Path`.
pub fn variable_name(name: &str) -> Cow<'_, str> {
    name.to_ascii_uppercase().into()
}

/// From the variables, as the client and the launcher find them. The system's own answer ignores those.
pub fn folders() -> Option<Folders> {
    let folder = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let home = folder(HOME_VAR)?;
    let roaming = folder("APPDATA").unwrap_or_else(|| home.join(r"AppData\Roaming"));
    let local = folder("LOCALAPPDATA").unwrap_or_else(|| home.join(r"AppData\Local"));
    let data = local.join(r"stopguard\data");
    Some(Folders { home, config: roaming.join(r"stopguard\config"), state: data.join("state"), data })
}

pub fn managed_settings_dir() -> PathBuf {
    r"C:\Program Files\ClaudeCode".into()
}

/// The POSIX shell that the client runs hooks with: Git Bash. The `bash` on PATH may be WSL's.
pub fn posix_shell() -> Option<PathBuf> {
    let configured = std::env::var_os("CLAUDE_CODE_GIT_BASH_PATH").map(PathBuf::from);
    configured.filter(|path| path.is_file()).or_else(|| {
        let git = which::which("git").ok()?;
        git.ancestors().skip(2).take(2).map(|dir| dir.join(r"bin\bash.exe")).find(|path| path.is_file())
    })
}

pub fn shell_command(line: &str) -> Command {
    let (program, flags): (PathBuf, &[&str]) = match posix_shell() {
        Some(bash) => (bash, &["-c"]),
        // `npm` is a script, npm.ps1, which the default policy refuses.
        None => (
            which::which("pwsh").unwrap_or_else(|_| "powershell".into()),
            &["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command"],
        ),
    };
    let mut command = Command::new(program);
    command.args(flags).arg(line);
    command
}

/// A path as the POSIX shell wants it, before quoting.
pub fn shell_path(path: &str) -> String {
    path.replace('\\', "/")
}

/// Starts a child whose descendants can be killed with it.
pub fn spawn_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command).wrap(JobObject).spawn()
}

/// The signals that ask a process to end.
pub const ENDING_SIGNALS: &[i32] = &[signal_hook::consts::SIGINT];

/// The console sends Ctrl-C to the child itself.
pub fn pass_signal(_: &std::process::Child, _: i32) {}

/// The signal that killed a child.
pub fn signal_of(_: std::process::ExitStatus) -> Option<i32> {
    None
}

/// Without the `\\?\` prefix, which git and shells don't take.
pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    let full = path.canonicalize()?;
    let Some(plain) = full.to_str().and_then(|text| text.strip_prefix(r"\\?\")) else { return Ok(full) };
    Ok(match plain.strip_prefix(r"UNC\") {
        Some(share) => format!(r"\\{share}").into(),
        None => plain.into(),
    })
}

/// Owners are not compared here.
pub fn is_owned_by_user(_: &Path) -> bool {
    true
}

pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

pub fn is_executable(_: &Metadata) -> bool {
    true
}

#[expect(clippy::unnecessary_wraps, reason = "on Unix it can fail")]
pub fn make_executable(_: &File) -> io::Result<()> {
    Ok(())
}

/// A new file inherits its folder's access list.
pub fn copy_owner_and_mode(from: &Metadata, to: &File) -> io::Result<()> {
    to.set_permissions(from.permissions())
}

/// The user's profile folder is private already.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::create(path)
}

/// Renames `new` over `target`. A running program can't be replaced, but it can be moved aside.
pub fn replace_file(new: &Path, target: &Path) -> io::Result<()> {
    let Err(error) = fs_err::rename(new, target) else { return Ok(()) };
    if target.extension().is_none_or(|extension| extension != "exe") {
        return Err(error);
    }
    let aside = target.with_extension("old");
    fs_err::rename(target, &aside)?;
    fs_err::rename(new, target).inspect_err(|_| drop(std::fs::rename(&aside, target)))
}
