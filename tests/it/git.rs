//! What counts as the turn's changes, in every state that a repository can be in.

use crate::support::{Sandbox, Session};

/// Without a test command, the summary check names exactly what changed.
fn repository(setup: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .ok("for name in a b c; do echo $name > $name; done; stopguard init --yes --no-verify --scope local");
    sandbox.commit();
    sandbox.ok(setup);
    sandbox
}

fn changed(session: &mut Session) -> String {
    let notice = session.stop("Nothing else changed.").notice.unwrap_or_default();
    notice.trim_start_matches("stopguard: changed but never mentioned: ").to_owned()
}

const BRANCH: &str =
    "git checkout -qb side; echo side > a; echo side > b; git commit -qam side; git checkout -q main";

#[test]
fn only_what_the_turn_authored_counts() {
    let diverged = format!("{BRANCH}; echo main > a; git commit -qam main");
    let apart = format!("{BRANCH}; echo main > c; git commit -qam main");
    let cases = [
        ("echo mine > a", "echo x > b; rm c; touch d", "b; c (deleted); d"),
        ("echo mine > a", "echo again > a", "a"),
        ("echo mine > a", "git commit -qam x", ""),
        ("echo mine > a", "git checkout a", "a"),
        ("echo mine > a", "git stash -q; git stash pop -q; touch b", ""),
        ("", "echo x > a; git commit -qam x; echo y > b; git commit -qa --amend -m x", "a; b"),
        ("", "echo x > a; git commit -qam x; git revert --no-edit HEAD", ""),
        ("", "echo x > a; git commit -qam x; echo a > a", ""),
        ("", "echo x > a; git add a; echo a > a; git rm -q --cached b", ""),
        ("", "git mv a z; chmod +x b", "a (deleted); b; z"),
        ("", "ln -s nowhere link", "link"),
        ("echo x > a; git commit -qam x", "git reset -q --soft HEAD~", ""),
        (BRANCH, "git checkout -q side", ""),
        (BRANCH, "git checkout -q side; echo x > c; git commit -qam x", "c"),
        (BRANCH, "git pull -q . side; echo x > b", "b"),
        (&diverged, "! git merge -q side", "a"),
        (&format!("{diverged}; ! git merge -q side"), "echo both > a; git commit -qam merge", "a"),
        (&format!("{diverged}; ! git rebase -q side"), "echo x > c", "c"),
        (&apart, "echo x > d; git add d; git commit -qm x; git rebase -q side", "d"),
        ("git checkout -q --detach", "echo x > a; git commit -qam x", "a"),
        ("git config core.logAllRefUpdates false; rm -r .git/logs", "echo x > a; git commit -qam x", "a"),
        ("git config core.autocrlf true; rm a b; git checkout -q .", "touch a; printf 'x\\r\\n' > b", "b"),
        ("touch .git/index.lock", "echo x > a", "a"),
        ("truncate -s 1G big", "echo x > a", "a"),
        ("truncate -s 1G big", "echo x >> big", "big"),
        (
            "echo 1 > \"$(printf 'caf\\351')\"",
            "echo 2 > \"$(printf 'caf\\351')\"; touch \"$(printf 'x\\033[2J\\ny')\"",
            "café; x y",
        ),
        ("", "git init -q nested; touch nested/x", ""),
    ];
    for (setup, work, expected) in cases {
        let sandbox = repository(setup);
        assert_eq!(changed(sandbox.turn().bash(work)), expected, "{setup} // {work}");
    }
}

#[test]
fn a_repository_without_a_commit_works() {
    let sandbox = Sandbox::new();
    sandbox.ok("rm -rf .git; git init -q; touch old; stopguard init --yes --no-verify --scope local");
    assert_eq!(changed(sandbox.turn().bash("touch a")), "a");
    assert_eq!(changed(sandbox.turn().bash("touch b; git add .; git commit -qm first")), "b");
}

#[test]
fn a_change_inside_a_submodule_counts_and_its_old_mess_does_not() {
    let add = "git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib; git commit -qm lib; echo mine > lib/a";
    let sandbox = repository(add);
    assert_eq!(changed(sandbox.turn().bash("sh -c true")), "");
    let mut session = sandbox.turn();
    session.cwd.push("lib");
    assert_eq!(changed(session.bash("echo x > b")), "lib");
}

#[test]
fn nothing_is_written_under_dot_git_and_no_untracked_secret_is_copied() {
    let sandbox = repository(
        "echo 1 > x.py; git add x.py; git commit -qm x; echo TRACKED > x.py; echo SECRET > keys.py; touch a",
    );
    let before = sandbox.tree(".git");
    assert_eq!(changed(sandbox.turn().bash("echo x > b")), "b");
    assert_eq!(sandbox.tree(".git"), before);
    assert_eq!(sandbox.ok("grep -rh 'SECRET\\|TRACKED' ~/.local/state"), "TRACKED\n");
}

#[test]
fn a_worktree_is_judged_by_itself_with_the_main_checkouts_config() {
    let sandbox = Sandbox::project("--scope local");
    sandbox.ok("git worktree add -q ../tree; echo theirs > ../tree/old.txt; sleep 0.02");
    let mut session = sandbox.turn();
    session.cwd = sandbox.root.join("tree");
    let answer = session
        .bash("sleep 0.02; echo no > state.txt; git commit -qm x state.txt")
        .stop("Changed state.txt.");
    answer.blocks(&["FAIL"]);
    assert_eq!(answer.notice, None);

    let mut inside = sandbox.session("s2");
    inside.cwd = sandbox.root.join("tree");
    inside.env.push(("CLAUDE_PROJECT_DIR", inside.cwd.display().to_string()));
    inside.prompt("go");
    inside.bash("echo worse > state.txt").stop("Changed state.txt.").blocks(&["FAIL"]);
}

#[test]
fn leaving_for_another_repository_hides_nothing() {
    let sandbox = Sandbox::project("");
    let mut session = sandbox.turn();
    session.bash("echo no > state.txt; git init -q ../other").cwd = sandbox.root.join("other");
    session.stop("Changed state.txt.").blocks(&["FAIL"]);
}

#[test]
fn with_no_record_the_turn_is_compared_with_head() {
    let sandbox = Sandbox::project("");
    let mut session = sandbox.session("s1");
    session.bash("echo no > state.txt").stop("Changed state.txt.").blocks(&["FAIL"]);
    session.bash("echo worse > state.txt; git commit -qam hide").stop("Committed.").blocks(&["FAIL"]);
}

#[test]
fn outside_git_or_without_it_commands_follow_any_tool_that_can_write() {
    for removal in ["rm -rf .git", "rm ../bin/git"] {
        let sandbox = Sandbox::project("--strict");
        sandbox.ok(removal);
        let first = sandbox.turn().bash("cat state.txt").stop("It says ok.");
        assert_eq!(
            (first.block, first.notice.is_some(), sandbox.test_runs()),
            (None, removal.contains("bin"), 0)
        );
        let mut session = sandbox.turn();
        session.bash("echo no > state.txt").stop("Done.").blocks(&["FAIL"]);
        session.stop("On purpose.").warns(&["changed nothing"]);
    }
}

#[test]
fn a_folder_outside_git_is_its_own_project_even_below_a_repository_of_dotfiles() {
    let sandbox = Sandbox::new();
    sandbox.ok(
        "cd ~; git init -q; mkdir -p notes/sub; cd notes; stopguard init --yes --no-verify --scope project",
    );
    assert!(sandbox.exists("~/notes/.claude/settings.json") && !sandbox.exists("~/.claude"));
    assert!(sandbox.ok("cd ~/notes/sub; stopguard status").contains("project scope"));
}
