//! Indexes the paths that a text names, to tell which changed files it leaves out.
//!
//! Letter case is ignored. The index errs towards "named", because a miss accuses the agent.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use super::filename::is_path_char;
use super::phrases::{self, Phrases};
use crate::support::text::{file_name, is_listed, suffixes};

/// A plain word beside one of these is taken for a folder's name.
const FOLDER_WORDS: &str = "folder folders directory directories dir package module crate \
    フォルダ ディレクトリ 配下 以下 폴더 디렉터리 디렉토리 目录 目錄 文件夹 資料夾";
/// A file can be named without its extension, as in "the README", unless that name is one of these everyday words.
const COMMON_STEMS: &str = "package packages index main test tests config settings types utils build cargo release deploy \
    setup requirements project check checks";
const SHORTEST_STEM: usize = 5;
/// Bounds on the work that one lookup does, whatever the text holds.
const MOST_GLOBS: usize = 64;
const LONGEST_PATH: usize = 400;

/// A kind of change. A text can tell of most kinds without naming a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Topic {
    Dependencies,
    Ci,
    Migrations,
    Environment,
    Settings,
}

/// What may follow a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    File,
    Folder,
}

/// The files, folders and globs that a text names.
#[derive(Debug, Default)]
pub struct Mentions {
    /// Words and paths as written; each names any path that ends with it.
    paths: HashSet<String>,
    /// Those that may be a folder, with every suffix of an absolute one.
    folders: HashSet<String>,
    /// Suffixes of paths, which may start above the repository; each names only the same whole path.
    tails: HashSet<String>,
    globs: Vec<String>,
    /// For names that don't read as one token, such as those with spaces or CJK letters.
    text: String,
    /// Where such a name can begin in `text`, sorted by what follows, so that no lookup reads all of it.
    starts: OnceCell<Vec<usize>>,
    /// Answers are remembered, since many files share a folder.
    looked_up: RefCell<HashMap<(String, Name), bool>>,
}

impl Mentions {
    pub fn new(text: &str) -> Self {
        let text = text.to_lowercase().replace("\\_", "_").replace('\\', "/").replace("%20", " ");
        let mut mentions = Self::default();
        let mut rest = text.as_str();
        while let Some(start) = rest.find(is_path_char) {
            let length = rest[start..].find(|c| !is_path_char(c)).unwrap_or(rest.len() - start);
            let (before, after) = (&text[..text.len() - rest.len() + start], &rest[start + length..]);
            mentions.add(before, &rest[start..start + length], after);
            rest = after;
        }
        let in_glob = |c| is_path_char(c) || "*?{},".contains(c);
        for word in text.split(|c| !in_glob(c)).filter(|word| word.contains(['*', '{'])) {
            mentions.add_glob(word);
        }
        Self { text, ..mentions }
    }

    /// Whether the text names this repository-relative path, its file name, a folder above it or a glob.
    pub fn covers(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        let name = file_name(&path);
        let stem = name.split('.').next().unwrap_or_default();
        suffixes(&path).any(|suffix| self.paths.contains(suffix))
            || self.tails.contains(&path)
            || is_telling(stem) && self.paths.contains(stem)
            || folders(&path).any(|folder| suffixes(folder).any(|suffix| self.folders.contains(suffix)))
            || self.globs.iter().any(|glob| suffixes(&path).any(|suffix| fast_glob::glob_match(glob, suffix)))
            || self.spells_out(&path, name)
    }

    pub fn has_word(&self, word: &str) -> bool {
        phrases::find(&word.to_lowercase(), &self.text).next().is_some()
    }

    pub fn speaks_of(&self, topic: Topic) -> bool {
        let words = match topic {
            Topic::Dependencies => {
                "dependency|dependencies|devdependencies|deps|installed|bumped|upgraded|依存|インストール|의존성|依赖|依賴"
            }
            Topic::Ci => "ci|workflow|workflows|github actions|ワークフロー|워크플로|工作流",
            Topic::Migrations => "migration|migrations|マイグレーション|마이그레이션|迁移|遷移",
            Topic::Environment => {
                ".env|env var|env vars|environment variable|environment variables|環境変数|환경 변수|环境变量|環境變數"
            }
            // The word is too common to stand for the agent's own settings.
            Topic::Settings => return false,
        };
        // "No new dependencies" denies the change, and doesn't tell of it.
        let is_denied = |before: &str| {
            let clause = before.rsplit(['.', ',', ';', ':', '\n']).next().unwrap_or_default();
            clause.split_whitespace().rev().take(3).any(|word| is_listed("no not didn't", word))
        };
        Phrases(words).find(&self.text).any(|place| !is_denied(&self.text[..place.start]))
    }

    fn add(&mut self, before: &str, token: &str, after: &str) {
        let token = token.trim_end_matches('.');
        if token.len() > LONGEST_PATH {
            return;
        }
        let mut path = token.trim_matches('/');
        while let Some(rest) = path.strip_prefix("./").or_else(|| path.strip_prefix("../")) {
            path = rest;
        }
        // In `src/*.rs` and `src/[id].ts` the folder is only the start of a longer path.
        let unbolded = after.strip_prefix("**").filter(|_| before.ends_with("**")).unwrap_or(after);
        let cut_short = token.ends_with('/') && continues_path(unbolded);
        let marked = before.ends_with('`') && after.starts_with('`') || beside_folder_word(before, after);
        let absolute = token.starts_with('/');
        if !cut_short && (marked || token.contains('/')) {
            self.folders
                .extend(suffixes(path).take(if absolute { usize::MAX } else { 1 }).map(str::to_owned));
        }
        self.paths.insert(path.to_owned());
        self.tails
            .extend(suffixes(path).skip(1).filter(|tail| absolute || tail.contains('/')).map(str::to_owned));
        // Emphasis, a client's `@file` reference, or a diff's marker.
        let unadorned = path.trim_matches(['_', '@', '+', '-']);
        if unadorned.len() < path.len() && !(path.starts_with('_') ^ path.ends_with('_')) {
            self.paths.insert(unadorned.to_owned());
        }
    }

    fn add_glob(&mut self, word: &str) {
        let mut glob = word.trim_end_matches(['.', ',', '?']);
        for emphasis in ["**", "*"] {
            let inner = glob.strip_prefix(emphasis).and_then(|rest| rest.strip_suffix(emphasis));
            glob = inner.filter(|inner| !inner.starts_with(['/', '.'])).unwrap_or(glob);
        }
        let glob = glob.trim_start_matches("./");
        // Bold that spans several words leaves `**` on a word; in a glob it has a slash beside it.
        let stray = glob.starts_with("**") && !glob.starts_with("**/")
            || glob.ends_with("**") && !glob.ends_with("/**");
        let wild = glob.matches(['*', '{', ',']).count();
        let specific = glob.contains(char::is_alphanumeric) && glob.contains(['/', '.', '_']);
        if stray || !specific || !(1..=12).contains(&wild) || glob.len() > LONGEST_PATH {
            return;
        }
        // `docs/*` is said of everything below the folder.
        let glob = if glob.ends_with("/*") { format!("{glob}*") } else { glob.to_owned() };
        if self.globs.len() < MOST_GLOBS && !self.globs.contains(&glob) {
            self.globs.push(glob);
        }
    }

    /// Searches the text for a file or folder name that the index would have split.
    fn spells_out(&self, path: &str, name: &str) -> bool {
        let has = |name: &str, kind| !name.chars().all(is_path_char) && self.has_name(name, kind);
        has(name, Name::File)
            || has(path, Name::File)
            || folders(path).any(|folder| has(folder, Name::Folder))
    }

    fn has_name(&self, name: &str, kind: Name) -> bool {
        let from = |at: usize| &self.text.as_bytes()[at..self.text.len().min(at + LONGEST_PATH)];
        let starts = self.starts.get_or_init(|| {
            let is_joined = |at: usize| self.text[..at].ends_with(|c| is_path_char(c) && c != '/');
            let mut starts: Vec<_> =
                self.text.char_indices().map(|(at, _)| at).filter(|at| !is_joined(*at)).collect();
            starts.sort_unstable_by_key(|at| from(*at));
            starts
        });
        let search = || {
            let first = starts.partition_point(|at| from(*at) < name.as_bytes());
            let mut places = starts[first..].iter().take_while(|at| from(**at).starts_with(name.as_bytes()));
            places.any(|at| kind.ends_before(&self.text[at + name.len()..]))
        };
        *self.looked_up.borrow_mut().entry((name.to_owned(), kind)).or_insert_with(search)
    }
}

impl Name {
    fn ends_before(self, after: &str) -> bool {
        let word_ends = |after: &str| !after.trim_start_matches('.').starts_with(is_path_char);
        match (self, after.strip_prefix('/')) {
            (Self::File, _) => word_ends(after),
            (Self::Folder, Some(below)) => word_ends(below) && !continues_path(below),
            (Self::Folder, None) => after.starts_with('`') || beside_folder_word("", after),
        }
    }
}

fn is_telling(stem: &str) -> bool {
    stem.len() >= SHORTEST_STEM && !is_listed(COMMON_STEMS, stem)
}

/// The folders above a path: `a` and `a/b` for `a/b/c`.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// Whether the text after a slash goes on with a wildcard or with a name that isn't in an alphabet.
fn continues_path(after: &str) -> bool {
    let mut name = after.chars().take(40).take_while(|&c| c.is_alphanumeric() || is_path_char(c));
    after.starts_with(['*', '{', '[', '(', '<', '$'])
        || name.any(|c| c == '.' || c == '/') && name.next().is_some()
}

fn beside_folder_word(before: &str, after: &str) -> bool {
    let next = after.trim_start_matches([' ', '`', '*', '"', 'の']);
    let previous = before.trim_end_matches([' ', '`', '*', '"']);
    // Most words fail on their first letter, which keeps indexing cheap.
    let may_follow = next.starts_with(|c: char| matches!(c, 'f' | 'd' | 'p' | 'm' | 'c') || !c.is_ascii());
    let follows =
        |word| next.strip_prefix(word).is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase));
    may_follow && FOLDER_WORDS.split(' ').any(follows)
        || previous.ends_with("folder")
        || previous.ends_with("directory")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_names_a_file() {
        let cases = [
            ("Edited ./src/a.rs.", "src/a.rs"),
            ("See /home/me/repo/src/a.rs:12:3", "src/a.rs"),
            ("C:\\repo\\src\\a.rs", "src/a.rs"),
            ("--- a/src/a.rs", "src/a.rs"),
            ("[the parser](src/a.rs#L3)", "src/a.rs"),
            ("|**a.rs**|x|", "src/a.rs"),
            ("auth/a.rs", "src/auth/a.rs"),
            ("`__init__.py`", "pkg/__init__.py"),
            ("Everything in src/auth/.", "src/auth/deep/a.rs"),
            ("**src/auth/** is new", "src/auth/a.rs"),
            ("under src/auth, mostly", "src/auth/a.rs"),
            ("the tests folder", "crates/x/tests/a.rs"),
            ("in `docs`", "docs/a.md"),
            ("docsフォルダを更新", "docs/a.md"),
            ("src/auth/配下を更新", "src/auth/a.rs"),
            ("all *.snap files", "tests/snaps/a.snap"),
            ("`src/**/*.ts`", "src/x/y/a.ts"),
            ("src/{a,b}.rs, too", "src/b.rs"),
            ("今回はa.rsを修正", "src/a.rs"),
            ("docs/設計.mdを更新", "docs/設計.md"),
            ("`設計/` を更新", "設計/a.md"),
            ("Wrote My Notes.md.", "docs/My Notes.md"),
            ("Fixed café.py", "café.py"),
            ("`app/[id]/page.tsx`", "app/[id]/page.tsx"),
            ("the README", "README.md"),
            ("Dropped the old exporter.", "src/exporter.py"),
            ("Makefile, .gitignore.", ".gitignore"),
        ];
        for (text, path) in cases {
            assert!(Mentions::new(text).covers(path), "{text} names {path}");
        }
    }

    #[test]
    fn what_does_not() {
        let cases = [
            ("oauth.js, auth.json, auth.js.map, my-auth.js", "auth.js"),
            ("`src/a.rs`", "src/b.rs"),
            ("src/a/mod.rs", "src/b/mod.rs"),
            ("/repo/src/a/mod.rs", "src/b/mod.rs"),
            ("The tests pass.", "tests/a.rs"),
            ("src/*.ts and src/{a,b}.rs", "src/c.rs"),
            ("**Done.** 2 * 3, **/*", "a.rs"),
            ("docs/設計.md", "docs/a.md"),
            ("設計/a.md", "設計/b.md"),
            ("my notes.mdx", "my notes.md"),
            ("Fixed the auth package.", "package.json"),
            ("", "a.rs"),
        ];
        for (text, path) in cases {
            assert!(!Mentions::new(text).covers(path), "{text} doesn't name {path}");
        }
    }
}
