//! Linux and macOS.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use directories::{BaseDirs, ProjectDirs};
use process_wrap::std::{ChildWrapper, CommandWrap, ProcessGroup, ProcessSession};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use ureq::tls::TlsProvider;

use super::Folders;

pub const HOME_VAR: &str = "HOME";

/// The system itself reads a script's `#!` line.
pub const HAS_SHEBANGS: bool = true;

/// The system's part of a release archive's name.
pub const RELEASE_SYSTEM: &str = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };

pub const TLS: TlsProvider =
    if cfg!(target_os = "macos") { TlsProvider::NativeTls } else { TlsProvider::Rustls };

/// A variable's name in the one spelling that it is kept under.
pub fn variable_name(name: &str) -> Cow<'_, str> {
    name.into()
}

pub fn folders() -> Option<Folders> {
    let dirs = ProjectDirs::from("", "", "stopguard")?;
    Some(Folders {
        home: BaseDirs::new()?.home_dir().to_owned(),
        config: dirs.config_dir().to_owned(),
        data: dirs.data_local_dir().to_owned(),
        state: dirs.state_dir().map_or_else(|| dirs.data_local_dir().join("state"), Path::to_owned),
    })
}

pub fn managed_settings_dir() -> PathBuf {
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" }
        .into()
}

/// The POSIX shell that the client runs hooks with.
#[expect(clippy::unnecessary_wraps, reason = "Windows may have none")]
pub fn posix_shell() -> Option<PathBuf> {
    Some("/bin/sh".into())
}

/// The name by which a shell line starts the same shell.
pub const SHELL_WITHIN: &str = "/bin/sh";

/// Starts a POSIX shell, which gets each argument as it is.
pub fn posix_command(shell: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new(shell);
    command.args(args);
    command
}

pub fn shell_command(line: &str) -> Command {
    posix_command(Path::new("/bin/sh"), ["-c", line])
}

/// A path as the POSIX shell wants it, before quoting.
pub fn shell_path(path: &str) -> String {
    path.to_owned()
}

/// What a path in a shell line means to this process.
pub fn path_from_shell(path: &str) -> PathBuf {
    path.into()
}

/// The same for a program or a script, which may be one of the shell's own.
pub fn file_from_shell(cwd: &Path, path: &str) -> PathBuf {
    cwd.join(path)
}

/// Whether the shell can start a program, given by name or by path. `search` is its PATH.
pub fn shell_finds(program: &str, search: Option<&str>, cwd: &Path) -> bool {
    which::which_in(program, search, cwd).is_ok()
}

/// Starts a child whose descendants can be killed with it.
pub fn spawn_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command).wrap(ProcessGroup::leader()).spawn()
}

/// The same in a session of its own, which has no terminal.
pub fn spawn_session(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command).wrap(ProcessSession).spawn()
}

/// What Node gives a child in place of a pipe. On Linux, `/dev/stdin` and its like can't be opened on one.
pub fn socket_pair() -> io::Result<(io::PipeReader, io::PipeWriter)> {
    let (reader, writer) = UnixStream::pair()?;
    Ok((OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
}

/// The signals that ask a process to end.
pub const ENDING_SIGNALS: &[i32] = &[SIGINT, SIGTERM, SIGHUP, SIGQUIT];

/// Sends a signal to the child. That fails only if the child has just ended, which is fine.
pub fn pass_signal(child: &Child, signal: i32) {
    let _ = ChildWrapper::signal(child, signal);
}

/// The signal that killed a child.
pub fn signal_of(status: ExitStatus) -> Option<i32> {
    status.signal()
}

pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub fn is_executable(meta: &Metadata) -> bool {
    meta.mode() & 0o111 != 0
}

pub fn is_owned_by_user(path: &Path) -> bool {
    let user = || {
        let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_user(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
        Some(**system.process(pid)?.effective_user_id()?)
    };
    path.metadata().is_ok_and(|meta| Some(meta.uid()) == user())
}

/// Lets everyone who may read the file run it.
pub fn make_executable(file: &File) -> io::Result<()> {
    let mode = file.metadata()?.mode();
    file.set_permissions(Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

pub fn copy_owner_and_mode(from: &Metadata, to: &File) -> io::Result<()> {
    let current = to.metadata()?;
    if (current.uid(), current.gid()) != (from.uid(), from.gid()) {
        std::os::unix::fs::fchown(to, Some(from.uid()), Some(from.gid()))?;
    }
    to.set_permissions(from.permissions())
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(true).mode(0o600).open(path)
}

/// Renames `new` over `target`, which may be a running program.
pub fn replace_file(new: &Path, target: &Path) -> io::Result<()> {
    fs_err::rename(new, target)
}

/// Removes a file, which may be a running program.
pub fn remove_file(path: &Path) -> io::Result<()> {
    fs_err::remove_file(path)
}

/// Kills a process group when this process dies without having dropped it.
pub struct Watchdog(Option<Child>);

impl Watchdog {
    pub fn over(group: u32) -> Self {
        let mut command = shell_command(&format!("read _; kill -9 -{group}"));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self(detach(&mut command).spawn().ok())
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// Whether a process can be left running when the hook that started it exits.
pub const CAN_DETACH: bool = true;

/// Keeps the signals that this process's group gets from reaching the command.
pub fn detach(command: &mut Command) -> &mut Command {
    std::os::unix::process::CommandExt::process_group(command, 0)
}

/// When a file's content, name or mode last changed. Unlike its time of modification, nobody can set this.
pub fn changed_at(meta: &Metadata) -> Option<jiff::Timestamp> {
    jiff::Timestamp::new(meta.ctime(), meta.ctime_nsec().try_into().ok()?).ok()
}
