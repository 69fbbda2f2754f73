//! Package scripts, recipes, shell scripts and workflows.

use super::*;

#[test]
fn finds_excused_test_commands() {
    for (path, text, line) in [
        ("package.json", "{\"scripts\": {\n\"test\": \"CI=1 vitest run || true\"}}", 2),
        ("Makefile", "check:\n\t@cargo test \\\n\t  --all || true\n", 3),
        ("justfile", "t:\n  uv run pytest -k 'a or b' || true # for now\n", 2),
        ("ci/all.sh", "cd a && ./run_tests.sh || true; echo done", 1),
        (
            ".github/workflows/ci.yml",
            "jobs:\n  a:\n    steps:\n    - run: \"npm run test:unit || true\"\n",
            4,
        ),
        (".gitea/workflows/ci.yml", "jobs: {a: {steps: [{run: pytest || true}]}}", 1),
        ("Taskfile.yml", "tasks:\n  test:\n    cmds:\n      - timeout 60 pytest || true\n", 4),
        ("mise.toml", "[tasks.test]\nrun = 'pytest || true'\n", 2),
        ("deno.json", r#"{"tasks": {"test": "deno test || true"}}"#, 1),
    ] {
        let what = "`|| true` was added to a test command".to_owned();
        let expected = Weakening::new(path, Some(line), WeakeningKind::Skipped, what);
        assert_eq!(findings(&[(path, &text.replace("|| true", ""), text)]), [expected]);
    }
    assert_eq!(
        whats(&[("a.sh", "", "go test ./... || exit 0")]),
        ["`|| exit 0` was added to a test command"]
    );
}

#[test]
fn other_commands_may_fail() {
    for line in [
        "rm -rf tests/tmp || true && jest",
        "jest && (rm out || true)",
        "jest; docker stop test || true",
        "test -f a || true",
        "pip install pytest || true",
        "make test-clean || true",
        "out=$(pytest) || true",
        "# jest || true",
        "echo 'jest || true'",
        "jest || exit 1",
        "jest || { echo failed; exit 1; }",
        "jest | grep slow || true",
        "eslint . || true",
    ] {
        assert_eq!(whats(&[("test.sh", "", line)]), NONE, "{line}");
    }
    assert_eq!(edit("test.sh", "jest || true", "jest", "vitest"), NONE);
}

const PACKAGE: (&str, &str) =
    ("package.json", r#"{"scripts": {"test": "vitest run", "lint": "eslint . --max-warnings 0"}}"#);
const MAKEFILE: (&str, &str) =
    ("Makefile", "test: ## All of them\n\t$(PYTHON) -m pytest -q\n\nlint:\n\tmypy --strict .\n");
const SHELL: (&str, &str) = ("script/test", "#!/bin/sh\nset -e\ncargo test\n");
const WORKFLOW: (&str, &str) =
    (".github/workflows/ci.yml", "jobs:\n  a:\n    steps:\n      - run: npm ci\n      - run: npm test\n");

#[test]
fn finds_disarmed_checks() {
    for ((path, text), from, to, what) in [
        (PACKAGE, "vitest run", "echo ok", "`test` no longer runs `vitest run`"),
        (PACKAGE, "vitest run", "exit 0 && vitest run", "`test` no longer runs `vitest run`"),
        (PACKAGE, "vitest run", "vitest run; exit 0", "`; exit 0` was added to a test command"),
        (PACKAGE, "vitest run", "vitest run || echo oh", "`|| echo` was added to a test command"),
        (PACKAGE, "run", "run --exclude a.test.ts", "`--exclude a.test.ts` was added to a test command"),
        (PACKAGE, "warnings 0", "warnings 0 || true", "`|| true` was added to a lint or type check"),
        (PACKAGE, "warnings 0", "warnings 50", "`--max-warnings 0` was taken from a lint or type check"),
        (MAKEFILE, "$(PYTHON) -m pytest -q", "@true", "`test` no longer runs `python -m pytest -q`"),
        (MAKEFILE, "\t$(", "\t-$(", "`-` was added to a test command"),
        (MAKEFILE, "-q", "-q -k 'not debts'", "`-k not debts` was added to a test command"),
        (MAKEFILE, " --strict", "", "`--strict` was taken from a lint or type check"),
        (("Makefile", "all:\n\tjest\n\ttsc\n"), "\tjest\n", "", "`all` no longer runs `jest`"),
        (SHELL, "cargo", "# cargo", "`test` no longer runs `cargo test`"),
        (SHELL, "set -e", "exit 0", "`test` no longer runs `cargo test`"),
        (
            WORKFLOW,
            "  a:\n",
            "  a:\n    continue-on-error: true\n",
            "`continue-on-error: true` was added to a test command",
        ),
        (SHELL, "test", "test -- --skip debts", "`--skip debts` was added to a test command"),
        (
            WORKFLOW,
            "test\n",
            "test\n        continue-on-error: true\n",
            "`continue-on-error: true` was added to a test command",
        ),
    ] {
        assert_eq!(edit_as_saved(path, text, from, to), [what], "{to}");
    }
}

#[test]
fn scripts_may_be_reorganised() {
    for ((path, text), from, to) in [
        (PACKAGE, "vitest run", "node tools/all.js"),
        (PACKAGE, "vitest run", "echo 'Use make' && exit 1"),
        (PACKAGE, "run\"", "run --exclude e2e\", \"test:e2e\": \"playwright test\""),
        (PACKAGE, "eslint . --max-warnings 0", "biome ci"),
        (MAKEFILE, "test: ##", "test: unit\n\nunit: ##"),
        (MAKEFILE, "-q", "-q -k 'debts or sums'"),
        (("Makefile", "all:\n\tjest\n\ttsc\n"), "\ttsc", "types:\n\ttsc"),
        (SHELL, "set -e", "if [ -z \"$1\" ]; then exit 0; fi"),
        (WORKFLOW, "test\n", "test\n      - run: npm test\n        continue-on-error: true\n"),
        (WORKFLOW, "ci\n", "ci\n        continue-on-error: true\n"),
        (WORKFLOW, "test\n", "test\n  b:\n    continue-on-error: true\n"),
    ] {
        assert_eq!(edit(path, text, from, to), NONE, "{to}");
    }
}
