//! The GitHub Action's script, in a shallow clone as actions/checkout leaves it.

use crate::support::{Run, Sandbox, assert_has};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// What the step printed, and its summary, for a pull request that runs `change`.
fn pull_request(change: &str, inputs: &[(&str, &str)]) -> (Run, String) {
    let mut sandbox = Sandbox::project("");
    let base = sandbox.ok("git rev-parse HEAD");
    sandbox.ok(change);
    sandbox.commit();
    sandbox.ok("git clone -q --depth 1 --no-local . ../clone");
    for (name, value) in
        [("INPUT_SINCE", base.trim()), ("GITHUB_STEP_SUMMARY", "../summary")].iter().chain(inputs)
    {
        sandbox.set_env(name, value);
    }
    let run = sandbox.run(&format!("cd ../clone && bash '{ROOT}/scripts/action.sh'"));
    assert!(!sandbox.exists("../clone/ran"));
    (run, sandbox.read("../summary"))
}

#[test]
fn a_sound_change_passes_and_its_description_stays_text() {
    let message = "--help \"; touch ran; $(touch ran) `touch ran`\n::error::no";
    let (run, summary) = pull_request("echo 1 > new.c", &[("INPUT_MESSAGE", message)]);
    assert!(run.code == Some(0) && !run.out.contains("::"), "{run:?}");
    assert_has(&summary, &["### stopguard passed", "No findings"]);
}

#[test]
fn a_failure_is_annotated_and_its_output_stays_text() {
    let (run, summary) = pull_request(
        r"printf '#!/bin/sh\necho FAIL 5%%\necho ::add-mask::a\necho \\# b\nexit 1' > test.sh",
        &[],
    );
    assert!(
        run.code == Some(1) && run.out.starts_with("::error ") && !run.out.contains("\n::add"),
        "{run:?}"
    );
    assert_has(&summary, &["### stopguard failed", "FAIL 5%\n", "  # b"]);
    assert!(summary.lines().skip(2).all(|line| line.starts_with("    ")), "{summary}");
}

#[test]
fn a_base_that_is_not_there_fails_the_job() {
    let (run, summary) = pull_request("echo 1 > new.c", &[("INPUT_SINCE", "gone")]);
    assert_ne!(run.code, Some(0));
    assert_has(&summary, &["gone"]);
}
