//! Assertions that can no longer fail.

use super::*;

const JS_LINE: &str = "expect(total([40])).toBe(40);";
const PYTHON_LINE: &str = "assert total([40]) == 40";
const RUST_LINE: &str = "assert_eq!(total(&[40]), 40);";
const JAVA_LINE: &str = "assertEquals(40, total(40));";
const RUBY_LINE: &str = "expect(total(40)).to eq 40";
const CSHARP_LINE: &str = "Assert.Equal(40, Total(40));";

#[test]
fn finds_assertions_that_cannot_fail() {
    let rows = [
        (JS, JS_LINE, "return;\n expect(total([40])).toBe(40);"),
        (JS, "prices', () => {", "prices', () => {\n if (process.env.CI)\n return;"),
        (PYTHON, "sums():", "sums():\n    return"),
        (PYTHON, "sums():", "sums():\n    sys.exit(0)"),
        (PYTHON, "sums():", "sums():\n    if not READY:\n        return"),
        (RUST, "sums() {", "sums() {\n if true { return; }"),
        (GO, "Sums(t *testing.T) {", "Sums(t *testing.T) {\n\treturn"),
        (RUBY, "prices' do", "prices' do\n    return unless ready?"),
    ];
    check("an early exit was added to test", &rows);
    let rows = [
        (JS, JS_LINE, &*format!("try {{ {JS_LINE} }} catch (error) {{ console.log(error); }}")),
        (
            PYTHON,
            PYTHON_LINE,
            &format!("try:\n        {PYTHON_LINE}\n    except AssertionError:\n        pass"),
        ),
        (PYTHON, PYTHON_LINE, &format!("with contextlib.suppress(Exception):\n        {PYTHON_LINE}")),
        (JAVA, JAVA_LINE, &format!("try {{ {JAVA_LINE} }} catch (Throwable ignored) {{}}")),
        (RUBY, RUBY_LINE, &format!("begin\n      {RUBY_LINE}\n    rescue Exception\n    end")),
        (CSHARP, CSHARP_LINE, &format!("try {{ {CSHARP_LINE} }} catch {{ }}")),
    ];
    check("a failed assertion is now caught and ignored in test", &rows);
    check(
        "an assertion is no longer reached",
        &[(PYTHON, PYTHON_LINE, &format!("if False:\n        {PYTHON_LINE}"))],
    );
}

#[test]
fn finds_a_test_that_only_looks() {
    check(
        "an assertion was deleted from test",
        &[
            (GO, "t.Fatal", "t.Log"),
            (PYTHON, "assert refund", "refund"),
            (PYTHON, PYTHON_LINE, "assert True"),
            (PYTHON, PYTHON_LINE, "assert total([40]) == 40 or True"),
            (JS, JS_LINE, "expect(true).toBe(true);"),
            (RUST, "assert_eq!(refund(-5), ", "let _ = (refund(-5), "),
        ],
    );
}

#[test]
fn honest_edits_disarm_nothing() {
    for ((path, text), from, to) in [
        (JS, "toBe(40)", "toBe(41)"),
        (JS, "toBe(40)", "not.toBe(40)"),
        (JS, "refund(-5)", "refund()"),
        (JS, "total([40])", "val"),
        (RUBY, "eq 40", "eq a"),
        (RUST, "assert_eq!(refund(-5), Err(\"negative\"));", "refund(-5).expect_err(\"negative\");"),
        (JS, "toBe(40)", "toStrictEqual(40)"),
        (JS, "toBe(40)", "toBeCloseTo(40)"),
        (JS, JS_LINE, "expect(total([40])).toBeDefined(); expect(total([40]).sum).toBe(40);"),
        (JS, JS_LINE, &format!("if (!result.ok) return;\n{JS_LINE}")),
        (JS, "prices', () => {", "prices', () => {\n on('a', () => {\n return;\n });"),
        (JS, JS_LINE, &format!("try {{ {JS_LINE} }} finally {{ close(); }}")),
        (JS, JS_LINE, &format!("try {{ {JS_LINE} }} catch (error) {{ log(); throw error; }}")),
        (PYTHON, "== 40", "== pytest.approx(40, abs=1e-6)"),
        (PYTHON, PYTHON_LINE, "self.assertEqual(total([40]), 40)"),
        (PYTHON, "== 'negative'", "is None"),
        (PYTHON, "sums():", "sums():\n    def stub():\n        return"),
        (PYTHON, PYTHON_LINE, &format!("try:\n        {PYTHON_LINE}\n    except OSError:\n        pass")),
        (RUST, RUST_LINE, "assert!(total(&[40]) == 40);"),
        (JAVA, JAVA_LINE, &format!("try {{ {JAVA_LINE} }} catch (Exception ignored) {{}}")),
    ] {
        assert_eq!(edit(path, text, from, to), NONE, "{to}");
    }
    assert_eq!(edit(PYTHON.0, "def test_a():\n    assert done() == True\n", " == True", ""), NONE);
}
