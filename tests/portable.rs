//! The guard's main path through whole commands, on Linux, macOS, and Windows with Git Bash.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_stopguard");

/// A throwaway home with a repository. Neither stopguard nor a client is on its PATH.
struct Machine {
    home: tempfile::TempDir,
    repo: PathBuf,
    path: OsString,
}

#[cfg(unix)]
fn tool_path(home: &Path) -> OsString {
    let bin = home.join("tools");
    std::fs::create_dir(&bin).unwrap();
    for tool in ["git", "sh", "grep"] {
        std::os::unix::fs::symlink(which::which(tool).unwrap(), bin.join(tool)).unwrap();
    }
    bin.into()
}

/// Git Bash adds its own tools.
#[cfg(windows)]
fn tool_path(_: &Path) -> OsString {
    which::which("git").unwrap().parent().unwrap().into()
}

fn shell_command(line: &str) -> Command {
    let shell = if cfg!(windows) {
        let git = which::which("git").unwrap();
        git.ancestors().skip(2).map(|dir| dir.join(r"bin\bash.exe")).find(|it| it.is_file()).unwrap()
    } else {
        "/bin/sh".into()
    };
    let mut command = Command::new(shell);
    command.args(["-c", line]);
    command
}

impl Machine {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let repo = home.path().join("my repo");
        std::fs::create_dir(&repo).unwrap();
        Self { path: tool_path(home.path()), home, repo }
    }

    fn run(&self, command: &mut Command, input: &str) -> String {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
        command.env_clear().envs(std::env::var_os("SYSTEMROOT").map(|it| ("SYSTEMROOT", it)));
        let folders = ["HOME", "USERPROFILE", "LOCALAPPDATA", "TEMP", "TMPDIR", "STOPGUARD_MANAGED_DIR"];
        command.envs(folders.map(|name| (name, self.home.path())));
        command.env("PATH", &self.path).env("CLAUDE_PROJECT_DIR", &self.repo).env("GIT_CONFIG_NOSYSTEM", "1");
        let output = command.current_dir(&self.repo).stdin(stdin).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn shell(&self, line: &str) -> String {
        self.run(&mut shell_command(line), "")
    }

    /// Sends an event to the installed entry, as the client does.
    fn send(&self, event: &str) -> String {
        let settings: Value =
            serde_json::from_slice(&std::fs::read(self.repo.join(".claude/settings.json")).unwrap()).unwrap();
        let line = settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
        let payload = json!({"hook_event_name": event, "session_id": "s", "cwd": self.repo, "prompt": "go",
            "stop_hook_active": false, "last_assistant_message": "Changed state.txt."});
        self.run(&mut shell_command(line), &payload.to_string())
    }
}

#[test]
fn an_install_blocks_a_broken_test_passes_its_repair_and_leaves_no_trace() {
    let machine = Machine::new();
    let commit = "git add -A && git -c user.name=t -c user.email=t@example.com commit -qm work";
    machine.shell(&format!("git init -q && echo ok > state.txt && {commit}"));
    let init = ["init", "--yes", "--no-verify", "--test", "grep ok state.txt"];
    machine.run(Command::new(BINARY).args(init), "");
    machine.shell(commit);

    machine.send("UserPromptSubmit");
    machine.shell("echo bad > state.txt");
    let answer = machine.send("Stop");
    assert!(answer.contains(r#""decision":"block""#) && answer.contains("grep ok"), "{answer}");
    machine.shell("echo ok again > state.txt");
    let answer = machine.send("Stop");
    assert!(!answer.contains("block"), "{answer}");

    machine.run(Command::new(BINARY).args(["uninstall", "--yes"]), "");
    assert!(!machine.repo.join(".claude").exists());
}
