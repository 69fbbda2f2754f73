//! The findings of all checks make one verdict.

use insta::assert_snapshot;

use crate::guard::projects::{SKIP, with_tasks};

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
    insta::with_settings!({filters => vec![(r"in \[root\]/\S+\.log", "in [log]"), (r"[\d.]+ m?s\b", "[time]"), (r#""millis":\d+"#, r#""millis":0"#)]}, {
        assert_snapshot!([sandbox.plain(&told), check(""), check(" --json")].join("\n\n"));
    });
}
