//! Dependencies point one way. `src/lib.rs` lists the modules in groups, from the top down.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// These serve every agent alike.
const NEUTRAL: &[&str] =
    &["checks", "config", "gate", "git", "model", "prose", "runner", "tasklist", "weakening", "worktree"];

/// All the code at a path, which may be a folder.
fn code(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path.with_extension("rs")).unwrap_or_default(),
    }
}

fn source(module: &str) -> String {
    code(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module))
}

/// Each module with the number of its group.
fn groups() -> BTreeMap<String, usize> {
    let mut groups = BTreeMap::new();
    for (number, group) in source("lib").split("\n\n").filter(|group| group.starts_with("// ")).enumerate() {
        let names = group.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
        groups.extend(names.map(|name| (name.to_owned(), number)));
    }
    groups
}

/// The other modules that one names by `crate::a` or `crate::{a, b}`.
fn uses(module: &str, all: &BTreeMap<String, usize>) -> BTreeSet<String> {
    let (source, mut used) = (source(module), BTreeSet::new());
    for path in source.split("crate::").skip(1) {
        let list = path
            .strip_prefix('{')
            .map_or(vec![path], |list| list[..list.find('}').unwrap()].split(',').collect());
        used.extend(list.iter().filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric()).next()));
    }
    used.into_iter().filter(|name| *name != module && all.contains_key(*name)).map(str::to_owned).collect()
}

#[test]
fn no_module_uses_one_above_it_or_one_that_uses_it() {
    let groups = groups();
    let mut left: BTreeMap<_, _> =
        groups.keys().map(|module| (module.clone(), uses(module, &groups))).collect();
    assert!(left["guard"].contains("checks"), "the scan found nothing");
    for (module, used) in &left {
        let above: Vec<_> = used.iter().filter(|other| groups[*other] < groups[module]).collect();
        assert!(above.is_empty(), "`{module}` uses {above:?}");
    }
    while let Some(bottom) = left.iter().find(|(_, used)| used.iter().all(|it| !left.contains_key(it))) {
        left.remove(&bottom.0.clone());
    }
    assert!(left.is_empty(), "there is a cycle among {left:?}");
}

#[test]
fn what_is_particular_to_an_agent_stays_at_the_edge() {
    let groups = groups();
    for module in NEUTRAL {
        for edge in ["agent", "claude"] {
            assert!(!uses(module, &groups).contains(edge), "`{module}` uses `{edge}`");
        }
    }
    for module in NEUTRAL.iter().chain(&["guard", "state"]) {
        assert!(!source(module).contains("\"CLAUDE_"), "`{module}` reads a variable of Claude Code's");
    }
}
