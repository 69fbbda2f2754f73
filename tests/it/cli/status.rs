//! `stopguard log` and `stopguard status`.

use insta::assert_snapshot;

use crate::support::{Sandbox, assert_has};

#[test]
fn status_and_config_show_the_values_that_hold() {
    let sandbox = Sandbox::new();
    sandbox.ok("stopguard init --yes --no-verify --scope user");
    assert_eq!(sandbox.ok("stopguard config get summary.unmentioned"), "notable\n");
    sandbox.write(".claude/stopguard.toml", "claims.mode = 'off'\nsummary.mode = 'block'\n");
    assert_has(&sandbox.ok("stopguard status"), &["claims     block", "wait for `stopguard trust`"]);
    assert_has(&sandbox.ok("stopguard trust && stopguard status"), &["claims     off"]);
    assert_eq!(sandbox.ok("stopguard config get summary.unmentioned"), "all\n");
}

fn snapshot_without_times(name: &str, text: &str) {
    let filters = vec![
        (r"\d{4}-\d\d-\d\d \d\d:\d\d", "[when]"),
        (r"[\d.]+ m?s\b", "[time]"),
        (r"stopguard \d+\.\d+\.\d+", "stopguard [version]"),
    ];
    insta::with_settings!({filters => filters}, { assert_snapshot!(name, text) });
}

#[test]
fn the_log_says_why_it_blocked_and_why_it_did_not() {
    let sandbox = Sandbox::tried("");
    let mut session = sandbox.turn();
    session.stop("Nothing to do.").is_silent();
    session.prompt("go");
    session.bash("echo no > state.txt").stop("Changed state.txt.").blocks(&["FAIL"]);
    session.stop("On purpose.").warns(&["changed nothing"]);
    session.env.push(("CLAUDE_CODE_ENTRYPOINT", "sdk-cli".into()));
    session.stop("A job's result.").is_silent();
    let lines = ["stopguard log", "stopguard status", "stopguard -C .. log", "stopguard -C .. status"];
    snapshot_without_times("log_and_status", &lines.map(|line| sandbox.transcript(line)).join("\n\n"));
    assert_eq!(sandbox.json("stopguard log --json -n 3")["decisions"][0]["commands"][0]["outcome"], "failed");
}

#[test]
fn a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::project("");
    for command in ["log", "status", "audit", "completions bash", "config show"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.shell(&format!("stopguard {command}")).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{command}: {output:?}");
    }
    #[cfg(target_os = "linux")]
    assert_has(&sandbox.refused("stopguard status > /dev/full"), &["could not be written"]);
}
