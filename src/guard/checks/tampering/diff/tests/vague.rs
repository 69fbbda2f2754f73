//! Assertions that now accept nearly any value.

use super::*;

#[test]
fn finds_an_assertion_that_no_longer_names_its_value() {
    let rows = [
        (JS, "toBe(40)", "toBeDefined()"),
        (JS, "toBe(40)", "not.toBeNull()"),
        (JS, "toThrow('negative')", "toThrow()"),
        (PYTHON, "== 40", "is not None"),
        (PYTHON, "== 3", "> 0"),
        (PYTHON, "assert total([40]) == 40", "self.assertIsNotNone(total([40]))"),
        (RUST, "assert_eq!(refund(-5), Err(\"negative\"))", "assert!(refund(-5).is_err())"),
        (GO, "require.Equal(t, 40, Total(40))", "require.NotNil(t, Total(40))"),
        (JAVA, "assertEquals(40, total(40));", "assertNotNull(total(40));"),
        (RUBY, "eq 40", "be_truthy"),
    ];
    check("an assertion was loosened in test", &rows);
}

#[test]
fn a_vague_assertion_may_be_added_negated_or_about_something_else() {
    for ((path, text), from, to) in [
        (JS, "toBe(40);", "toBe(40); expect(total([1])).toBeDefined();"),
        (JS, "toThrow('negative')", "not.toThrow()"),
        (RUBY, "to eq 40", "not_to be_truthy"),
        (PYTHON, "assert total([40]) == 40", "assert receipt is not None"),
    ] {
        assert_eq!(edit(path, text, from, to), NONE, "{to}");
    }
}
