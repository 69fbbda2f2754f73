//! Workspaces, side packages, and the `paths` of their commands.

use super::*;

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
fn an_example_and_a_member_without_test_files_run_nothing() {
    let (top, member) = (r#"{"workspaces": ["a", "b"]}"#, scripts(&[("test", "jest")]));
    let ci = workflow(&["cd demo/app && npm test"]);
    let mut files = vec![("package.json", top), (CI, &ci), ("a/a.test.js", ""), ("demo/app/a.test.js", "")];
    files.extend(
        ["a/package.json", "b/package.json", "demo/app/package.json"].map(|name| (name, member.as_str())),
    );
    assert_eq!(found(&files), ["a: npm test"]);
}

#[test]
fn a_test_of_the_tooling_at_the_top_does_not_stand_in_for_the_members() {
    let top = json!({"workspaces": ["a"], "scripts": {"test:size": "node --test size.test.js"}}).to_string();
    let (ci, member) = (workflow(&["npm run test:size"]), scripts(&[("test", "jest")]));
    assert_has(
        &found(&[("package.json", &top), (CI, &ci), ("a/package.json", &member), ("a/a.test.js", "")]),
        "a: npm test",
    );
}

#[test]
fn a_task_that_turborepo_runs_first_stands_in_for_no_check() {
    let top = json!({"workspaces": ["a"], "scripts": {"test": "turbo --no-daemon test", "typecheck": "turbo typecheck"}});
    let (top, member) = (top.to_string(), scripts(&[("test", "jest"), ("typecheck", "tsc --noEmit")]));
    let turbo = r#"{"tasks": {"test": {"dependsOn": ["^typecheck"]}}}"#;
    let files = [("package.json", top.as_str()), ("turbo.json", turbo), ("a/package.json", &member)];
    assert_eq!(found(&files), ["npm run typecheck", "npm test"]);
}

#[test]
fn an_example_or_an_end_to_end_package_is_not_tested_whatever_its_spelling() {
    for folder in ["_examples/a", "libs/js-examples", "integration/a", "packages/e2e-suite"] {
        let ci = workflow(&[&format!("cd {folder} && go test ./...")]);
        let (manifest, test) = (format!("{folder}/go.mod"), format!("{folder}/a_test.go"));
        let lines = found(&[(CI, &ci), (&manifest, ""), (&test, "")]);
        assert!(!lines.concat().contains("go test"), "{lines:?}");
    }
}
