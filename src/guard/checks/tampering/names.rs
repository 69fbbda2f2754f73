//! What the name that a runner gives a failure says about it.

use crate::parse::path::FileKind;
use crate::support::text::file_name;

/// A test's own name as its source has it, without its file, its suites and its parameters.
pub fn title(name: &str) -> &str {
    if let Some(title) = [" > ", " › "].iter().find_map(|mark| Some(name.rsplit_once(mark)?.1)) {
        return title;
    }
    let bare = name.split(['[', '(']).next().unwrap_or(name).trim();
    let last = bare.rsplit([' ', ':']).next().unwrap_or(bare);
    // Go names a subtest after its parent, and Java a method after its class.
    last.split('/').next().and_then(|it| it.rsplit('.').next()).unwrap_or(last)
}

/// Whether it names a test file that could not be loaded, so that none of its tests ran.
pub fn is_unloaded_file(name: &str) -> bool {
    let is_said = name.ends_with("Test suite failed to run") || name.contains("._FailedTest");
    // Vitest repeats the file in brackets. pytest and node:test give its path alone.
    let last_word = name.trim_end_matches(" ]").rsplit(' ').next().unwrap_or(name);
    is_said || (!name.contains("::") && FileKind::of(last_word) == FileKind::Test)
}

/// The name of the test file that it starts with, if it does.
pub fn file(name: &str) -> Option<&str> {
    let path = name.split([':', ' ']).next()?;
    (FileKind::of(path) == FileKind::Test).then(|| file_name(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_has_a_title_and_a_file_that_did_not_load_has_none() {
        for (name, expected) in [
            ("tests/test_cart.py::Cart::test_total[a.py]", "test_total"),
            ("test_total (test_cart.Cart.test_total)", "test_total"),
            ("cart.test.js > cart > reads a.js", "reads a.js"),
            ("shop/cart TestTotal/two_items", "TestTotal"),
        ] {
            assert_eq!((title(name), is_unloaded_file(name)), (expected, false));
        }
        for name in [
            "tests/test_cart.py",
            "./cart.test.js › Test suite failed to run",
            "cart.test.js [ cart.test.js ]",
            "cart.test.js > /shop/cart.test.js",
            "test_cart (unittest.loader._FailedTest.test_cart)",
        ] {
            assert!(is_unloaded_file(name), "{name}");
        }
    }
}
