//! The `tasks` check.

use serde_json::json;

use crate::guard::projects::with_tasks;
use crate::support::{Sandbox, assert_has};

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
    ask().is_silent();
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
fn the_sessions_list_waits_for_the_user_for_a_job_and_for_later() {
    let sandbox = Sandbox::project("");
    let todos = |content| json!({"todos": [{"content": content, "status": "pending"}]});
    sandbox.turn().call("TodoWrite", &todos("Port")).stop("The draft is ready for feedback.").is_silent();
    let mut session = sandbox.turn();
    session.extra = json!({"background_tasks": [{"id": "1", "type": "shell", "status": "running"}]});
    session.call("TodoWrite", &todos("Port")).stop("Started the import.").is_silent();

    let mut session = sandbox.session("s1");
    session.prompt("put the rename on the list for later");
    session.call("TodoWrite", &todos("Rename")).stop("Noted.").is_silent();
    session.prompt("go");
    session.call("TodoWrite", &todos("Rename")).stop("Done.").is_silent();
    session.call("TodoWrite", &todos("Port")).stop("Done.").blocks(&["Port"]);
}

#[test]
fn a_task_file_holds_no_turn_that_was_not_asked_to_finish_it() {
    for (prompt, line, blocks) in [
        ("What's left in TODO.md?", "cat TODO.md", false),
        ("Put the port in TODO.md for later.", "echo '- [ ] Port' >> TODO.md", false),
        ("Do only the first item of TODO.md.", "touch one", false),
        ("do the next item in TODO.md", "touch one", false),
        ("Break the port down into tasks in TODO.md.", "echo '- [ ] Port' >> TODO.md", false),
        ("Add dark mode.", "echo '- [ ] Dark mode' >> TODO.md", true),
        ("Can you work through TODO.md?", "cat TODO.md", true),
        ("Work through the backlog in TODO.md.", "touch one", true),
    ] {
        let sandbox = Sandbox::project("--tasks TODO.md");
        sandbox.write("TODO.md", "- [ ] One\n- [ ] Two\n");
        sandbox.commit();
        let mut session = sandbox.session("s1");
        session.prompt(prompt);
        assert_eq!(session.bash(line).stop("Done.").block.is_some(), blocks, "{prompt}");
    }
}
