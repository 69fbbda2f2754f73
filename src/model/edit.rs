//! How much an edit can have changed, as far as its own lines show.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edited {
    /// Only whole lines of comment differ.
    Comments,
    /// Only lines of Rust that assert, or that mark a test. Rust keeps tests in the file of their code.
    Assertions,
    Anything,
}

impl Edited {
    /// Of an edit that replaces one piece of text by another.
    pub fn between(old: &str, new: &str) -> Self {
        let differ_only_in = |is_such: fn(&str) -> bool| {
            let is_other = |line: &&str| !line.trim().is_empty() && !is_such(line.trim());
            old.lines().chain(new.lines()).any(|line| is_such(line.trim()))
                && old.lines().filter(is_other).eq(new.lines().filter(is_other))
        };
        if differ_only_in(is_comment) {
            Self::Comments
        } else if differ_only_in(is_assertion) {
            Self::Assertions
        } else {
            Self::Anything
        }
    }

    /// Of the hunks of a unified diff.
    pub fn by_diff(diff: &str) -> Self {
        let side = |sign: char| {
            diff.lines().filter_map(|line| line.strip_prefix([sign, ' '])).collect::<Vec<_>>().join("\n")
        };
        Self::between(&side('-'), &side('+'))
    }
}

/// `#[derive]`, `#include` and `*pointer` are code, so those two marks need a space after them.
fn is_comment(line: &str) -> bool {
    let is_block = line.starts_with("/*") && line.split_once("*/").is_none_or(|(_, rest)| rest.is_empty());
    let is_docstring = line.len() > 6 && line.starts_with(r#"""""#) && line.ends_with(r#"""""#);
    line.starts_with("//")
        || is_block
        || is_docstring
        || matches!(line.split(' ').next(), Some("#" | "*" | "*/"))
}

fn is_assertion(line: &str) -> bool {
    ["assert!(", "assert_eq!(", "assert_ne!(", "#[ignore", "#[should_panic"]
        .iter()
        .any(|it| line.starts_with(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_that_leaves_every_line_of_code_is_one_of_comments() {
        for (old, new, expected) in [
            ("// teh sum\nadd(a)", "// The sum.\n\nadd(a)", Edited::Comments),
            ("def f():", "# Why.\ndef f():\n    \"\"\"What.\"\"\"", Edited::Comments),
            ("f()", "/**\n * Why.\n */\r\nf()", Edited::Comments),
            ("add(a)", "// add(a)", Edited::Anything),
            ("# Why.\nadd(a)", "# Why.\n    add(a)", Edited::Anything),
            ("a()\n// x\nb()", "b()\n// x\na()", Edited::Anything),
            ("fn f()", "#[test]\nfn f()", Edited::Anything),
            ("/* a */ f(1)", "/* a */ f(2)", Edited::Anything),
            ("    assert_eq!(f(), 5);", "    assert_eq!(f(), 2);", Edited::Assertions),
            ("", "", Edited::Anything),
        ] {
            assert_eq!(Edited::between(old, new), expected, "{new}");
        }
        assert_eq!(Edited::by_diff("@@ -1,2 +1,2 @@\n-# teh\n+# the\n a = 1\n"), Edited::Comments);
        assert_eq!(Edited::by_diff("@@ -1,2 +1,2 @@\n # the\n-a = 1\n+a = 2\n"), Edited::Anything);
    }
}
