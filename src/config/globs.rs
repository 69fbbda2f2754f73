//! Lists of path patterns.

use serde::{Deserialize, Serialize};

/// Patterns as in .gitignore: one without a slash matches at any depth, and a folder matches all it holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "Vec<String>")]
pub struct Globs(Vec<String>);

impl Globs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The last pattern that matches decides, and `!` makes it say no.
    pub fn matches(&self, path: &str) -> bool {
        let matches = |pattern: &str| {
            let pattern = pattern.trim_end_matches('/');
            let anchor = if pattern.contains('/') { "" } else { "**/" };
            let pattern = format!("{anchor}{}", pattern.trim_start_matches("./").trim_start_matches('/'));
            fast_glob::glob_match(&pattern, path) || fast_glob::glob_match(format!("{pattern}/**"), path)
        };
        let last = self.0.iter().rfind(|pattern| matches(pattern.trim_start_matches('!')));
        // A list of exceptions alone means everything else.
        last.map_or_else(
            || !self.is_empty() && self.0.iter().all(|it| it.starts_with('!')),
            |it| !it.starts_with('!'),
        )
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        for pattern in &patterns {
            if pattern.contains('\\') {
                return Err(format!("{pattern}: write folders with `/`, on Windows too"));
            }
            fast_glob::validate(pattern).map_err(|error| format!("{pattern}: {error}"))?;
        }
        Ok(Self(patterns))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_read_like_gitignore() {
        let matches =
            |patterns: &str, path| Globs(patterns.split_whitespace().map(Into::into).collect()).matches(path);
        assert!(
            matches("*.snap", "a/b.snap") && matches("src/**", "src/a/b.rs") && matches("./src/", "src/a")
        );
        assert!(matches("docs", "x/docs/a.md") && matches("!*.md", "a.rs"));
        assert!(!matches("src/*.rs", "x/src/a.rs") && !matches("src !*.md", "src/a.md") && !matches("", "a"));
    }
}
