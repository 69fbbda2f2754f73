//! Commands that are unsafe, or that can't be read to their end.

use super::*;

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
fn a_rakefile_that_starts_programs_cannot_be_read() {
    let rakefile = |text| [("Rakefile", text), ("test/a_test.rb", "")];
    assert_eq!(found(&rakefile("Rake::TestTask.new")), ["rake test"]);
    assert_has(
        &left_off(&rakefile("task :test do\n  sh 'gem push'\nend")),
        "rake test: stopguard can't tell",
    );
}

#[test]
fn a_browser_in_vitests_settings_is_found_and_containers_are_named() {
    let manifest = json!({"scripts": {"test": "vitest run", "test:unit": "vitest run --project unit"}, "devDependencies": {"testcontainers": "*"}}).to_string();
    let files: Files =
        &[("package.json", &manifest), ("vitest.config.ts", "test: { browser: { enabled: true } }")];
    assert_eq!(found(files), ["npm run test:unit"]);
    assert_has(&survey_of(files, &[]).notes, "The project uses Testcontainers");
}

#[test]
fn a_linter_may_read_end_to_end_tests_and_one_that_builds_first_is_no_build() {
    let manifest = scripts(&[("lint", "eslint src e2e"), ("check:links", "frob"), ("//test", "a comment")]);
    assert_eq!(found(&[("package.json", &manifest)]), ["npm run lint"]);
    assert_eq!(
        left_off(&[("package.json", &manifest)]),
        ["npm run check:links: stopguard doesn't know it as a check"]
    );
    let makefile = "test:\n\tgo test ./...\nlint:\n\tgo build ./...\n\tfrob\n";
    assert_has(&left_off(&[("Makefile", makefile)]), "make lint: stopguard can't tell what `frob` does");
}
