//! The real client, from npm, in a sandbox and against a scripted loopback model.
//!
//! Linux only: elsewhere the client also reads the keychain or the registry, which no variable moves.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use stopguard::agent::claude::client::Version;
use stopguard::doctor::verify::stub::{self, Stub};
pub use stub::text_block as text;

use super::{Sandbox, eventually, need};

const PINNED: &str = "2.1.358";
const KEY: &str = "sk-ant-dummy-00000000000000000000";
const FLAGS: &str = "--permission-mode default --allowedTools=Bash,Write,Edit,Read,Agent,Task";
/// A turn is over once nothing has happened for this long.
const QUIET: Duration = Duration::from_millis(1_500);

/// The replies for conversations whose first message holds a word, and what each was told so far.
type Scripts = Vec<(&'static str, VecDeque<Value>, Vec<String>)>;

pub struct Rig {
    pub sandbox: Sandbox,
    scripts: Arc<Mutex<Scripts>>,
    tmux: PathBuf,
    _stub: Stub,
}

fn version() -> String {
    std::env::var("STOPGUARD_TEST_CLIENT").unwrap_or_else(|_| PINNED.to_owned())
}

pub fn client_is_at_least(patch: u32) -> bool {
    Version::find(&version()).unwrap() >= Version(2, 1, patch)
}

/// The folder under `target/` that a package is installed in on first use. `package` ends in `@VERSION`.
pub fn npm_install(npm: &Path, name: &str, package: &str) -> PathBuf {
    let version = package.rsplit('@').next().unwrap();
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("clients").join(format!("{name}-{version}"));
    std::fs::create_dir_all(&prefix).unwrap();
    let lock = std::fs::File::create(prefix.join("lock")).unwrap();
    lock.lock().unwrap();
    if !prefix.join("installed").exists() {
        let mut install = Command::new(npm);
        install.args(["install", "--silent", "--ignore-scripts", "--no-audit", "--prefix"]).arg(&prefix);
        assert!(install.arg(package).status().unwrap().success());
        std::fs::write(prefix.join("installed"), "").unwrap();
    }
    prefix
}

fn client(npm: &Path) -> &'static Path {
    static CLIENT: OnceLock<PathBuf> = OnceLock::new();
    CLIENT.get_or_init(|| {
        let prefix = npm_install(npm, "claude", &format!("@anthropic-ai/claude-code@{}", version()));
        let native = format!(
            "claude-code-linux-{}/claude",
            if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" }
        );
        let places = [native.as_str(), "claude-code/cli.js"]
            .map(|it| prefix.join("node_modules/@anthropic-ai").join(it));
        places.into_iter().find(|path| path.exists()).unwrap()
    })
}

pub fn tool(name: &str, input: &Value) -> Value {
    json!({"type": "tool_use", "name": name, "input": input})
}

pub fn bash(command: &str) -> Value {
    tool("Bash", &json!({"command": command, "description": "step"}))
}

impl Rig {
    /// `None` when the test has to be skipped.
    pub fn new() -> Option<Self> {
        let (program, tmux) = (client(&need("npm")?), need("tmux")?);
        let mut sandbox = Sandbox::named("home", "my repo's $x 語");
        std::os::unix::fs::symlink(program, sandbox.bin.join("claude")).unwrap();
        let scripts = Arc::new(Mutex::new(Scripts::new()));
        let (shared, mut calls) = (scripts.clone(), 0);
        let stub = Stub::start(move |request| {
            let (first, news) = (stub::text_of(&request["messages"][0]), stub::news(request));
            let mut scripts = shared.lock().unwrap();
            let script = scripts.iter_mut().rfind(|(word, ..)| first.contains(word));
            let Some((_, replies, told)) = script.filter(|_| !news.contains("[SUGGESTION MODE")) else {
                return text("ok");
            };
            told.push(news);
            let mut reply = replies.pop_front().unwrap_or_else(|| text("Done."));
            if reply["type"] == "tool_use" {
                calls += 1;
                reply["id"] = format!("toolu_{calls:020}").into();
            }
            reply
        })
        .unwrap();
        let (url, shell) = (stub.url(), sandbox.bin.join("bash").display().to_string());
        for (name, value) in [
            ("ANTHROPIC_BASE_URL", url.as_str()),
            ("HTTPS_PROXY", &url),
            ("NO_PROXY", "127.0.0.1"),
            ("ANTHROPIC_API_KEY", KEY),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
            ("SHELL", &shell),
            ("TERM", "xterm-256color"),
        ] {
            sandbox.set_env(name, value);
        }
        let state = json!({
            "hasCompletedOnboarding": true, "theme": "dark", "customApiKeyResponses": {"approved": [KEY[KEY.len() - 20..]], "rejected": []},
            "projects": {sandbox.repo.to_str().unwrap(): {"hasTrustDialogAccepted": true}},
        });
        sandbox.write("~/.claude.json", state.to_string());
        Some(Self { sandbox, scripts, tmux, _stub: stub })
    }

    /// Queues replies for conversations whose first message holds `word`. After them comes "Done.".
    pub fn script(&self, word: &'static str, replies: &[Value]) {
        let mut scripts = self.scripts.lock().unwrap();
        scripts.retain(|(other, ..)| *other != word);
        scripts.push((word, replies.iter().cloned().collect(), Vec::new()));
    }

    /// What that conversation has been told since it was last scripted.
    pub fn told(&self, word: &str) -> Vec<String> {
        self.scripts.lock().unwrap().iter().find(|(other, ..)| *other == word).unwrap().2.clone()
    }

    /// The guard's feedback among that.
    pub fn feedback(&self, word: &str) -> Vec<String> {
        self.told(word).into_iter().filter(|news| news.contains("stopguard: this turn")).collect()
    }

    /// The shell line of a `claude -p` run.
    pub fn print_job(prompt: &str) -> String {
        format!("claude -p {prompt} {FLAGS} </dev/null")
    }

    /// Opens the interactive client in a tmux server of its own.
    pub fn open(&self, folder: &str) {
        let folder = self.sandbox.path(folder);
        self.tmux(&[
            "new-session",
            "-d",
            "-x",
            "160",
            "-y",
            "60",
            "-c",
            folder.to_str().unwrap(),
            &format!("claude {FLAGS}"),
        ]);
        self.wait_for_screen(|screen| screen.contains("for shortcuts") || screen.contains("mode on"));
    }

    pub fn type_line(&self, line: &str) {
        self.tmux(&["send-keys", "-l", line]);
        std::thread::sleep(Duration::from_millis(500));
        self.press("Enter");
    }

    pub fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
    }

    /// Plays one turn of the conversation "MAIN" to its end, and returns the guard's feedback in it.
    pub fn turn(&self, replies: &[Value]) -> Vec<String> {
        self.script("MAIN", replies);
        self.type_line("MAIN");
        self.settle();
        self.feedback("MAIN")
    }

    pub fn settle(&self) {
        let (mut requests, mut since) = (0, Instant::now());
        let is_over = eventually(|| {
            let now = self.told("MAIN").len();
            if now == 0 || now != requests || self.screen().contains("esc to interrupt") {
                (requests, since) = (now, Instant::now());
            }
            since.elapsed() > QUIET
        });
        assert!(is_over, "{}", self.screen());
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-J"])
    }

    #[track_caller]
    pub fn wait_for_screen(&self, condition: impl Fn(&str) -> bool) {
        assert!(eventually(|| condition(&self.screen())), "{}", self.screen());
    }

    fn tmux(&self, args: &[&str]) -> String {
        let mut command = self.sandbox.command(&self.tmux);
        let output = command
            .args(["-f", "/dev/null", "-S"])
            .arg(self.sandbox.root.join("tmux"))
            .args(args)
            .output()
            .unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}

impl Drop for Rig {
    /// The client writes as it exits, so it must be gone before its home is removed.
    fn drop(&mut self) {
        let pid = self.tmux(&["list-panes", "-F", "#{pane_pid}"]);
        self.tmux(&["kill-server"]);
        eventually(|| pid.is_empty() || !Path::new("/proc").join(pid.trim()).join("cwd").exists());
    }
}
