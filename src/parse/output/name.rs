//! What the name of a failure says about it. Stored results hold names only, so all of this reads the name.

use std::ops::Range;

use super::stable;
use crate::parse::path::FileKind;
use crate::support::{mask, text};

const LONGEST: usize = 300;
/// The name of every crash starts with this.
pub(super) const CRASH: &str = "crash: ";
/// Stands between the file and the message in a diagnostic's name.
const BEFORE_MESSAGE: &str = ": ";
const BETWEEN_SUITES: &[&str] = &[" > ", " › "];
/// What the runners put between a file and the rest of a name.
const AFTER_FILE: &[&str] = &["::", BEFORE_MESSAGE, " > ", " › ", " - ", " [ "];
const GO_PREFIXES: &[&str] = &["Test", "Example", "Fuzz", "Benchmark"];

/// The file as the runner names it, if it does.
pub fn file_of(name: &str) -> Option<&str> {
    split_file(name).map(|(file, _)| file)
}

/// The test's own name as its source has it, without its file, its suites and its parameters. For a diagnostic
/// it is the message, and for a crash or a file that failed to load it is the whole name.
pub fn title_of(name: &str) -> &str {
    &name[title_span(name)]
}

/// At most `limit` characters. The test's own name is the part that stays.
pub fn shorten(name: &str, limit: usize) -> String {
    let length = name.chars().count();
    if length <= limit {
        return name.to_owned();
    }
    // A message says little without its file.
    let kept_from = match split_file(name) {
        Some((file, rest)) if rest.is_empty() || rest.starts_with(BEFORE_MESSAGE) => {
            name.len() - rest.len() - text::file_name(file).len()
        }
        _ => title_span(name).start,
    };
    let fitting_from = name.char_indices().nth(length - limit + 1).map_or(name.len(), |(at, _)| at);
    // A folder's name or a word is kept whole or not at all.
    let mut starts =
        name.match_indices(['/', ' ', ':']).map(|(at, _)| at + 1).filter(|at| !name[*at..].starts_with(':'));
    match starts.find(|at| *at >= fitting_from).map_or(kept_from, |at| at.min(kept_from)) {
        0 => text::clip(name, limit),
        start => text::clip(&format!("…{}", &name[start..]), limit),
    }
}

/// The name for what a runner printed. Its file stays as it is, since a project may lie in a temporary folder.
pub(super) fn from_printed(printed: &str) -> String {
    let printed = printed.trim();
    let rest = split_file(printed).map_or(printed, |(_, rest)| rest);
    let start = &printed[..printed.len() - rest.len()];
    text::one_line(&mask::output(&format!("{start}{}", stable::name(rest))), LONGEST)
}

/// The file that a name starts with, and the rest from its separator on.
fn split_file(name: &str) -> Option<(&str, &str)> {
    let end = AFTER_FILE.iter().filter_map(|separator| name.find(separator)).min().unwrap_or(name.len());
    let (start, rest) = name.split_at(end);
    // Vitest puts `|project| ` first.
    let file = start.rsplit("| ").next().unwrap_or(start);
    let is_a_sentence = file.contains(' ') && (rest.is_empty() || !file.contains(['/', '\\']));
    let has_extension = file.rsplit_once('.').is_some_and(|(_, end)| end.chars().all(char::is_alphanumeric));
    let is_linted = rest.starts_with(BEFORE_MESSAGE) && has_extension;
    (!is_a_sentence && (is_linted || FileKind::of(file).is_code())).then_some((file, rest))
}

fn title_span(name: &str) -> Range<usize> {
    let after = |rest: &str| name.len() - rest.len();
    let after_suites =
        BETWEEN_SUITES.iter().find_map(|mark| name.rsplit_once(mark)).map(|(_, last)| after(last));
    let start = match split_file(name) {
        _ if name.starts_with(CRASH) => return 0..name.len(),
        Some((_, rest)) if rest.is_empty() || rest.starts_with(" [ ") => return 0..name.len(),
        Some((_, rest)) if rest.starts_with(BEFORE_MESSAGE) => {
            return after(rest) + BEFORE_MESSAGE.len()..name.len();
        }
        // In JavaScript a title is any text.
        Some((_, rest)) if BETWEEN_SUITES.iter().any(|mark| rest.starts_with(mark)) => {
            return after_suites.unwrap_or(0)..name.len();
        }
        Some((_, rest)) => after(rest.trim_start_matches([':', ' ', '-'])),
        None => after_suites.or_else(|| after_go_package(name).map(after)).unwrap_or(0),
    };
    function_span(&name[start..]).map_or(start..name.len(), |span| start + span.start..start + span.end)
}

fn after_go_package(name: &str) -> Option<&str> {
    let (_, test) = name.split_once(' ')?;
    GO_PREFIXES.iter().any(|prefix| test.starts_with(prefix)).then_some(test)
}

/// The function in `Cart::test_total[1]`, `Shop.Cart.AddsUp(2)` or `TestTotal/two_items`. A sentence has none.
fn function_span(text: &str) -> Option<Range<usize>> {
    let path = text.split(['[', '(']).next()?.trim_end();
    let is_go = GO_PREFIXES.iter().any(|prefix| path.starts_with(prefix));
    let path = if is_go { path.split('/').next()? } else { path };
    let function = path.rsplit([':', '.']).next()?;
    let is_a_path = !function.is_empty() && !path.contains([' ', '/']);
    is_a_path.then(|| path.len() - function.len()..path.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_its_file_and_its_title() {
        for (name, file, title) in [
            ("tests/test_cart.py::Cart::test_total[a.py > b]", Some("tests/test_cart.py"), "test_total"),
            ("test_cart.py::Cart::test_sizes (size=2)", Some("test_cart.py"), "test_sizes"),
            ("tests/test_cart.py", Some("tests/test_cart.py"), "tests/test_cart.py"),
            ("test_total (test_cart.Cart.test_total)", None, "test_total"),
            ("|web| cart.test.js > cart > reads a.js", Some("cart.test.js"), "reads a.js"),
            ("./my shop/cart.test.js › total()", Some("./my shop/cart.test.js"), "total()"),
            ("cart > adds up", None, "adds up"),
            ("reads a.js", None, "reads a.js"),
            ("shop/cart TestTotal/two_items", None, "TestTotal"),
            ("TestTotal/two_items", None, "TestTotal"),
            ("cart::tests::adds_up", None, "adds_up"),
            ("shop > tests::adds_up", None, "adds_up"),
            ("src/lib.rs - Cart::total", Some("src/lib.rs"), "total"),
            ("addsUp(shop.CartTest)", None, "addsUp"),
            ("shop.CartTest > addsUp()", None, "addsUp"),
            ("Shop.CartTests.HasARate(rate: 2)", None, "HasARate"),
            ("biome.json: format", Some("biome.json"), "format"),
            ("crash: shop/tax: a > b", None, "crash: shop/tax: a > b"),
        ] {
            assert_eq!((file_of(name), title_of(name)), (file, title), "{name}");
        }
    }

    #[test]
    fn a_shortened_name_keeps_the_tests_own_name() {
        for (name, short) in [
            ("tests/a.py::test_total", "tests/a.py::test_total"),
            ("tests/orders/test_cart.py::Cart::test_total", "…Cart::test_total"),
            ("test_cart.py::test_total[a very long parameter]", "…test_total[a very long…"),
            ("test_total (tests.orders.Cart.test_total)", "test_total (tests.order…"),
            ("src/orders/cart.py: F401 `os` imported but unused", "…cart.py: F401 `os` imp…"),
        ] {
            assert_eq!(shorten(name, 24), short);
        }
    }
}
