//! `stopguard run`, mostly around a script that plays the client.

use crate::support::{Sandbox, assert_has};

/// Runs `$WORK` before each stop, until the guard lets it go. `tick` closes the first open task.
const CLIENT: &str = r#"#!/bin/sh
export CLAUDE_CODE_ENTRYPOINT=sdk-cli CLAUDE_PROJECT_DIR=$PWD
send() { echo "{\"session_id\":\"s$$\",\"hook_event_name\":\"$1\"$2}" | stopguard hook --run; }
tick() { sed -i "$(grep -n '\[ ]' TODO.md | sed 's/:.*//;q')s/\[ ]/[x]/" TODO.md; }
send UserPromptSubmit
again=false
while eval "$WORK"; echo stop >> ~/stops
  send Stop ",\"stop_hook_active\":$again,\"last_assistant_message\":\"${SAY:-Done.}\"" | grep -q '"block"'
do again=true; done
echo answer
"#;

fn sandbox(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.program("claude", CLIENT);
    sandbox.write(".claude/stopguard.toml", config);
    sandbox.write("TODO.md", "- [ ] Read the file\n- [ ] Pick a name\n");
    sandbox.commit();
    sandbox
}

fn stops(sandbox: &Sandbox) -> usize {
    sandbox.read("~/stops").lines().count()
}

#[test]
fn a_list_longer_than_the_limit_is_worked_through_and_nothing_is_left_behind() {
    let sandbox = sandbox("max_blocks_per_turn = 2\n");
    sandbox.write("TODO.md", (0..6).map(|n| format!("- [ ] Step {n}\n")).collect::<Vec<_>>().concat());
    let config = sandbox.tree(".claude");
    let run = sandbox.run("WORK=tick stopguard run --tasks TODO.md -- claude -p go");
    assert_eq!((run.code, run.out.as_str(), stops(&sandbox)), (Some(0), "answer\n", 6));
    assert!(run.err.contains("ticked with no other change: Step 5"), "{run:?}");
    assert_eq!((sandbox.tree(".claude"), sandbox.tree("$STATE/runs").len()), (config, 1));
}

#[test]
fn work_that_closes_nothing_is_bounded_and_fails_the_run() {
    let sandbox = sandbox("max_blocks_per_turn = 5\n");
    let said = sandbox.refused("WORK='echo >> a' stopguard run --tasks TODO.md -- claude");
    assert_has(&said, &["unresolved", "open in TODO.md: Pick a name"]);
    assert_eq!(stops(&sandbox), 6);
    // Nobody is there to answer.
    assert_has(
        &sandbox.refused("SAY='Shall I go on?' stopguard run --tasks TODO.md -- claude"),
        &["Read the file"],
    );
}

#[test]
fn a_parked_item_is_set_aside_and_told_of() {
    let sandbox = sandbox("[tasks]\nquestions_file = 'Q.md'\n");
    sandbox.write("Q.md", "- Pick a name: which one?\n");
    let run = sandbox.run("WORK=tick stopguard run --tasks TODO.md -- claude");
    assert_eq!((run.code, stops(&sandbox)), (Some(0), 1), "{run:?}");
    assert_has(&run.err, &["set aside in Q.md: Pick a name"]);
}

#[test]
fn a_run_that_ends_red_fails_even_if_the_failure_is_old() {
    let sandbox = sandbox("[[command]]\nname = 'tests'\nrun = 'test -f fixed'\n");
    for _ in 0..2 {
        assert_has(&sandbox.refused("WORK='echo >> a' stopguard run -- claude"), &["unresolved", "`tests`"]);
    }
    sandbox.ok("WORK='touch fixed' stopguard run -- claude");
}

#[test]
fn a_run_that_was_not_judged_never_succeeds() {
    let sandbox = sandbox("");
    for (line, cause) in [
        ("WORK='exit 0' stopguard run -- claude", "in the middle of a turn"),
        ("WORK='stopguard allow' stopguard run -- claude", "a pass was used"),
        ("WORK='rm TODO.md' stopguard run --tasks TODO.md -- claude", "TODO.md doesn't exist"),
        ("stopguard run --tasks TODO.md -- claude", "TODO.md doesn't exist"),
        ("stopguard run -- true claude", "ran none of its hooks"),
        ("stopguard run -- true", "doesn't start Claude Code"),
        ("stopguard run -- claude --bare", "--bare"),
        ("STOPGUARD_DISABLE=1 stopguard run -- claude", "switched off"),
        ("WORK='stopguard pause' stopguard run -- claude", "the run's end: paused"),
        ("stopguard run -- claude", "the guard is paused"),
    ] {
        assert_has(&sandbox.refused(line), &[cause]);
    }
}

#[test]
fn the_clients_exit_code_passes_through() {
    assert_eq!(sandbox("").run("WORK='exit 7' stopguard run -- claude").code, Some(7));
}

#[test]
#[cfg(unix)]
fn a_signal_passes_through_to_the_client() {
    let sandbox = sandbox("");
    let line = "WORK='touch ~/began; exec sleep 60' exec stopguard run -- claude 2>/dev/null";
    let mut run = sandbox.shell(line).spawn().unwrap();
    assert!(crate::support::eventually(|| sandbox.exists("~/began")));
    sandbox.ok(&format!("kill {}", run.id()));
    assert_eq!(run.wait().unwrap().code(), Some(143));
}

#[test]
#[cfg(target_os = "linux")]
fn the_real_client_is_guarded_once_whether_or_not_the_guard_is_installed() {
    use serde_json::json;

    use crate::support::{Rig, bash, text};

    let Some(rig) = Rig::new() else { return };
    let sandbox = &rig.sandbox;
    let line = format!("stopguard run --tasks TODO.md -- {}", Rig::print_job("JOB"));
    for _ in 0..2 {
        sandbox.write("TODO.md", "- [ ] Read the file\n");
        rig.script("JOB", &[text("Hello."), bash("echo '- [x] Read the file' > TODO.md"), text("Ticked.")]);
        assert_eq!((sandbox.ok(&line).as_str(), rig.feedback("JOB").len()), ("Ticked.\n", 1));
        let log = sandbox.json(r#"stopguard log --json && rm "$STATE/log.jsonl""#);
        let verdicts: Vec<_> = log["decisions"].as_array().unwrap().iter().map(|it| &it["verdict"]).collect();
        assert_eq!(verdicts, [&json!("blocked"), &json!("warned")]);
        if !sandbox.exists(".claude/settings.json") {
            sandbox.install("");
            sandbox.configure(&["headless true"]);
        }
    }
}

#[test]
fn an_item_that_leaves_the_list_unticked_is_told_of() {
    let sandbox = sandbox("");
    sandbox.write("~/later", "- [x] Read the file (it was short)\n- [ ] Pick a name (blocked)\n");
    let run = sandbox.run("WORK='cat ~/later > TODO.md' stopguard run --tasks TODO.md -- claude");
    assert_eq!(run.code, Some(0));
    assert!(run.err.contains("not marked as done:\n  - Pick a name\n"), "{run:?}");
}
