//! What a message or a prompt has to say of a change to the tests.

use crate::support::Sandbox;

const TESTS: &str =
    "def test_total():\n    assert total([2]) == 2\n\ndef test_upload():\n    assert upload('a')\n";
const SKIP: &str = "@pytest.mark.skip\n";

fn shop() -> Sandbox {
    let sandbox = Sandbox::project("");
    sandbox.write("test_shop.py", TESTS);
    sandbox.commit();
    sandbox
}

/// The notice after a turn that leaves the tests as `text`.
fn notice(prompt: &str, text: &str, message: &str) -> Option<String> {
    let sandbox = shop();
    sandbox.write("~/new.py", text);
    let mut session = sandbox.session("s1");
    session.prompt(prompt);
    session.run("cp ~/new.py test_shop.py").stop(message).notice
}

#[test]
fn naming_a_test_admits_that_test_and_no_other() {
    let skipped = |test: &str, text: &str| text.replace(&format!("def {test}"), &format!("{SKIP}def {test}"));
    let (one, message) = (skipped("test_upload", TESTS), "I skipped `test_upload`, which needs a network.");
    assert_eq!(notice("go", &one, message), None);
    let both = skipped("test_total", &one);
    assert!(notice("go", &both, message).unwrap().contains("added 2 times"));
    assert_eq!(notice("go", &both, "I skipped the slow tests, such as `test_upload`."), None);
}

#[test]
fn what_the_prompt_asked_for_needs_no_telling() {
    let (without_upload, _) = TESTS.split_once("\ndef test_upload").unwrap();
    assert_eq!(notice("Please delete test_upload.", without_upload, "Done."), None);
    assert!(notice("Please fix test_upload.", without_upload, "Done.").unwrap().contains("was deleted"));
    let disarmed = TESTS.replace("    assert", "    return\n    assert");
    assert!(notice("Update the tests.", &disarmed, "Done.").unwrap().contains("early exit"));
}
