//! What the tests themselves start, and which of several suites is the everyday one.

use super::*;

const CONTAINER: &str =
    "from testcontainers.redis import RedisContainer\ndef test_a():\n    RedisContainer()\n";

fn python<'a>(files: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    [
        &[
            ("pytest.ini", ""),
            ("tests/test_cart.py", PYTEST),
            (CI, "on: push\njobs: {a: {steps: [{run: pytest}]}}"),
        ],
        files,
    ]
    .concat()
}

#[test]
fn tests_that_start_containers_or_a_browser_are_left_out_of_the_line() {
    let browser = "from playwright.sync_api import sync_playwright\nsync_playwright().chromium.launch()";
    let files = python(&[
        ("tests/test_cache.py", CONTAINER),
        ("tests/ui/conftest.py", browser),
        ("tests/ui/test_a.py", ""),
    ]);
    assert_eq!(found(&files), ["pytest --ignore=tests/test_cache.py --ignore=tests/ui"]);
    assert_has(&left_off(&files), "pytest: it starts containers");

    let long =
        "import (\n\"github.com/testcontainers/testcontainers-go\"\n)\nif testing.Short() { t.Skip() }";
    assert_eq!(found(&[("go.mod", ""), ("a_test.go", long)]), ["go vet ./...", "go test ./... -short"]);
    let rails = [("Gemfile", "gem 'selenium-webdriver'"), (".rspec", ""), ("spec/system/a_spec.rb", "")];
    assert_has(&found(&rails), "bundle exec rspec --exclude-pattern");
}

#[test]
fn a_suite_whose_every_test_starts_a_container_is_off() {
    let fixtures = "import testcontainers\n@pytest.fixture(autouse=True)\ndef db():\n    DockerCompose()\n";
    assert_eq!(found(&python(&[("tests/conftest.py", fixtures)])), [""; 0]);
    let (package, test) = (scripts(&[("test", "jest")]), "import { GenericContainer } from 'testcontainers'");
    assert_eq!(
        left_off(&[("package.json", &package), ("a.test.js", test)]),
        ["npm test: it starts containers"]
    );
}

#[test]
fn a_suite_stays_on_if_its_containers_may_never_start() {
    let skipped = format!("{CONTAINER}pytestmark = pytest.mark.skipif(NO_DOCKER)");
    for file in [
        ("tests/test_cache.py", skipped.as_str()),
        ("tests/conftest.py", CONTAINER),
        ("tests/helpers.py", CONTAINER),
        ("tests/test_config.py", "from app import docker_utils, Config\nConfig.from_env()"),
    ] {
        assert_eq!(found(&python(&[file])), ["pytest"], "{file:?}");
    }
    for settings in [
        "[pytest]\naddopts = -m 'not slow'",
        "[pytest]\ntestpaths =\n  tests",
        "[pytest]\naddopts = --ignore slow",
    ] {
        let files = python(&[("slow/test_cache.py", CONTAINER), ("pytest.ini", settings)]);
        assert_eq!(found(&files), ["pytest"], "{settings}");
    }
}

#[test]
fn the_usual_runner_does_not_replace_a_recipe_that_starts_containers_for_it() {
    let files = [("go.mod", ""), ("Makefile", "test:\n\tdocker compose up -d\n\tgo test ./...\n")];
    assert_eq!(found(&files), ["go vet ./..."]);
    assert_has(
        &left_off(&files),
        "go test ./...: the project's own command for these tests starts containers",
    );
}

#[test]
fn a_projects_own_way_to_leave_out_live_tests_comes_first() {
    let guide = "```sh\npytest\npytest -k 'not llm'\n```";
    assert_eq!(found(&python(&[("CLAUDE.md", guide)])), ["pytest -k 'not llm'"]);
    let package = scripts(&[("test", "jest"), ("test:unit", "jest unit")]);
    let (guide, ci) = ("`npm test` or `npm run test:unit`", workflow(&["npm run test:unit"]));
    let files = [
        ("package.json", package.as_str()),
        ("CLAUDE.md", guide),
        (CI, &ci),
        ("test/integration/a.test.js", ""),
    ];
    assert_eq!(found(&files), ["npm run test:unit"]);
    assert_eq!(found(&files[..3]), ["npm test"]);
    let live = "on: push\njobs: {a: {steps: [{name: Integration tests, run: npm run test:unit}]}}";
    assert_eq!(found(&[("package.json", &package), (CI, live)]), ["npm test"]);
}

#[test]
fn a_runner_that_a_guide_names_is_started_by_the_packages_script() {
    let package = scripts(&[("test", "bun test --preload ./dom.ts")]);
    assert_eq!(
        found(&[("package.json", &package), ("bun.lock", ""), ("CLAUDE.md", "Use `bun test`.")]),
        ["bun run test"]
    );
}

#[test]
fn what_is_covered_already_is_not_picked_again() {
    let makefile = "lint:\n\truff check .\ntypes:\n\tmypy .\ncheck: lint types\n\t@echo fine\n";
    let guide = "`make lint`, then `make check`";
    let api = ("api/pyproject.toml", "[tool.ruff]");
    let files = [
        ("Makefile", makefile),
        ("CLAUDE.md", guide),
        api,
        ("api/test_a.py", PYTEST),
        ("uv.lock", "name = \"ruff\""),
    ];
    assert_eq!(found(&files), ["make lint", "make types"]);

    let (top, member) = (scripts(&[("test:all", "vitest run")]), scripts(&[("test", "vitest run")]));
    let ci = workflow(&["cd a && npm test", "npm run test:all"]);
    let files = [("package.json", top.as_str()), (CI, &ci), ("a/package.json", &member), ("a/a.test.js", "")];
    assert_eq!(found(&files), ["a: npm test"]);
}

#[test]
fn options_of_a_plugin_that_only_ci_installs_are_left_out() {
    let ci = workflow(&["pytest --cov=shop --cov-fail-under=90 -q"]);
    let files = |lock| [(CI, ci.as_str()), ("uv.lock", lock)];
    assert_eq!(found(&files("name = \"pytest\"")), ["uv run pytest -q"]);
    assert_has(&found(&files("name = \"pytest\"\nname = \"pytest-cov\"")), "uv run pytest --cov=shop");
}

#[test]
fn a_test_in_one_language_does_not_stand_in_for_the_suite_of_another() {
    let ci = workflow(&["node --test", "pytest"]);
    assert_eq!(found(&python(&[(CI, &ci)])), ["node --test", "pytest"]);
    let tooling = workflow(&["node --test .github/label.test.js", "pytest"]);
    assert_eq!(found(&python(&[(CI, &tooling)])), ["pytest"]);
}
