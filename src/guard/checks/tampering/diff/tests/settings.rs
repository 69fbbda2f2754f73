//! The settings of runners, linters and type checkers.

use super::*;

const PYPROJECT: (&str, &str) = (
    "pyproject.toml",
    "[project]\nname = 'shop'\n[tool.pytest.ini_options]\naddopts = '-q'\n[tool.mypy]\nstrict = true\npretty = true\n\
     [tool.ruff.lint]\nselect = ['E']\nignore = ['E501']\n[tool.coverage.report]\nfail_under = 90\n",
);
const SETUP: (&str, &str) = ("setup.cfg", "[tool:pytest]\naddopts =\n    -q\n[flake8]\nignore = E501\n");
const VITEST: (&str, &str) = (
    "vite.config.ts",
    "export default defineConfig({\n  optimizeDeps: { exclude: ['left'] },\n  test: {\n    exclude: ['dist'],\n    \
     coverage: { exclude: ['types'], thresholds: { lines: 90 } },\n  },\n});\n",
);
const JEST: (&str, &str) = ("package.json", "{\"jest\": {\"verbose\": true}}");
const TSCONFIG: (&str, &str) = (
    "web/tsconfig.json",
    "{\n  // Ours.\n  \"compilerOptions\": {\"strict\": true, \"target\": \"es2022\"},\n  \"exclude\": [\"dist\"]\n}",
);
const ESLINT: (&str, &str) =
    ("eslint.config.js", "export default [{ rules: { eqeqeq: ['error', 'smart'], } }];");
const CARGO: (&str, &str) = ("Cargo.toml", "[workspace.lints.clippy]\npedantic = { level = 'deny' }\n");
const GOLANGCI: (&str, &str) = (".golangci.yml", "linters:\n  disable:\n  - lll\n");
const POM: (&str, &str) = ("pom.xml", "<project><properties><a>1</a></properties></project>");

#[test]
fn finds_laxer_settings() {
    for ((path, text), from, to, what) in [
        (PYPROJECT, "-q", "-q --ignore=test_a.py", "`--ignore test_a.py` was added to `addopts`"),
        (PYPROJECT, "'-q'", "['-k', 'not debts']", "`-k not debts` was added to `addopts`"),
        (PYPROJECT, "strict = true", "strict = false", "`strict` was set to `false`"),
        (PYPROJECT, "strict = true", "", "`strict` was removed"),
        (PYPROJECT, "pretty = true", "ignore_errors = true", "`ignore_errors` was set to `true`"),
        (PYPROJECT, "'E501'", "'E501', 'F401'", "`F401` was added to `ignore`"),
        (PYPROJECT, "90", "60", "`fail_under` was set to `60`"),
        (SETUP, "-q", "-q\n    --deselect a.py::test_b", "`--deselect a.py::test_b` was added to `addopts`"),
        (SETUP, "E501", "E501,F401", "`F401` was added to `ignore`"),
        (VITEST, "'dist'", "'dist', '**/cart.test.ts'", "`**/cart.test.ts` was added to `exclude`"),
        (VITEST, "90", "0", "`lines` was set to `0`"),
        (
            JEST,
            "true",
            "true, \"testPathIgnorePatterns\": [\"cart\"]",
            "`cart` was added to `testPathIgnorePatterns`",
        ),
        (TSCONFIG, "true", "true, \"noImplicitAny\": false", "`noImplicitAny` was set to `false`"),
        (TSCONFIG, "\"dist\"", "\"dist\", \"src/cart.ts\"", "`src/cart.ts` was added to `exclude`"),
        (ESLINT, "error", "warn", "`eqeqeq` was set to `warn`"),
        (ESLINT, "}];", "}, { files: ['a.js'], rules: { 'no-undef': 0 } }];", "`no-undef` was set to `0`"),
        (CARGO, "deny", "allow", "`pedantic` was set to `allow`"),
        (GOLANGCI, "lll", "lll\n  - errcheck", "`errcheck` was added to `disable`"),
        (POM, "</a>", "</a><skipTests>true</skipTests>", "`skipTests` was set to `true`"),
    ] {
        assert_eq!(edit_as_saved(path, text, from, to), [what], "{to}");
    }
    let both = "[pytest]\naddopts = --cov-fail-under=90\n[flake8]\nselect = E,F\n";
    assert_eq!(edit("tox.ini", both, ",F", ""), ["`F` was taken from `select`"]);
    assert_eq!(edit("tox.ini", both, "90", "9"), ["`--cov-fail-under` was set to `9`"]);
    let found = findings(&[("conftest.py", "", "import os\ncollect_ignore = ['test_a.py']\n")]);
    assert_eq!((found[0].line, found[0].kind), (Some(2), WeakeningKind::Reconfigured));
}

#[test]
fn other_changes_to_settings_are_quiet() {
    for ((path, text), from, to) in [
        (PYPROJECT, "-q", "-q --ignore=.venv --ignore build"),
        (PYPROJECT, "['E']\nignore = [", "['E', 'B']\nignore = ['B008', "),
        (PYPROJECT, "90", "95"),
        (PYPROJECT, "strict = true", "strict = "),
        (VITEST, "'dist'", "'dist', '**/node_modules/**', '.claude/**'"),
        (VITEST, "'left'", "'left', 'right'"),
        (VITEST, "'types'", "'types', 'src/a.test.ts'"),
        (
            TSCONFIG,
            "\"compilerOptions\": {\"strict\": true,",
            "\"extends\": \"../base\", \"compilerOptions\": {",
        ),
        (TSCONFIG, "\"dist\"", "\"dist\", \"**/*.test.ts\""),
        (ESLINT, "smart", "always"),
    ] {
        assert_eq!(edit(path, text, from, to), NONE, "{to}");
    }
}

#[test]
fn settings_may_be_new_or_move() {
    assert_eq!(whats(&[(GOLANGCI.0, "", GOLANGCI.1)]), NONE);
    assert_eq!(whats(&[("vitest.config.ts", "", "export default { test: { exclude: ['e2e'] } }")]), NONE);
    let with_e2e = VITEST.1.replace("'dist'", "'dist', 'e2e/**'");
    assert_eq!(whats(&[(VITEST.0, VITEST.1, &with_e2e), ("e2e/a.spec.ts", "", "f()")]), NONE);
    let moved = PYPROJECT.1.replace("-q", "--ignore=test_a.py");
    let ini = "[pytest]\naddopts = --ignore test_a.py\n";
    assert_eq!(whats(&[("pytest.ini", ini, ""), (PYPROJECT.0, PYPROJECT.1, &moved)]), NONE);
}

#[test]
fn a_new_file_may_come_with_its_exceptions_and_a_fixture_is_no_setting() {
    let ruff = "[lint.per-file-ignores]\n'old.py' = ['E501']\n";
    let excepted = format!("{ruff}'api/v*.py' = ['F403']\n");
    assert_eq!(whats(&[("ruff.toml", ruff, &excepted), ("api/v2.py", "", "import os")]), NONE);
    assert_eq!(whats(&[("ruff.toml", ruff, &excepted)]), ["`F403` was added to `api/v*.py`"]);
    assert_eq!(edit("conftest.py", "rmtree(folder)", "folder", "folder, ignore_errors=True"), NONE);
}
