//! What a path says about a file.

use super::language::Language;
use crate::support::text::file_name;

/// Folders of code that the project doesn't write, or that its tests only read.
const FOREIGN_FOLDERS: &[&str] = &[
    "node_modules",
    "bower_components",
    "vendor",
    "_vendor",
    "vendored",
    "third_party",
    "third-party",
    "dist",
    "site-packages",
    ".venv",
    "venv",
    ".tox",
    ".next",
    ".yarn",
    "generated",
    "__generated__",
    "testdata",
    "fixtures",
    "__fixtures__",
    "__snapshots__",
];
/// Build output. Deeper down, these are ordinary package names.
const FOREIGN_ROOTS: &[&str] = &["build/", "target/", "out/", "obj/", "coverage/"];
const GENERATED_NAMES: &[&str] = &[
    ".min.",
    ".bundle.",
    ".generated.",
    ".gen.",
    "_generated.",
    ".pb.",
    "_pb2.",
    "_pb2_grpc.",
    ".g.cs",
    ".Designer.cs",
];

const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec", "specs", "e2e", "cypress"];
/// Source sets and projects: `androidTest`, `Shop.Tests`.
const TEST_FOLDER_ENDINGS: &[&str] = &["Test", "Tests", "_tests", "-tests"];
const TEST_STEMS: &[&str] = &["test", "tests", "conftest"];
const TEST_STEM_ENDINGS: &[&str] =
    &[".test", ".spec", ".cy", ".e2e", "_test", "_tests", "_spec", "-test", "-spec", ".test-d"];
const TEST_CLASS_ENDINGS: &[&str] = &["Test", "Tests", "TestCase", "Spec", "IT"];

/// Whether the file is test source, by its language's naming conventions.
pub fn is_test_file(path: &str) -> bool {
    let Some(language) = Language::of(path).filter(|_| !is_foreign(path)) else { return false };
    let stem = stem(path);
    let ends_with = |name: &str, endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let in_test_folder =
        folders(path).any(|folder| TEST_FOLDERS.contains(&folder) || ends_with(folder, TEST_FOLDER_ENDINGS));
    match language {
        Language::Go => stem.ends_with("_test"),
        Language::Java | Language::CSharp => in_test_folder || ends_with(stem, TEST_CLASS_ENDINGS),
        _ => {
            in_test_folder
                || TEST_STEMS.contains(&stem)
                || stem.starts_with("test_")
                || ends_with(stem, TEST_STEM_ENDINGS)
        }
    }
}

/// What the file is about: `cart` for `cart.ts`, `test_cart.py` and `CartTest.java`.
pub fn subject(path: &str) -> String {
    let stem = stem(path);
    if matches!(stem, "index" | "mod" | "__init__") {
        return folders(path).next().unwrap_or_default().to_lowercase();
    }
    let bare =
        TEST_STEM_ENDINGS.iter().chain(TEST_CLASS_ENDINGS).find_map(|ending| stem.strip_suffix(ending));
    bare.or_else(|| stem.strip_prefix("test_")).unwrap_or(stem).to_lowercase()
}

fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Innermost first.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').skip(1)
}

pub fn is_foreign(path: &str) -> bool {
    folders(path).any(|folder| FOREIGN_FOLDERS.contains(&folder))
        || FOREIGN_ROOTS.iter().any(|root| path.starts_with(root))
        || GENERATED_NAMES.iter().any(|part| file_name(path).contains(part))
}
