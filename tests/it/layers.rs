//! Dependencies point one way. `src/lib.rs` lists the modules in groups, from the top down.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// These serve every agent alike.
const NEUTRAL: &[&str] = &["guard/checks", "guard/commands", "guard/worktree", "config", "parse", "model"];

/// All the code at a path, which may be a folder.
fn code(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path.with_extension("rs")).unwrap(),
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

/// The names that follow `prefix` in a module's code, as in `crate::a` or `crate::{a, b}`.
fn uses(module: &str, prefix: &str) -> BTreeSet<String> {
    let (source, mut used) = (source(module), BTreeSet::new());
    for path in source.split(prefix).skip(1) {
        let list = path
            .strip_prefix('{')
            .map_or(vec![path], |list| list[..list.find('}').unwrap()].split(',').collect());
        used.extend(list.iter().filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric()).next()));
    }
    used.into_iter().map(str::to_owned).collect()
}

#[test]
fn no_module_uses_one_above_it_or_one_that_uses_it() {
    let groups = groups();
    let others = |module: &String| {
        let mut used = uses(module, "crate::");
        used.retain(|name| name != module && groups.contains_key(name));
        (module.clone(), used)
    };
    let mut left: BTreeMap<_, _> = groups.keys().map(others).collect();
    assert!(left["guard"].contains("parse"), "the scan found nothing");
    for (module, used) in &left {
        let above: Vec<_> = used.iter().filter(|other| groups[*other] < groups[module]).collect();
        assert!(above.is_empty(), "`{module}` uses {above:?}");
    }
    while let Some(bottom) = left.iter().find(|(_, used)| used.iter().all(|name| !left.contains_key(name))) {
        left.remove(&bottom.0.clone());
    }
    assert!(left.is_empty(), "there is a cycle among {left:?}");
}

#[test]
fn the_parts_of_the_guard_use_only_those_below_them() {
    let parts = ["checks", "commands", "worktree", "state"];
    for (index, part) in parts.iter().enumerate() {
        let mut used = uses(&format!("guard/{part}"), "crate::guard::");
        used.retain(|name| !parts[index..].contains(&name.as_str()));
        assert!(used.is_empty(), "`guard/{part}` uses {used:?}");
    }
}

#[test]
fn what_is_particular_to_an_agent_stays_at_the_edge() {
    for module in NEUTRAL {
        assert!(!uses(module, "crate::").contains("agent"), "`{module}` uses `agent`");
    }
    for module in NEUTRAL.iter().chain(&["guard"]) {
        assert!(!source(module).contains("\"CLAUDE_"), "`{module}` reads a variable of Claude Code's");
    }
}
