//! The ways out, also when the state's folder is in a bad way, and `check` in CI.

use crate::support::{Sandbox, assert_has};

#[test]
fn a_pause_here_leaves_other_projects_guarded() {
    let sandbox = Sandbox::project("");
    sandbox.ok("git init -q ../other && stopguard -C ../other pause --here");
    sandbox.turn().bash("echo bad > state.txt").stop("Done.").blocks(&["`tests`"]);
    sandbox.ok("stopguard -C sub pause 5m --here && stopguard -C ../other resume");
    assert_has(&sandbox.ok("stopguard status"), &["paused"]);
    sandbox.turn().bash("echo worse > state.txt").stop("Done.").is_silent();
    assert_has(&sandbox.ok("stopguard resume"), &["on again"]);
}

#[test]
#[cfg(unix)]
fn a_fifo_in_place_of_any_state_file_hangs_nothing() {
    let Some(mkfifo) = crate::support::need("mkfifo") else { return };
    let sandbox = Sandbox::project("");
    sandbox.ok("stopguard pause && stopguard allow && stopguard trust");
    sandbox.turn().bash("touch a").stop("Done.");
    sandbox.ok("stopguard resume && stopguard pause 1ms");
    sandbox.turn().bash("touch b").stop("Done.");
    sandbox.turn().bash("echo >> a").stop("Done.");
    let replace = format!("rm \"$0\" && {} \"$0\"", mkfifo.display());
    sandbox.ok(&format!(r#"find "$STATE" -type f -exec sh -c '{replace}' {{}} ';'"#));
    sandbox.turn().bash("echo bad > state.txt; echo >> a").stop("Done.").blocks(&["`tests`"]);
    assert_has(&sandbox.ok("stopguard log"), &["blocked"]);
}

#[test]
fn ci_can_fail_on_blocks_alone_and_get_annotations() {
    let sandbox = Sandbox::project("");
    sandbox.write("a,b.md", "- [ ] 100% ::error::done\n");
    sandbox.configure(&["tasks.files a,b.md", "tasks.mode warn"]);
    sandbox.refused("stopguard check");
    assert_eq!(
        sandbox.ok("stopguard check --fail-on block --format github").lines().next(),
        Some("::warning file=a%2Cb.md,line=1,title=stopguard tasks::open in a,b.md: 100%25 ::error::done")
    );
    sandbox.write("state.txt", "bad\n");
    assert_has(
        &sandbox.refused("stopguard check --fail-on block --format github"),
        &["::error title=", "%0AFAIL"],
    );
    sandbox.write(".claude/stopguard.toml", "nonsense");
    sandbox.refused("stopguard check --fail-on block");
}
