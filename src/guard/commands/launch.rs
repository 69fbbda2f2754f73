//! How a configured command becomes a process.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process;
use std::time::Duration;

use super::{DISABLE_VAR, powershell};
use crate::config::{Command, files_placeholder};
use crate::parse::shell;
use crate::support::git::RepoPath;
use crate::support::sys::platform::{self, SHELL_WITHIN};

#[derive(Debug, Clone, Copy)]
pub struct Launch<'a> {
    pub root: &'a Path,
    pub command: &'a Command,
    /// What `{files}` stands for. `None` is the whole folder.
    pub files: Option<&'a [RepoPath]>,
    /// Run first, for what they export.
    pub scripts: &'a [PathBuf],
    pub timeout: Duration,
    /// Where the output goes if the command doesn't pass.
    pub log: Option<&'a Path>,
}

impl Launch<'_> {
    pub fn process(&self) -> process::Command {
        let mut process = match platform::posix_shell() {
            Some(shell) => self.in_posix_shell(&shell),
            None => self.in_powershell(),
        };
        process.current_dir(self.command.folder(self.root)).env(DISABLE_VAR, "1");
        // A failure is known by its text, which must not be cut or wrapped to the width of someone's window.
        process.env_remove("COLUMNS").env("MYPY_FORCE_TERMINAL_WIDTH", "1000");
        process
    }

    /// The files are the shell's arguments, so that no name is ever read as code.
    fn in_posix_shell(&self, shell: &Path) -> process::Command {
        let files = self.file_arguments();
        let line = files_placeholder::fill(&self.command.run, "\"$@\"");
        let args = ["-c", &line, SHELL_WITHIN]
            .map(OsStr::new)
            .into_iter()
            .chain(files.iter().map(OsString::as_os_str));
        if self.scripts.is_empty() {
            return platform::posix_command(shell, args);
        }
        // The scripts are written for the agent's own shell, which is bash or zsh.
        let bash = if shell.ends_with("sh") { which::which("bash").ok() } else { None };
        let preamble = self.preamble();
        let outer = ["-c", &preamble, SHELL_WITHIN, SHELL_WITHIN].map(OsStr::new);
        platform::posix_command(bash.as_deref().unwrap_or(shell), outer.into_iter().chain(args))
    }

    /// From the command's folder.
    fn file_arguments(&self) -> Vec<OsString> {
        let Some(files) = self.files else {
            return Vec::from_iter(self.command.takes_files().then(|| ".".into()));
        };
        let folder = self.command.folder(self.root);
        let argument = |path: &RepoPath| {
            let whole = path.under(self.root);
            let relative = whole.strip_prefix(&folder).unwrap_or(&whole);
            // A name must not be taken for an option, or for a file of options.
            let mut name = OsString::from(if relative.to_string_lossy().starts_with(['-', '@', '+']) {
                "./"
            } else {
                ""
            });
            name.push(relative);
            name
        };
        files.iter().map(argument).collect()
    }

    fn preamble(&self) -> String {
        let quote = |path: &Path| shell::quote(&platform::shell_path(&path.to_string_lossy()));
        let sources: Vec<_> =
            self.scripts.iter().map(|script| format!(". {} >/dev/null 2>&1", quote(script))).collect();
        // Within a function, a script that sets the arguments sets only its own.
        format!(
            "exports() {{ {}; }}; exports; cd {} && exec \"$@\"",
            sources.join("; "),
            quote(&self.command.folder(self.root))
        )
    }

    fn in_powershell(&self) -> process::Command {
        let files: Vec<_> =
            self.file_arguments().iter().map(|file| powershell::quote(&file.to_string_lossy())).collect();
        platform::shell_command(&powershell::script(&files_placeholder::fill(
            &self.command.run,
            &files.join(" "),
        )))
    }
}
