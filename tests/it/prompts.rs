//! The interactive `init`, in a pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};

use crate::support::Sandbox;

fn start(sandbox: &Sandbox) -> PtySession {
    sandbox.write("package.json", r#"{"scripts": {"test": "true"}}"#);
    sandbox.write("TODO.md", "- [ ] a\n");
    sandbox.script("../bin/npm", "#!/bin/sh\ntouch ~/tried\nexit 1\n");
    let mut command = sandbox.command(sandbox.bin.join("stopguard"));
    command.arg("init").env("TERM", "xterm");
    spawn_command(command, Some(60_000)).unwrap()
}

fn answer(terminal: &mut PtySession, question: &str, keys: &str) {
    terminal.exp_string(question).unwrap();
    terminal.send(keys).unwrap();
    terminal.flush().unwrap();
}

#[test]
fn the_answers_end_up_in_the_install() {
    let sandbox = Sandbox::new();
    let mut terminal = start(&sandbox);
    answer(&mut terminal, "only you, in every project", "j\n");
    answer(&mut terminal, "npm test", " -- -q\n");
    answer(&mut terminal, "Run it once now", "\n");
    terminal.exp_string("It fails today").unwrap();
    answer(&mut terminal, "TODO.md (1 open)", " \n");
    answer(&mut terminal, "weakened tests", "y\n");
    terminal.exp_string("\x1b[32m+ ").unwrap();
    answer(&mut terminal, "Install?", "\n");
    terminal.exp_string("Installed in the local scope").unwrap();
    terminal.exp_eof().unwrap();
    let values = sandbox
        .ok("for key in command.tests.run tasks.files summary.mode; do stopguard config get $key; done");
    assert_eq!(values, "npm test -- -q\n[\"TODO.md\"]\nblock\n");
    sandbox.turn().bash("touch a.txt").stop("Added a.txt.").blocks(&["already red before this turn"]);
}

#[test]
fn ctrl_c_at_the_last_question_changes_nothing_and_gives_the_cursor_back() {
    let sandbox = Sandbox::new();
    let mut terminal = start(&sandbox);
    for (question, keys) in [
        ("every project", "\n"),
        ("npm test", "\n"),
        ("Run it once", "n\n"),
        ("(1 open)", "\n"),
        ("weakened", "\n"),
        ("Install?", "\x03"),
    ] {
        answer(&mut terminal, question, keys);
    }
    let rest = terminal.exp_eof().unwrap();
    assert!(rest.contains("\x1b[?25h") && rest.contains("Interrupted"), "{rest:?}");
    assert_eq!((sandbox.exists(".claude"), sandbox.ok("ls -A ~")), (false, String::new()));
}
