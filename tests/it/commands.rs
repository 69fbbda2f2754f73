//! The `command` check.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Answer, Sandbox, eventually};

fn with_command(run: &str, more: &[&str]) -> Sandbox {
    let sandbox = Sandbox::project("");
    sandbox.script("test.sh", &format!("#!/bin/sh\n{run}\n"));
    sandbox.configure(more);
    sandbox
}

fn edit(sandbox: &Sandbox) -> Answer {
    sandbox.turn().bash("echo >> state.txt").stop("Changed state.txt.")
}

fn is_gone(sandbox: &Sandbox, pid_file: &str) -> bool {
    let pid = sandbox.read(pid_file);
    !pid.is_empty() && eventually(|| !std::path::Path::new(&format!("/proc/{}/cwd", pid.trim())).exists())
}

#[test]
fn the_agent_gets_the_last_forty_lines_without_colour() {
    let sandbox = with_command(
        "seq 100; printf 'old\\r\\033[31mred %s\\033[0m\\n' $STOPGUARD_DISABLE >&2; exit 3",
        &[],
    );
    let told = edit(&sandbox).block.unwrap();
    assert!(told.contains("exited with 3\n| 62\n") && told.contains("| 100\n| red 1\n"), "{told}");
}

#[test]
fn a_command_runs_at_the_top_and_only_for_its_paths() {
    let sandbox = Sandbox::project("");
    sandbox.configure(&["command.tests.paths 'sub/**'"]);
    edit(&sandbox).is_silent();
    assert_eq!(sandbox.test_runs(), 0);
    let mut session = sandbox.turn();
    session.cwd.push("sub");
    session.bash("echo >> keep.txt").stop("Changed keep.txt.").is_silent();
    assert_eq!(sandbox.test_runs(), 1);
}

#[test]
fn a_pass_is_remembered_by_content_and_a_failure_is_run_again() {
    let sandbox = Sandbox::project("");
    let mut session = sandbox.turn();
    session.bash("echo ok 2 > state.txt").stop("Changed state.txt. I'll continue.").blocks(&["announces"]);
    session.bash("git commit -qam same").stop("Committed.").is_silent();
    assert_eq!(sandbox.test_runs(), 1);
    session.prompt("break it");
    session.bash("echo no > state.txt").stop("Changed state.txt.").blocks(&["FAIL"]);
    session.stop("On purpose.").warns(&["`tests` failed"]);
    assert_eq!(sandbox.test_runs(), 3);
}

#[test]
fn one_that_was_red_before_blocks_once_per_session() {
    let sandbox = Sandbox::project("");
    sandbox.turn().bash("echo no > state.txt").stop("Changed state.txt.").blocks(&["`tests` failed:"]);
    edit(&sandbox).blocks(&["already red before this turn"]);
    edit(&sandbox).warns(&["already red before this turn"]);
}

#[test]
fn what_is_not_the_agents_fault_is_the_users_notice() {
    edit(&with_command("no-such-program", &[])).warns(&["could not start", "no-such-program: not found"]);
    edit(&with_command("echo 'the log is stale'; exit 1", &["command.tests.warn_on 1"]))
        .warns(&["the log is stale"]);
    edit(&with_command("exit 2", &["command.tests.warn_on 1"])).blocks(&["exited with 2"]);
    edit(&with_command("exit 1", &["command.tests.mode warn"])).warns(&["exited with 1"]);
    edit(&with_command("exit 1", &["command.tests.mode off"])).is_silent();
}

#[test]
fn one_that_hangs_is_killed_with_its_children() {
    let sandbox = with_command("sleep 600 & echo $! > ~/pid; wait", &["command.tests.timeout 2"]);
    edit(&sandbox).warns(&["timed out"]);
    assert!(is_gone(&sandbox, "~/pid"));
}

#[test]
fn one_that_reads_stdin_or_leaves_daemons_holds_nothing_up() {
    let daemon =
        "setsid sh -c 'echo $$ > ~/daemon; exec sleep 600' & until [ -s ~/daemon ]; do sleep 0.01; done";
    let sandbox = with_command(&format!("cat; sleep 600 & echo $! > ~/pid; {daemon}; exit 1"), &[]);
    edit(&sandbox).blocks(&["exited with 1"]);
    assert!(is_gone(&sandbox, "~/pid"));
    sandbox.ok("kill $(cat ~/daemon)");
}

#[test]
fn a_gigabyte_of_output_needs_neither_memory_nor_disk() {
    let peak = "grep VmHWM /proc/$PPID/status";
    let sandbox = Sandbox::project("");
    sandbox.configure(&[&format!("command.tests.run 'ulimit -f 1; yes | head -c 1G; {peak}; exit 1'")]);
    let told = edit(&sandbox).block.unwrap();
    let kilobytes: u32 =
        told.rsplit("| VmHWM:").next().unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(kilobytes < 64_000, "{told}");
}

#[test]
fn sigterm_to_the_hook_leaves_no_child() {
    let sandbox = with_command("trap '' TERM; sleep 600 & echo $! > ~/pid; wait", &[]);
    let mut session = sandbox.turn();
    session.bash("touch a");
    let mut command = sandbox.command(sandbox.bin.join("stopguard"));
    let mut hook = command.arg("hook").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(session.payload("Stop", &json!({})).as_bytes()).unwrap();
    assert!(eventually(|| !sandbox.read("~/pid").is_empty()));
    sandbox.ok(&format!("kill {}", hook.id()));
    let output = hook.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && is_gone(&sandbox, "~/pid"));
}
