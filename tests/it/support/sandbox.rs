//! A throwaway home and repository, and an environment built from nothing.
//!
//! stopguard's own places differ by system, so shell lines and paths name them `$CONFIG`, `$DATA`, `$STATE`
//! and, for the binary's copy, `$COPY`. In a shell line they need quotes.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::platform::{self, FOLDERS, Folders, LINUX_FOLDERS, with_slashes};

pub const BINARY: &str = env!("CARGO_BIN_EXE_stopguard");
/// Passes while state.txt says ok, and counts its runs.
const TEST_SCRIPT: &str = "#!/bin/sh\necho run >> \"$HOME/runs\"\ngrep -q ^ok state.txt || { echo 'FAIL: state is broken'; exit 1; }\n";
/// PATH holds only these, so that no test can find this machine's own `claude`.
const TOOLS: &str = "awk bash cat chmod cp curl dd dirname env find git grep gzip head ln ls mkdir mktemp mv node pgrep ps rm sed \
                     seq sh sha256sum shasum sleep sort tail tar touch tr true uname wc yes";

/// Each variable for a place of stopguard's own, with its path from the home folder.
fn own_places(folders: &Folders, exe_suffix: &str) -> [(&'static str, String); 4] {
    [
        ("COPY", format!("{}/bin/stopguard{exe_suffix}", folders.data)),
        ("STATE", folders.state.to_owned()),
        ("CONFIG", folders.config.to_owned()),
        ("DATA", folders.data.to_owned()),
    ]
}

pub struct Sandbox {
    _dir: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub repo: PathBuf,
    pub bin: PathBuf,
    pub env: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    /// An empty repository with one commit.
    pub fn new() -> Self {
        Self::named("home", "repo")
    }

    pub fn named(home: &str, repo: &str) -> Self {
        let (dir, root) = platform::temp_dir();
        let [home, repo, bin] = [home, repo, "bin"].map(|name| root.join(name));
        for folder in [&home, &repo, &bin] {
            std::fs::create_dir(folder).unwrap();
        }
        platform::add_binary(Path::new(BINARY), &bin);
        let paths = [
            ("HOME", home.display().to_string()),
            ("PATH", platform::path_with_tools(&bin, TOOLS)),
            ("STOPGUARD_MANAGED_DIR", root.join("managed").display().to_string()),
        ];
        let own = own_places(&FOLDERS, EXE_SUFFIX).map(|(name, path)| (name, with_slashes(&home.join(path))));
        let mut env: BTreeMap<_, _> = (paths.into_iter().chain(own).chain(platform::variables(&root, &home)))
            .map(|(name, value)| (name.to_owned(), value))
            .collect();
        let fixed = [
            ("TZ", "UTC"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            // A newer git goes on writing under `.git` after a commit has returned.
            ("GIT_CONFIG_PARAMETERS", "'maintenance.auto=false'"),
            ("GIT_AUTHOR_NAME", "t"),
            ("GIT_COMMITTER_NAME", "t"),
            ("GIT_AUTHOR_EMAIL", "t@example.com"),
            ("GIT_COMMITTER_EMAIL", "t@example.com"),
        ];
        env.extend(fixed.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let sandbox = Self { _dir: dir, root, home, repo, bin, env };
        sandbox.ok("git init -q -b main . && git commit -q --allow-empty -m start");
        sandbox
    }

    /// A committed project with the guard installed and `./test.sh` as its test.
    pub fn project(flags: &str) -> Self {
        let sandbox = Self::new();
        sandbox.install(flags);
        sandbox
    }

    /// The same, with a passing result for the tree as it stands, as the trial of `init` leaves one.
    pub fn tried(flags: &str) -> Self {
        let sandbox = Self::project(flags);
        sandbox.try_commands();
        sandbox
    }

    pub fn try_commands(&self) {
        self.run("stopguard check; rm -f ~/runs");
    }

    pub fn install(&self, flags: &str) {
        self.script("test.sh", TEST_SCRIPT);
        self.write("state.txt", "ok\n");
        self.write("sub/keep.txt", "keep\n");
        self.ok(&format!("stopguard init --yes --no-verify --test ./test.sh {flags} && git add -A && git commit -qm project"));
    }

    /// Sets config keys, given as `KEY VALUE` in shell syntax, and commits.
    pub fn configure(&self, settings: &[&str]) {
        for setting in settings {
            self.ok(&format!("stopguard config set {setting}"));
        }
        self.commit();
    }

    pub fn commit(&self) {
        self.ok("git add -A && git commit -q --allow-empty -m more");
    }

    pub fn set_env(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        self.confine(Command::new(program))
    }

    /// The binary itself, with no shell around it.
    pub fn stopguard(&self, args: &str) -> Command {
        let mut command = self.command(self.bin.join("stopguard"));
        command.args(args.split(' '));
        command
    }

    fn confine(&self, mut command: Command) -> Command {
        command.env_clear().envs(&self.env).current_dir(&self.repo);
        command
    }

    pub fn shell(&self, line: &str) -> Command {
        self.confine(platform::shell(line))
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.shell(line), b"")
    }

    /// As a user to whom permissions apply.
    #[cfg(unix)]
    pub fn run_unprivileged(&self, line: &str) -> Run {
        let mut command = self.shell(line);
        platform::drop_privileges(&mut command, &self.root);
        Run::of(&mut command, b"")
    }

    /// The output of a line that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let run = self.run(line);
        assert_eq!(run.code, Some(0), "`{line}`:\n{}{}", run.out, run.err);
        run.out
    }

    /// All the output of a line that must exit with 1.
    #[track_caller]
    pub fn refused(&self, line: &str) -> String {
        let run = self.run(line);
        assert_eq!(run.code, Some(1), "`{line}`:\n{}{}", run.out, run.err);
        run.out + &run.err
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let run = self.run(line);
        serde_json::from_str(&run.out).unwrap_or_else(|error| panic!("`{line}`: {error}: {run:?}"))
    }

    /// A path from the repository, from the home folder after `~/`, or from a place such as `$STATE`.
    pub fn path(&self, path: &str) -> PathBuf {
        let (start, rest) = path.split_once('/').unwrap_or((path, ""));
        let whole = match start.strip_prefix('$') {
            Some(name) => Path::new(&self.env[name]).join(rest),
            None if start == "~" => self.home.join(rest),
            None => self.repo.join(path),
        };
        // With the system's own separator, as a client gives paths.
        whole.components().collect()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// Puts a script on PATH, in the place of any tool of that name.
    pub fn program(&self, name: &str, content: &str) {
        self.remove_program(name);
        self.script(&format!("../bin/{name}"), content);
        platform::make_startable(&self.bin.join(name));
    }

    pub fn remove_program(&self, name: &str) {
        self.ok(&format!("rm -f ../bin/{name} ../bin/{name}.*"));
    }

    /// Written by a child: a file that any thread of this process has open for writing can't be run.
    pub fn script(&self, path: &str, content: &str) {
        let mut command = self.shell(r#"mkdir -p "${FILE%/*}" && cat > "$FILE" && chmod 755 "$FILE""#);
        command.env("FILE", with_slashes(&self.path(path)));
        assert_eq!(Run::of(&mut command, content.as_bytes()).code, Some(0));
    }

    /// Empty for a missing file.
    pub fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(path)).unwrap_or_default()).into_owned()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    /// Whether a folder is gone, but for the state, which macOS and Windows keep inside `$DATA`.
    pub fn is_gone(&self, folder: &str) -> bool {
        let state = self.path("$STATE");
        self.tree(folder).keys().all(|path| path.starts_with(&state) || state.starts_with(path))
    }

    pub fn test_runs(&self) -> usize {
        self.read("~/runs").lines().count()
    }

    /// Every file and folder below a path, with its mode and content.
    pub fn tree(&self, path: &str) -> BTreeMap<PathBuf, (u32, String)> {
        fn walk(path: &Path, all: &mut BTreeMap<PathBuf, (u32, String)>) {
            let Ok(meta) = path.symlink_metadata() else { return };
            let content = std::fs::read(path).unwrap_or_default();
            all.insert(path.to_owned(), (platform::mode(&meta), content.escape_ascii().to_string()));
            std::fs::read_dir(path).into_iter().flatten().for_each(|entry| walk(&entry.unwrap().path(), all));
        }
        let mut all = BTreeMap::new();
        walk(&self.path(path), &mut all);
        all
    }

    /// A line, its exit code and its output, made the same on every machine by [`Self::plain`].
    pub fn transcript(&self, line: &str) -> String {
        let Run { code, out, err } = self.run(line);
        self.plain(&format!("$ {line}\n{out}{err}[exit {}]", code.unwrap()))
    }

    /// A text without the sandbox's own path, and with stopguard's places as they are on Linux.
    pub fn plain(&self, text: &str) -> String {
        let places = own_places(&FOLDERS, EXE_SUFFIX).into_iter().zip(own_places(&LINUX_FOLDERS, ""));
        let text = platform::without_root(text, &self.root);
        places.fold(text, |text, ((_, here), (_, on_linux))| {
            text.replace(&format!("~/{here}"), &format!("~/{on_linux}"))
        })
    }
}

impl Run {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command may exit without reading.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code(), out, err }
    }
}
