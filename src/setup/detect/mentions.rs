//! What the files of one folder say about the rest of the project: the packages and documents that they name.
//!
//! This errs towards finding a mention, since each one only makes a check run more often.

use std::collections::BTreeSet;

use super::ecosystems;
use super::recipes::Tool;
use super::tree::{self, Folder};
use crate::parse::path::{FileKind, has_code_extension, is_markup};
use crate::support::text::{extension, file_name, is_listed};

/// Plugins and options that run the examples in documents as tests or check them.
const CHECK_DOCUMENTS: &str = "doctest-glob doctest_glob markdown-docs mktestdocs sybil phmdoctest \
    pytest-examples pytest-codeblocks skeptic eslint-plugin-markdown @eslint/markdown eslint-plugin-mdx \
    @antfu/eslint-config";
/// Generators that build a site from documents.
const BUILD_DOCUMENTS: &str = "vitepress vuepress docusaurus astro nextra mdx eleventy gatsby \
    contentlayer @nuxt/content mkdocs sphinx mdbook hugo jekyll";

/// Lines that name something without quotes, or look like comments and aren't.
const DIRECTIVES: &[&str] = &["//go:embed", "#[", "#![", "#include", "import ", "from "];
/// In bytes. A larger file of no known kind is data.
const LARGEST_OTHER: u64 = 256 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It quotes what it names.
    Code,
    /// Code in which any word may be a name.
    Script,
    Settings,
    /// Settings in which any word may be a name.
    Manifest,
    /// Only a path that starts with `../` counts.
    Other,
}

impl Kind {
    /// `None` for a file that names things without using them.
    fn of(file: &str) -> Option<Self> {
        let (name, extension) = (file_name(file), extension(file));
        let has_recipes = [Tool::Make, Tool::Just, Tool::Mise, Tool::Task]
            .iter()
            .any(|tool| tool.file_names().contains(&name));
        Some(if name == "package.json" {
            Self::Settings
        } else if has_recipes || extension == "mk" || name == "CMakeLists.txt" {
            // Those at the top name every package. What a check runs of them is read as its commands.
            return file.contains('/').then_some(Self::Manifest);
        } else if ecosystems::ALL.iter().any(|ecosystem| ecosystem.is_manifest(name)) {
            Self::Manifest
        } else if ["sh", "bash", "bats"].contains(&extension)
            || (extension.is_empty() && name.starts_with(char::is_lowercase))
        {
            Self::Script
        } else if has_code_extension(file) {
            Self::Code
        } else if is_markup(file) || name.contains("lock") {
            return None;
        } else if FileKind::of(name) == FileKind::Config || is_listed("css scss", extension) {
            Self::Settings
        } else {
            Self::Other
        })
    }
}

/// Settings list documents, such as a package's README, that no check reads.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Reads,
    Lists,
}

#[derive(Default)]
pub struct Mentions {
    /// What quoted words start with, and a manifest's words, as [`normal`] spells them.
    pub names: BTreeSet<String>,
    /// The same for code alone.
    pub names_in_code: BTreeSet<String>,
    /// Paths from the top that `../` leads to, or a link.
    pub paths: BTreeSet<String>,
    /// Code goes through documents by their extension, or a plugin does.
    pub reads_documents: bool,
    pub builds_documents: bool,
}

impl Mentions {
    /// Returns how many bytes were read. `package` is the folder that the file's commands run in.
    pub fn add_file(&mut self, top: &Folder, package: &str, file: &str) -> u64 {
        let (path, folder, name) = (top.tree.root.join(file), tree::parent(file), file_name(file));
        if let Ok(target) = path.read_link() {
            self.paths.extend(target.to_str().and_then(|target| tree::resolve(folder, target)));
            return 0;
        }
        let size = path.metadata().map_or(0, |meta| meta.len());
        let Some(kind) = Kind::of(file) else { return 0 };
        if kind == Kind::Other && size > LARGEST_OTHER {
            return 0;
        }
        let text = top.text_if_any(file).unwrap_or_default();
        if kind == Kind::Manifest || ["package.json", "tox.ini", "conftest.py"].contains(&name) {
            self.reads_documents |= CHECK_DOCUMENTS.split_whitespace().any(|tool| text.contains(tool));
            self.builds_documents |=
                name == "package.json" && BUILD_DOCUMENTS.split_whitespace().any(|tool| text.contains(tool));
        }
        for line in text.lines().map(str::trim_start) {
            let is_directive = DIRECTIVES.iter().any(|start| line.starts_with(start));
            if !is_directive && ["#", "* ", "//"].iter().any(|comment| line.starts_with(comment)) {
                continue;
            }
            let is_code = matches!(kind, Kind::Code | Kind::Script) || line.starts_with("testpaths");
            for (word, is_quoted) in words(line) {
                let counts = match kind {
                    Kind::Script | Kind::Manifest => true,
                    Kind::Code | Kind::Settings => is_quoted || is_directive,
                    Kind::Other => false,
                };
                if counts || word.contains("../") {
                    self.add_word(&[folder, package], word, if is_code { Use::Reads } else { Use::Lists });
                }
            }
        }
        size
    }

    /// For the words of a check's own commands.
    pub fn add_command(&mut self, folder: &str, command: &[String]) {
        for (word, _) in command.iter().flat_map(|word| words(word)) {
            self.add_word(&[folder], word, Use::Reads);
            self.reads_documents |= CHECK_DOCUMENTS.split_whitespace().any(|tool| word.contains(tool));
            self.builds_documents |= is_listed(BUILD_DOCUMENTS, word);
        }
    }

    fn add_word(&mut self, folders: &[&str], word: &str, how: Use) {
        let is_code = how == Use::Reads;
        if word.contains("://") || word.len() > 200 {
            return;
        }
        if let Some(at) = word.find("../") {
            self.paths.extend(folders.iter().filter_map(|folder| tree::resolve(folder, &word[at..])));
        }
        let name = file_name(word);
        let is_document = is_markup(name);
        self.reads_documents |= is_code && is_document && (name.contains('*') || name.starts_with('.'));
        // `@scope/name/file`, `name.module` and `./folder/file` each name their start.
        let word = normal(word.trim_start_matches(['.', '/', '~', '#']));
        let starts = word.match_indices(['/', '.', ':']).map(|(at, _)| &word[..at]).chain([word.as_str()]);
        let unscoped = word.strip_prefix('@').into_iter().flat_map(|name| name.split('/').take(2));
        let document = is_document.then(|| normal(name));
        for name in starts.chain(unscoped).chain(document.as_deref()) {
            self.names.insert(name.to_owned());
            if is_code {
                self.names_in_code.insert(name.to_owned());
            }
        }
    }
}

/// Python's `my_lib` is the package `My-Lib`.
pub fn normal(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

/// The words of a line that could be paths or names, each with whether it touches a quote.
fn words(line: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_part = |c: char| c.is_alphanumeric() || "-_./@*~#:".contains(c);
    let is_quote = |c: char| "\"'`".contains(c);
    let mut follows_quote = false;
    line.split_inclusive(move |c| !is_part(c)).filter_map(move |piece| {
        let word = piece.trim_end_matches(|c| !is_part(c));
        // Inside a longer text, only a path counts: `"${root}/api/schema"`.
        let is_quoted = follows_quote || (piece.ends_with(is_quote) && word.contains(['/', '.']));
        follows_quote = piece.ends_with(is_quote);
        (!word.is_empty()).then_some((word, is_quoted))
    })
}
