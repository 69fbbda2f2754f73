//! What a project already has: a test command, and task files.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::sys::fs::{self, MB};
use crate::sys::process::Job;
use crate::{json, tasklist, text};

const TASK_NAMES: &[&str] = &[
    "todo.md",
    "todos.md",
    "todolist.md",
    "tasks.md",
    "task.md",
    "wbs.md",
    "plan.md",
    "fix_plan.md",
    "backlog.md",
    "prd.json",
];
/// Where the common planning tools keep their files.
const TASK_FOLDERS: &[&str] =
    &["docs", "doc", "specs", ".kiro/specs", "openspec/changes", "scripts/ralph", "ralph", "tasks"];
const MOST_TASK_FILES: usize = 12;
/// Seconds for a command that compiles first.
const COMPILED: Option<u32> = Some(600);

#[derive(Debug, Clone, PartialEq)]
pub struct TestCommand {
    pub run: String,
    /// When the default would be too short.
    pub timeout: Option<u32>,
}

pub fn test_command(root: &Path) -> Option<TestCommand> {
    let has = |name: &str| root.join(name).exists();
    let read = |name: &str| text::read(&root.join(name), MB).ok().flatten().unwrap_or_default();
    let has_target = |names: &[&str]| names.iter().any(|name| read(name).lines().any(is_test_target));
    let has_extension = |extension| fs::list(root).iter().any(|path| fs::has_extension(path, extension));
    let wrapped =
        |wrapper: &str, program: &str| if has(wrapper) { format!("./{wrapper}") } else { program.to_owned() };
    let ruby = if has("Gemfile") { "bundle exec " } else { "" };

    let (run, timeout) = if let Some(run) = node(root, &read("package.json")) {
        (run, None)
    } else if has("Cargo.toml") {
        (
            format!(
                "cargo test{}",
                if read("Cargo.toml").contains("[workspace]") { " --workspace" } else { "" }
            ),
            COMPILED,
        )
    } else if has("go.mod") {
        ("go test ./...".into(), COMPILED)
    } else if uses_pytest(
        root,
        &["pyproject.toml", "setup.cfg", "tox.ini", "requirements-dev.txt"].map(read).concat(),
    ) {
        (pytest(root), None)
    } else if has_target(&["Makefile", "makefile", "GNUmakefile"]) {
        ("make test".into(), COMPILED)
    } else if has_target(&["justfile", "Justfile", ".justfile"]) {
        ("just test".into(), COMPILED)
    } else if has("pom.xml") {
        (format!("{} -B -q test", wrapped("mvnw", "mvn")), COMPILED)
    } else if has("build.gradle") || has("build.gradle.kts") {
        (format!("{} test", wrapped("gradlew", "gradle")), COMPILED)
    } else if ["sln", "slnx", "csproj", "fsproj"].into_iter().any(has_extension) {
        ("dotnet test".into(), COMPILED)
    } else if has(".rspec") || (has("Gemfile") && has("spec")) {
        (format!("{ruby}rspec"), None)
    } else if has("Rakefile") && has("test") {
        (if has("bin/rails") { "bin/rails test".into() } else { format!("{ruby}rake test") }, None)
    } else {
        return None;
    };
    Some(TestCommand { run, timeout })
}

/// `test:` or `test ARGS:` at the start of a line, but not the assignment `test := …`.
fn is_test_target(line: &str) -> bool {
    line.split_once(':')
        .is_some_and(|(head, rest)| head.split(' ').next() == Some("test") && !rest.starts_with('='))
}

fn node(root: &Path, package: &str) -> Option<String> {
    let package = json::parse(package).ok()?;
    let declared = package.get("packageManager").and_then(|it| it.as_str()?.split('@').next());
    let locks =
        [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
    let found = locks
        .into_iter()
        .find(|(lock, name)| declared.map_or_else(|| root.join(lock).exists(), |it| it == *name));
    let manager = found.map_or("npm", |(_, name)| name);
    ["test", "test:ci", "test:run", "test:once", "test:unit"].into_iter().find_map(|name| {
        let script = package.get("scripts")?.get(name)?.as_str()?;
        let words: Vec<_> = script.split_whitespace().collect();
        let watches = |word: &&str| {
            let is_flag = word.starts_with("--watch") && !word.ends_with("=false") && *word != "--watchman";
            is_flag || matches!(*word, "watch" | "nodemon" | "--ui" | "open") || word.ends_with(":watch")
        };
        let ng_watches = script.contains("ng test") && !script.contains("watch");
        let vitest_watches =
            words.contains(&"vitest") && words.iter().any(|word| matches!(*word, "-w" | "dev"));
        if words.is_empty()
            || script.contains("no test specified")
            || words.iter().any(watches)
            || ng_watches
            || vitest_watches
        {
            return None;
        }
        // These watch unless they take themselves to be in CI.
        let runs_once = words.iter().any(|word| matches!(*word, "run" | "--run" | "--watchAll=false"));
        let needs_ci =
            !runs_once && words.iter().any(|word| matches!(*word, "vitest" | "react-scripts" | "craco"));
        // `bun test` is bun's own runner, and not the script.
        let run = if name == "test" && manager != "bun" { "" } else { "run " };
        Some(format!("{}{manager} {run}{name}", if needs_ci { "CI=true " } else { "" }))
    })
}

fn uses_pytest(root: &Path, manifests: &str) -> bool {
    let is_test = |path: &std::path::PathBuf| {
        fs::has_extension(path, "py")
            && path.file_name().is_some_and(|name| name.to_string_lossy().contains("test"))
    };
    manifests.contains("pytest")
        || root.join("pytest.ini").exists()
        || ["", "tests", "test"].iter().any(|folder| fs::list(&root.join(folder)).iter().any(is_test))
}

fn pytest(root: &Path) -> String {
    let runners = [
        ("uv.lock", "uv run pytest"),
        ("poetry.lock", "poetry run pytest"),
        (".venv/bin/pytest", ".venv/bin/python -m pytest"),
        ("venv/bin/pytest", "venv/bin/python -m pytest"),
    ];
    let own = runners.into_iter().find(|(file, _)| root.join(file).exists()).map(|(_, run)| run);
    // Unlike the bare program, the module finds a project that isn't installed.
    own.unwrap_or_else(|| if python_has_pytest() { "python3 -m pytest" } else { "pytest" }).to_owned()
}

fn python_has_pytest() -> bool {
    let mut command = Command::new("python3");
    // Not in the project, whose own modules would be imported first.
    command.args(["-c", "import pytest"]).current_dir(std::path::MAIN_SEPARATOR_STR);
    Job::new(command, Duration::from_secs(10)).run().is_ok_and(|output| output.succeeded())
}

/// Files with open items, by their path from `root`, each with how many are open.
pub fn task_files(root: &Path) -> Vec<(String, usize)> {
    let outer: Vec<_> = TASK_FOLDERS.iter().map(|folder| root.join(folder)).collect();
    let inner = outer.iter().flat_map(|folder| fs::list(folder));
    let files = [root.to_owned()]
        .into_iter()
        .chain(outer.iter().cloned())
        .chain(inner)
        .flat_map(|folder| fs::list(&folder));
    let with_open_items = |path: std::path::PathBuf| {
        let name = path.file_name()?.to_str()?.to_lowercase();
        TASK_NAMES.iter().find(|known| name.ends_with(**known))?;
        let relative = path.strip_prefix(root).ok()?.to_str()?.replace('\\', "/");
        let open = tasklist::read(root, &relative).ok()?.open.len();
        (open > 0).then_some((relative, open))
    };
    files.filter_map(with_open_items).take(MOST_TASK_FILES).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    type Files<'a> = &'a [(&'a str, &'a str)];

    fn project(files: Files) -> tempfile::TempDir {
        let dir = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(dir.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(dir.path().join(name), text).unwrap();
        }
        dir
    }

    #[test]
    fn each_kind_of_project_gets_its_test_command() {
        let package = |scripts: &str| format!("\u{feff}{{\"scripts\": {{{scripts}}}}}");
        let stub = package(r#""test": "echo \"Error: no test specified\" && exit 1""#);
        let (jest, vitest) = (package(r#""test": "jest""#), package(r#""test": "vitest""#));
        let watch = package(r#""test": "jest --watchAll", "test:ci": "jest --ci""#);
        let cases: &[(Files, Option<&str>)] = &[
            (&[("package.json", &jest)], Some("npm test")),
            (&[("package.json", &jest), ("bun.lock", "")], Some("bun run test")),
            (&[("package.json", &vitest), ("pnpm-lock.yaml", "")], Some("CI=true pnpm test")),
            (&[("package.json", &watch), ("yarn.lock", "")], Some("yarn run test:ci")),
            (&[("package.json", &stub)], None),
            (&[("package.json", &stub), ("Cargo.toml", "")], Some("cargo test")),
            (&[("go.mod", "")], Some("go test ./...")),
            (&[("tests/test_a.py", ""), ("uv.lock", "")], Some("uv run pytest")),
            (&[("Makefile", "all:\ntest: all\n")], Some("make test")),
            (&[("Makefile", "test := 1\n")], None),
            (&[("justfile", "test *args:\n")], Some("just test")),
            (&[("pom.xml", ""), ("mvnw", "")], Some("./mvnw -B -q test")),
            (&[("build.gradle.kts", "")], Some("gradle test")),
            (&[("a.sln", "")], Some("dotnet test")),
            (&[("Gemfile", ""), (".rspec", "")], Some("bundle exec rspec")),
        ];
        for (files, expected) in cases {
            assert_eq!(
                test_command(project(files).path()).map(|it| it.run).as_deref(),
                *expected,
                "{files:?}"
            );
        }
    }

    #[test]
    fn only_task_files_with_open_items_are_offered() {
        let dir = project(&[
            ("TODO.md", "- [x] a"),
            ("specs/01/tasks.md", "- [ ] a\n- [ ] b"),
            ("README.md", "- [ ] a"),
        ]);
        assert_eq!(task_files(dir.path()), [("specs/01/tasks.md".to_owned(), 2)]);
    }
}
