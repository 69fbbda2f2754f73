//! What an edit has changed, as far as its own lines show.

/// How many bytes of a sample line are kept.
const SAMPLE_LIMIT: usize = 120;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edited {
    /// Only comments differ.
    Comments,
    /// Code differs. The sample is the start of the first line that was written or removed, and locates the edit.
    Code { sample: String },
    /// It wrote the whole file, or doesn't say what.
    Unknown,
}

impl Edited {
    /// Classifies an edit that replaces one piece of text by another in the file at `path`.
    pub fn between(path: &str, old: &str, new: &str) -> Self {
        let mark =
            if matches!(path.rsplit('.').next(), Some("py" | "rb" | "ex" | "exs")) { "#" } else { "//" };
        let code =
            |text| -> Vec<&str> { str::lines(text).filter_map(|line| without_comment(line, mark)).collect() };
        let (before, after) = (code(old), code(new));
        if before == after {
            return if old == new { Self::Unknown } else { Self::Comments };
        }
        let same = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
        let line = after.get(same).or(before.get(same)).map_or("", |line| line.trim());
        Self::Code { sample: line[..line.floor_char_boundary(SAMPLE_LIMIT)].to_owned() }
    }

    /// The same for a tool's call, which gives neither text when it writes a whole file.
    pub fn by_call(path: &str, old: Option<String>, new: Option<String>) -> Self {
        old.zip(new).map_or(Self::Unknown, |(old, new)| Self::between(path, &old, &new))
    }

    /// The same for the hunks of a unified diff.
    pub fn by_diff(path: &str, diff: &str) -> Self {
        let side = |sign: char| {
            diff.lines().filter_map(|line| line.strip_prefix([sign, ' '])).collect::<Vec<_>>().join("\n")
        };
        Self::between(path, &side('-'), &side('+'))
    }
}

/// The code on a line, or `None` if it holds none. `mark` starts a comment in its language.
fn without_comment<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
    let text = line.trim();
    let opens_block = text.starts_with("/*") && text.split_once("*/").is_none_or(|(_, rest)| rest.is_empty());
    // `*pointer` is code, and so is Python's `* 2`.
    let is_in_block = mark == "//" && matches!(text.split(' ').next(), Some("*" | "*/"));
    let is_docstring = text.len() > 6 && text.starts_with(r#"""""#) && text.ends_with(r#"""""#);
    if text.is_empty() || text.starts_with(mark) || opens_block || is_in_block || is_docstring {
        return None;
    }
    let starts_comment = |at: &usize| line[..*at].ends_with(' ') && line[at + mark.len()..].starts_with(' ');
    let end = line.match_indices(mark).map(|(at, _)| at).find(starts_comment).unwrap_or(line.len());
    Some(line[..end].trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_that_leaves_all_code_as_it_was_is_one_of_comments() {
        for (path, old, new) in [
            ("a.js", "// teh sum\nadd(a)", "// The sum.\n\nadd(a) // Why."),
            ("a.py", "def f():", "# Why.\ndef f():  # Why.\n    \"\"\"What.\"\"\""),
            ("a.ts", "f()", "/**\n * Why.\n */\r\nf()"),
        ] {
            assert_eq!(Edited::between(path, old, new), Edited::Comments, "{new}");
        }
        for (path, old, new, sample) in [
            ("a.js", "add(a)", "// add(a)", "add(a)"),
            ("a.py", "# Why.\nadd(a)", "# Why.\n    add(a)", "add(a)"),
            ("a.py", "n // 10", "n // 25", "n // 25"),
            ("a.js", "a()\n// x\nb()", "b()\n// x\na()", "b()"),
            ("a.rs", "fn f()", "#[test]\nfn f()", "#[test]"),
            ("a.c", "/* a */ f(1)", "/* a */ f(2)", "/* a */ f(2)"),
        ] {
            assert_eq!(Edited::between(path, old, new), Edited::Code { sample: sample.into() }, "{new}");
        }
        assert_eq!(Edited::between("a.py", "", ""), Edited::Unknown);
        assert_eq!(Edited::by_diff("a.py", "@@ -1,2 +1,2 @@\n-# teh\n+# the\n a = 1\n"), Edited::Comments);
    }
}
