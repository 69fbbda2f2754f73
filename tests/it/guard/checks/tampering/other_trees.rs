//! The diff is read in every changed work tree, and also for a turn that was interrupted.

use serde_json::json;

use crate::guard::projects::python_project;
use crate::support::{Sandbox, Session};

const SKIP: &str = "printf '@pytest.mark.skip\\n' | cat - test_a.py > ~/text; cat ~/text > test_a.py";

#[test]
fn the_diff_of_every_changed_work_tree_is_read() {
    let sandbox = python_project();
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
    let [kept, undone, told] = [python_project(), python_project(), python_project()];
    interrupted(&kept).stop("Done.").warns(&["in an interrupted turn", "test_a.py"]);
    kept.turn().stop("Done.").is_silent();
    interrupted(&undone).bash("git checkout -q .").stop("Done.").is_silent();
    interrupted(&told).stop("I skipped `test_a`.").is_silent();
}
