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

#[test]
fn a_shallow_or_partial_clone_of_the_head_gets_what_it_lacks_of_the_base() {
    for flag in ["--depth 1", "--filter=blob:none", "--filter=tree:0"] {
        let mut sandbox = Sandbox::project("");
        sandbox.write("test_cart.py", "def test_total():\n    assert total() == 3\n");
        sandbox.commit();
        sandbox.ok("git config uploadpack.allowFilter true && git branch base && git checkout -qb change");
        sandbox.write("test_cart.py", "@pytest.mark.skip\ndef test_total():\n    assert total() == 3\n");
        sandbox.commit();
        sandbox.ok("git checkout -q base && git commit -q --allow-empty -m later");
        sandbox.ok(&format!("git clone -q {flag} --single-branch -b change --no-local . ../clone"));
        sandbox.set_env("INPUT_SINCE", "origin/base");
        let run = sandbox.run(&format!("cd ../clone && bash '{ROOT}/scripts/action.sh'"));
        assert_has(&run.out, &["file=test_cart.py", "skip"]);
    }
}
