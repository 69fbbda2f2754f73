//! What CI runs.

use super::*;

#[test]
fn the_variables_of_ci_are_carried_or_named() {
    let env = json!({"APP_ENV": "test", "PAY_ENV": "live", "DB_URL": "pg://db", "FORCE_COLOR": "1"});
    let ci =
        json!({"on": "push", "jobs": {"a": {"steps": [{"run": "go test ./...", "env": env}]}}}).to_string();
    let files = [(CI, ci.as_str()), ("go.mod", "")];
    assert_eq!(found(&files), ["APP_ENV=test go test ./..."]);
    assert!(survey_of(&files, &[]).notes[0].starts_with("CI also sets DB_URL, PAY_ENV."));
}

#[test]
fn ci_is_the_best_witness() {
    let python = [
        ("pyproject.toml", "[dependency-groups]\ndev = ['pytest', 'ruff']"),
        ("uv.lock", ""),
        ("test_a.py", PYTEST),
    ];
    let cases: &[(&[&str], &[&str])] = &[
        (
            &[
                "uv sync",
                "ruff check .\nuv run ruff format --check",
                "pytest -m 'not live' \\\n  --ignore tests/e2e | tee log",
                "./deploy.sh",
            ],
            &[
                "uv run ruff check .",
                "uv run ruff format --check",
                "uv run pytest -m 'not live' --ignore tests/e2e",
            ],
        ),
        (
            &["uv run --python ${{ matrix.python }} pytest -x --junitxml=${{ github.sha }}.xml"],
            &["uv run ruff check .", "uv run pytest"],
        ),
        (
            &["pytest -k ${{ matrix.part }}", "mypy . || true", "if true; then\n pytest a\nfi"],
            &["uv run ruff check .", "uv run pytest"],
        ),
        (
            &["pytest -v ${{ matrix.flags }} --cov-report=xml:/tmp/a.xml"],
            &["uv run ruff check .", "uv run pytest -v"],
        ),
        (&["(cd gone && pytest)\npytest -q"], &["uv run ruff check .", "uv run pytest -q"]),
    ];
    for (steps, expected) in cases {
        assert_eq!(found(&[&python[..], &[(CI, &workflow(steps))]].concat()), *expected, "{steps:?}");
    }
}

#[test]
fn the_everyday_job_wins_and_what_ci_does_without_is_only_offered() {
    let jobs = "on: {pull_request: }\njobs:\n  coverage: {steps: [{run: cargo test --lib}]}\n  \
                miri: {steps: [{run: cargo clippy}]}\n  test: {steps: [{run: cargo +stable test --all-features}, {run: cargo test --doc}, \
                {if: matrix.benches, run: cargo test --benches}]}";
    let release = "on: {push: {tags: ['v*']}}\njobs: {a: {steps: [{run: cargo clippy}]}}";
    let files = [("Cargo.toml", ""), (CI, jobs), (".github/workflows/a.yml", release)];
    assert_eq!(found(&files), ["cargo test --all-features --no-fail-fast"]);
    assert_has(&left_off(&files), "cargo clippy --all-targets: the project doesn't name it");
    assert_has(&left_off(&files), "cargo test --doc --no-fail-fast: another command");
}

#[test]
fn an_unknown_step_an_unusual_target_and_a_service_are_named() {
    let ci = "on: push\njobs:\n  test:\n    services: {db: {image: 'library/mariadb:11'}}\n    \
              steps: [{run: npm ci}, {run: spellbound src}, {run: npm test}]";
    let package = scripts(&[("test", "jest"), ("lint:css", "stylelint ."), ("start", "node a.js")]);
    let files = [(CI, ci), ("package.json", package.as_str())];
    assert_eq!(
        left_off(&files),
        [
            "spellbound src: stopguard doesn't know it as a check",
            "npm run lint:css: the project doesn't name it as an everyday check"
        ]
    );
    assert_has(&survey_of(&files, &[]).notes, "CI starts mariadb.");
    let gitlab = [(".gitlab-ci.yml", "unit: {services: [{name: 'redis:7'}], script: [pytest]}")];
    assert_has(&survey_of(&gitlab, &[]).notes, "CI starts redis.");
}

#[test]
fn folders_matrices_actions_and_other_hosts_are_read() {
    let matrix = "on: push\nenv: {TZ: UTC, TOKEN: x}\njobs:\n  test:\n    strategy: {matrix: {dir: [a, b]}}\n    \
                  defaults: {run: {working-directory: '${{ matrix.dir }}'}}\n    steps:\n      - run: go test -race ./...";
    let action = "on: push\njobs: {lint: {steps: [{uses: golangci/golangci-lint-action@v6}]}}";
    let gitlab = ".base: &base {before_script: [cd a]}\nunit: {<<: *base, script: [go vet -all ./..., go test -short ./...]}";
    let circle = "jobs: {a: {steps: [checkout, {run: {command: go test -v ./...}}]}}";
    let cases: &[(Files, &[&str])] = &[
        (
            &[(CI, matrix), ("a/go.mod", ""), ("b/go.mod", "")],
            &["a: TZ=UTC go test -race ./...", "b: TZ=UTC go test -race ./..."],
        ),
        (&[(CI, action), ("go.mod", "")], &["golangci-lint run", "go test ./..."]),
        (
            &[(".gitlab-ci.yml", gitlab), ("a/go.mod", "")],
            &["a: go vet -all ./...", "a: go test -short ./..."],
        ),
        (&[(".circleci/config.yml", circle), ("go.mod", "")], &["go test -v ./..."]),
    ];
    for (files, expected) in cases {
        assert_eq!(found(files), *expected, "{files:?}");
    }
}

#[test]
fn a_step_that_is_named_like_a_check_is_offered_and_a_jobs_other_scripts_are_not() {
    let steps = json!([{"name": "Check the rules", "run": "frob scan"}, {"name": "Pack", "run": "tar cf a.tar a\nzip a.zip a"}]);
    let ci = format!("on: [push]\njobs:\n  rules:\n    steps: {steps}\n");
    assert_eq!(left_off(&[(CI, &ci)]), ["frob scan: stopguard doesn't know it as a check"]);
}

#[test]
fn a_check_that_only_ci_can_run_as_it_is_written_is_offered() {
    let ci = workflow(&["if [ -n \"$FILES\" ]; then ruff format --check $FILES; fi", "docker compose up -d"]);
    let files = [(CI, ci.as_str()), (".pre-commit-config.yaml", "")];
    let offered = left_off(&files);
    assert_has(&offered, "ruff format --check $FILES: it depends on a condition");
    assert_has(&offered, "pre-commit run --all-files: it rewrites files");
    assert_has(&survey_of(&files, &[]).notes, "CI starts services with Docker Compose");
}
