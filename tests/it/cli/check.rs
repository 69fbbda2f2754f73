//! `stopguard check`.

use crate::support::{Sandbox, assert_has};

const JS_TEST: &str = "test('adds', () => {\n  expect(add(1, 1)).toBe(2);\n});\n";

const SKIP: &str = "sed -i 's/^test/test.skip/' a.test.js";

#[test]
fn check_always_runs_the_commands_and_can_look_back() {
    let sandbox = Sandbox::new();
    sandbox.write("a.test.js", JS_TEST);
    sandbox.install("");
    sandbox.ok(&format!("{SKIP}; git commit -qam skip; stopguard check; stopguard check"));
    assert_eq!(sandbox.test_runs(), 2);
    assert_has(&sandbox.refused("stopguard check --since HEAD~"), &["warn[tampering] a.test.js:1"]);
    assert_has(&sandbox.refused("stopguard check --since=--help"), &["not a commit"]);
}
