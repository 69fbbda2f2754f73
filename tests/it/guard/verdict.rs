//! The findings of all checks make one verdict.

use insta::assert_snapshot;

use crate::support::Sandbox;

const JS_TEST: &str = "test('adds', () => {\n  expect(add(1, 1)).toBe(2);\n});\n";

const SKIP: &str = "sed -i 's/^test/test.skip/' a.test.js";

fn with_tasks(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("docs/WBS.md", "- [x] first\n- [ ] second\n- [ ] sign @human\n");
    sandbox.write("a.test.js", JS_TEST);
    sandbox.install(&format!("--tasks docs/WBS.md {flags}"));
    sandbox
}

#[test]
fn all_findings_make_one_verdict_for_the_agent_and_for_people() {
    let sandbox = with_tasks("--strict");
    let mut session = sandbox.turn();
    sandbox.write(
        "~/.claude/tasks/s1/1.json",
        r#"{"id": "1", "subject": "Port the parser", "status": "in_progress"}"#,
    );
    let message = "Updated README.md and state.txt. Next I'll write the tests.";
    let told =
        session.bash(&format!("echo no > state.txt; touch new.js; {SKIP}")).stop(message).block.unwrap();
    let check = |flags| sandbox.transcript(&format!("stopguard check --message \"{message}\"{flags}"));
    insta::with_settings!({filters => vec![(r"in \[root\]/\S+\.log", "in [log]")]}, {
        assert_snapshot!([sandbox.plain(&told), check(""), check(" --json")].join("\n\n"));
    });
}
