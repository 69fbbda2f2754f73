//! The commands in the instructions for agents.

use super::*;

#[test]
fn the_instructions_for_agents_come_first_and_only_their_whole_commands_count() {
    let package = scripts(&[
        ("test", "jest"),
        ("test:quick", "jest -o"),
        ("test:smoke", "jest smoke"),
        ("lint", "eslint --fix ."),
    ]);
    let ci = workflow(&["npm test -- --ci"]);
    for (guide, expected) in [
        ("Run `npm run test:quick` when you are done.", "npm run test:quick"),
        ("\u{feff}```sh\r\n$ npm run test:quick # short\r\nnpm run lint\r\n```\r\n", "npm run test:quick"),
        ("- `npm run test:quick`\n- `npm test`", "npm test"),
        ("Never run `npm run test:quick` here. The script is `jest -o`.", "npm test -- --ci"),
        ("```\n# Don't do this\nnpm run test:quick\n```", "npm test -- --ci"),
        ("`npm test -- cart.test.js`, `npm test -- -t adds` or `npm test <file>`", "npm test -- --ci"),
        ("```\ntest/unit\ntest/unit/cart.test.js\n```\n```js\nnpm test\n```", "npm test -- --ci"),
        ("`LIVE=1 npm test` and `npm run test:smoke` need an account.", "npm test -- --ci"),
        ("`npm run test:gone` or `cargo test`", "npm test -- --ci"),
    ] {
        for name in ["CLAUDE.md", "AGENTS.md"] {
            let files = [
                ("package.json", package.as_str()),
                (CI, &ci),
                ("test/unit/cart.test.js", ""),
                (name, guide),
            ];
            assert_eq!(found(&files), [expected], "{guide}");
        }
    }
}

#[test]
fn a_command_that_the_instructions_forbid_is_off_unless_they_also_ask_for_it() {
    let package = scripts(&[("test", "jest")]);
    let files = |guide| [("package.json", package.as_str()), ("AGENTS.md", guide)];
    assert_eq!(
        left_off(&files("Don't run `npm test`.")),
        ["npm test: the project's instructions say not to run it"]
    );
    for guide in ["Never commit without `npm test`.", "Do not run `npm test` twice. Finish with `npm test`."]
    {
        assert_eq!(found(&files(guide)), ["npm test"], "{guide}");
    }
    assert_has(&left_off(&files("Use `mise run test`.")), "mise run test: stopguard found no script");
}

#[test]
fn each_cd_in_the_instructions_starts_from_their_folder() {
    let guide = "```bash\ncd api\ngo test -short ./...\ncd cli\ngo test -v ./...\n```";
    let files = [
        ("CLAUDE.md", guide),
        ("api/go.mod", ""),
        ("api/a_test.go", ""),
        ("cli/go.mod", ""),
        ("cli/a_test.go", ""),
    ];
    assert_eq!(found(&files), ["api: go test -short ./...", "cli: go test -v ./..."]);
}

#[test]
fn a_check_that_is_not_picked_is_offered_with_its_true_reason() {
    let guide =
        "```sh\npre-commit run --all-files\n./quality_checks.sh\n./run_integration_tests.sh\npytest\n```";
    let files: Files = &[
        ("CLAUDE.md", guide),
        ("quality_checks.sh", "$LINTER ."),
        ("run_integration_tests.sh", "pytest -m live"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = \"-svx\"\n"),
        ("tests/test_a.py", PYTEST),
    ];
    assert_eq!(found(files), ["pytest --maxfail=0"]);
    assert_has(&left_off(files), "pre-commit run --all-files: it rewrites files");
    assert_has(&left_off(files), "./quality_checks.sh: stopguard doesn't know it");

    let ci = workflow(&["go vet ./...", "chmod +x tool"]);
    let go: Files =
        &[("go.mod", ""), (".golangci.yml", ""), ("Makefile", "test-e2e:\n\tgo test ./x\n"), (CI, &ci)];
    assert_eq!(
        left_off(go),
        [
            "golangci-lint run: another command of its kind was picked",
            "make test-e2e: it runs end-to-end tests"
        ]
    );
    let fetches = scripts(&[("test", "npx frob && jest")]);
    assert_has(&left_off(&[("package.json", &fetches)]), "npm test: it needs `frob`, which is not here");
}

#[test]
fn another_line_for_the_same_forbidden_work_is_off_too() {
    let manifest = scripts(&[("test", "vitest"), ("test:run", "npm test")]);
    let files: Files = &[("CLAUDE.md", "Never run `npm test`."), ("package.json", &manifest)];
    assert_eq!(found(files), [""; 0]);
}

#[test]
fn a_line_in_the_instructions_that_would_leave_packages_out_is_not_taken_as_it_is() {
    let go: Files = &[("CLAUDE.md", "Always run `go test -race`."), ("go.mod", ""), ("a/a_test.go", "")];
    assert_eq!(found(go), ["go vet ./...", "go test ./..."]);
    let manifest = "[package]\nname = 'a'\n[workspace]\nmembers = ['b']\n";
    let css = scripts(&[("build-css", "tailwindcss")]);
    let rust: Files = &[
        ("CLAUDE.md", "`npm run build-css` and `cargo test`"),
        ("Cargo.toml", manifest),
        ("package.json", &css),
    ];
    assert_eq!(found(rust), ["cargo test --workspace --no-fail-fast"]);
}

#[test]
fn a_special_suite_or_a_scripts_option_in_the_instructions_is_not_the_everyday_run() {
    let guide = "```sh\nbin/test -l\npytest tests/integration\npytest tests/unit\n```\nUse it instead of `cargo test`.";
    let files: Files = &[
        ("CLAUDE.md", guide),
        ("bin/test", "rspec"),
        ("tests/integration/test_a.py", PYTEST),
        ("tests/unit/test_b.py", PYTEST),
        ("pytest.ini", ""),
        ("Cargo.toml", ""),
    ];
    assert_eq!(found(files), ["pytest tests/unit"]);
}

#[test]
fn a_formatter_or_an_unknown_linter_in_the_instructions_is_offered() {
    let files: Files = &[
        (
            "CLAUDE.md",
            "```sh\ncargo fmt\nbundle exec erb_lint app\nxcodebuild test -scheme A\nthen check the result\n```",
        ),
        ("Cargo.toml", ""),
    ];
    assert_eq!(
        left_off(files),
        [
            "cargo fmt: it rewrites files",
            "bundle exec erb_lint app: stopguard doesn't know it as a check",
            "xcodebuild test -scheme A: stopguard doesn't know it as a check"
        ]
    );
}

#[test]
fn a_ban_on_a_runner_covers_the_line_that_we_would_guess() {
    let files: Files = &[("CLAUDE.md", "Never run `go test` directly."), ("go.mod", "")];
    assert_has(&left_off(files), "go test ./...: the project's instructions say not to run it");
}
