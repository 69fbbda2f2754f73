//! `{files}` in a command's line. The names reach the shell as arguments, so none is ever read as code.

use crate::parse::command::{self, Role};
use crate::parse::shell::Part;

/// What stands in a command for the changed files.
pub const FILES: &str = "{files}";

/// The line with `files` in place of `{files}`. That is quoted already, so quotes around it go.
pub fn fill(line: &str, files: &str) -> String {
    line.replace(&format!("\"{FILES}\""), FILES).replace(&format!("'{FILES}'"), FILES).replace(FILES, files)
}

/// False if it stands where the names would be joined into one text, or be run: inside quotes or a
/// here-document, or as the program.
pub fn is_only_an_argument(line: &str) -> bool {
    if !line.contains(FILES) {
        return true;
    }
    // An unquoted glob is the one thing that the lexer tells apart from quoted text.
    let marked = fill(line, "\u{1}*");
    let mut arguments = 0;
    for invocation in command::read(&marked) {
        let words = invocation.words();
        for (at, word) in words.iter().enumerate() {
            let follows_dash_c = words[..at].last().is_some_and(|before| before.text().starts_with('-'));
            let is_run =
                invocation.role == Role::Evaluator || (invocation.role == Role::Shell && follows_dash_c);
            if word.literal().is_some_and(|text| text.contains('\u{1}')) {
                return false;
            }
            if !is_run && (at > 0 || invocation.layers().count() > 1) {
                arguments += word.parts.windows(2).filter(|pair| is_marker(pair)).count();
            }
        }
    }
    arguments == line.matches(FILES).count()
}

fn is_marker(parts: &[Part]) -> bool {
    matches!(parts, [Part::Text(text), Part::Glob] if text.ends_with('\u{1}'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_may_only_stand_where_they_are_arguments() {
        for line in [
            "pytest",
            "eslint {files} && prettier -c '{files}'",
            "test -z \"$(gofmt -l {files})\"",
            "for f in {files}; do lint \"$f\"; done",
            "bash -c 'lint \"$@\"' lint {files}",
            "bash -n {files}",
            "python3 -m py_compile {files}",
        ] {
            assert!(is_only_an_argument(line), "{line}");
        }
        for line in [
            "bash -c \"lint {files}\"",
            "sh -c 'lint {files}'",
            "sh -c \"lint '{files}'\"",
            "sh -c {files}",
            "docker run app sh -c \"lint {files}\"",
            "eval lint {files}",
            "sh <<E\nlint {files}\nE",
            "{files}",
        ] {
            assert!(!is_only_an_argument(line), "{line}");
        }
    }
}
