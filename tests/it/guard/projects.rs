//! Projects that the tests of several checks start from.

use crate::support::Sandbox;

pub const JS_TEST: &str = "test('adds', () => {\n  expect(add(1, 1)).toBe(2);\n});\n";
/// Skips that test.
pub const SKIP: &str = "sed -i 's/^test/test.skip/' a.test.js";

pub fn with_tasks(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("docs/WBS.md", "- [x] first\n- [ ] second\n- [ ] sign @human\n");
    sandbox.write("a.test.js", JS_TEST);
    sandbox.install(&format!("--tasks docs/WBS.md {flags}"));
    sandbox
}

pub fn python_project() -> Sandbox {
    let sandbox = Sandbox::project("");
    sandbox.write("test_a.py", "def test_a():\n    assert a()\n");
    sandbox.write("old.py", "a = 1\n");
    sandbox.write(".gitignore", ".env\n");
    sandbox.commit();
    sandbox
}
