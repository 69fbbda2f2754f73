//! Lists of path patterns.

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};
use serde::{Deserialize, Serialize};

/// How many patterns one with braces may stand for.
const MOST_ALTERNATIVES: usize = 1024;

/// Patterns as in .gitignore: one without a slash matches at any depth, and a folder matches all it holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "Vec<String>"))]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Globs {
    written: Vec<String>,
    patterns: Vec<Pattern>,
    only_excepts: bool,
}

impl Globs {
    pub fn is_empty(&self) -> bool {
        self.written.is_empty()
    }

    /// For a command's `paths`, where an empty list stands for every file.
    pub fn selects(&self, path: &str) -> bool {
        self.is_empty() || self.matches(path)
    }

    /// Whether git would ignore this file, with the list as its `.gitignore`. A list of exceptions alone,
    /// which would match nothing there, matches everything else.
    pub fn matches(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let mut deciding = folders.chain([path]).filter_map(|part| {
            let name_at = part.rfind('/').map(|at| at + 1);
            let is_folder = Some(part.len() < path.len());
            self.patterns.iter().rfind(|pattern| {
                let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
                pattern.matches_repo_relative_path(part.into(), name_at, is_folder, Case::Sensitive, mode)
            })
        });
        if self.only_excepts {
            deciding.next().is_none()
        } else {
            deciding.any(|pattern| !pattern.is_negative())
        }
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        let mut patterns = Vec::new();
        for text in &written {
            patterns.extend(parse(text).map_err(|why| format!("{text}: {why}"))?);
        }
        let only_excepts = !patterns.is_empty() && patterns.iter().all(Pattern::is_negative);
        Ok(Self { written, patterns, only_excepts })
    }
}

impl From<Globs> for Vec<String> {
    fn from(globs: Globs) -> Self {
        globs.written
    }
}

/// A line of `.gitignore`, which may also start with `./` and hold `{a,b}`.
fn parse(text: &str) -> Result<Vec<Pattern>, &'static str> {
    let (sign, body) = text.strip_prefix('!').map_or(("", text), |body| ("!", body));
    // Git would take `src\lib` for `srclib`, and silently match nothing.
    let is_escape = |after: &str| after.starts_with(['[', ']', '{', '}', ',', '#', '!', '?', ' ']);
    if !body.split('\\').skip(1).all(is_escape) {
        return Err("write folders with `/`, on Windows too");
    }
    let mut patterns = Vec::new();
    for alternative in alternatives(body)? {
        let anchored = alternative.strip_prefix('.').filter(|rest| rest.starts_with('/'));
        let line = format!("{sign}{}", anchored.unwrap_or(&alternative));
        patterns.extend(gix_ignore::parse(line.as_bytes(), false).map(|(pattern, ..)| pattern));
    }
    Ok(patterns)
}

/// `a{b,c}` as `ab` and `ac`, and as itself, which is how git reads it.
fn alternatives(text: &str) -> Result<Vec<String>, &'static str> {
    let (mut done, mut pending) = (Vec::new(), vec![text.to_owned()]);
    while let Some(text) = pending.pop() {
        match first_braces(&text)?.as_slice() {
            marks @ [open, .., close] => {
                let choices = marks.windows(2).rev().map(|pair| &text[pair[0] + 1..pair[1]]);
                pending.extend(choices.map(|choice| [&text[..*open], choice, &text[close + 1..]].concat()));
            }
            _ => done.push(text),
        }
        if done.len() + pending.len() > MOST_ALTERNATIVES {
            return Err("its braces stand for too many patterns");
        }
    }
    if text.contains('{') {
        done.push(text.to_owned());
    }
    Ok(done)
}

/// Where the first innermost `{…}` opens, has its commas, and closes.
fn first_braces(text: &str) -> Result<Vec<usize>, &'static str> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            // A class holds at least one character, which may be `]`.
            '[' => drop(chars.by_ref().skip(1).find(|(_, c)| *c == ']').ok_or("a `[` is never closed")?),
            '{' => open.push(vec![at]),
            ',' => open.last_mut().into_iter().for_each(|marks| marks.push(at)),
            '}' => {
                if let Some(marks) = open.pop() {
                    return Ok([marks, vec![at]].concat());
                }
            }
            _ => {}
        }
    }
    if open.is_empty() { Ok(Vec::new()) } else { Err("a `{` is never closed") }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;

    fn globs(patterns: &str) -> Result<Globs, String> {
        patterns.split_whitespace().map(String::from).collect::<Vec<_>>().try_into()
    }

    #[test]
    fn what_git_lacks_still_works() {
        for (patterns, path, expected) in [
            ("./src/", "src/a", true),
            ("./src", "x/src/a", false),
            ("!./docs/ !*.md", "a.rs", true),
            ("!./docs/ !*.md", "docs/deep/a.rs", false),
            ("!./docs/ !*.md", "src/a.md", false),
            ("*.{js,ts{,x}}", "web/a.tsx", true),
            ("*.{js,ts{,x}}", "web/a.jsx", false),
            ("{src,lib}/**/*.rs", "lib/a/b.rs", true),
            ("*.{js}", "a.js", true),
            ("{{name}}/", "{{name}}/a", true),
            (r"app/\[id\]/", "app/[id]/page.tsx", true),
            ("", "a", false),
        ] {
            assert_eq!(globs(patterns).unwrap().matches(path), expected, "{patterns} on {path}");
        }
    }

    #[test]
    fn a_pattern_that_could_never_match_is_refused() {
        for (pattern, why) in [
            (r"src\lib", "with `/`"),
            (r"src\*", "with `/`"),
            ("a[b", "`[`"),
            ("*.{a,b", "`{`"),
            (&"{a,b}".repeat(40), "too many"),
        ] {
            assert!(globs(pattern).unwrap_err().contains(why), "{pattern}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_list_matches_what_git_would_ignore(
            first in r"/?(a|b|\*|\*\*|a\*|\*\.x|\?|\[ab\]|\[!a\])(/(a|b|\*|\*\*|\*\.x)){0,2}/?",
            more in prop::collection::vec(r"!?/?(a|b|\*|\*\*|\*\.x|A)(/(a|b|\*|\*\*|\*\.x)){0,2}/?", 0..4),
            paths in prop::collection::vec(r"((a|b|ab|a\.x)/){0,3}(a|b|ab|a\.x|A)", 24),
        ) {
            let (dir, patterns) = (tempfile::tempdir().unwrap(), [vec![first], more].concat());
            for folder in [".git/objects", ".git/refs"] {
                std::fs::create_dir_all(dir.path().join(folder)).unwrap();
            }
            std::fs::write(dir.path().join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();
            std::fs::write(dir.path().join(".gitignore"), patterns.join("\n")).unwrap();
            let mut git = Command::new(which::which("git").unwrap());
            git.env_clear().env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&dir).arg("check-ignore").args(&paths);
            let ignored = String::from_utf8(git.output().unwrap().stdout).unwrap();
            let globs = Globs::try_from(patterns).unwrap();
            let matched: Vec<_> = paths.iter().filter(|path| globs.matches(path)).collect();
            prop_assert_eq!(matched, ignored.lines().collect::<Vec<_>>());
        }
    }
}
