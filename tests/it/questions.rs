//! A prompt that wants an answer, or only part of a list, is not turned into an order to do more.

use serde_json::json;

use crate::support::Sandbox;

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

#[test]
fn a_question_after_an_interrupt_may_be_answered_by_running_something() {
    let sandbox = Sandbox::project("");
    sandbox.ok("stopguard check");
    let mut session = sandbox.turn();
    session.bash("echo no > state.txt");
    session.extra = json!({"prompt_id": "second"});
    session.prompt("Why that?");
    session.run("./test.sh").stop("It is half done.").warns(&["on an earlier turn's work"]);
    session.extra = json!({"prompt_id": "third"});
    session.prompt("Go on.");
    session.run("./test.sh").stop("Done.").blocks(&["FAIL"]);
}
