//! The interactive `init`, in a pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};

use crate::support::Sandbox;

fn start(sandbox: &Sandbox) -> PtySession {
    sandbox.write("package.json", r#"{"scripts": {"test": "jest", "lint": "eslint ."}}"#);
    sandbox.write("TODO.md", "- [ ] a\n");
    sandbox.program("npm", "#!/bin/sh\ntouch ~/tried\nexit 1\n");
    let mut command = sandbox.stopguard("init");
    command.env("TERM", "xterm");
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
    // Drops lint, keeps the tests, and picks the rest.
    answer(&mut terminal, "weakened tests", " jj j j \n");
    answer(&mut terminal, "Command (empty for none)", "echo mine\n");
    answer(&mut terminal, "Run the commands once now", "\n");
    terminal.exp_string("tests already fails").unwrap();
    terminal.exp_string("Passed: other").unwrap();
    answer(&mut terminal, "Install?", "\n");
    terminal.exp_string("Installed in the local scope").unwrap();
    terminal.exp_eof().unwrap();
    let values = sandbox
        .ok("for key in command.tests.run command.other.run tasks.files summary.mode; do stopguard config get $key; done");
    assert_eq!(values, "npm test\necho mine\n[\"TODO.md\"]\nblock\n");
    assert!(!sandbox.read(".claude/stopguard.local.toml").contains("npm run lint"));
    sandbox.turn().bash("touch a.txt").stop("Added a.txt.").shows(&["was failing before this turn"]);
}

#[test]
fn ctrl_c_at_the_last_question_changes_nothing_and_gives_the_cursor_back() {
    let sandbox = Sandbox::new();
    let mut terminal = start(&sandbox);
    for (question, keys) in
        [("every project", "\n"), ("weakened", "\n"), ("Run the commands once", "\n"), ("Install?", "\x03")]
    {
        answer(&mut terminal, question, keys);
    }
    let rest = terminal.exp_eof().unwrap();
    assert!(rest.contains("\x1b[?25h") && rest.contains("Interrupted"), "{rest:?}");
    assert_eq!((sandbox.exists(".claude"), sandbox.ok("ls -A ~")), (false, "tried\n".to_owned()));
}
