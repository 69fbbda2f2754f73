//! Which work trees a turn has worked in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Hook;
use super::record::Record;
use crate::model::Timeline;
use crate::support::git::{Project, Repository};
use crate::support::sys::{fs, platform};

/// Those in the record, the one that the agent is in, and each other one of the repository that a call
/// which may have written ran in or named. `home` comes first.
pub fn worked_in(hook: &Hook, home: &Project, record: &Record, timeline: &Timeline) -> Vec<Project> {
    let mut roots: BTreeSet<PathBuf> = record.trees.keys().filter(|root| root.exists()).cloned().collect();
    let here = Project::around(&hook.env.cwd);
    if here.repository.is_some() {
        roots.insert(here.root);
    }
    let mut all = home.repository.as_ref().map(Repository::linked_worktrees).unwrap_or_default();
    if !all.is_empty() {
        all.push(home.main_root().to_owned());
        for place in named_places(hook, timeline) {
            // A worktree may lie inside the main one.
            let holders = all.iter().filter(|root| place.starts_with(root));
            roots.extend(holders.max_by_key(|root| root.as_os_str().len()).cloned());
        }
    }
    roots.remove(&home.root);
    std::iter::once(home.clone()).chain(roots.iter().map(|root| Project::around(root))).collect()
}

fn named_places(hook: &Hook, timeline: &Timeline) -> BTreeSet<PathBuf> {
    let mut written = BTreeSet::new();
    for call in timeline.writes() {
        let cwd = call.cwd.as_deref().unwrap_or(&hook.env.cwd);
        written.insert(cwd.to_owned());
        // On Windows, a look at `//host/a` would go to the network.
        for word in call.paths().filter(|word| !word.starts_with("//") && !word.starts_with(r"\\")) {
            if let Some(rest) = ["~/", "$HOME/"].iter().find_map(|home| word.strip_prefix(home)) {
                written.insert(hook.env.home.join(rest));
            } else if word.contains(['/', '\\']) || matches!(call.paths().next(), Some("cd" | "git")) {
                written.insert(cwd.join(platform::path_from_shell(word)));
            }
        }
    }
    written.iter().filter_map(|path| nearest_existing(path)).collect()
}

fn nearest_existing(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|path| path.exists()).map(fs::resolve)
}
