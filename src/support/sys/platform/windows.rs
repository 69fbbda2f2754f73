//! Windows, with or without Git Bash.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject};
use ureq::tls::TlsProvider;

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

/// The same shell, as it is called from within. The `bash.exe` that we start is a Windows program, whose
/// arguments Git Bash would rewrite.
pub const SHELL_WITHIN: &str = "/usr/bin/bash";

/// Starts a POSIX shell, which gets each argument as it is.
///
/// Git Bash splits its command line by rules of its own. Outside double quotes it expands patterns and
/// braces and reads `'` as a quote, and inside them every backslash may escape.
pub fn posix_command(shell: &Path, args: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>) -> Command {
    let mut command = Command::new(shell);
    for arg in args {
        command.raw_arg(format!(
            "\"{}\"",
            arg.as_ref().to_string_lossy().replace('\\', r"\\").replace('"', "\\\"")
        ));
    }
    command
}

pub fn shell_command(line: &str) -> Command {
    if let Some(bash) = posix_shell() {
        return posix_command(&bash, ["-c", line]);
    }
    let mut command = Command::new(which::which("pwsh").unwrap_or_else(|_| "powershell".into()));
    // `npm` is a script, npm.ps1, which the default policy refuses.
    command.args(["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", line]);
    command
}

/// A path as the POSIX shell wants it, before quoting.
pub fn shell_path(path: &str) -> String {
    path.replace('\\', "/")
}

/// What a path in a shell line means to this process. Git Bash writes `C:\a` as `/c/a`.
pub fn path_from_shell(path: &str) -> PathBuf {
    match path.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("{}:/{}", char::from(*drive).to_ascii_uppercase(), path[2..].trim_start_matches('/'))
                .into()
        }
        _ => path.into(),
    }
}

/// The same for a program or a script, which may be one of the shell's own, and may lack its `.exe`.
pub fn file_from_shell(cwd: &Path, path: &str) -> PathBuf {
    let path = path_from_shell(path);
    let file = match (path.strip_prefix("/"), shell_root()) {
        (Ok(rest), Some(root)) if rest.starts_with("bin") => root.join("usr").join(rest),
        (Ok(rest), Some(root)) => root.join(rest),
        _ => cwd.join(&path),
    };
    let program = file.with_added_extension("exe");
    if !file.exists() && program.is_file() { program } else { file }
}

/// Whether the shell can start a program, given by name or by path. `search` is PATH before Git Bash adds
/// its own tools, which a terminal's lacks. Git Bash also runs scripts that have no extension.
pub fn shell_finds(program: &str, search: Option<&str>, cwd: &Path) -> bool {
    if which::which_in(program, search, cwd).is_ok() {
        return true;
    }
    let Some(root) = shell_root() else { return false };
    if program.contains(['/', '\\']) {
        return file_from_shell(cwd, program).is_file();
    }
    let own = ["usr/bin", "mingw64/bin", "clangarm64/bin"].map(|folder| root.join(folder));
    let mut folders = own.into_iter().chain(std::env::split_paths(search.unwrap_or_default()));
    folders.any(|folder| folder.join(program).is_file() || folder.join(format!("{program}.exe")).is_file())
}

/// The folder that Git Bash calls `/`.
fn shell_root() -> Option<PathBuf> {
    posix_shell()?.ancestors().skip(2).find(|dir| dir.join(r"usr\bin").is_dir()).map(Path::to_owned)
}

/// Starts a child whose descendants can be killed with it.
pub fn spawn_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command).wrap(JobObject).spawn()
}

/// Windows has no sessions, and there Node gives a child plain pipes.
pub fn spawn_session(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    spawn_group(command)
}

pub fn socket_pair() -> io::Result<(io::PipeReader, io::PipeWriter)> {
    io::pipe()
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

/// Renames `new` over `target`, which may be a running program.
pub fn replace_file(new: &Path, target: &Path) -> io::Result<()> {
    let Err(error) = fs_err::rename(new, target) else { return Ok(()) };
    let aside = move_program_aside(target).ok_or(error)?;
    fs_err::rename(new, target).inspect_err(|_| drop(std::fs::rename(&aside, target)))
}

/// Removes a file, which may be a running program.
pub fn remove_file(path: &Path) -> io::Result<()> {
    fs_err::remove_file(path).or_else(|error| move_program_aside(path).map(drop).ok_or(error))
}

/// A running program can be neither replaced nor removed, but it can be moved within its drive. In the
/// temporary folder it keeps no folder of ours from going.
fn move_program_aside(path: &Path) -> Option<PathBuf> {
    if path.extension()? != "exe" {
        return None;
    }
    let name = format!("stopguard-{}.old", std::process::id());
    let places = [std::env::temp_dir().join(name), path.with_extension("old")];
    places.into_iter().find(|aside| std::fs::rename(path, aside).is_ok())
}

/// A job object does this work on Windows.
pub struct Watchdog;

impl Watchdog {
    pub fn over(_group: u32) -> Self {
        Self
    }
}

/// The client may end a hook's descendants with it, so the guard keeps waiting on Windows.
pub const CAN_DETACH: bool = false;

pub fn detach(command: &mut Command) -> &mut Command {
    command
}

pub fn changed_at(meta: &std::fs::Metadata) -> Option<jiff::Timestamp> {
    meta.modified().ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_bashs_drives_are_drives() {
        for (written, meant) in [("/c/a b", r"C:\a b"), ("/d", r"D:\"), ("/cd/a", "/cd/a"), ("c/a", "c/a")] {
            assert_eq!(path_from_shell(written), Path::new(meant));
        }
    }

    #[test]
    fn a_resolved_path_is_one_that_git_takes() {
        let dir = tempfile::tempdir().unwrap();
        let resolved = canonicalize(dir.path()).unwrap();
        assert!(resolved.is_dir() && !resolved.to_str().unwrap().contains('?'), "{}", resolved.display());
    }
}
