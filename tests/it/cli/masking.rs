//! No command shows a secret, or lets other people's text drive the terminal.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

/// A title, hidden text, a C1 control and a direction override.
const ESCAPES: &str = "\x1b]0;t\x07\x1b[8m\u{9b}\u{202e}";
const LINES: &[&str] = &[
    "no-such-program https://hooks.slack.com/services/T0/B0/DUMMY0123456789",
    "no-such-program -u bob:DUMMY localhost",
    "notify ghp_DUMMY0123456789abcdefghij",
    r#"no-such-program -d '{"token": "DUMMY"}' https://bob:DUMMY@localhost"#,
    "API_TOKEN=DUMMY ./gone.sh",
];
const COMMANDS: &[&str] = &[
    "init --yes --no-verify --scope local --dry-run",
    "verify",
    "verify --json",
    "doctor",
    "doctor --json",
    "doctor --run --yes",
    "doctor --fix --yes",
    "hooks",
    "hooks --json",
    "status",
    "log",
    "log --json",
    "audit",
    "audit --json",
    "config show",
    "config get command.tests.run",
    "config get tasks.progress_file",
    "config set max_blocks API_TOKEN=DUMMY",
    "check",
    "check --json",
    "check --format github",
    "config unset API_TOKEN=DUMMY",
    "run --tasks API_TOKEN=DUMMY -- claude",
    "trust",
    "allow",
    "pause",
    "resume",
    "attended",
    "upgrade --from ftp://bob:DUMMY@127.0.0.1/",
    "uninstall --purge --yes",
];

#[track_caller]
fn assert_safe(what: &str, said: &str) {
    assert!(!said.contains("DUMMY"), "`{what}` shows a secret:\n{said}");
    for escape in ["\x1b]", "\x07", "\x1b[8m", "\u{9b}", "\u{202e}"] {
        assert!(!said.contains(escape), "`{what}` passes {escape:?} on:\n{said:?}");
    }
}

#[test]
fn every_command_masks_and_escapes() {
    let sandbox = Sandbox::new();
    let hooks: Vec<_> =
        LINES.iter().map(|it| json!({"type": "command", "command": format!("{it} # {ESCAPES}")})).collect();
    let settings = json!({"env": {"A": "DUMMY"}, "hooks": {"Stop": [{"hooks": hooks}]}});
    sandbox.write(".claude/settings.json", format!("{settings:#}"));
    sandbox.install("");
    sandbox.script("test.sh", "#!/bin/sh\ncat planted.txt; exit 1\n");
    sandbox.write("planted.txt", format!("FAIL {ESCAPES}\n{}\n", LINES.join("\nFAIL ")));
    sandbox.write("TODO.md", format!("- [ ] set DB_PASSWORD=DUMMY {ESCAPES}\n"));
    sandbox.configure(&[
        &format!("command.tests.run 'API_TOKEN=DUMMY ./test.sh # {ESCAPES}'"),
        &format!("tasks.progress_file 'a{ESCAPES}'"),
        "tasks.files TODO.md",
        "summary.mode block",
    ]);
    let answer = sandbox.turn().bash(&format!("echo >> TODO.md; touch 'b{ESCAPES}'")).stop("Done.");
    answer.blocks(&["API_TOKEN=*****", "DB_PASSWORD=*****"]);
    assert_safe("hook", &[answer.block, answer.notice].map(Option::unwrap_or_default).concat());
    assert_safe("the logs", &sandbox.ok(r#"find "$STATE" -name '*log*' -type f -exec cat {} +"#));

    for command in COMMANDS {
        let run = sandbox.run(&format!("stopguard --color always {command}"));
        assert_ne!(run.code, Some(2), "{run:?}");
        assert_safe(command, &format!("{}{}", run.out, run.err));
        if command.ends_with("--json") && !run.out.is_empty() {
            serde_json::from_str::<Value>(&run.out).unwrap();
        }
    }
    assert_safe(
        "a usage error",
        &sandbox.run(&format!("stopguard --color always pause 'API_TOKEN=DUMMY {ESCAPES}'")).err,
    );

    // A new command must join the walk.
    let help = sandbox.ok("stopguard --help");
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    for name in listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()) {
        let is_walked = COMMANDS.iter().any(|command| command.starts_with(name));
        assert!(is_walked || ["completions", "hook", "help"].contains(&name), "{name} is not walked");
    }
}

#[test]
fn what_is_approved_is_shown_with_all_that_runs() {
    let sandbox = Sandbox::new();
    let run = r#"true token=DUMMY|./a.sh; TOKEN=$(./b.sh); eval secret="DUMMY reboot""#;
    sandbox.write(".claude/stopguard.toml", format!("[[command]]\nname = 't'\nrun = '{run}'\n"));
    assert_has(&sandbox.ok("stopguard trust"), &[&run.replace("DUMMY", "*****")]);
}
