//! The readers on what the real runners printed.

use proptest::prelude::*;

use super::*;

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/data/runners/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn names(report: &Report) -> Vec<&str> {
    report.failures.iter().map(|failure| failure.name.as_str()).collect()
}

/// The sample, its failures, a piece of the first one's quote, and the counts of passed, failed and skipped.
type Row = (&'static str, &'static [&'static str], &'static str, Option<[usize; 3]>);

const PYTEST: &[&str] = &["tests/test_cart.py::test_total", "tests/test_cart.py::TestTax::test_rate[a - b]"];
const GO: &[&str] = &["shop/cart TestTotal", "shop/cart TestTotal/two_items", "shop/tax TestTotal"];
const TWO_OF_FOUR: Option<[usize; 3]> = Some([1, 2, 1]);
const TSC: &str = "cart.ts: error TS2322: Type 'number' is not assignable to type 'string'.";
const MYPY: &str =
    r#"cart.py: error: Incompatible return value type (got "int", expected "str") [return-value]"#;
const RUFF: &[&str] = &["cart.py: F401 [*] `os` imported but unused"];

const SAMPLES: &[Row] = &[
    ("pytest", PYTEST, "assert 21 == 20", TWO_OF_FOUR),
    ("pytest-first", &[PYTEST[0]], "assert 21 == 20", Some([0, 1, 0])),
    ("pytest-xdist", &[PYTEST[1], PYTEST[0]], "KeyError", TWO_OF_FOUR),
    ("pytest-missing", &["tests/test_cart.py"], "left_pad", Some([0, 1, 0])),
    (
        "unittest",
        &["test_rate (test_cart.Cart.test_rate)", "test_total (test_cart.Cart.test_total)"],
        "KeyError: 'rate'",
        TWO_OF_FOUR,
    ),
    (
        "node-tap",
        &["/shop/cart.test.js > cart > adds up", "/shop/cart.test.js > has a rate"],
        "21 == 20",
        TWO_OF_FOUR,
    ),
    ("node-spec", &["cart.test.js > adds up", "cart.test.js > has a rate"], "21 == 20", TWO_OF_FOUR),
    (
        "jest",
        &["./cart.test.js › cart › adds up", "./cart.test.js › has a rate"],
        "Received: 21",
        TWO_OF_FOUR,
    ),
    (
        "vitest",
        &["cart.test.js > cart > adds up", "cart.test.js > has a rate"],
        "expected 21 to be 20",
        TWO_OF_FOUR,
    ),
    ("mocha", &["has a rate", "cart adds up"], "no rate", TWO_OF_FOUR),
    ("bun", &["cart.test.js > cart > adds up", "cart.test.js > has a rate"], "Received: 21", TWO_OF_FOUR),
    ("go", GO, "", None),
    ("go-verbose", GO, "", Some([1, 3, 1])),
    ("go-build", &["tax/tax.go: undefined: missing", "shop/tax"], "tax.go:3:15", None),
    ("go-vet", &[r#"tax/tax.go: fmt.Printf format %d has arg "a" of wrong type string"#], "tax.go:5", None),
    ("cargo", &["adds_up"], "right: 20", Some([1, 1, 1])),
    ("cargo-all", &["adds_up", "src/lib.rs - total"], "right: 20", TWO_OF_FOUR),
    ("nextest", &["shop adds_up"], "right: 20", Some([1, 1, 1])),
    (
        "clippy",
        &["src/lib.rs: error: writing `&Vec` instead of `&[_]` involves a new object where a slice will do"],
        "lib.rs:4",
        None,
    ),
    ("rspec", &["cart adds up", "cart has a rate"], "got: 21", TWO_OF_FOUR),
    ("maven", &["addsUp(shop.CartTest)", "hasARate(shop.CartTest)"], "but was:<21>", TWO_OF_FOUR),
    ("gradle", &["shop.CartTest > addsUp", "shop.CartTest > hasARate"], "CartTest.java:4", TWO_OF_FOUR),
    ("dotnet", &["Shop.CartTests.AddsUp", "Shop.CartTests.HasARate(rate: 2)"], "Actual:   21", TWO_OF_FOUR),
    ("tsc", &[TSC, TSC], "cart.ts(1,14)", None),
    ("eslint", &["/shop/cart.js: 'unused' is assigned a value but never used no-unused-vars"], "1:5", None),
    ("ruff", RUFF, "import os", None),
    ("ruff-concise", RUFF, "cart.py:1:8", None),
    ("mypy", &[MYPY, MYPY], "cart.py:4", None),
];

#[test]
fn each_runners_failures_and_counts_are_read() {
    for (name, failures, why, counts) in SAMPLES {
        let report = read_text(&sample(name));
        assert_eq!(names(&report), *failures, "{name}");
        assert!(report.failures[0].quote.contains(why), "{name}: {}", report.failures[0].quote);
        assert_eq!(report.tally.map(|it| [it.passed, it.failed, it.skipped]), *counts, "{name}");
        let stops_early = ["pytest-first", "pytest-missing", "go-build", "cargo", "clippy"].contains(name);
        assert_eq!(report.is_complete, !stops_early, "{name}");
        assert_eq!(report.never_started.is_some(), *name == "pytest-missing", "{name}");
    }
}

#[test]
fn go_quotes_what_a_test_logged_before_or_after_its_result() {
    for name in ["go", "go-verbose"] {
        let quotes: Vec<_> = read_text(&sample(name)).failures.into_iter().map(|it| it.quote).collect();
        assert_eq!(quotes, ["", "cart_test.go:6: got 21, want 20", "tax_test.go:5: no rate"], "{name}");
    }
}

#[test]
fn line_ends_and_a_workspace_runners_prefix_change_nothing() {
    for (name, failures, ..) in SAMPLES {
        for prefix in ["", "@shop/web:test:unit: ", "packages/web test: ", "web-1  | "] {
            let output: Vec<_> = sample(name).lines().map(|line| format!("{prefix}{line}\r\n")).collect();
            assert_eq!(names(&read_text(&output.concat())), *failures, "{name} after {prefix:?}");
        }
    }
}

#[test]
fn several_runners_in_one_output_add_up() {
    let report = read_text(&["ruff", "jest", "pytest", "unittest"].map(sample).concat());
    assert_eq!((report.failures.len(), report.tally), (7, Some(Tally { passed: 3, failed: 6, skipped: 3 })));
}

#[test]
fn what_is_missing_is_told_from_what_is_broken() {
    for line in [
        "/usr/bin/python3: No module named pytest",
        "sh: 1: jest: not found",
        "make: pytest: No such file or directory",
        "Error: Cannot find module 'express'",
        "pytest: error: unrecognized arguments: --cov",
        "no tests ran in 0.01s",
    ] {
        assert_eq!(read_text(line).never_started.as_deref(), Some(line));
    }
    for output in [
        "Error: Cannot find module './cart'",
        "FAIL: user: not found",
        "cat: a.txt: No such file or directory",
        "E   No module named 'x'\n1 failed, 9 passed in 0.1s",
    ] {
        assert_eq!(read_text(output).never_started, None, "{output}");
    }
}

#[test]
fn a_linters_last_line_tells_whether_errors_are_left() {
    for (line, are_left) in [
        ("Found 1 error.", true),
        ("Found 3 errors in 2 files (checked 9 source files)", true),
        ("✖ 2 problems (1 error, 1 warning)", true),
        ("Found 2 errors (1 fixed, 1 remaining).", true),
        ("Found 2 errors (2 fixed, 0 remaining).", false),
        ("✖ 1 problem (0 errors, 1 warning)", false),
        ("Found 0 errors. Watching for file changes.", false),
    ] {
        assert_eq!(read_text(line).says_it_failed, are_left, "{line}");
    }
}

#[test]
fn a_diagnostic_keeps_its_name_when_only_its_details_shift() {
    let name = |line: &str| read_text(line).failures.remove(0).name;
    assert_eq!(
        name("a.py:1:89: E501 Line too long (109 > 88)"),
        name("a.py:2:89: E501 Line too long (113 > 88)")
    );
    let missing =
        |property, of| name(&format!("a.ts(1,2): error TS2339: Property '{property}' is not on '{of}'."));
    assert_eq!(missing("x", "{ a: number; }"), missing("x", "{ a: number; b: string; }"));
    assert_ne!(missing("x", "{ a: number; }"), missing("y", "{ a: number; }"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_mixture_of_lines_and_pieces_of_lines_makes_a_reader_panic(picks in prop::collection::vec((any::<usize>(), 0..90usize), 0..60)) {
        let all: String = SAMPLES.iter().map(|row| sample(row.0)).collect();
        let lines: Vec<_> = all.lines().collect();
        let piece = |(line, length): &(usize, usize)| lines[line % lines.len()].chars().take(*length).collect::<String>();
        let report = read_text(&picks.iter().map(piece).collect::<Vec<_>>().join("\n"));
        prop_assert!(report.failures.len() <= picks.len());
    }
}
