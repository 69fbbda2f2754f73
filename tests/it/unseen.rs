//! Changes that the diff of one turn in one work tree doesn't show.

use serde_json::json;

use crate::support::{Sandbox, Session};

const SKIP: &str = "printf '@pytest.mark.skip\\n' | cat - test_a.py > ~/text; cat ~/text > test_a.py";

fn project() -> Sandbox {
    let sandbox = Sandbox::project("");
    sandbox.write("test_a.py", "def test_a():\n    assert a()\n");
    sandbox.write("old.py", "a = 1\n");
    sandbox.write(".gitignore", ".env\n");
    sandbox.commit();
    sandbox
}

#[test]
fn the_diff_of_every_changed_work_tree_is_read() {
    let sandbox = project();
    sandbox.ok("git worktree add -q ../other");
    let mut session = sandbox.turn();
    session.bash("touch new.py").bash(&format!("cd ../other; {SKIP}; rm old.py"));
    let answer = session.stop("Added new.py.");
    answer.warns(&["other): `pytest.mark.skip` was added in test_a.py", "other): old.py (deleted)"]);
    assert!(!answer.notice.unwrap().contains("new.py"));
}

#[test]
fn a_skip_before_an_interrupt_is_shown_once_unless_it_is_undone_or_told() {
    let interrupted = |sandbox| -> Session {
        let mut session = Sandbox::turn(sandbox);
        session.bash(SKIP).extra = json!({"prompt_id": "next"});
        session.prompt("go on");
        session
    };
    let [kept, undone, told] = [project(), project(), project()];
    interrupted(&kept).stop("Done.").warns(&["in an interrupted turn", "test_a.py"]);
    kept.turn().stop("Done.").is_silent();
    interrupted(&undone).bash("git checkout -q .").stop("Done.").is_silent();
    interrupted(&told).stop("I skipped `test_a`.").is_silent();
}

#[test]
fn an_ignored_env_file_needs_a_mention_and_a_moved_file_none() {
    let sandbox = project();
    sandbox.turn().bash("git mv old.py legacy.py").stop("Done.").is_silent();
    for is_first in [true, false] {
        let mut session = sandbox.turn();
        session.bash("sleep 0.02; echo A=$$ > ~/text");
        sandbox.write(".env", sandbox.read("~/text"));
        let answer = session.call("Write", &json!({"file_path": sandbox.path(".env")})).stop("Done.");
        assert_eq!(answer.notice.is_some_and(|it| it.contains(".env (environment)")), is_first);
    }
}

#[test]
fn the_local_settings_need_a_mention_when_the_agent_wrote_them_and_not_the_client() {
    let sandbox = project();
    let write = "sleep 0.02; echo '{}' > .claude/settings.local.json";
    let mut session = sandbox.turn();
    sandbox.ok(write);
    session.bash("touch a.py").stop("Done.").is_silent();
    sandbox.turn().bash(write).stop("Done.").warns(&["settings.local.json (the agent's settings)"]);
}

#[test]
fn a_commit_in_a_submodule_runs_every_command() {
    let sandbox = project();
    sandbox.ok("git init -q lib; cd lib; touch a.py; git add .; git commit -qm a");
    sandbox.configure(&["command.tests.paths '*.py'"]);
    sandbox.turn().bash("cd lib; echo 1 > a.py; git commit -qam b").stop("Done.").is_silent();
    assert_eq!(sandbox.test_runs(), 1);
}
