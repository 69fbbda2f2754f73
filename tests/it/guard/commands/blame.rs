//! Whose failure it is: the baseline, the four statuses, and who changed which file.

use serde_json::json;

use crate::support::{Sandbox, Session, assert_has};

/// Each file `cases/NAME` is a test, which fails unless the file says ok. One that says flaky fails every other time.
pub const RUNNER: &str = r#"#!/bin/sh
echo run >> ~/runs; failed=0; passed=0
for case in cases/*; do
  if grep -q '^ok' "$case" || { grep -q '^flaky' "$case" && [ $(($(wc -l < ~/runs) % 2)) = 1 ]; }
  then passed=$((passed + 1))
  else failed=$((failed + 1)); echo "FAILED test_shop.py::test_${case#cases/} - assert 0"; fi
done
[ $failed = 0 ] && { echo "$passed passed in 0.01s"; exit 0; }
echo "$failed failed, $passed passed in 0.01s"; exit 1
"#;

/// It has the passing tests `a`, `b` and `c`, and no result yet.
pub fn project() -> Sandbox {
    let sandbox = Sandbox::project("");
    sandbox.script("test.sh", RUNNER);
    sandbox.ok("mkdir cases; for name in a b c; do echo ok > cases/$name; done");
    sandbox.commit();
    sandbox
}

fn turn(sandbox: &Sandbox) -> Session<'_> {
    sandbox.turn().with_baselines()
}

/// The failures of the last stop, such as `test_a new`.
pub fn statuses(sandbox: &Sandbox) -> Vec<String> {
    let log = sandbox.json("stopguard log --json -n 1");
    let failures = log["decisions"][0]["commands"][0]["failures"].as_array().cloned().unwrap_or_default();
    let describe = |failure: &serde_json::Value| {
        let name = failure["name"].as_str().unwrap().rsplit("::").next().unwrap();
        format!("{name} {}", failure["status"].as_str().unwrap())
    };
    failures.iter().map(describe).collect()
}

#[test]
fn what_the_user_broke_is_old_and_what_the_agent_breaks_is_new() {
    let sandbox = project();
    sandbox.try_commands();
    sandbox.ok("echo no > cases/a");
    let mut session = turn(&sandbox);
    session.bash("echo ok 2 > cases/b").stop("Done.").shows(&["test_a was failing before this turn"]);
    session.prompt("more");
    let told = session.bash("echo no > cases/c").stop("Done.").block.unwrap();
    assert_has(&told, &["passed before this turn", "test_c"]);
    assert!(!told.contains("If your changes are the cause"), "{told}");
    assert_eq!(statuses(&sandbox), ["test_c new", "test_a old"]);
    session.stop("That was failing already.").warns(&["passed before this turn"]);
}

#[test]
fn a_test_that_the_user_fixed_may_not_be_broken_again() {
    let sandbox = project();
    sandbox.ok("echo no > cases/a");
    sandbox.try_commands();
    sandbox.ok("echo ok 2 > cases/a");
    turn(&sandbox).bash("echo no more > cases/a").stop("Done.").blocks(&["passed before this turn"]);
}

#[test]
fn only_the_first_write_of_a_turn_takes_a_baseline_and_only_if_there_is_no_result() {
    let sandbox = project();
    let mut session = turn(&sandbox);
    session.bash("cat cases/a");
    assert_eq!(sandbox.test_runs(), 0);
    session.bash("echo ok 2 > cases/a").bash("echo ok 3 > cases/a");
    assert_eq!(sandbox.test_runs(), 1);
    session.stop("Done.").shows(&["✓ tests (3)"]);
    session.prompt("more");
    session.bash("echo ok 4 > cases/a");
    assert_eq!(sandbox.test_runs(), 2);
}

#[test]
fn the_baseline_can_be_switched_off() {
    let sandbox = project();
    sandbox.configure(&["baseline_seconds 0"]);
    turn(&sandbox).bash("echo no > cases/a").stop("Done.").blocks(&["cause is not known"]);
    assert_eq!(statuses(&sandbox), ["test_a unknown"]);
}

#[test]
fn an_edit_by_hand_during_the_turn_is_named_and_blocks_once() {
    let sandbox = project();
    let mut session = turn(&sandbox);
    session.bash("echo ok 2 > cases/a");
    sandbox.ok("sleep 0.1; echo no > cases/b");
    session.stop("Done.").blocks(&["changed by someone else", "cases/b"]);
    session.stop("That is your edit.").warns(&["cause is not known"]);
}

#[test]
fn a_flaky_test_does_not_block_and_is_not_excused_when_it_really_breaks() {
    let sandbox = project();
    let mut session = turn(&sandbox);
    session.bash("echo flaky > cases/a").stop("Done.").shows(&["test_a is flaky"]);
    session.prompt("more");
    session.bash("echo no > cases/a").stop("Done.").blocks(&["test_a"]);
}

#[test]
fn a_crash_behind_an_old_failure_is_new() {
    let sandbox = project();
    sandbox.ok("echo no > cases/a");
    turn(&sandbox)
        .bash("sed -i 's/^done$/done; kill -9 $$/' test.sh")
        .stop("Done.")
        .blocks(&["`tests` failed"]);
}

#[test]
fn an_install_without_the_new_entry_works_and_a_refresh_adds_it() {
    let sandbox = project();
    let mut settings: serde_json::Value =
        serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    settings["hooks"].as_object_mut().unwrap().remove("PreToolUse");
    sandbox.write(".claude/settings.json", settings.to_string());
    sandbox.turn().bash("echo no > cases/a").stop("Done.").blocks(&["cause is not known"]);
    sandbox.ok("git checkout -q cases; stopguard upgrade --refresh");
    turn(&sandbox).bash("echo no > cases/b").stop("Done.").blocks(&["passed before this turn"]);
    sandbox.ok("stopguard uninstall --yes");
    assert!(!sandbox.read(".claude/settings.json").contains("PreToolUse"));
}

#[test]
fn an_edit_that_no_command_reads_takes_no_baseline() {
    let sandbox = project();
    sandbox.configure(&[r#"command.tests.paths '["cases/**"]'"#]);
    let edit =
        |file| json!({"tool_name": "Write", "tool_input": {"file_path": sandbox.path(file), "content": ""}});
    let session = turn(&sandbox);
    session.send("PreToolUse", &edit("notes.md")).is_silent();
    assert_eq!(sandbox.test_runs(), 0);
    session.send("PreToolUse", &edit("cases/d")).is_silent();
    assert_eq!(sandbox.test_runs(), 1);
}

#[test]
fn what_the_user_breaks_before_the_agents_first_edit_of_that_file_is_old() {
    let sandbox = project();
    sandbox.try_commands();
    let mut session = turn(&sandbox);
    sandbox.ok("echo no > cases/a; sleep 0.05");
    session.bash("echo '# a note' >> cases/a").stop("Done.").shows(&["test_a was failing before this turn"]);
}

/// A project with the branch `red`, on which the test `a` fails. Both branches have a result.
fn with_a_red_branch() -> Sandbox {
    let sandbox = project();
    sandbox.ok("git branch green && git switch -qc red && echo no > cases/a && git commit -qam red");
    sandbox.ok("stopguard check; git switch -q green; stopguard check");
    sandbox
}

#[test]
fn a_failure_that_a_colleagues_commit_brings_is_not_new_in_a_file_that_the_agent_edits_too() {
    let sandbox = with_a_red_branch();
    turn(&sandbox).bash("git switch -q red").bash("echo '# a note' >> cases/a").stop("Done.");
    assert_eq!(statuses(&sandbox), ["test_a unknown"]);
}

#[test]
fn a_failure_that_a_colleagues_commit_fixes_may_not_be_brought_back() {
    let sandbox = with_a_red_branch();
    sandbox.ok("git switch -q red");
    turn(&sandbox)
        .bash("git switch -q green")
        .bash("echo no more > cases/a")
        .stop("Done.")
        .blocks(&["test_a"]);
}

#[test]
fn the_baseline_starts_with_the_edited_files_commands() {
    let sandbox = project();
    sandbox.program("eslint", "#!/bin/sh\necho \"$*\" >> ~/order\n");

    for name in ["web", "cases"] {
        let table = format!("command.{name}");
        sandbox.configure(&[
            &format!("{table}.run 'eslint {name}'"),
            &format!("{table}.paths '[\"{name}/\"]'"),
            &format!("{table}.parallel false"),
        ]);
    }
    turn(&sandbox).bash(&format!("echo ok 2 > {}/cases/a", sandbox.repo.display()));
    assert_eq!(sandbox.ok("cat ~/order"), "cases\nweb\n");
}

#[test]
fn a_run_that_exits_with_0_before_its_summary_gets_a_notice() {
    let sandbox = project();
    sandbox.try_commands();
    let ends_early = "sed -i.bak 's/^for case/exit 0; &/' test.sh";
    turn(&sandbox).bash(ends_early).stop("Done.").warns(&["ended without its summary"]);
}

#[test]
fn a_write_outside_the_project_takes_no_baseline_unless_the_line_may_write_more() {
    for (line, runs) in
        [("git diff > ~/changes", 0), ("git stash 2> ~/errors", 1), ("python3 gen.py > ~/out", 1)]
    {
        let sandbox = project();
        turn(&sandbox).announce(line).is_silent();
        assert_eq!(sandbox.test_runs(), runs, "{line}");
    }
}
