//! A throwaway home and repository, and an environment built from nothing.

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_stopguard");
/// Passes while state.txt says ok, and counts its runs.
const TEST_SCRIPT: &str = "#!/bin/sh\necho run >> \"$HOME/runs\"\ngrep -q ^ok state.txt || { echo 'FAIL: state is broken'; exit 1; }\n";
/// PATH holds only these, so that no test can find this machine's own `claude`.
const TOOLS: &str = "awk bash cat chmod cp curl dirname env find git grep gzip head ln ls mkdir mktemp mv node pgrep ps rm sed seq \
                     setsid sh sha256sum sleep sort tail tar touch tr true truncate uname wc yes";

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
        let dir = tempfile::Builder::new().prefix("sg").tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        let [home, repo, bin] = [home, repo, "bin"].map(|name| root.join(name));
        for folder in [&home, &repo, &bin] {
            std::fs::create_dir(folder).unwrap();
        }
        symlink(BINARY, bin.join("stopguard")).unwrap();
        for (tool, path) in TOOLS.split(' ').filter_map(|tool| Some((tool, which::which(tool).ok()?))) {
            symlink(path, bin.join(tool)).unwrap();
        }
        let paths = [
            ("HOME", &home),
            ("PATH", &bin),
            ("TMPDIR", &root),
            ("STOPGUARD_MANAGED_DIR", &root.join("managed")),
        ];
        let mut env: BTreeMap<_, _> =
            paths.map(|(name, path)| (name.to_owned(), path.display().to_string())).into();
        let fixed = [
            ("LANG", "C.UTF-8"),
            ("TZ", "UTC"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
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
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(&self.repo);
        command
    }

    pub fn shell(&self, line: &str) -> Command {
        let mut command = self.command("/bin/sh");
        command.args(["-c", line]);
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.shell(line), b"")
    }

    /// As a user to whom permissions apply.
    pub fn run_unprivileged(&self, line: &str) -> Run {
        let mut command = self.shell(line);
        if self.root.metadata().unwrap().uid() == 0 {
            command.uid(65_534).gid(65_534);
        }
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

    /// A path from the repository, or from the home folder after `~/`.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| self.repo.join(path), |rest| self.home.join(rest))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// Written by a child: a file that any thread of this process has open for writing can't be run.
    pub fn script(&self, path: &str, content: &str) {
        let mut command = self.shell("mkdir -p \"${0%/*}\" && cat > \"$0\" && chmod 755 \"$0\"");
        assert_eq!(Run::of(command.arg(self.path(path)), content.as_bytes()).code, Some(0));
    }

    /// Empty for a missing file.
    pub fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(path)).unwrap_or_default()).into_owned()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    pub fn test_runs(&self) -> usize {
        self.read("~/runs").lines().count()
    }

    /// Every file and folder below a path, with its mode and content.
    pub fn tree(&self, path: &str) -> BTreeMap<PathBuf, (u32, String)> {
        fn walk(path: &Path, all: &mut BTreeMap<PathBuf, (u32, String)>) {
            let Ok(meta) = path.symlink_metadata() else { return };
            let content = std::fs::read(path).unwrap_or_default();
            all.insert(path.to_owned(), (meta.permissions().mode(), content.escape_ascii().to_string()));
            std::fs::read_dir(path).into_iter().flatten().for_each(|entry| walk(&entry.unwrap().path(), all));
        }
        let mut all = BTreeMap::new();
        walk(&self.path(path), &mut all);
        all
    }

    /// A line, its exit code and its output, with the sandbox's own path taken out.
    pub fn transcript(&self, line: &str) -> String {
        let Run { code, out, err } = self.run(line);
        format!("$ {line}\n{out}{err}[exit {}]", code.unwrap())
            .replace(&self.root.display().to_string(), "[root]")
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
