//! The command-line options that leave tests out, and those that make a check strict.

use crate::support::text::is_listed;

/// Each is followed by the tests that it leaves out.
const EXCLUDING: &str = "--deselect --exclude --exclude-pattern --grep-invert --ignore --ignore-glob \
    --skip --test-skip-pattern --testPathIgnorePatterns -skip";
/// Each is followed by an expression, which may say `not`.
const SELECTING: &[&str] = &["-k", "-m", "-E"];
/// With these, no test runs or no failure counts.
const DISARMING: &[&str] =
    &["--collect-only", "--co", "-DskipTests", "-Dmaven.test.skip", "-Dmaven.test.failure.ignore"];
const STRICT: &[&str] =
    &["--strict", "-D warnings", "-Dwarnings", "--deny warnings", "--max-warnings 0", "--max-warnings=0"];

/// Each as it would be typed: `--ignore tests/slow`.
pub fn exclusions(args: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for (at, arg) in args.iter().enumerate() {
        let next = args.get(at + 1).copied().unwrap_or_default();
        let (option, value) = arg.split_once('=').unwrap_or((arg, next));
        if is_listed(EXCLUDING, option) || (SELECTING.contains(&option) && value.contains("not ")) {
            found.push(format!("{option} {value}"));
        } else if DISARMING.contains(&option) && value != "false" {
            found.push(option.to_owned());
        }
    }
    found
}

pub fn strict(args: &[&str]) -> Vec<&'static str> {
    let line = format!(" {} ", args.join(" "));
    STRICT.iter().copied().filter(|option| line.contains(&format!(" {option} "))).collect()
}
