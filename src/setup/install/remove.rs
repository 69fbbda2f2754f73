//! Plans an uninstall. It removes our entries, and whatever else we made that nobody has added to.

use anyhow::Result;

use super::receipt::{ConfigOrigin, Receipt};
use super::settings_edit::Settings;
use super::{Target, add, bundle, exclude};
use crate::agent::entries;
use crate::config::starter;
use crate::model::AgentId;
use crate::setup::transaction::{Change, Kind, Plan};
use crate::support::git::Project;
use crate::support::sys::{Env, fs};

/// What becomes of a config that the user has edited, and of the exclusion of a private file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UsersEdits {
    Keep,
    Purge,
}

/// Whether anything of an install is here, even what an interrupted run left.
pub fn has_traces(env: &Env, target: &Target) -> bool {
    let has_launcher = || bundle::is_a_launcher(&fs::read_or_empty(&target.launcher(env), fs::MB));
    entries::may_be_in(&target.settings_file())
        || Receipt::file(env, target).exists()
        || (target.has_own_launcher() && has_launcher())
}

/// Whether there is something that only `--purge` removes.
pub fn has_leftovers(env: &Env, target: &Target) -> bool {
    target.uses_launcher() && (target.config_file(env).exists() || exclude::is_there(target))
}

/// Every agent's install in the first scope of `found`, which is narrowest first. A project install goes with
/// its extension.
pub fn narrowest(env: &Env, found: &[Target]) -> Vec<Target> {
    let extensions: Vec<_> = found.iter().filter_map(|target| target.extension(env)).collect();
    let Some(target) = found.iter().find(|target| !extensions.contains(target)) else { return Vec::new() };
    let of_agent = |agent| found.iter().find(|other| other.agent == agent && other.scope == target.scope);
    let targets = AgentId::ALL.into_iter().filter_map(of_agent);
    targets.flat_map(|target| target.extension(env).into_iter().chain([target.clone()])).collect()
}

/// Plans one uninstall. `gone` lists the installs that are removed before this one.
pub fn plan(env: &Env, target: &Target, edits: UsersEdits, gone: &[&Target]) -> Result<Plan> {
    let receipt = Receipt::load(env, target);
    let mut before = receipt.as_ref().map(|receipt| receipt.settings.clone()).unwrap_or_default();
    let settings = Change::of(target.settings_file(), Kind::Settings)?;
    // We never make a link, so a link must have been there before the install.
    before.existed |= settings.path.is_symlink();
    let left =
        Settings::of(target.agent, &settings.path, settings.before.as_deref())?.without_entries(&before)?;
    let mut plan = Plan::default();

    let config = Change::of(target.config_file(env), Kind::Text)?;
    let is_ours = |bytes: &Vec<u8>| match receipt.as_ref().map(|receipt| &receipt.config) {
        Some(ConfigOrigin::Written(digest)) => *digest == add::config_digest(bytes),
        Some(ConfigOrigin::Users) => false,
        Some(ConfigOrigin::Unknown) | None => starter::is_untouched(&String::from_utf8_lossy(bytes)),
    };
    let is_still_needed = target.siblings(env).iter().any(|sibling| !gone.contains(&sibling));
    let is_edited = edits == UsersEdits::Keep && config.before.as_ref().is_some_and(|bytes| !is_ours(bytes));
    let keeps_config = is_still_needed || is_edited;
    if is_edited && !is_still_needed {
        plan.notes
            .push(format!("{} has your edits, so it stays; --purge removes it", env.short(&config.path)));
    }
    // A private file that only we keep out of git must not turn up in the next commit.
    let keeps_excluding = keeps_config || (edits == UsersEdits::Keep && left.is_some() && !before.existed);
    plan.changes.push(settings.to(left));
    plan.changes.push(if keeps_config { config } else { config.to(None) });

    if !keeps_excluding && let Some(file) = exclude::file(target) {
        let change = Change::of(file, Kind::Text)?;
        let rest = change.before.as_deref().map(exclude::remove);
        if rest != change.before && rest.as_ref().is_some_and(Vec::is_empty) {
            plan.prune.extend(change.path.parent().map(std::path::Path::to_owned));
            plan.changes.push(change.to(None));
        } else {
            plan.changes.push(change.to(rest));
        }
    }
    if target.has_own_launcher() {
        let launcher = Change::of(target.launcher(env), Kind::Launcher)?;
        if launcher.before.as_deref().is_none_or(bundle::is_a_launcher) {
            plan.changes.push(launcher.to(None));
        }
    }
    let was_there =
        |folder: &_| receipt.as_ref().is_some_and(|receipt| receipt.empty_folders.contains(folder));
    plan.prune.extend(target.folders(env).into_iter().filter(|folder| !was_there(folder)));
    if Receipt::all(env).iter().all(|other| other.target == *target) && !is_bundle_in_use(env, target) {
        remove_bundle(env, &mut plan)?;
    }
    plan.changes.push(Change::of(Receipt::file(env, target), Kind::Receipt)?.to(None));
    Ok(plan)
}

/// An install whose receipt was lost still needs its launcher.
fn is_bundle_in_use(env: &Env, leaving: &Target) -> bool {
    let project = Project::around(&env.cwd);
    let installs = [Target::with_entries(env, &project), Target::in_other_agents(env, &project)].concat();
    installs.iter().any(|target| target != leaving)
}

/// Plans the removal of the binary's copy and of the shared launcher.
pub fn remove_bundle(env: &Env, plan: &mut Plan) -> Result<()> {
    let copy = bundle::binary_copy(env);
    plan.prune.extend(copy.ancestors().skip(1).take(2).map(std::path::Path::to_owned));
    plan.changes.push(Change::of(bundle::shared_launcher(env), Kind::Launcher)?.to(None));
    plan.changes.push(Change::of(copy, Kind::Binary)?.to(None));
    Ok(())
}
