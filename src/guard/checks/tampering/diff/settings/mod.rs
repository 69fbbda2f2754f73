//! Finds settings that leave tests out, or that make a linter, a type checker or a coverage limit laxer.
//!
//! A tool's settings are compared across the whole change, so they may move to another file or format.

mod read;
mod tools;

use std::collections::{BTreeMap, HashMap, HashSet};

use tools::{Job, Meaning, Tool};

use super::tally::Tally;
use super::{FileChange, Weakening, WeakeningKind, options};
use crate::parse::path::{FileKind, Language};
use crate::support::text::file_name;

/// More findings than this for one tool add nothing, and each costs a search for its line.
const MAX_LISTED: usize = 5;
/// Beside a rule that is turned off, these only say where.
const SCOPES: &[&str] = &["files", "includes", "include", "module", "name", "path"];

struct Entry<'a> {
    file: &'a FileChange<'a>,
    key: String,
    value: String,
    meaning: Meaning,
}

impl Entry<'_> {
    /// At the first new line that shows it.
    fn finding(&self, what: String) -> Weakening {
        let old: HashSet<_> = self.file.before.unwrap_or_default().lines().collect();
        let value = self.value.rsplit(' ').next().unwrap_or_default();
        let mut lines = self.file.after.unwrap_or_default().lines();
        let line = lines.position(|line| line.contains(value) && !old.contains(line)).map(|index| index + 1);
        Weakening::new(self.file.path, line, WeakeningKind::Reconfigured, what)
    }
}

/// One tool's settings.
#[derive(Default)]
struct Sides<'a> {
    before: Vec<Entry<'a>>,
    after: Vec<Entry<'a>>,
}

pub fn is_config(path: &str) -> bool {
    tools::is_config(file_name(path))
}

pub fn find(changes: &[&FileChange]) -> Vec<Weakening> {
    let mut by_tool: BTreeMap<Tool, Sides> = BTreeMap::new();
    for file in changes.iter().filter(|change| is_config(change.path)) {
        let Some((before, after)) = entries(file, file.before).zip(entries(file, file.after)) else {
            continue;
        };
        for (tool, entry) in before {
            by_tool.entry(tool).or_default().before.push(entry);
        }
        for (tool, entry) in after {
            by_tool.entry(tool).or_default().after.push(entry);
        }
    }
    let new_files: Vec<_> =
        changes.iter().filter(|change| change.before.is_none()).map(|change| change.path).collect();
    by_tool.iter().flat_map(|((_, job), sides)| laxer(*job, sides, &new_files)).collect()
}

fn entries<'a>(file: &'a FileChange, text: Option<&str>) -> Option<Vec<(Tool, Entry<'a>)>> {
    let name = file_name(file.path);
    let (mut found, mut arguments) = (Vec::new(), Vec::<String>::new());
    let entry = |key: &str, value, meaning| Entry { file, key: key.to_owned(), value, meaning };
    for setting in read::read(name, text.unwrap_or_default())? {
        let Some(tool) = tools::of(name, &setting) else { continue };
        // In `Style/Alias: { Enabled: false }`, the outer key is the one that tells.
        let key = setting.keys.iter().rfind(|key| !matches!(key.as_str(), "Enabled" | "level"));
        match tools::meaning(tool, &setting) {
            Meaning::Options if arguments.last().is_some_and(|last| last == "-k" || last == "-m") => {
                arguments.push(setting.value);
            }
            Meaning::Options => arguments.extend(shlex::Shlex::new(&setting.value)),
            meaning => found.push((tool, entry(key.map_or("", String::as_str), setting.value, meaning))),
        }
    }
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    if let Some(limit) = arguments.iter().find_map(|argument| argument.strip_prefix("--cov-fail-under=")) {
        let meaning = limit.parse().map_or(Meaning::Other, Meaning::Threshold);
        found.push((tools::PYTEST, entry("--cov-fail-under", limit.to_owned(), meaning)));
    }
    let exclusions = options::exclusions(&arguments).into_iter();
    found.extend(exclusions.map(|option| (tools::PYTEST, entry("addopts", option, Meaning::ExcludesFiles))));
    Some(found)
}

fn only_in<'a>(entries: &'a [Entry<'a>], others: &[Entry]) -> Vec<&'a Entry<'a>> {
    let identity = |entry: &Entry| (entry.key.replace('_', "-"), entry.value.to_lowercase());
    let mut shared: Tally<_> = others.iter().map(identity).collect();
    entries.iter().filter(|entry| !shared.take(&identity(entry))).collect()
}

fn laxer(job: Job, sides: &Sides, new_files: &[&str]) -> Vec<Weakening> {
    let new_names = &new_files.iter().flat_map(|path| words(path)).collect();
    let (gone, added) = (only_in(&sides.before, &sides.after), only_in(&sides.after, &sides.before));
    let earlier: HashMap<_, _> = gone.iter().map(|old| (&old.key, old.meaning)).collect();
    // A linter that is set up, or given more to check, comes with its exceptions.
    let is_reworked = added.iter().any(|new| match new.meaning {
        Meaning::Level(level) => level > 0 && !earlier.contains_key(&new.key),
        Meaning::Other | Meaning::Selects => job == Job::Analysis && !SCOPES.contains(&new.key.as_str()),
        _ => false,
    });
    let is_laxer = |new: &Entry| {
        // The key of `per-file-ignores` is a pattern of files.
        let is_for_a_new_file = || new_files.iter().any(|path| fast_glob::glob_match(&new.key, path));
        let is_exception = !is_reworked && new.file.before.is_some() && !is_for_a_new_file();
        match (new.meaning, earlier.get(&new.key)) {
            (Meaning::Level(now), Some(Meaning::Level(old))) => now < *old,
            (Meaning::Threshold(now), Some(Meaning::Threshold(old))) => now < *old,
            (Meaning::Level(0) | Meaning::ExcusesFailures, _) | (Meaning::IgnoresRule, None) => is_exception,
            (Meaning::ExcludesFiles, None) if job == Job::Tests => may_hold_old_tests(new, new_names),
            (Meaning::ExcludesFiles, None) => is_exception && is_one_old_source(&new.value, new_names),
            _ => false,
        }
    };
    let found = added.iter().filter(|new| is_laxer(new)).take(MAX_LISTED).map(|new| match new.meaning {
        Meaning::ExcludesFiles | Meaning::IgnoresRule => {
            new.finding(format!("`{}` was added to `{}`", new.value, new.key))
        }
        _ => new.finding(format!("`{}` was set to `{}`", new.key, new.value)),
    });
    let mut found: Vec<_> = found.collect();
    if added.is_empty() {
        let lists: HashSet<_> = sides.after.iter().map(|new| &new.key).collect();
        let dropped = gone.iter().filter(|old| old.meaning == Meaning::Selects && lists.contains(&old.key));
        for old in dropped.take(MAX_LISTED) {
            found.push(old.finding(format!("`{}` was taken from `{}`", old.value, old.key)));
        }
    }
    // Only this flag: any other may have done no more than repeat it.
    let was_strict = gone.iter().find(|old| old.key == "strict" && old.meaning == Meaning::Level(2));
    if let Some(old) = was_strict
        && !is_reworked
        && sides.after.iter().any(|new| new.file.path == old.file.path)
        && sides.after.iter().all(|new| new.key != old.key)
    {
        found.push(old.finding("`strict` was removed".to_owned()));
    }
    found
}

fn words(path: &str) -> impl Iterator<Item = &str> {
    path.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Not build output, a hidden folder, or something that this change created. A runner's first
/// config draws its bounds, so there the pattern has to name a test.
fn may_hold_old_tests(entry: &Entry, new_names: &HashSet<&str>) -> bool {
    let pattern = entry.value.rsplit(' ').next().unwrap_or_default().trim_start_matches("<rootDir>/");
    let names_a_test =
        pattern.contains("::") || (FileKind::of(pattern) == FileKind::Test && !pattern.contains('*'));
    let is_hidden =
        pattern.split('/').any(|part| part.trim_start_matches('\\').starts_with('.') && part.len() > 2);
    (names_a_test || entry.file.before.is_some())
        && !is_hidden
        && !is_foreign(&format!("{}/", pattern.trim_start_matches(['*', '/', '.'])))
        && !words(pattern).all(|word| new_names.contains(word))
}

fn is_one_old_source(pattern: &str, new_names: &HashSet<&str>) -> bool {
    Language::of(pattern).is_some()
        && !pattern.contains(['*', '{'])
        && !pattern.contains(".config.")
        && !is_foreign(pattern)
        && !words(pattern).all(|word| new_names.contains(word))
}

/// Whether it is right to leave the path out of any check.
fn is_foreign(path: &str) -> bool {
    let in_any_language = if path.ends_with('/') { format!("{path}a.js") } else { path.to_owned() };
    matches!(FileKind::of(&in_any_language), FileKind::Generated | FileKind::TestData)
}
