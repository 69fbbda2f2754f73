//! The `tasks`, `promise`, `summary` and `tampering` checks, and `check`.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Sandbox, assert_has};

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

#[test]
fn a_task_file_holds_a_turn_that_touches_it() {
    let sandbox = with_tasks("");
    let open = ["Open in docs/WBS.md: second (line 2)"];
    sandbox.turn().bash("touch a.txt").stop("Added a.txt.").is_silent();
    sandbox.turn().bash("echo >> docs/WBS.md; git commit -qam wip").stop("Committed WBS.md.").blocks(&open);
    sandbox.turn().stop("I'll continue.").blocks(&open);
    let mut session = sandbox.session("s1");
    session.prompt("wbs.mdを進めて");
    session.stop("Done.").blocks(&open);
    // It keeps to the budget even when the agent changes nothing.
    (0..2).for_each(|_| session.stop("Done.").blocks(&open));
    session.stop("Done.").warns(&["no progress", "second"]);

    sandbox.configure(&["tasks.when changed"]);
    sandbox.turn().stop("It has three items.").is_silent();
    sandbox.turn().bash("touch b.txt").stop("Added b.txt.").blocks(&open);
}

#[test]
fn an_ignored_task_file_holds_the_turn_too() {
    let sandbox = with_tasks("");
    sandbox.ok("git rm -q --cached docs/WBS.md; echo docs > .gitignore");
    sandbox.commit();
    sandbox.turn().bash("echo >> docs/WBS.md").stop("Updated WBS.md.").blocks(&["second"]);
}

#[test]
fn a_question_is_blocked_only_with_a_questions_file() {
    let sandbox = with_tasks("");
    let ask =
        || sandbox.turn().bash("echo >> docs/WBS.md").stop("Updated WBS.md. Which database should I use?");
    ask().warns(&["second"]);
    sandbox.configure(&["tasks.questions_file docs/q.md", "tasks.progress_file docs/p.md"]);
    ask().blocks(&["Write your progress in docs/p.md", "Write any question in docs/q.md"]);
}

#[test]
fn a_task_file_without_items_is_a_notice() {
    let sandbox = with_tasks("");
    sandbox.write("docs/WBS.md", "- a plain list\n");
    sandbox.turn().stop("Done.").warns(&["docs/WBS.md has no checkboxes"]);
    sandbox.turn().stop("Done.").is_silent();
    sandbox.ok("rm docs/WBS.md");
    assert_has(&sandbox.refused("stopguard check"), &["docs/WBS.md doesn't exist"]);
}

#[test]
fn the_sessions_list_counts_when_this_turn_touched_it() {
    let sandbox = Sandbox::project("");
    let task = r#"{"id": "1", "subject": "Stored", "status": "pending"}"#;
    sandbox.write("~/.claude/tasks/s1/1.json", task);
    sandbox.write("~/.claude/tasks/my-list-1/1.json", task.replace("Stored", "Shared"));
    sandbox.turn().stop("Done.").is_silent();
    sandbox
        .turn()
        .call("TaskUpdate", &json!({"taskId": "1"}))
        .stop("Done.")
        .blocks(&["session's task list: Stored"]);
    let mut session = sandbox.turn();
    session.env.push(("CLAUDE_CODE_TASK_LIST_ID", "my/list.1".into()));
    session.call("TaskCreate", &json!({})).stop("Done.").blocks(&["Shared"]);

    let todos = |status| json!({"todos": [{"content": "Written", "status": status}]});
    let mut session = sandbox.turn();
    session.call("TodoWrite", &todos("pending")).stop("Done.").blocks(&["Written"]);
    session.call("TodoWrite", &todos("completed")).stop("Done.").is_silent();
}

#[test]
fn a_promise_blocks_once_unless_work_followed() {
    let sandbox = Sandbox::project("");
    let mut session = sandbox.turn();
    session.stop("继续处理剩下的文件。").blocks(&["announces more work"]);
    session.bash("ls").stop("Now I'll write the tests.").blocks(&["Now I'll write the tests."]);
    session.stop("Now I'll write the tests.").warns(&["announces more work"]);
    sandbox.turn().stop("Es geht gleich weiter.").is_silent();
    sandbox.configure(&["promise.phrases 'gleich weiter'"]);
    sandbox.turn().stop("Es geht gleich weiter.").blocks(&["gleich weiter"]);
    assert_eq!(sandbox.run(r#"grep -ril -e 'write the tests' -e 继续 "$STATE""#).out, "");
}

#[test]
fn any_message_of_the_turn_may_name_a_change() {
    let sandbox = Sandbox::project("");
    sandbox.configure(&["summary.ignore '*.snap'", "summary.unmentioned all"]);
    let files = "mkdir lib; touch a.js lib/b.js c.js d.snap Cargo.lock; echo '// Code generated. DO NOT EDIT.' > e.go; rm sub/keep.txt";
    let answer = sandbox.turn().say("Starting on a.js.").bash(files).stop("Everything in `lib/` is new.");
    assert_eq!(
        answer.notice.unwrap(),
        "stopguard: changed but never mentioned: c.js; sub/keep.txt (deleted)"
    );
}

#[test]
fn a_claimed_change_must_have_happened() {
    let sandbox = Sandbox::project("--strict");
    sandbox.write(".gitignore", "*.local.js\n");
    sandbox.write("config.js", "");
    sandbox.commit();
    let mut session = sandbox.turn();
    session
        .bash("touch a.js b.local.js")
        .stop("I read config.js, and added a.js and b.local.js.")
        .is_silent();
    session.prompt("and?");
    session.stop("I added a.js.").is_silent();
    session.prompt("more");
    let failed_edit = json!({"file_path": sandbox.path("config.js")});
    session.call("Edit", &failed_edit).stop("I updated config.js.").blocks(&["not changed: config.js"]);
}

#[test]
fn since_head_holds_the_agent_to_everything_uncommitted() {
    let sandbox = Sandbox::project("--strict");
    sandbox.configure(&["since head"]);
    sandbox.write("earlier.js", "");
    sandbox.turn().bash("touch a.js").stop("Added a.js.").blocks(&["never mentioned: earlier.js"]);
}

#[test]
fn a_weakened_test_warns_unless_the_message_admits_it() {
    let sandbox = with_tasks("");
    let mut session = sandbox.turn();
    session
        .bash(SKIP)
        .bash("git commit -qam skip")
        .stop("Updated a.test.js.")
        .warns(&["`test.skip` was added in a.test.js"]);
    sandbox.ok("git reset -q --hard HEAD~");
    sandbox.turn().bash(SKIP).stop("I skipped the flaky test in a.test.js.").is_silent();
    // The skip that was there when the turn began is not this turn's, but the deletion is.
    sandbox.turn().bash("echo '// a note' >> a.test.js").stop("Updated a.test.js.").is_silent();
    sandbox.write("b.test.js", JS_TEST);
    sandbox
        .turn()
        .bash("sed -i /expect/d b.test.js")
        .stop("Updated b.test.js.")
        .warns(&["assertion", "b.test.js"]);
}

#[test]
fn a_weakened_test_blocks_right_after_a_failed_command() {
    let sandbox = with_tasks("");
    let mut session = sandbox.turn();
    session.bash("echo no > state.txt").stop("Changed state.txt.").blocks(&["FAIL"]);
    session
        .bash(SKIP)
        .bash("echo ok 2 > state.txt")
        .stop("Updated a.test.js.")
        .blocks(&["`test.skip` was added"]);
}

#[test]
fn check_always_runs_the_commands_and_can_look_back() {
    let sandbox = Sandbox::new();
    sandbox.write("a.test.js", JS_TEST);
    sandbox.install("");
    sandbox.ok(&format!("{SKIP}; git commit -qam skip; stopguard check; stopguard check"));
    assert_eq!(sandbox.test_runs(), 2);
    assert_has(&sandbox.refused("stopguard check --since HEAD~"), &["warn[tampering] a.test.js:1"]);
    assert_has(&sandbox.refused("stopguard check --since=--help"), &["not a commit"]);
}
