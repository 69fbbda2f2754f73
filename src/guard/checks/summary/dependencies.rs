//! Which packages a change to a manifest, or to a list of dependencies, adds, removes or updates.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::guard::worktree::changes::Texts;
use crate::support::text::{digest, file_name, is_listed};

/// These hold much else, so only their tables of dependencies are compared.
const MANIFESTS: &str = "package.json composer.json Cargo.toml pyproject.toml";
/// These are compared line by line.
const LISTS: &str = "go.mod Gemfile Pipfile Podfile pom.xml build.gradle build.gradle.kts libs.versions.toml \
    Package.swift pubspec.yaml mix.exs Directory.Packages.props";

pub fn are_listed_in(path: &str) -> bool {
    let name = file_name(path);
    let is_requirements = (name.starts_with("requirements")
        || path.ends_with(&format!("requirements/{name}")))
        && name.rsplit('.').next() == Some("txt");
    is_listed(MANIFESTS, name) || is_listed(LISTS, name) || is_requirements
}

/// The words that only the changed dependencies have, which include their names. `None` if none changed.
pub fn changed_in(file: &Texts) -> Option<BTreeSet<String>> {
    let [before, after] =
        [&file.before, &file.after].map(|text| entries(file.path, text.as_deref().unwrap_or_default()));
    let common: BTreeSet<_> = before.intersection(&after).flat_map(|entry| words(entry)).collect();
    let changed = before.symmetric_difference(&after).flat_map(|entry| words(entry));
    (before != after).then(|| changed.filter(|word| !common.contains(word)).map(str::to_owned).collect())
}

fn entries(path: &str, text: &str) -> BTreeSet<String> {
    let text = text.trim_start_matches('\u{feff}');
    let mut entries = BTreeSet::new();
    if is_listed(MANIFESTS, file_name(path))
        && let Some(manifest) = serde_json::from_str(text).ok().or_else(|| toml::from_str(text).ok())
    {
        collect(&manifest, false, &mut entries);
        return entries;
    }
    let code = text.split(['\r', '\n']).map(|line| line.split(" //").next().unwrap_or(line).trim());
    code.filter(|line| !line.is_empty() && !line.starts_with(['#', '/'])).map(str::to_owned).collect()
}

fn collect(value: &Value, is_dependencies: bool, entries: &mut BTreeSet<String>) {
    match value {
        Value::Array(list) if is_dependencies => entries.extend(list.iter().map(Value::to_string)),
        Value::Object(table) => {
            for (key, value) in table {
                if is_dependencies && !value.is_array() {
                    // No word of the version's table is a name.
                    entries.insert(format!("{key} 0{}", digest(value.to_string())));
                } else {
                    let lists =
                        key.to_lowercase().contains("dependenc") || key == "require" || key == "require-dev";
                    collect(value, is_dependencies || lists, entries);
                }
            }
        }
        _ => {}
    }
}

fn words(entry: &str) -> impl Iterator<Item = &str> {
    let words = entry.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
    words.filter(|word| word.len() > 1 && word.starts_with(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_to_the_dependencies_counts_and_it_has_their_names() {
        for (path, before, after, expected) in [
            (
                "package.json",
                r#"{"dependencies": {"a": "1"}}"#,
                "\u{feff}{\"version\": \"2\",\r\n\"dependencies\": {\"a\": \"1\"}}",
                None,
            ),
            ("package.json", "{}", r#"{"devDependencies": {"vitest": "1"}}"#, Some("vitest")),
            (
                "Cargo.toml",
                "[dependencies]\nserde = '1'",
                "[dependencies]\nserde = { version = '2' }",
                Some("serde"),
            ),
            (
                "pyproject.toml",
                "project.dependencies = ['a', 'b']",
                "project.dependencies = ['b', 'a']",
                None,
            ),
            ("pyproject.toml", "", "project.optional-dependencies.dev = ['ruff>=1']", Some("ruff")),
            ("go.mod", "require x.org/aaa v1 // indirect", "require x.org/aaa v1", None),
            ("requirements/base.txt", "", "rq==2", Some("rq")),
            ("Gemfile", "gem 'rake'", "gem 'rake'\ngem 'puma'", Some("puma")),
        ] {
            let names = changed_in(&Texts { path, before: Some(before.into()), after: Some(after.into()) });
            assert_eq!(names.map(|names| Vec::from_iter(names).join(" ")).as_deref(), expected, "{after}");
        }
    }
}
