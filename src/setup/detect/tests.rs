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
fn what_watches_fixes_deploys_or_needs_a_browser_is_refused_however_deep_it_lies() {
    for line in [
        "jest --watchAll",
        "mocha -w",
        "vitest dev",
        "nodemon -x mocha",
        "jest -u",
        "eslint --fix . && jest",
        "prettier -w . && jest",
        "black . && pytest",
        "playwright test",
        "cypress run",
        "ng test",
        "vitest run --browser",
        "pytest tests/e2e",
        "jest && npm publish",
        "docker compose run app pytest",
        "jest && git diff --exit-code",
        "npm run gone",
        "npx jest",
        "prisma migrate reset --force && jest",
        "drizzle-kit push && jest",
        "rails db:drop && jest",
        "psql -f wipe.sql && jest",
        "jest && rsync -a dist/ host:/www",
    ] {
        let direct = scripts(&[("test", line)]);
        let nested = scripts(&[("test", "cross-env A=1 npm run a"), ("a", "run-s b:*"), ("b:1", "sh c.sh")]);
        let hooked = scripts(&[("test", "jest"), ("pretest", line)]);
        let make = format!("RUN = {line}\ntest: inner\ninner:\n\t@$(RUN)\n");
        let ways: [Files; 4] = [
            &[("package.json", &direct)],
            &[("package.json", &nested), ("c.sh", line)],
            &[("package.json", &hooked)],
            &[("Makefile", &make)],
        ];
        for files in ways {
            assert_eq!(found(files), [""; 0], "{files:?}");
        }
    }
}

#[test]
fn a_build_runs_by_default_only_if_all_of_it_is_known_to_make_files() {
    let ways = |step: &str| {
        let chained = scripts(&[("build", &format!("tsc && {step}"))]);
        [chained, scripts(&[("build", "tsc"), ("postbuild", step)])]
            .map(|manifest| found(&[("package.json", &manifest)]))
    };
    for step in ["gh-pages -d dist", "prisma db push", "shipit now", "eas build", "node send.js", "cargo run"]
    {
        assert_eq!(ways(step), [[""; 0]; 2], "{step}");
    }
    for step in ["vite build", "cross-env A=1 webpack", "prisma generate", "cp -r public dist"] {
        assert_eq!(ways(step), [["npm run build"]; 2], "{step}");
    }
    let unknown = survey_of(&[("package.json", &scripts(&[("build", "node build.js")]))], &[]);
    assert_eq!(unknown.checks[0].command.run, "npm run build", "it is still offered");
    assert_eq!(found(&[("Makefile", "test:\n\tpython3 manage.py test migration")]), ["make test"]);
}

#[test]
fn a_command_with_a_step_that_cannot_be_read_is_offered_with_the_reason_and_left_off() {
    for (file, text, reason) in [
        ("Makefile", "test:\n\t$(RESET)\n\tjest", "$(RESET)"),
        ("Makefile", "test:\n\tjest $$FLAGS", "$FLAGS"),
        ("Makefile", "test:\n\tnode wipe.js\n\tjest", "wipe.js"),
        ("Makefile", "test:\n\ttime -p $(MAKE) -f other.mk\n\tjest", "make -f other.mk"),
        ("Makefile", "test: .ready\n\tjest\n.ready:\n\tmystery", "mystery"),
        ("Makefile", "test:\n\tcp .env.example .env\n\tjest", "it changes `.env`"),
        ("Makefile", "test:\n\trm -rf data\n\tjest", "it changes `data`"),
        ("Makefile", "test:\n\tjest > Makefile", "it changes `Makefile`"),
        ("Makefile", "test:\n\tjest >> ~/.profile", "it changes `~/.profile`"),
        ("justfile", "[confirm]\ntest:\n  jest", "confirm"),
        ("package.json", r#"{"scripts": {"test": "echo $(./wipe) && jest"}}"#, "./wipe"),
    ] {
        let checks = survey_of(&[(file, text)], &[]).checks;
        assert!(checks.len() == 1, "{text}");
        let said = checks[0].left_off.as_ref().unwrap().to_string();
        assert!(said.contains(reason), "{text}: {said}");
    }
}

#[test]
fn a_command_that_cannot_be_read_gives_way_to_one_that_can() {
    assert_eq!(
        found(&[("Makefile", "test:\n\tgo test $(PACKAGES)"), ("go.mod", "")]),
        ["go vet ./...", "go test ./..."]
    );
}

#[test]
fn a_command_may_clear_its_own_output() {
    let recipe = "test:\n\trm -rf dist/* .coverage\n\tmkdir -p build\n\tsh script/test -q | tee test.log";
    let script = "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")/..\"\n. .venv/bin/activate\npytest \"$@\"";
    assert_eq!(found(&[("Makefile", recipe), ("script/test", script)]), ["make test"]);
}

#[test]
fn a_hazard_is_found_behind_any_wrapper_and_in_any_branch() {
    let reset = "test:\n\tprisma migrate reset\n\tjest";
    for line in
        ["timeout 600 make test", "nice -n 5 env A=1 make test", "bash -ec 'make test'", "uv run make test"]
    {
        assert_eq!(found(&[("Makefile", reset), (CI, &workflow(&[line]))]), [""; 0], "{line}");
    }
    let branches = "ifdef CI\nRUN =\nelse\nRUN = docker compose run app\nendif\ntest:\n\t$(RUN) jest";
    assert_eq!(found(&[("Makefile", branches)]), [""; 0]);
    let files = [
        ("package.json", r#"{"workspaces": ["a"], "scripts": {"test": "turbo run test"}}"#),
        ("turbo.json", r#"{"tasks": {"test": {"dependsOn": ["^db"]}}}"#),
        ("a/package.json", r#"{"scripts": {"test": "jest", "db": "prisma db push"}}"#),
    ];
    assert_eq!(found(&files), ["a: npm test"]);
}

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
fn the_safe_parts_of_a_refused_script_are_taken_and_a_loss_is_told() {
    let package = scripts(&[
        ("test", "npm run test:node && npm run test:karma"),
        ("test:node", "mocha"),
        ("test:karma", "karma start"),
        ("lint", "eslint --fix ."),
    ]);
    assert_eq!(found(&[("package.json", &package)]), ["npm run test:node"]);
    let notes = survey_of(&[("package.json", &package), (CI, "a: [")], &[]).notes;
    assert!(notes[0].starts_with(".github/workflows/ci.yml was not read"), "{notes:?}");
    assert_has(&left_off(&[("package.json", &package)]), "npm run lint: it rewrites files");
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
fn a_side_package_needs_tests_and_runs_only_for_what_it_uses() {
    let (site, plugin) = (scripts(&[("build", "vite build")]), scripts(&[("test", "jest")]));
    let mut files = vec![
        ("go.mod", "module shop"),
        ("cart/cart.go", ""),
        ("site/package.json", site.as_str()),
        ("tools/go.mod", "module tools"),
        ("plugin/package.json", plugin.as_str()),
    ];
    assert_eq!(found(&files), ["go vet ./...", "go test ./...", "plugin: npm test"]);
    assert_has(&left_off(&files), "npm run build: its folder has no tests");
    assert_eq!(run_by(&files, "cart/cart.go"), ["lint", "tests"]);
    assert_eq!(run_by(&files, "plugin/a.js"), ["plugin-tests"]);
    files.push(("plugin/a.test.js", "read('../cart/cart.go')"));
    assert_eq!(run_by(&files, "cart/cart.go"), ["lint", "tests", "plugin-tests"]);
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

fn workspace(root_test: &str) -> Vec<(&'static str, String)> {
    let package = |name: &str, test: &str, needs: &str| {
        json!({"name": name, "scripts": {"test": test}, "dependencies": {needs: "workspace:*"}}).to_string()
    };
    vec![
        ("package.json", scripts(&[("test", root_test), ("lint", "eslint .")])),
        ("pnpm-workspace.yaml", "packages: ['packages/*']".to_owned()),
        ("packages/app/package.json", package("@x/app", "jest", "@x/kit")),
        ("packages/kit/package.json", package("@x/kit", "jest", "@x/base")),
        ("packages/base/package.json", json!({"name": "@x/base"}).to_string()),
        ("packages/solo/package.json", package("@x/solo", "jest", "left-pad")),
        ("packages/solo/a.js", "import '../base/b.js'".to_owned()),
    ]
}

fn borrowed<'a>(files: &'a [(&'static str, String)]) -> Vec<(&'a str, &'a str)> {
    files.iter().map(|(name, text)| (*name, text.as_str())).collect()
}

#[test]
fn a_script_that_only_enters_each_package_becomes_a_command_for_each() {
    let each =
        ["pnpm run lint", "packages/app: pnpm test", "packages/kit: pnpm test", "packages/solo: pnpm test"];
    assert_eq!(found(&borrowed(&workspace("pnpm -r test"))), each);
    assert_eq!(found(&borrowed(&workspace("pnpm --filter './packages/*' run test"))), each);
    assert_eq!(found(&borrowed(&workspace("turbo run test"))), ["pnpm run lint", "pnpm test"]);
    assert_eq!(found(&borrowed(&workspace("mkdir -p out && pnpm -r test"))), ["pnpm run lint", "pnpm test"]);
    let make = [
        ("Makefile", "test:\n\t$(MAKE) -C a test\n\tcd b && make test"),
        ("a/Makefile", "test:\n\t./test"),
        ("b/Makefile", "test:\n\t./test"),
    ];
    assert_eq!(found(&make), ["a: make test", "b: make test"]);
}

#[test]
fn a_package_runs_for_its_own_changes_for_those_it_depends_on_and_for_shared_files() {
    let files = workspace("pnpm -r test");
    let all = ["lint", "app-tests", "kit-tests", "solo-tests"];
    let cases: &[(&str, &[&str])] = &[
        ("packages/app/a.js", &["lint", "app-tests"]),
        ("packages/app/fixtures/a.md", &["lint", "app-tests"]),
        ("packages/kit/a.js", &["lint", "app-tests", "kit-tests"]),
        ("packages/base/b.js", &all),
        ("packages/new/a.js", &all),
        ("pnpm-lock.yaml", &all),
        ("README.md", &[]),
        ("docs/deep/guide.md", &[]),
        ("packages/kit/README.md", &[]),
    ];
    for (changed, expected) in cases {
        assert_eq!(run_by(&borrowed(&files), changed), *expected, "{changed}");
    }
}

#[test]
fn any_file_of_a_package_can_tie_it_to_another() {
    for tie in [
        ("a/Makefile", "CFLAGS = -I$(ROOT)/b\ntest:\n\t./test"),
        ("a/dev.in", "-e ../b"),
        ("a/t.py", "import b.util"),
        ("a/t.sh", "cd \"$top\"/b"),
    ] {
        let files = [("a/Makefile", "test:\n\t./test"), ("b/Makefile", "test:\n\t./test"), tie];
        assert_eq!(run_by(&files, "b/x"), ["a-tests", "b-tests"], "{tie:?}");
        assert_eq!(run_by(&files, "a/x"), ["a-tests"], "{tie:?}");
    }
}

#[test]
fn a_workspace_is_tested_once_and_a_large_one_as_a_whole() {
    let top = json!({"workspaces": ["p/*"], "devDependencies": {"jest": "*"}}).to_string();
    let (names, member) =
        ((0..13).map(|n| format!("p/{n}/package.json")).collect::<Vec<_>>(), scripts(&[("test", "jest")]));
    let mut files = vec![("package.json", top.as_str()), ("p/0/a.test.js", ""), ("p/1/a.test.js", "")];
    files.extend(names.iter().map(|name| (name.as_str(), member.as_str())));
    assert_eq!(found(&files[..5]), ["p/0: npm test", "p/1: npm test"]);
    assert_eq!(found(&files), ["npm run test --workspaces --if-present"]);
}

#[test]
fn a_member_without_tests_is_not_built_where_others_are_tested() {
    let mut files = workspace("pnpm -r test");
    files.push(("packages/base/package.json", scripts(&[("build", "tsup")])));
    assert_has(&left_off(&borrowed(&files)), "pnpm run build: a build is needed only");
}

#[test]
fn among_many_packages_a_new_one_still_runs_every_command() {
    let names: Vec<_> = (0..40).map(|n| format!("svc/s{n}/Makefile")).collect();
    let mut files: Vec<_> = names.iter().map(|name| (name.as_str(), "test:\n\t./test")).collect();
    files.extend([("svc/s1/a.sh", ". ../s2/lib.sh"), ("svc/common/a", ""), ("svc/a,{b}/Makefile", "")]);
    assert_eq!(run_by(&files, "svc/s2/deep/er/a.c"), ["s1-tests", "s2-tests"]);
    for unread in ["svc/s1/README.md", "svc/a,{b}/a.c"] {
        assert_eq!(run_by(&files, unread), [""; 0], "{unread}");
    }
    for shared in ["svc/common/deep/a", "svc/a.lock", "new/a", "svc/s40/a.c", "svc/a/a.c"] {
        assert_eq!(run_by(&files, shared).len(), 40, "{shared}");
    }
    for check in survey_of(&files, &[]).checks {
        let paths = check.command.paths;
        assert!(paths.len() < 8 && paths.iter().all(|pattern| pattern.len() < 96), "{paths:?}");
    }
}

#[test]
fn with_too_many_packages_to_list_none_is_excepted_and_the_user_is_told() {
    let names: Vec<_> = (0..60).map(|n| format!("{}{n}/Makefile", "long".repeat(20))).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), "test:\n\t./test")).collect();
    assert_eq!((run_by(&files, &names[0]).len(), run_by(&files, "README.md").len()), (60, 0));
    assert!(survey_of(&files, &[]).notes[0].contains("each change runs all commands"));
}

#[test]
fn a_package_of_another_language_below_runs_only_its_own_checks() {
    let jest = scripts(&[("test", "jest")]);
    let files = [("pytest.ini", ""), ("test_a.py", PYTEST), ("we[b]/package.json", jest.as_str())];
    assert_eq!(run_by(&files, "we[b]/a.js"), ["we-b--tests"]);
    let files = [
        ("pytest.ini", ""),
        ("test_a.py", "open(ROOT / 'web' / 'a.js')"),
        ("web/package.json", jest.as_str()),
    ];
    assert_eq!(run_by(&files, "web/a.js"), ["tests", "web-tests"]);
}

#[test]
fn a_document_that_a_check_reads_runs_it() {
    let runs = |file: (&str, &str), changed: &str| {
        let package = scripts(&[("test", "jest")]);
        let base =
            [("package.json", package.as_str()), ("README.md", ""), ("NEWS.md", ""), ("docs/a.md", ""), file];
        !run_by(&base, changed).is_empty()
    };
    let included = ("src/lib.rs", "#![doc = include_str!(\"../README.md\")]");
    assert!(runs(included, "README.md") && !runs(included, "NEWS.md") && !runs(included, "docs/a.md"));
    assert!(runs(("a.test.js", "glob('**/*.md')"), "NEWS.md"));
    assert!(runs(("a.test.js", "readdir(join(root, 'docs'))"), "docs/new.md"));
    assert!(runs(("a.go", "//go:embed NEWS.md"), "NEWS.md"));
    assert!(runs(("tox.ini", "addopts = --doctest-glob=*.md"), "docs/a.md"));
    assert!(runs(("Makefile", "lint:\n\tprettier --check ."), "README.md"));
    assert!(runs(("prompts/a.md", ""), "prompts/a.md"));
    assert!(!runs(("a.js", "// See 'README.md'.\nlink('https://example.com/NEWS.md')"), "README.md"));
    assert!(!runs(("pyproject.toml", "[project]\nreadme = 'README.md'"), "README.md"));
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
fn a_rakefile_that_starts_programs_cannot_be_read() {
    let rakefile = |text| [("Rakefile", text), ("test/a_test.rb", "")];
    assert_eq!(found(&rakefile("Rake::TestTask.new")), ["rake test"]);
    assert_has(
        &left_off(&rakefile("task :test do\n  sh 'gem push'\nend")),
        "rake test: stopguard can't tell",
    );
}

#[test]
fn another_line_for_the_same_forbidden_work_is_off_too() {
    let manifest = scripts(&[("test", "vitest"), ("test:run", "npm test")]);
    let files: Files = &[("CLAUDE.md", "Never run `npm test`."), ("package.json", &manifest)];
    assert_eq!(found(files), [""; 0]);
}

#[test]
fn an_example_and_a_member_without_test_files_run_nothing() {
    let (top, member) = (r#"{"workspaces": ["a", "b"]}"#, scripts(&[("test", "jest")]));
    let ci = workflow(&["cd demo/app && npm test"]);
    let mut files = vec![("package.json", top), (CI, &ci), ("a/a.test.js", ""), ("demo/app/a.test.js", "")];
    files.extend(
        ["a/package.json", "b/package.json", "demo/app/package.json"].map(|name| (name, member.as_str())),
    );
    assert_eq!(found(&files), ["a: npm test"]);
}
