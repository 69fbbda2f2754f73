//! The task files that a project already has.

use std::path::{Path, PathBuf};

use crate::parse::tasks;
use crate::support::sys::fs;

const NAMES: &str = "todo.md todos.md todolist.md tasks.md task.md wbs.md plan.md plans.md backlog.md \
    prd.json tasks.json issues.jsonl sprint-status.yaml";
/// Where the common planning tools keep their files.
const FOLDERS: &str = "docs doc specs .kiro/specs openspec/changes scripts/ralph ralph tasks .taskmaster \
    .beads _bmad-output";
const MOST: usize = 12;

/// Files with open items, by their path from `root`, each with how many are open. A link that leads out is not read.
pub fn task_files(root: &Path) -> Vec<(String, usize)> {
    let outer: Vec<_> = FOLDERS.split_whitespace().map(|folder| root.join(folder)).collect();
    let inner = outer.iter().flat_map(|folder| fs::list(folder));
    let folders = [root.to_owned()].into_iter().chain(outer.iter().cloned()).chain(inner);
    let with_open_items = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.to_lowercase();
        if !NAMES.split_whitespace().any(|known| name.ends_with(known))
            || !fs::resolve(&path).starts_with(root)
        {
            return None;
        }
        let relative = path.strip_prefix(root).ok()?.to_str()?.replace('\\', "/");
        let open = tasks::read(root, &relative).ok()?.open.len();
        (open > 0).then_some((relative, open))
    };
    folders.flat_map(|folder| fs::list(&folder)).filter_map(with_open_items).take(MOST).collect()
}
