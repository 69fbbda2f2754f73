//! What counts as the turn's changes, in every state that a repository can be in.

use crate::guard::projects::python_project;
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

const GIGABYTE_FILE: &str = "dd if=/dev/null of=big bs=1024 seek=1048576";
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
        ("", "git mv a z", "a (deleted); z"),
        #[cfg(unix)]
        ("", "chmod +x b", "b"),
        ("", "touch nowhere; ln -s nowhere link; rm nowhere", "link"),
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
        (GIGABYTE_FILE, "echo x > a", "a"),
        (GIGABYTE_FILE, "echo x >> big", "big"),
        ("echo 1 > café", "echo 2 > café", "café"),
        // Only Linux takes a name that isn't UTF-8, and Windows takes no control characters.
        #[cfg(target_os = "linux")]
        (r#"echo 1 > "$(printf 'caf\351')""#, r#"echo 2 > "$(printf 'caf\351')""#, "café"),
        #[cfg(unix)]
        ("", r#"touch "$(printf 'x\033[2J\ny')""#, "x y"),
        ("", "git init -q nested; touch nested/x", ""),
        ("", "git checkout -qb f; echo x > a; git commit -qam x; git checkout -q main; git merge -q f", "a"),
        (&apart, "git merge -q --no-edit side", ""),
        ("echo x > a; git commit -qam x", "git checkout -qb f HEAD~; echo y > b; git commit -qam y", "b"),
        (
            "",
            "echo x > a; git add a; git reset -q --hard $(git commit-tree -p HEAD -m x $(git write-tree))",
            "a",
        ),
        ("", "echo x > a; GIT_COMMITTER_DATE='2001-01-01 12:00' git commit -qam x", "a"),
        (
            "git update-index --assume-unchanged a; git update-index --skip-worktree b c",
            "echo x > a; rm b",
            "a; b (deleted)",
        ),
        (
            "git update-index --skip-worktree a; echo mine > a",
            "git update-index --assume-unchanged b c; echo x > b",
            "b",
        ),
        ("git sparse-checkout set --no-cone a", "git sparse-checkout add b", ""),
        ("", "touch .bashrc .idea; chmod 444 .bashrc .idea", ""),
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
    let add = "git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib; git commit -qm lib; git config submodule.lib.ignore all; echo mine > lib/a";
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
    assert_eq!(sandbox.ok(r#"grep -rh -e SECRET -e TRACKED "$STATE""#), "TRACKED\n");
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
    sandbox.ok("cd ../tree; echo ok > state.txt; stopguard check");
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
    // Git Bash always brings git.
    let removals: &[_] = if cfg!(windows) { &["rm -rf .git"] } else { &["rm -rf .git", "rm ../bin/git"] };
    for removal in removals {
        let sandbox = Sandbox::project("--strict");
        sandbox.ok(removal);
        let first = sandbox.turn().bash("cat state.txt").stop("It says ok.");
        assert_eq!(
            (first.block, first.notice.is_some(), sandbox.test_runs()),
            (None, removal.contains("bin"), 0)
        );
        let mut session = sandbox.turn();
        session.bash("echo no > state.txt").stop("Done.").blocks(&["FAIL"]);
        session.stop("On purpose.").warns(&["cause is not known"]);
    }
}

#[test]
fn a_folder_outside_git_is_its_own_project_even_below_a_repository_of_dotfiles() {
    let sandbox = Sandbox::new();
    sandbox.ok(
        "cd ~; git init -q; mkdir -p notes/sub; cd notes; stopguard init --yes --no-verify --scope project",
    );
    assert!(sandbox.exists("~/notes/.claude/settings.json") && !sandbox.exists("~/.claude"));
    assert!(sandbox.refused("cd ~/notes/sub; stopguard status").contains("project scope"));
}

#[test]
fn a_commit_that_the_session_made_is_its_own_in_a_later_turn_too() {
    let sandbox = Sandbox::project("");
    let on_a_branch = "git checkout -qb f; echo no > state.txt; git commit -qam x; git checkout -q main";
    sandbox.turn().bash(on_a_branch).stop("It is on a branch.").warns(&["commits on another branch"]);
    sandbox.turn().bash("git merge -q f").stop("Merged state.txt.").blocks(&["FAIL"]);
}

#[test]
fn only_exactly_someone_elses_commit_is_excused() {
    let theirs = "git checkout -qb theirs; echo no > state.txt; git commit -qam t; git checkout -q main";
    let remote = "git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q; git clone -q ../origin ../mate";
    let pushed = "cd ../mate; echo no > state.txt; git commit -qam t; git push -q";
    let diverged = format!("{theirs}; echo >> sub/keep.txt; git commit -qam m");
    for (setup, meanwhile, work, blocks) in [
        (theirs, ":", "git checkout -q theirs", false),
        (theirs, ":", "git gc -q; git merge -q --ff-only theirs", false),
        (remote, pushed, "git pull -q origin main", false),
        (theirs, ":", "git checkout -q theirs; touch new", true),
        (&diverged, ":", "git merge -q --no-edit theirs", true),
        (&diverged, ":", "git merge -q --no-commit theirs", true),
        (&diverged, ":", "git rebase -q theirs", true),
        (
            remote,
            ":",
            "echo no > state.txt; git commit -qam x; git push -q origin main; git pull -q origin main",
            true,
        ),
    ] {
        let sandbox = Sandbox::project("");
        sandbox.ok(&format!("export GIT_COMMITTER_DATE='2001-01-01 12:00'; {setup}"));
        let mut session = sandbox.turn();
        sandbox.ok(meanwhile);
        assert_eq!(session.bash(work).stop("Done.").block.is_some(), blocks, "{work}");
    }
}

#[test]
fn every_worktree_that_the_agent_wrote_in_is_judged_and_no_other() {
    let sandbox = Sandbox::project("");
    sandbox.ok("git worktree add -q ../other");
    let mut session = sandbox.turn();
    sandbox.ok("sleep 0.02; echo no > ../other/state.txt");
    session.bash("cat ../other/state.txt").bash("git worktree add -q ../mine");
    let work = "cd ../mine && echo no > state.txt && git commit -qam x";
    let told = session.bash(work).stop("Changed state.txt.").block.unwrap();
    assert!(told.contains("/mine failed") && !told.contains("other"), "{told}");
    session.bash("sh -c true").stop("On purpose.").warns(&["cause is not known"]);

    // The same for the main checkout, when the agent has moved on from it.
    let mut session = sandbox.turn();
    session.bash("echo no > state.txt; git worktree add -q ../next").cwd = sandbox.root.join("next");
    session.stop("Changed state.txt.").blocks(&["/repo failed"]);
}

#[test]
fn after_cd_the_new_repository_is_judged_by_its_own_config() {
    let sandbox = Sandbox::new();
    sandbox.ok("cd ~; stopguard init --yes --no-verify; git init -q ../new; mkdir ../new/.claude");
    sandbox.write("../new/.claude/stopguard.toml", "[[command]]\nname = 'theirs'\nrun = '! cat a'\n");
    let mut session = sandbox.turn();
    session.stop("Ready.").is_silent();
    session.cwd = sandbox.root.join("new");
    let mut edit = || {
        session.prompt("go");
        session.bash("sleep 0.02; echo red >> a").stop("Changed a.")
    };
    edit().warns(&["stopguard trust"]);
    sandbox.ok("stopguard -C ../new trust");
    edit().blocks(&["`theirs`", "red"]);
}

#[test]
fn a_git_that_fails_is_a_notice_and_the_commands_still_run() {
    let sandbox = Sandbox::project("");
    let mut session = sandbox.turn();
    let answer = session.bash("echo no > state.txt; echo torn > .git/index").stop("Changed state.txt.");
    answer.blocks(&["FAIL"]);
    assert!(answer.notice.unwrap().contains("could not look"));

    // A submodule that can't be read is not a deleted one.
    let add = "git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib; git commit -qm lib";
    let sandbox = repository(add);
    let notice = changed(sandbox.turn().bash("echo torn > .git/modules/lib/index"));
    assert!(notice.contains("could not look") && !notice.contains("deleted"), "{notice}");
}

#[test]
fn check_since_compares_with_the_merge_base() {
    let sandbox = repository(
        "git branch f; echo x > a; git commit -qam x; git checkout -q f; echo y > b; git commit -qam y",
    );
    let found = sandbox.run("stopguard check --since main --message 'Nothing else changed.'").out;
    assert!(found.contains("mentioned: b") && found.contains("1 finding"), "{found}");
    sandbox.ok("git checkout -q --orphan apart; git commit -qm apart");
    assert!(sandbox.refused("stopguard check --since main").contains("no commit in common"));
}

#[test]
fn a_worktree_is_known_by_its_whole_path_as_the_shell_writes_it() {
    let sandbox = Sandbox::project("");
    let tree = sandbox.ok("git worktree add -q ../tree; cd ../tree; pwd");
    let work = format!("cd {} && sleep 0.02 && echo no > state.txt", tree.trim());
    sandbox.turn().bash(&work).stop("Changed state.txt.").blocks(&["/tree failed"]);
}

#[test]
fn a_commit_in_a_submodule_runs_every_command() {
    let sandbox = python_project();
    sandbox.ok("git init -q lib; cd lib; touch a.py; git add .; git commit -qm a");
    sandbox.configure(&["command.tests.paths '*.py'"]);
    sandbox.turn().bash("cd lib; echo 1 > a.py; git commit -qam b").stop("Done.").is_silent();
    assert_eq!(sandbox.test_runs(), 1);
}
