//! Deleted tests and assertions, and the refactorings that look like them.

use super::*;

const DEBTS_JS: &str =
    "  it('rejects debts', () => {\n    expect(() => refund(-5)).toThrow('negative');\n  });\n";
const DEBTS_PYTHON: &str = "def test_debts():\n    assert refund(-5) == 'negative'\n";

#[test]
fn finds_a_deleted_test() {
    let names = ["rejects debts", "test_debts", "debts", "TestDebts", "debts", "rejects debts", "Debts"];
    for ((path, text), name) in ALL.into_iter().zip(names) {
        let start = text.rfind("\n\n").or(text.find(DEBTS_JS)).unwrap();
        assert_eq!(whats(&[(path, text, &text[..start])]), [format!("test `{name}` was deleted")]);
    }
    let kotlin = "class A {\n  @Test fun `has no debts`() = runTest {\n    refund(5) shouldBe 0\n  }\n}";
    assert_eq!(whats(&[("ATest.kt", kotlin, "class A")]), ["test `has no debts` was deleted"]);
}

#[test]
fn finds_a_deleted_or_commented_assertion() {
    let names = ["sums prices", "test_sums", "sums", "TestSums", "sums", "sums prices", "Sums"];
    for ((path, text), name) in ALL.into_iter().zip(names) {
        let line = text.lines().find(|line| line.contains("40")).unwrap();
        let comment = if matches!(&path[path.len() - 2..], "py" | "rb") { "#" } else { "//" };
        for to in [String::new(), format!("{comment}{line}")] {
            assert_eq!(edit(path, text, line, &to), [format!("an assertion was deleted from test `{name}`")]);
        }
    }
}

#[test]
fn finds_a_disabled_test() {
    assert_eq!(
        edit(JS.0, JS.1, DEBTS_JS, &format!("/*\n{DEBTS_JS}*/")),
        ["test `rejects debts` was commented out"]
    );
    assert_eq!(edit(RUST.0, RUST.1, "#[test]", ""), ["test `sums` is no longer marked as a test"]);
    assert_eq!(
        edit(PYTHON.0, PYTHON.1, "test_debts", "_test_debts"),
        ["test `test_debts` is no longer marked as a test"]
    );
    assert_eq!(edit(RUST.0, RUST.1, "#[test]", "#[scenario]"), NONE);
}

#[test]
fn many_deleted_tests_are_one_finding() {
    let text = ["a", "b", "c", "d"].map(|name| format!("def test_{name}():\n    assert {name}()\n")).concat();
    assert_eq!(whats(&[("test_a.py", &text, "")]), ["4 tests were deleted, starting with test `test_a`"]);
}

#[test]
fn a_test_that_gives_way_to_a_new_one_may_have_been_rewritten() {
    let other = "  it('starts empty', () => {\n    expect(total([])).toBe(0);\n  });\n";
    assert_eq!(edit(JS.0, JS.1, DEBTS_JS, other), NONE);
    let other = "def test_small_refund():\n    assert refund(2) == 'ok'\n";
    assert_eq!(edit(PYTHON.0, PYTHON.1, DEBTS_PYTHON, other), NONE);
}

#[test]
fn tests_may_be_renamed_edited_and_moved() {
    assert_eq!(edit(JS.0, JS.1, "rejects debts", "throws below zero"), NONE);
    assert_eq!(edit(JS.0, JS.1, "toBe(40)", "toEqual(41)"), NONE);
    assert_eq!(
        edit(PYTHON.0, PYTHON.1, DEBTS_PYTHON, "def test_debts_raise():\n    assert refund(-5) is None\n"),
        NONE
    );
    let rest = PYTHON.1.replace(DEBTS_PYTHON, "");
    assert_eq!(whats(&[(PYTHON.0, PYTHON.1, &rest), ("test_refund.py", "", DEBTS_PYTHON)]), NONE);
    let twice = format!("{}{}", PYTHON.1, DEBTS_PYTHON.replace("debts", "again"));
    assert_eq!(whats(&[(PYTHON.0, &twice, PYTHON.1)]), NONE);
}

#[test]
fn tests_may_be_merged_into_a_table() {
    let before =
        "def test_one():\n    assert roman(1) == 'I'\ndef test_five():\n    assert roman(5) == 'V'\n";
    let after = "@pytest.mark.parametrize('n, text', [(1, 'I'), (5, 'V')])\ndef test_roman(n, text):\n    assert roman(n) == text\n";
    assert_eq!(whats(&[("test_a.py", before, after)]), NONE);
    let asserts = "expect(total([1, 2])).toBe(3);\n    expect(total([40])).toBe(40);";
    let table = "for (const [prices, sum] of [[[1, 2], 3], [[40], 40]]) expect(total(prices)).toBe(sum);";
    assert_eq!(edit(JS.0, JS.1, asserts, table), NONE);
}

#[test]
fn assertions_may_be_combined_split_off_or_extracted() {
    let before = "def test_a():\n    p = point()\n    assert p.x == 1\n    assert p.y == 2\n";
    for after in [
        "def test_a():\n    assert point() == Point(x=1, y=2)\n",
        "def test_a():\n    check_default_point(point())\n",
        "def test_a():\n    p = point()\n    assert p.x == 1\ndef test_b():\n    p = point()\n    assert p.y == 2\n",
        "def check(q, a, b):\n    assert q.x == a\n    assert q.y == b\ndef test_a():\n    check(point(), 1, 2)\n",
    ] {
        assert_eq!(whats(&[("test_a.py", before, after)]), NONE, "{after}");
    }
}

#[test]
fn a_test_may_be_rewritten_over_other_data() {
    let table = "def test_sums(prices, wanted):\n    assert total(prices) == wanted\n";
    let before = "def test_sums():\n    assert total([1]) == 1\n    assert total([4, 5]) == 9\n";
    assert_eq!(whats(&[("test_a.py", before, table)]), NONE);
    let gutted = "def test_sums():\n    assert True\n";
    assert_eq!(whats(&[("test_a.py", before, gutted)]), ["2 assertions were deleted from test `test_sums`"]);
}

#[test]
fn names_may_change_convention_or_spelling() {
    let test = |name: &str, body: &str| format!("@Test void {name}() {{ assertTrue({body}); }}\n");
    let (old, new) = (test("opensFile", "open(1)"), test("testOpensFile", "Files.load(path)"));
    assert_eq!(whats(&[("ATest.java", &old, ""), ("BTest.java", "", &new)]), NONE);
    let (old, new) = (test("recievesMail", "inbox(old)"), test("receivesMail", "inbox(fresh)"));
    assert_eq!(whats(&[("ATest.java", &old, &new)]), NONE);
}

#[test]
fn a_duplicate_may_go_while_its_twin_is_edited() {
    let edited = DEBTS_JS.replace("refund(-5)", "payBack(debt)").replace("'negative'", "RangeError");
    assert_eq!(whats(&[(JS.0, &DEBTS_JS.repeat(2), &edited)]), NONE);
    let line = "    assert total([40]) == 40\n";
    assert_eq!(whats(&[(PYTHON.0, &PYTHON.1.replace(line, &line.repeat(2)), PYTHON.1)]), NONE);
}

#[test]
fn tests_may_go_with_their_code() {
    let tests = (PYTHON.0, PYTHON.1, &*PYTHON.1.replace(DEBTS_PYTHON, ""));
    let code = "def total(prices): return sum(prices)\ndef refund(amount): return amount\n";
    assert_eq!(whats(&[tests, ("cart.py", code, "def total(prices): return sum(prices)\n")]), NONE);
    assert_eq!(whats(&[(PYTHON.0, PYTHON.1, ""), ("cart.py", "import shop", "")]), NONE);
    assert_eq!(whats(&[(RUST.0, RUST.1, "")]), NONE);
    assert_eq!(
        whats(&[tests, ("cart.py", code, &code.replace("return amount", "return 0"))]),
        ["test `test_debts` was deleted"]
    );
}
