//! `uninstall`: the exact inverse of `init`.

use anyhow::{Context, Result};

use super::Status;
use super::args::Uninstall;
use crate::cli::ui::{self, BOLD, paint, prompt};
use crate::guard::commands::worker;
use crate::model::Scope;
use crate::parse::shell;
use crate::setup::disabled;
use crate::setup::install::Target;
use crate::setup::install::receipt::Receipt;
use crate::setup::install::remove::{self, UsersEdits};
use crate::setup::transaction::{self, Change, Kind, Plan};
use crate::setup::upgrade::manager;
use crate::support::git::Project;
use crate::support::sys::{Env, fs};
use crate::support::text;

pub fn run(env: &Env, project: &Project, args: &Uninstall) -> Result<Status> {
    let targets = targets(env, project, args);
    let wipes = args.all && args.purge && args.agent.is_empty();
    if targets.is_empty() && !wipes {
        ui::say("stopguard is not installed here, so there is nothing to remove.");
        return Ok(Status::Fine);
    }
    if !args.yes && !args.dry_run {
        prompt::require_terminal("pass --yes to go ahead, or --dry-run to see the changes")?;
    }
    let edits = if args.purge { UsersEdits::Purge } else { UsersEdits::Keep };
    let disabled_hooks = if wipes { disabled::records(env)? } else { Vec::new() };
    for record in &disabled_hooks {
        let (file, count) =
            (paint(BOLD, env.short(&record.file)), text::count(record.hooks.len(), "disabled hook"));
        ui::say(format!("{file} (gets {count} back)"));
    }
    let mut ready = Vec::new();
    for target in &targets {
        match remove::plan(env, target, edits, &ready) {
            Ok(plan) => {
                let name = text::capitalised(&target.scope_name());
                ui::say(paint(BOLD, format!("{name}, in {}:", target.root.display())));
                ui::diff::show(env, &plan, ui::diff::Detail::Lines);
                ready.push(target);
            }
            // One broken file shouldn't keep the other installs in place.
            Err(error) => super::report(Some(env), &error),
        }
    }
    if ready.is_empty() && !targets.is_empty() {
        return Ok(Status::Findings);
    }
    if wipes {
        let state = paint(BOLD, env.short(&env.state_dir));
        ui::say(format!("{state} (removed, with the log and the backups)"));
    }
    if args.dry_run {
        ui::say("\nDry run: nothing was written.");
        return Ok(Status::fine_if(ready.len() == targets.len()));
    }
    if !args.yes && !prompt::confirm("Remove?", true)? {
        ui::say("Nothing was removed.");
        return Ok(Status::Findings);
    }

    ui::say("");
    for record in &disabled_hooks {
        transaction::run_even_without_backups(env, || disabled::plan_enable(env, &record.file, None))
            .context("nothing was removed, because a disabled hook can't be put back")?;
        ui::good(format!("Put the disabled hooks back into {}.", env.short(&record.file)));
    }
    let mut removed = 0;
    for target in ready {
        match transaction::run_even_without_backups(env, || remove::plan(env, target, edits, &[])) {
            Ok(done) => {
                removed += 1;
                let folder = if target.scope == Scope::User { &env.cwd } else { &target.root };
                worker::cancel_all(env, &Project::around(folder));
                let is_own_launcher = |change: &Change| {
                    change.kind == Kind::Launcher && change.path.starts_with(target.root.join(".claude"))
                };
                let is_shared = done.changes.iter().any(is_own_launcher)
                    || (!target.uses_launcher() && target.scope == Scope::Project);
                let commit = if is_shared { " Commit the change, if the install was committed." } else { "" };
                ui::good(format!("Removed from {}.{commit}", env.short(&target.settings_file())));
            }
            Err(error) => super::report(Some(env), &error),
        }
    }
    if wipes && removed == targets.len() {
        wipe(env)?;
    }
    for target in Target::installed_for_any(env, project).iter().filter(|target| !targets.contains(target)) {
        ui::note(format!(
            "It is still installed in {}. To remove that too, run: stopguard uninstall --scope {}",
            target.scope_name(),
            target.scope
        ));
    }
    Ok(Status::fine_if(removed == targets.len()))
}

fn targets(env: &Env, project: &Project, args: &Uninstall) -> Vec<Target> {
    let mut here = Target::of_every_agent(env, project);
    let is_named = |target: &Target| args.agent.is_empty() || args.agent.contains(&target.agent);
    here.retain(is_named);
    here.retain(|target| args.scope.is_none_or(|scope| scope == target.scope));
    let has_traces = |target: &Target| remove::has_traces(env, target);
    let mut found = here.clone();
    found.retain(|target| has_traces(target) || (args.purge && remove::has_leftovers(env, target)));
    if !args.all {
        // An install is preferred to mere leftovers, even those of a narrower scope.
        found.sort_by_key(|target| !has_traces(target));
        return remove::narrowest(env, &found);
    }
    let recorded = Receipt::all(env).into_iter().map(|receipt| receipt.target);
    found.extend(recorded.filter(|target| is_named(target) && !here.contains(target)));
    found
}

/// Removes everything of stopguard's own but the binary, which is not ours to remove.
fn wipe(env: &Env) -> Result<()> {
    let binary = fs::resolve(&std::env::current_exe()?);
    transaction::run_even_without_backups(env, || {
        let mut plan = Plan::default();
        remove::remove_bundle(env, &mut plan).map(|()| plan)
    })?;
    for folder in [&env.state_dir, &env.data_dir] {
        fs_err::remove_dir_all(folder)
            .or_else(|error| if fs::is_absent(&error) { Ok(()) } else { Err(error) })?;
    }
    ui::good("Removed the log, the backups and the guard's copy of the binary.");
    if binary.exists() {
        let by_hand = format!("`rm {}`", shell::quote(&binary.to_string_lossy()));
        let how = manager::of(&binary).map_or(by_hand.as_str(), |manager| manager.remove);
        ui::say(format!("The binary that you ran is still there. Remove it with {how}."));
    }
    Ok(())
}
