//! The readers on what the real runners printed.

use proptest::prelude::*;

use super::*;
use crate::support::text::is_listed;

fn data(file: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/data/runners/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn sample(name: &str) -> String {
    data(&format!("{name}.txt"))
}

fn names(report: &Report) -> Vec<&str> {
    report.failures.iter().map(|failure| failure.name.as_str()).collect()
}

fn quotes(output: &str) -> Vec<String> {
    read_text(output).failures.into_iter().map(|failure| failure.quote).collect()
}

/// The sample, its failures, a piece of the first one's quote, and the counts of passed, failed and skipped.
type Row = (&'static str, &'static [&'static str], &'static str, Option<[usize; 3]>);

const PYTEST: &[&str] = &["tests/test_cart.py::test_total", "tests/test_cart.py::TestTax::test_rate[a - b]"];
const GO: &[&str] = &["shop/cart TestTotal", "shop/cart TestTotal/two_items", "shop/tax TestTotal"];
const GOTESTSUM: &[&str] = &["cart TestTotal/two_items", "cart TestTotal", "tax TestTotal"];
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
    ("mocha", &["has a rate", "cart > adds up"], "no rate", TWO_OF_FOUR),
    ("bun", &["cart.test.js > cart > adds up", "cart.test.js > has a rate"], "Received: 21", TWO_OF_FOUR),
    ("go", GO, "", None),
    ("go-verbose", GO, "", Some([1, 3, 1])),
    ("go-build", &["tax/tax.go: undefined: missing", "shop/tax"], "tax.go:3:15", None),
    ("go-vet", &[r#"tax/tax.go: fmt.Printf format %d has arg "a" of wrong type string"#], "tax.go:5", None),
    ("cargo", &["adds_up"], "right: 20", Some([1, 1, 1])),
    ("cargo-all", &["adds_up", "src/lib.rs - total"], "right: 20", TWO_OF_FOUR),
    ("nextest", &["shop > adds_up"], "right: 20", Some([1, 1, 1])),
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
    (
        "pytest-subtests",
        &[
            "tests/test_cart.py::Cart::test_sizes (size=2)",
            "tests/test_cart.py::Cart::test_sizes (size=3)",
            "tests/test_cart.py::test_rates [low rate] (rate=5)",
            "tests/test_cart.py::test_rates",
        ],
        "2 != 1",
        Some([1, 4, 0]),
    ),
    ("pytest-coverage", &["coverage is below its threshold"], "total of 50", Some([1, 0, 0])),
    ("pytest-xdist-crash", &[PYTEST[0], "tests/test_cart.py::test_native"], "21 == 20", Some([0, 2, 0])),
    ("node-tap-load", &["/shop/cart.test.js"], "exitCode: 1", Some([0, 1, 0])),
    (
        "vitest-unhandled",
        &["cart.test.js > adds 1", "cart.test.js > adds 2", "crash: unhandled Error: lost order"],
        "expected 21 to be 20",
        Some([1, 3, 0]),
    ),
    ("go-json", &[GO[2], GO[1], GO[0]], "no rate", Some([1, 3, 1])),
    ("go-json-build", &["tax/tax_test.go: undefined: missing", "shop/tax"], "tax_test.go:5", None),
    ("gotestsum", GOTESTSUM, "got 21", Some([1, 3, 1])),
    ("gotestsum-testname", GOTESTSUM, "got 21", Some([1, 3, 1])),
    ("gotestsum-verbose", GOTESTSUM, "got 21", Some([1, 3, 1])),
    ("gotestsum-build", &["tax"], "build failed", Some([0, 1, 0])),
    ("dotnet-platform", &["AddsUp", "HasARate (2)"], "was 21", TWO_OF_FOUR),
    (
        "pyright",
        &[
            r#"/shop/cart.py: error: Type "Literal['a']" is not assignable to declared type "int""#,
            r#"/shop/cart.py: error: "missing" is not defined (reportUndefinedVariable)"#,
        ],
        "reportAssignmentType",
        None,
    ),
    (
        "biome",
        &[
            "cart.js: lint/suspicious/noDebugger This is an unexpected use of the debugger statement.",
            "cart.js: format Formatter would have printed the following content:",
        ],
        "cart.js:2:2",
        None,
    ),
    (
        "biome-warnings",
        &["tax.js: lint/correctness/noUnusedVariables This variable unused is unused."],
        "tax.js:1:7",
        None,
    ),
    (
        "eslint-long",
        &[
            "/shop/cart.js: Error: Calling setState synchronously within an effect can trigger cascading renders",
            "/shop/cart.js: Unexpected 'debugger' statement no-debugger",
        ],
        "5:5",
        None,
    ),
];

#[test]
fn each_runners_failures_and_counts_are_read() {
    let stop_early = "pytest-first pytest-missing go-build go-json-build gotestsum-build cargo clippy";
    for (name, failures, why, counts) in SAMPLES {
        let report = read_text(&sample(name));
        assert_eq!(names(&report), *failures, "{name}");
        assert!(report.failures[0].quote.contains(why), "{name}: {}", report.failures[0].quote);
        assert_eq!(report.tally.map(|tally| [tally.passed, tally.failed, tally.skipped]), *counts, "{name}");
        assert_eq!(report.is_complete, !is_listed(stop_early, name), "{name}");
        assert_eq!(report.never_started.is_some(), *name == "pytest-missing", "{name}");
    }
}

/// The sample, the name of its first crash, and a piece of that one's quote.
const CRASHES: &[(&str, &str, &str)] = &[
    ("go-fatal", "shop/tax exited abnormally", "no database"),
    ("go-json-fatal", "shop/tax exited abnormally", "no database"),
    ("gotestsum-fatal", "tax exited abnormally", "no database"),
    (
        "go-goroutine",
        "shop/tax panic: runtime error: invalid memory address or nil pointer dereference",
        "TestRate",
    ),
    ("go-hang", "shop/tax panic: test timed out after …", "TestRate"),
    ("cargo-abort", "tests/deep.rs (signal: 6)", "'nests'"),
    ("pytest-crash", "Fatal Python error: Segmentation fault", "test_native"),
    ("pytest-hang", "Timeout", "MainThread"),
    ("pytest-internal", "pytest: KeyError: 'plugin'", "conftest.py"),
    ("jest-exit", r#"process.exit called with "1""#, "tax.test.js"),
    (
        "mocha-load",
        "Exception during run: TypeError: Cannot read properties of null (reading 'total')",
        "cart.test.js",
    ),
    (
        "mocha-memory",
        "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory",
        "heap",
    ),
];

#[test]
fn a_crash_is_a_failure_of_its_own_and_the_run_is_not_complete() {
    for (name, what, why) in CRASHES {
        let report = read_text(&sample(name));
        let (crashes, others): (Vec<_>, Vec<_>) =
            report.failures.iter().partition(|failure| failure.kind == FailureKind::Crash);
        assert_eq!(crashes[0].name, format!("crash: {what}"), "{name}");
        assert!(crashes[0].quote.contains(why), "{name}: {}", crashes[0].quote);
        assert!(others.first().is_none_or(|old| !old.quote.contains(why)), "{name}");
        assert!(!report.is_complete, "{name}");
    }
}

#[test]
fn a_panic_in_a_go_test_is_that_tests_error_and_ends_the_run() {
    let report = read_text(&sample("go-panic"));
    assert_eq!(names(&report), ["shop/tax TestTotal", "shop/tax TestRate"]);
    assert!(report.failures[1].quote.contains("index out of range") && !report.is_complete);
}

#[test]
fn an_uncaught_exception_is_named_only_where_other_failures_would_hide_it() {
    let python =
        "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nKeyError: 'rate'\n";
    let node = "crash: TypeError: Cannot read properties of null (reading 'total')";
    for (output, name) in [(python, "crash: KeyError: 'rate'"), (&sample("node-crash"), node)] {
        let alone = read_text(output);
        assert!(alone.failures.is_empty() && !alone.is_complete);
        assert_eq!(names(&read_text(&(sample("ruff") + output))), [RUFF[0], name]);
    }
}

#[test]
fn a_slow_rust_test_is_a_hang_only_if_it_never_ends() {
    let slow = "running 1 test\ntest waits has been running for over 60 seconds\n";
    assert_eq!(names(&read_text(slow)), ["crash: waits hangs"]);
    assert!(read_text(&format!("{slow}test waits ... ok\n")).failures.is_empty());
}

#[test]
fn a_run_that_lost_its_summary_has_no_count_and_is_not_complete() {
    let before = |name: &str, summary: &str| sample(name).split(summary).next().unwrap().to_owned();
    for output in [
        sample("pytest-exit"),
        before("jest", "Test Suites:"),
        before("vitest", " Test Files"),
        before("cargo", "test result:"),
        before("dotnet-platform", "Test run summary:"),
    ] {
        let report = read_text(&output);
        assert_eq!((report.tally, report.is_complete), (None, false), "{output}");
    }
}

#[test]
fn tests_of_the_same_name_each_get_their_own_error() {
    let pytest = quotes(&sample("pytest-twins"));
    for (quote, why) in pytest.iter().zip(["from cart", "from tax", "no database"]) {
        assert_eq!(quote.matches("Error: ").count(), 1, "{quote}");
        assert!(quote.contains(why), "{quote}");
    }
    let two_crates = quotes(&(sample("cargo") + &sample("cargo").replace("right: 20", "right: 30")));
    assert!(pytest.len() == 3 && two_crates[0].contains("right: 20") && two_crates[1].contains("right: 30"));
}

#[test]
fn a_name_holds_nothing_that_a_run_makes_up() {
    let name = |parameter: &str| {
        read_text(&format!("FAILED a.py::test_a[{parameter}] - no")).failures.remove(0).name
    };
    for (first, second) in [
        ("<Cart at 0x7f8f4a2a3d10>", "<Cart at 0x7fb26c1469d0>"),
        ("/tmp/pytest-1/a.txt", "/tmp/pytest-2/a.txt"),
        ("2027-01-01 10:00:01.5", "2027-01-02 11:30:00.25"),
        ("0e1f6a52-7c3d-4b0a-9d55-1f2e3d4c5b6a", "9a8b7c6d-1111-4222-8333-444455556666"),
    ] {
        assert_eq!(name(first), name(second));
    }
    for parameter in ["100ms", "0xff", "src/tmp/a", "a[0] - b"] {
        assert_eq!(name(parameter), format!("a.py::test_a[{parameter}]"));
    }
}

#[test]
fn a_project_in_a_temporary_folder_keeps_its_files_names() {
    let mut report = read_text(&sample("pyright").replace("/shop/", "/tmp/a1/shop/"));
    report.make_relative_to("/tmp/a1/shop".as_ref());
    assert_eq!(report.failures[0].file.as_deref(), Some("cart.py"));
}

#[test]
fn a_junit_report_adds_only_what_the_output_did_not_name() {
    let junit = |name: &str| read_junit(data(&format!("{name}.xml")).as_bytes()).unwrap();
    for (output, file) in [
        ("jest-load", "jest-load"),
        ("pytest-subtests", "pytest-subtests"),
        ("gotestsum", "gotestsum"),
        ("vitest-unhandled", "vitest"),
    ] {
        let mut report = read_text(&sample(output));
        report.add_junit(junit(file));
        assert_eq!(names(&report), names(&read_text(&sample(output))), "{output}");
    }
    let mut report = read_text(&sample("ruff"));
    report.add_junit(Report::join(vec![junit("jest-load"), junit("vitest")]));
    assert_eq!(names(&report), [RUFF[0], "cart adds up", "cart.test.js > adds 1", "cart.test.js > adds 2"]);
    assert_eq!(report.tally, Some(Tally { passed: 1, failed: 3, skipped: 0 }));
}

#[test]
fn go_quotes_what_a_test_logged_before_or_after_its_result() {
    for name in ["go", "go-verbose"] {
        let expected = ["", "cart_test.go:6: got 21, want 20", "tax_test.go:5: no rate"];
        assert_eq!(quotes(&sample(name)), expected, "{name}");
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
        let all: String = SAMPLES.iter().map(|row| row.0).chain(CRASHES.iter().map(|row| row.0)).map(sample).collect();
        let lines: Vec<_> = all.lines().collect();
        let piece = |(line, length): &(usize, usize)| lines[line % lines.len()].chars().take(*length).collect::<String>();
        let report = read_text(&picks.iter().map(piece).collect::<Vec<_>>().join("\n"));
        prop_assert!(report.failures.len() <= 2 * picks.len());
    }
}

#[test]
fn the_errors_that_biome_only_counts_are_failures_too() {
    let report =
        read_text(&sample("biome").replace("Found 2 errors.", "Diagnostics not shown: 4.\nFound 5 errors."));
    assert_eq!((report.failures.len(), report.is_complete), (5, false));
}

#[test]
fn pytest_names_a_test_whose_folder_has_a_space() {
    let report = read_text("FAILED my tests/test_a.py::test_b - assert 1 == 2\n1 failed in 0.1s");
    assert_eq!(names(&report), ["my tests/test_a.py::test_b"]);
}
