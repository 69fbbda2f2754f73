mod ci;
mod guides;
mod hazards;
mod packages;
mod suites;

use std::process::Command;

use serde_json::json;

use super::*;
use crate::config::Globs;

type Files<'a> = &'a [(&'a str, &'a str)];

const CI: &str = ".github/workflows/ci.yml";
const PYTEST: &str = "def test_a():\n    pass\n";

fn survey_of(files: Files, hooks: &[String]) -> Survey {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::create_dir_all(dir.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(dir.path().join(name), text).unwrap();
    }
    let mut git = Command::new(which::which("git").unwrap());
    assert!(git.env_clear().args(["init", "-q"]).current_dir(&dir).status().unwrap().success());
    survey(&Project::around(dir.path()), hooks).unwrap()
}

/// The default commands, as `FOLDER: LINE`.
fn found(files: Files) -> Vec<String> {
    let checks = survey_of(files, &[]).checks.into_iter().filter(|check| check.left_off.is_none());
    let shown = |command: NewCommand| {
        command.cwd.map_or(command.run.clone(), |cwd| format!("{cwd}: {}", command.run))
    };
    checks.map(|check| shown(check.command)).collect()
}

/// The commands that are only offered, as `LINE: REASON`.
fn left_off(files: Files) -> Vec<String> {
    let checks = survey_of(files, &[]).checks.into_iter();
    checks.filter_map(|check| Some(format!("{}: {}", check.command.run, check.left_off?))).collect()
}

/// The names of the commands that a change to this file runs.
fn run_by(files: Files, changed: &str) -> Vec<String> {
    let checks = survey_of(files, &[]).checks.into_iter().filter(|check| check.left_off.is_none());
    let commands = checks.map(|check| check.command);
    let runs = |command: &NewCommand| {
        command.paths.is_empty() || Globs::try_from(command.paths.clone()).unwrap().matches(changed)
    };
    commands.filter(runs).map(|command| command.name).collect()
}

fn assert_has(lines: &[String], start: &str) {
    assert!(lines.iter().any(|line| line.starts_with(start)), "{start} is not in {lines:?}");
}

fn borrowed<'a>(files: &'a [(&'static str, String)]) -> Vec<(&'a str, &'a str)> {
    files.iter().map(|(name, text)| (*name, text.as_str())).collect()
}

fn scripts(scripts: &[(&str, &str)]) -> String {
    json!({"scripts": scripts.iter().map(|(name, line)| (*name, *line)).collect::<serde_json::Value>()})
        .to_string()
}

fn workflow(steps: &[&str]) -> String {
    let steps: Vec<_> = steps.iter().map(|line| json!({"run": line})).collect();
    format!("on: [push]\njobs:\n  test:\n    steps: {}\n", json!(steps))
}

#[test]
fn each_ecosystem_has_its_usual_commands() {
    let uv = "[project]\nname = 'a'\n[project.optional-dependencies]\ndev = ['pytest-cov']\n\
              [dependency-groups]\ndev = ['ruff>=0.5']\ntyping = ['mypy']\n[tool.ruff]\nfix = true\n";
    let unittest = "import unittest\nclass A(unittest.TestCase): ...";
    let cases: &[(Files, &[&str])] = &[
        (
            &[("Cargo.toml", "[workspace]"), ("a/Cargo.toml", "")],
            &["cargo clippy --workspace --all-targets", "cargo test --workspace --no-fail-fast"],
        ),
        (&[("go.work", "use ./a"), ("a/go.mod", "module a")], &["a: go vet ./...", "a: go test ./..."]),
        (&[("pom.xml", ""), ("mvnw", ""), ("a/pom.xml", "")], &["./mvnw -B -q -fae test"]),
        (&[("settings.gradle", ""), ("app/build.gradle.kts", "")], &["gradle test --continue"]),
        (&[("a.sln", ""), ("a/a.csproj", "")], &["dotnet test"]),
        (&[("Gemfile", ""), (".rspec", "")], &["bundle exec rspec"]),
        (&[("composer.json", r#"{"require-dev": {"phpunit/phpunit": "*"}}"#)], &["vendor/bin/phpunit"]),
        (&[("mix.exs", "")], &["mix test"]),
        (&[("deno.json", "{}")], &["deno lint", "deno test"]),
        (
            &[("pyproject.toml", uv), ("uv.lock", ""), ("src/a.py", ""), ("tests/test_a.py", PYTEST)],
            &["uv run ruff check --no-fix .", "uv run --group typing mypy src", "uv run --extra dev pytest"],
        ),
        (&[("pyproject.toml", "[tool.mypy]"), ("uv.lock", ""), ("tests/test_a.py", PYTEST)], &[]),
        (
            &[("setup.py", ""), ("poetry.lock", ""), ("tests/test_a.py", unittest)],
            &["poetry run python3 -m unittest discover -s tests"],
        ),
        (&[("a/setup.py", ""), ("a/__init__.py", ""), ("a/test_a.py", PYTEST), ("uv.lock", "")], &[]),
        (
            &[
                ("tests/repo/go.mod", ""),
                (CI, "on: push\njobs: {a: {steps: [{run: cd tests/repo && go build}]}}"),
            ],
            &[],
        ),
        (&[("examples/a/go.mod", ""), ("README.md", "")], &[]),
    ];
    for (files, expected) in cases {
        assert_eq!(found(files), *expected, "{files:?}");
    }
}

#[test]
fn recipes_outrank_manifests_and_are_called_as_their_tool_wants() {
    let jest = scripts(&[("test", "jest")]);
    let cases: &[(Files, &[&str])] = &[
        (&[("package.json", &jest), ("bun.lock", "")], &["bun run test"]),
        (&[("package.json", &scripts(&[("lint", "bun run oxlint")])), ("bun.lock", "")], &["bun run lint"]),
        (
            &[("package.json", &scripts(&[("test", "vitest")])), ("pnpm-lock.yaml", "")],
            &["CI=true pnpm test"],
        ),
        (
            &[("package.json", &jest), ("Makefile", "test: lint\n\tnpm test\nlint:\n\teslint .\n")],
            &["make test"],
        ),
        (&[("Makefile", "test := 1\n")], &[]),
        (&[("package.json", &scripts(&[("test", "echo 'Error: no test specified' && exit 1")]))], &[]),
        (
            &[("justfile", "test *args:\n  ./run_tests {{args}}\nlint file:\n  eslint {{file}}\n")],
            &["just test"],
        ),
        (
            &[("mise.toml", "[tasks]\nlint = 'ruff check'\ntest = {run = ['pytest']}")],
            &["mise run lint", "mise run test"],
        ),
        (
            &[("Taskfile.yml", "tasks:\n  test:\n    cmds:\n      - task: unit\n  unit: go test ./...\n")],
            &["task test"],
        ),
        (
            &[(
                "package.json",
                &scripts(&[
                    ("test", "jest"),
                    ("build", "tsc"),
                    ("lint", "eslint ."),
                    ("type-check", "tsc --noEmit"),
                ]),
            )],
            &["npm run lint", "npm run type-check", "npm test"],
        ),
    ];
    for (files, expected) in cases {
        assert_eq!(found(files), *expected, "{files:?}");
    }
}

#[test]
fn a_package_gets_one_command_of_each_kind_and_the_rest_is_offered() {
    let ci =
        workflow(&["go build ./...", "go test ./a", "go test ./...", "go test -race ./...", "go vet ./..."]);
    let files = [(CI, ci.as_str()), ("go.mod", ""), ("a/a_test.go", "")];
    assert_eq!(found(&files), ["go vet ./...", "go test ./..."]);
    let offered = left_off(&files);
    assert_has(&offered, "go build ./...: a build is needed only");
    assert_has(&offered, "go test -race ./...: another command");
    assert_has(&offered, "go test ./a: another command");
}

#[test]
fn a_run_goes_on_after_its_first_failure() {
    for (line, expected) in [
        ("pytest -x -q", "pytest -q"),
        ("pytest -xvs", "pytest -vs"),
        ("pytest --maxfail 2 -q", "pytest -q"),
        ("go test -failfast -x ./...", "go test -x ./..."),
        ("cargo test -- --nocapture", "cargo test --no-fail-fast -- --nocapture"),
    ] {
        assert_eq!(found(&[(CI, &workflow(&[line]))]), [expected]);
    }
}

#[test]
fn what_a_hook_of_the_users_runs_is_recognised() {
    let package = scripts(&[("test", "jest"), ("lint", "eslint .")]);
    let files = [("package.json", package.as_str()), (".claude/stop.sh", "#!/bin/sh\nnpm test || exit 2")];
    let checks = survey_of(&files, &["\"$CLAUDE_PROJECT_DIR\"/.claude/stop.sh".to_owned()]).checks;
    assert_eq!(checks.iter().map(|check| check.is_in_a_hook).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn files_saved_on_windows_read_the_same_and_circles_end() {
    let files = [
        ("Makefile", "A = $(A) $(A)\ntest: test \\\n  b\nb:\n\tmake test\n\tnpm test\n".to_owned()),
        ("package.json", scripts(&[("test", "npm test && jest"), ("lint", "eslint")])),
        (
            CI,
            "on: push\njobs:\n  a:\n    steps:\n      - run: |\n          make \\\n            test\n"
                .to_owned(),
        ),
    ];
    let saved = files.clone().map(|(name, text)| (name, format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    assert_eq!(found(&borrowed(&files)), ["npm run lint", "make test"]);
    assert_eq!(found(&borrowed(&saved)), found(&borrowed(&files)));
}

#[test]
fn only_task_files_with_open_items_are_offered() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(dir.path().join("specs/01")).unwrap();
    for (name, text) in
        [("TODO.md", "- [x] a"), ("specs/01/tasks.md", "- [ ] a\n- [ ] b"), ("README.md", "- [ ] a")]
    {
        std::fs::write(dir.path().join(name), text).unwrap();
    }
    assert_eq!(
        task_files(&crate::support::sys::fs::resolve(dir.path())),
        [("specs/01/tasks.md".to_owned(), 2)]
    );
}
