//! Hooks in files that the client doesn't read from here.

use std::path::{Path, PathBuf};

use super::{Rule, extensions, unexamined};
use crate::agent::claude::places::{self, Owner, SettingsFile};
use crate::agent::claude::plugins::{HOOKS_FILE, MANIFEST};
use crate::doctor::report::{Hook, Report};
use crate::doctor::source::Source;
use crate::doctor::{Setup, events, sightings};
use crate::model::Scope;
use crate::support::sys::fs;

rules! {
    ["The file is not read"]
    WRONG_FILE "wrong-file" Error
        "The hook is in a file such as `.claude/hooks.json`, `~/.claude.json` or `~/.claude/settings.local.json`."
        "the client doesn't look for hooks there"
        "move it to `.claude/settings.json`, `.claude/settings.local.json` or `~/.claude/settings.json`";
    CONFIG_DIR_ELSEWHERE "config-dir-elsewhere" Error
        "The hook is in `~/.claude`, but CLAUDE_CONFIG_DIR names another folder."
        "the client reads that folder instead"
        "move the hook to that folder's settings.json, or unset the variable";
    OTHER_FOLDER "started-in-other-folder" Error
        "The hook is in the project settings of another folder than the session's, such as the repository's top."
        "the client reads `.claude/settings.json` only in the folder that it starts in"
        "start the client there, or use the local or user scope with an absolute path";
    NOT_IN_WORKTREE "settings-not-in-worktree" Error
        "The main checkout has the hook, but this worktree's settings don't."
        "a session in the worktree doesn't load it"
        "commit the settings and bring them into this branch, or use the local scope";
}

/// A file with one of these in its name is not meant to be read. Credentials are never opened.
const NOT_MEANT: &str = "bak backup credential example old orig sample template cache stopguard-new";
/// The files at the project's top in which people put hooks by mistake.
const LOOSE_FILES: &str =
    "settings.json settings.local.json hooks.json .claude.json claude.json claude/settings.json";

pub fn examine(setup: &Setup, report: &mut Report) {
    let mut seen: Vec<_> = setup.sources.iter().map(|source| fs::resolve(&source.file.path)).collect();
    for (path, rule, message) in places(setup, report) {
        let real = fs::resolve(&path);
        if seen.contains(&real) {
            continue;
        }
        seen.push(real);
        let file = SettingsFile::read(path, Owner::Scope(Scope::Project));
        for sighting in file.map(Source::new).iter().flat_map(sightings::find) {
            if sighting.hook.event == events::UNKNOWN || !setup.attends_to(&sighting.hook) {
                continue;
            }
            // A copy of a hook that works does no harm, and any one of the guard's entries does the work of all.
            let is_guard = |hook: &Hook| hook.is_ours() && hook.event == sighting.hook.event;
            let stands_in = |hook: &Hook| hook.is_loaded() && is_guard(hook) && sighting.hook.is_ours();
            if !report.hooks.iter().any(|hook| hook.is_twin_of(&sighting.hook) || stands_in(hook)) {
                let unloaded_by = vec![report.add(sighting.hook.fault(rule, &message))];
                report.hooks.push(Hook { unloaded_by, ..sighting.hook });
            }
        }
    }
}

/// Each file to look in, with the rule and the message for a hook that is found there. If the report has no hook,
/// the subfolders and the project's parent are searched too.
fn places(setup: &Setup, report: &Report) -> Vec<(PathBuf, &'static Rule, String)> {
    let (env, project) = (setup.env, setup.project);
    let moved = format!("CLAUDE_CONFIG_DIR is {}", env.claude_dir.display());
    let mut places = vec![(env.home.join(".claude").join("settings.json"), CONFIG_DIR_ELSEWHERE, moved)];

    let home = fs::resolve(&env.home);
    let is_inside =
        |dir: &&Path| *dir != home && (project.repository.is_none() || dir.starts_with(&project.root));
    let mut others: Vec<_> = env.cwd.ancestors().skip(1).take_while(is_inside).map(Path::to_owned).collect();
    if report.hooks.is_empty() {
        others.extend(fs::list(&env.cwd));
        others.extend(project.root.parent().filter(|parent| *parent != home).map(Path::to_owned));
    }
    let settings_in = |dir: &Path| [Scope::Project, Scope::Local].map(|scope| scope.settings_file(env, dir));
    for dir in others.iter().filter(|dir| *dir != project.main_root() || **dir == project.root) {
        let (here, there) = (env.cwd.display(), dir.display());
        let message = format!("a session started in {here} doesn't read the settings of {there}");
        places.extend(settings_in(dir).map(|file| (file, OTHER_FOLDER, message.clone())));
    }
    if project.root != project.main_root() {
        let message = "this hook is in the main checkout only";
        places
            .extend(settings_in(project.main_root()).map(|file| (file, NOT_IN_WORKTREE, message.to_owned())));
    }

    let in_project = [&env.cwd, &project.root]
        .into_iter()
        .flat_map(|dir| [dir.join(".claude"), dir.join(".claude/hooks")]);
    let in_home = ["claude", "claude-code"].map(|name| env.home.join(".config").join(name));
    let folders = in_project.chain(in_home).chain([env.claude_dir.clone(), env.claude_dir.join("hooks")]);
    let is_meant = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.contains(".json")
            && *path != unexamined::server_policy(env)
            && !fs::has_extension(path, "jsonl")
            && !NOT_MEANT.split_whitespace().any(|word| name.contains(word))
    };
    let files = folders.flat_map(|folder| fs::list(&folder)).filter(is_meant);
    let files = files
        .chain(LOOSE_FILES.split_whitespace().map(|name| project.root.join(name)))
        .chain([places::global_state(env), env.home.join(".claude.json")]);
    places.extend(
        files.map(|file| (file, WRONG_FILE, "this is not one of the client's settings files".to_owned())),
    );
    let skills =
        extensions::claude_folders(setup).into_iter().flat_map(|folder| fs::list(&folder.join("skills")));
    for skill in skills.filter(|skill| !skill.join(MANIFEST).exists()) {
        let message = format!("this folder is not a plugin, because it has no {MANIFEST}");
        places.push((skill.join(HOOKS_FILE), WRONG_FILE, message));
    }
    places
}
