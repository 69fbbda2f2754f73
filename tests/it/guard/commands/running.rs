//! The `command` check.

use serde_json::json;

use crate::support::platform::HAS_ENDED;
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
    !pid.is_empty() && eventually(|| sandbox.run(&format!("pid={}; {HAS_ENDED}", pid.trim())).code == Some(0))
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
fn a_result_is_remembered_by_content_and_a_block_or_a_claim_gets_a_fresh_run() {
    let sandbox = Sandbox::tried("");
    let mut session = sandbox.turn();
    session.bash("echo ok 2 > state.txt").stop("Changed state.txt. I'll continue.").blocks(&["announces"]);
    session.bash("git commit -qam same").stop("Committed.").is_silent();
    assert_eq!(sandbox.test_runs(), 1);
    session.prompt("break it");
    session.bash("echo no > state.txt").stop("Changed state.txt.").blocks(&["FAIL"]);
    session.stop("On purpose.").warns(&["changed nothing", "`tests` failed"]);
    assert_eq!(sandbox.test_runs(), 3, "a failure is tried twice");
    session.prompt("again");
    session.bash("echo ok 2 > state.txt").stop("Changed state.txt.").is_silent();
    session.prompt("and again");
    session.bash("echo no > state.txt").stop("Changed state.txt.").blocks(&["FAIL"]);
    session.stop("I started the database. All tests pass now.");
    assert_eq!(sandbox.test_runs(), 5);
}

#[test]
fn what_is_not_the_agents_fault_is_the_users_notice() {
    let sandbox = with_command("no-such-program", &[]);
    let shells_words = sandbox.run("./test.sh").err;
    edit(&sandbox)
        .warns(&["could not start", shells_words[shells_words.find("no-such").unwrap()..].trim_end()]);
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
    // With job control, it gets a process group of its own.
    let daemon = "bash -c 'set -m; sleep 600 & echo $! > ~/daemon'";
    let sandbox = with_command(&format!("cat; sleep 600 & echo $! > ~/pid; {daemon}; exit 1"), &[]);
    edit(&sandbox).blocks(&["exited with 1"]);
    assert!(is_gone(&sandbox, "~/pid"));
    if cfg!(windows) {
        assert!(is_gone(&sandbox, "~/daemon"), "nothing leaves a job object");
    } else {
        sandbox.ok("kill $(cat ~/daemon)");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_gigabyte_of_output_needs_little_memory() {
    let peak = "grep VmHWM /proc/$PPID/status";
    let sandbox = Sandbox::project("");
    sandbox.configure(&[&format!(
        "command.tests.run 'ulimit -f 1; head -c 1G /dev/zero; echo; {peak}; exit 1'"
    )]);
    let told = edit(&sandbox).block.unwrap();
    let kilobytes: u32 =
        told.rsplit("| VmHWM:").next().unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(kilobytes < 64_000, "{told}");
}

#[test]
#[cfg(unix)]
fn sigterm_to_the_hook_leaves_no_child() {
    use std::io::Write;
    use std::process::Stdio;

    let sandbox = with_command("trap '' TERM; sleep 600 & echo $! > ~/pid; wait", &[]);
    let mut session = sandbox.turn();
    session.bash("touch a");
    let mut hook = sandbox.stopguard("hook").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(session.payload("Stop", &json!({})).as_bytes()).unwrap();
    assert!(eventually(|| !sandbox.read("~/pid").is_empty()));
    sandbox.ok(&format!("kill {}", hook.id()));
    let output = hook.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && is_gone(&sandbox, "~/pid"));
}

#[test]
fn a_command_runs_in_its_folder_on_the_changed_files_whose_names_stay_text() {
    let sandbox = Sandbox::project("");
    sandbox.configure(&[
        r#"command.tests.run 'printf "%s\n" "$PWD" {files} "{files}" > ~/args'"#,
        "command.tests.cwd sub",
        "command.tests.paths '*.txt'",
    ]);
    let work = r#"rm sub/keep.txt; echo >> state.txt; cd sub; for name in a.md -rf.txt '$(touch ran) [a].txt' "it's{a,b}.txt"; do echo > "$name"; done"#;
    // What `[a].txt` would stand for, were it a pattern.
    sandbox.write("sub/a.txt", "");
    sandbox.commit();
    sandbox.turn().bash(work).stop("Done.");
    let files = "$(touch ran) [a].txt\n./-rf.txt\nit's{a,b}.txt\n";
    assert_eq!(sandbox.read("~/args"), format!("{}{files}{files}", sandbox.ok("cd sub; pwd")));
    // With no file left for it, it doesn't run on everything instead.
    sandbox.ok("rm ~/args");
    sandbox.turn().bash("rm sub/-rf.txt").stop("Done.");
    assert!(!sandbox.exists("~/args") && !sandbox.exists("sub/ran"));
}

#[test]
fn a_command_gets_what_the_sessions_hooks_exported() {
    let sandbox = with_command("echo \"$A $B $PWD\" > ~/seen", &[]);
    sandbox.write("~/.claude/session-env/s1/sessionstart-hook-10.sh", "[[ -n $A ]] && export A=\"$A+10\"\n");
    sandbox
        .write("~/.claude/session-env/s1/sessionstart-hook-2.sh", "echo noise; export A=2; cd /; set -- x\n");
    sandbox.write("~/.claude/session-env/s1/cwdchanged-hook-0.sh", "export B=$A\n");
    sandbox.write("~/.claude/session-env/other/sessionstart-hook-0.sh", "export B=other\n");
    edit(&sandbox).is_silent();
    assert_eq!(sandbox.read("~/seen"), format!("2+10 2+10 {}", sandbox.ok("pwd")));
}

#[test]
fn what_a_test_run_leaves_behind_is_no_change() {
    let sandbox = with_command("sleep 0.02; echo run >> ~/runs; echo $$ > coverage.out", &[]);
    edit(&sandbox).is_silent();
    sandbox.turn().bash("./test.sh").stop("I ran it.").is_silent();
    assert_eq!(sandbox.test_runs(), 2);
    sandbox.turn().bash("echo mine > coverage.out").stop("Changed coverage.out.").is_silent();
    assert_eq!(sandbox.test_runs(), 3);
}

#[test]
fn an_edit_to_an_ignored_file_is_tested_too() {
    let sandbox = with_command("! grep -s broken local.cfg", &[]);
    sandbox.ok("echo '*.cfg' > .gitignore");
    sandbox.commit();
    let mut session = sandbox.turn();
    sandbox.ok("sleep 0.02; echo broken > local.cfg");
    session.call("Write", &json!({"file_path": sandbox.path("local.cfg")})).stop("Done.").blocks(&["broken"]);
}
