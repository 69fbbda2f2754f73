//! What `init` writes and prints for many packages, and what becomes of it as the project grows.

use crate::support::{Sandbox, assert_has};

const INIT: &str = "stopguard init --yes --no-verify";
const CONFIG: &str = ".claude/stopguard.toml";

fn installed(packages: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.program("make", "#!/bin/sh\n");
    for number in 0..packages {
        sandbox.write(&format!("svc/p{number}/Makefile"), "test:\n\t./test\n");
    }
    sandbox.write("README.md", "");
    sandbox.ok(INIT);
    sandbox
}

/// The line and the message of each.
fn stale(sandbox: &Sandbox) -> Vec<(usize, String)> {
    let report = sandbox.json("stopguard doctor --json");
    let findings = report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == "stale-exception");
    findings.map(|it| (it["line"].to_string().parse().unwrap(), it["message"].to_string())).collect()
}

#[test]
fn an_exception_for_a_package_that_is_now_used_is_pointed_out() {
    for (packages, advice) in [(3, "\"!/svc/p2/\""), (14, "delete `p2`")] {
        let sandbox = installed(packages);
        assert_eq!(stale(&sandbox), []);
        assert!(!sandbox.ok(INIT).contains("now uses"));

        sandbox.write("svc/p1/a.sh", ". ../p2/lib.sh\n");
        assert_has(&sandbox.ok(INIT), &["`p1-tests` now uses svc/p2", advice, "no file changed"]);
        let [(line, _)] = stale(&sandbox)[..] else { panic!("{:?}", stale(&sandbox)) };
        let mut lines: Vec<_> = sandbox.read(CONFIG).lines().map(str::to_owned).collect();
        lines[line - 1] = lines[line - 1].replace("\"!/svc/p2/\", ", "").replace("p2,", "");
        sandbox.write(CONFIG, lines.join("\n"));
        assert_eq!(stale(&sandbox), []);
    }
}

#[test]
fn a_side_package_that_starts_to_use_the_main_one_runs_for_its_changes() {
    let sandbox = Sandbox::new();
    sandbox.program("go", "#!/bin/sh\n");
    sandbox.program("make", "#!/bin/sh\n! grep -q broken ../cart/cart.go\n");
    for (name, text) in [("go.mod", "module shop"), ("cart/cart.go", ""), ("plugin/a_test.py", "")] {
        sandbox.write(name, text);
    }
    sandbox.write("plugin/Makefile", "test:\n\t./test\n");
    sandbox.ok(INIT);
    sandbox.ok("git add -A && git commit -qm a");
    sandbox.turn().bash("echo // broken > cart/cart.go").stop("Done.").is_silent();
    assert_eq!(stale(&sandbox), []);

    sandbox.write("plugin/a_test.py", "open('../cart/cart.go')\n");
    assert_has(&stale(&sandbox)[0].1, &["`plugin-tests` now uses code in other folders"]);
    sandbox.turn().bash("echo // still broken > cart/cart.go").stop("Done.").blocks(&["plugin-tests"]);
}

#[test]
fn doctor_reports_a_stale_document_exception_unless_the_user_wrote_it() {
    let sandbox = installed(2);
    sandbox.write("svc/p0/a.sh", "grep usage ../../README.md ../p1/a ../../prompts/a.md\n");
    sandbox.write("prompts/a.md", "");
    let own = "\"!svc/p1/**\", \"!/prompts/\", \"!/prompts/*.md\"";
    sandbox.write(CONFIG, sandbox.read(CONFIG).replace("\"!/svc/p1/\"", own));
    let found = stale(&sandbox);
    assert_eq!(found.len(), 1, "{found:?}");
    assert_has(&found[0].1, &["`p0-tests` now uses documents", "!/*.md"]);
}

/// A committed config with a line of its own for each of 24 packages.
fn with_many_lines(first: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut config = Vec::new();
    for number in 0..24 {
        let run = if number == 0 { first.to_owned() } else { format!("tool{number} --check") };
        sandbox.write(&format!("packages/part-{number}/Makefile"), "");
        config.push(format!(
            "[[command]]\nname = 'c{number}'\nrun = '{run}'\ncwd = 'packages/part-{number}'\n"
        ));
    }
    sandbox.write(CONFIG, config.concat());
    sandbox
}

#[test]
fn a_long_command_is_shown_whole_within_100_columns() {
    let words = ["x".repeat(130), "界".repeat(70), "--flag ".repeat(30)].join(" ");
    let shown = with_many_lines(&words).ok("stopguard init --dry-run");
    assert!(shown.lines().all(|line| console::measure_text_width(line) <= 100), "{shown}");
    assert_has(&shown.replace(['\n', ' '], ""), &[&words.replace(' ', "")]);
}

#[test]
fn no_masked_secret_hides_the_next_command() {
    for first in ["a # TOKEN=\"", "a # Authorization: Bearer"] {
        let shown = with_many_lines(first).ok(INIT);
        (1..24).for_each(|number| assert_has(&shown, &[&format!("tool{number} --check")]));
    }
}
