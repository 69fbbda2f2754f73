//! What switches hooks off from outside their own entries.

use std::path::Path;

use super::schema::LAST_STRICT;
use super::{Level, loading, script};
use crate::agent::claude::client::Version;
use crate::agent::claude::places::{self, Owner};
use crate::agent::hooks_file;
use crate::doctor::Setup;
use crate::doctor::report::{Finding, Hook, Report, Verdict, below};
use crate::doctor::source::Source;
use crate::model::Scope;
use crate::support::json::Node;
use crate::support::sys::{env, platform};

rules! {
    ["Another setting gets in the way"]
    DISABLE_ALL_HOOKS "disable-all-hooks" Error
        "`disableAllHooks` is true in some scope. A project's `false` overrides the user's `true` only on 2.1.240 and older."
        "no hook runs"
        "remove the key, or set it to false in `.claude/settings.local.json`";
    MANAGED_ONLY "managed-hooks-only" Error
        "Managed settings have `allowManagedHooksOnly`, or `strictPluginOnlyCustomization` covers hooks."
        "user, project and local hooks don't run"
        "ask your administrator to allow the hook, or to deploy it";
    BARE_MODE "bare-mode" Error
        "CLAUDE_CODE_SIMPLE or CLAUDE_CODE_SAFE_MODE is set, in the environment or in `env`."
        "the client starts without hooks"
        "unset the variable";
    ASYNC_HOOK "async-hook" Error
        "The hook is marked `async`, or an `async` copy of it in a narrower scope replaces it."
        "it runs in the background and can't block"
        "remove `async` if the hook should send the agent back";
    DUPLICATE_HOOK "duplicate-hook" Warning
        "The same command is registered twice for one event."
        "it runs once today, and twice as soon as one copy is edited"
        "keep one";
    UNTRUSTED_FOLDER "untrusted-folder" Warning
        "The client's trust dialog has not been accepted for this repository. Trust in a parent folder doesn't cover it."
        "an interactive session runs no hook until it is"
        "start `claude` here and accept the dialog";
}

const BARE_VARS: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

pub fn examine(setup: &Setup, report: &mut Report) {
    broken_policy(setup, report);
    disabled(setup, report);
    managed_only(setup, report);
    bare_mode(setup, report);
    twins(setup, report);
    trust(setup, report);
}

fn broken_policy(setup: &Setup, report: &mut Report) {
    let managed = setup.sources.iter().filter(|source| source.file.owner == Owner::Managed);
    for source in managed.filter(|source| source.file.content.is_ok() && source.file.parse().is_none()) {
        let message = "the client doesn't start while its managed settings are invalid";
        report.unload(Finding::new(loading::INVALID_JSON, Some(&source.file.path), message), |_| true);
    }
}

fn disabled(setup: &Setup, report: &mut Report) {
    let mut votes =
        setup.settings().filter_map(|(source, root)| Some((source, root.get("disableAllHooks")?.as_bool()?)));
    let is_heard = |(source, off): &(&Source, bool)| {
        *off || setup.version <= LAST_STRICT || source.file.owner != Owner::Scope(Scope::Project)
    };
    if let Some((source, true)) = votes.rfind(is_heard) {
        let finding =
            source.fault_at(DISABLE_ALL_HOOKS, &["disableAllHooks"], "all hooks are switched off here");
        report.unload(finding, |hook| !hook.is_managed() || source.file.owner == Owner::Managed);
    }
}

fn managed_only(setup: &Setup, report: &mut Report) {
    // A policy that holds no hook back works as it was meant to.
    if !report.hooks.is_empty() && report.hooks.iter().all(Hook::is_managed) {
        return;
    }
    let last = |key| {
        let managed = setup.settings().filter(|(source, _)| source.file.owner == Owner::Managed);
        managed.rev().find_map(|(source, root)| Some((source, root.get(key)?)))
    };
    let key = "allowManagedHooksOnly";
    if let Some((source, _)) = last(key).filter(|(_, value)| value.as_bool() != Some(false)) {
        let finding = source.fault_at(MANAGED_ONLY, &[key], "only managed hooks are allowed");
        report.unload(finding, |hook| !hook.is_managed());
    }
    let key = "strictPluginOnlyCustomization";
    let covers_hooks = |value: &Node| {
        value.as_bool() == Some(true)
            || value.children().iter().any(|kind| kind.value.as_str() == Some("hooks"))
    };
    if let Some((source, _)) = last(key).filter(|(_, value)| covers_hooks(value)) {
        let finding = source.fault_at(MANAGED_ONLY, &[key], "only plugins may bring hooks");
        report.unload(finding, |hook| matches!(hook.owner, Owner::Scope(_) | Owner::FrontMatter(_)));
    }
}

fn bare_mode(setup: &Setup, report: &mut Report) {
    if setup.version < Version::OLDEST_SUPPORTED {
        return;
    }
    // Newer clients don't let a repository set these.
    let may_set = |source: &Source| {
        setup.version <= LAST_STRICT
            || matches!(source.file.owner, Owner::Scope(Scope::User) | Owner::Managed)
    };
    for name in BARE_VARS {
        let message = format!("{name} is set");
        let setting = setup.setting_vars().rfind(|(source, other, _)| *other == name && may_set(source));
        if let Some((source, _, value)) = setting {
            if env::is_truthy(&value) {
                report.unload(source.fault_at(BARE_MODE, &["env", name], message), |_| true);
            }
        } else if setup.env.flag(name) {
            report.unload(Finding::new(BARE_MODE, None, format!("{message} in the environment")), |_| true);
        }
    }
}

/// The client keeps only the last of several equal hooks, so that one decides whether they are `async`.
fn twins(setup: &Setup, report: &mut Report) {
    let loaded: Vec<(usize, Hook)> =
        report.hooks.iter().cloned().enumerate().filter(|(_, hook)| hook.is_loaded()).collect();
    for (index, hook) in &loaded {
        let Some((last, kept)) = loaded.iter().rfind(|(_, other)| other.is_twin_of(hook)) else { continue };
        if last != index {
            let place = hook.place(setup.env);
            report.add(kept.fault(DUPLICATE_HOOK, format!("the same hook is at {place}")));
        }
        if !kept.is_set("async") || kept.is_set("asyncRewake") {
            continue;
        }
        let means_to_block = script::means_to_block(setup, kept);
        if !(hook.event.is_stop() || (hook.event.can_block() && means_to_block)) {
            continue;
        }
        let Some(source) = setup.source_of(kept) else { continue };
        // A hook that only notifies may well be async.
        let level = if means_to_block { Level::Error } else { Level::Note };
        let message = format!("the {} hook is `async`", hook.event.name);
        report.add(source.fault_at(ASYNC_HOOK, &below(&kept.pointer, "async"), message).at_most(level));
        report.hooks[*index].once_started = Verdict::DoesNotBlock;
    }
}

fn trust(setup: &Setup, report: &mut Report) {
    if !report.hooks.iter().any(Hook::is_loaded) {
        return;
    }
    let file = places::global_state(setup.env);
    let Some(state) = hooks_file::read(&file) else { return };
    let answer = |dir: &Path| {
        let entry = state.get("projects")?.get(&platform::shell_path(&dir.to_string_lossy()))?;
        entry.get("hasTrustDialogAccepted")?.as_bool()
    };
    let project = setup.project;
    let is_inside = |dir: &&Path| project.repository.is_none() || dir.starts_with(&project.root);
    let mut folders = setup.env.cwd.ancestors().take_while(is_inside).chain([project.main_root()]);
    if !folders.any(|dir| answer(dir) == Some(true)) {
        let message = format!("{} is not trusted yet", project.main_root().display());
        report.add(Finding::new(UNTRUSTED_FOLDER, Some(&file), message));
    }
}
