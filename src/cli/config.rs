//! `config show`, `get`, `set` and `unset`.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};

use super::Status;
use super::args::Config;
use crate::cli::ui::{self, DIM, paint};
use crate::config::edit::{self, Setting};
use crate::config::trust::{self, TrustRequest};
use crate::config::{Layer, Layers};
use crate::model::Scope;
use crate::setup::install::{Target, add, task_entry};
use crate::setup::transaction::{self, Change, Kind, Plan};
use crate::support::diagnostic::SourceError;
use crate::support::git::Project;
use crate::support::json::JsonFile;
use crate::support::sys::Env;
use crate::support::text;

pub fn run(env: &Env, project: &Project, command: &Config) -> Result<Status> {
    match command {
        Config::Show { scope } => show(env, project, *scope),
        Config::Get { key, scope } => get(env, project, key, *scope),
        Config::Set { key, value, scope } => set(env, project, key, value, *scope),
        Config::Unset { key, scope } => unset(env, project, key, *scope),
    }?;
    Ok(Status::Fine)
}

fn settings(layers: &Layers, scope: Option<Scope>) -> Result<Vec<Setting>> {
    let Some(scope) = scope else { return edit::settings(layers) };
    layers.0.iter().find(|layer| layer.scope == scope).map_or(Ok(Vec::new()), edit::settings_in)
}

fn show(env: &Env, project: &Project, scope: Option<Scope>) -> Result<()> {
    let layers = Layers::read(env, project)?;
    for Setting { key, value, source } in settings(&layers, scope)? {
        let source = source.map_or_else(|| "default".to_owned(), |scope| scope.to_string());
        ui::say(format!("{:<48} {}", format!("{key} = {value}"), paint(DIM, format!("# {source}"))));
    }
    for layer in layers.0.iter().filter(|layer| scope.is_none_or(|scope| scope == layer.scope)) {
        ui::say(paint(DIM, format!("# {}: {}", layer.scope, env.short(&layer.path))));
    }
    Ok(())
}

fn get(env: &Env, project: &Project, key: &str, scope: Option<Scope>) -> Result<()> {
    let layers = Layers::read(env, project)?;
    let setting = settings(&layers, scope)?.into_iter().find(|setting| setting.key == key);
    let value = setting.ok_or_else(|| not_set(&layers, key))?.value;
    ui::say(value.as_str().map_or_else(|| value.to_string(), text::escape));
    Ok(())
}

fn not_set(layers: &Layers, key: &str) -> anyhow::Error {
    let names = edit::keys(layers);
    match text::nearest(key, names.iter().map(String::as_str)) {
        Some(near) if near == key => anyhow!("`{key}` is not set"),
        Some(near) => anyhow!("unknown key `{key}`; did you mean `{near}`?"),
        None => anyhow!("unknown key `{key}`; `stopguard config show` lists them"),
    }
}

fn set(env: &Env, project: &Project, key: &str, value: &str, scope: Option<Scope>) -> Result<()> {
    let mut installed = Target::installed_for_any(env, project).into_iter();
    let target = installed
        .find(|target| scope.is_none_or(|scope| scope == target.scope))
        .or_else(|| scope.map(|scope| Target::new(env, scope, project)))
        .context("stopguard is not installed here; run `stopguard init`, or name a file with --scope")?;
    let path = target.config_file(env);
    let was_approved = trust::is_approved(env, project, &Layers::read(env, project)?);
    transaction::run(env, || {
        let change =
            edited(env, project, target.scope, &path, key, |layer| edit::set_typed(&layer, key, value))?;
        let changes = add::exclusion(&target)?.into_iter().chain([change]);
        Ok(Plan { changes: changes.collect(), ..Plan::default() })
    })?;
    ui::good(format!("Set {key} in {}.", env.short(&path)));

    let source = source_of(&Layers::read(env, project)?, key)?;
    if let Some(source) = source.filter(|source| *source > target.scope) {
        ui::note(format!("The {source} config sets it too, and wins here."));
    }
    follow_up(env, project, key, was_approved)
}

fn unset(env: &Env, project: &Project, key: &str, scope: Option<Scope>) -> Result<()> {
    let layers = Layers::read(env, project)?;
    let mut setting = layers.0.iter().rev().filter(|layer| scope.is_none_or(|scope| scope == layer.scope));
    let found = setting.find_map(|layer| edit::unset(layer, key).transpose()).transpose()?;
    let Some(Layer { scope, path, .. }) = found else {
        if !edit::keys(&layers).iter().any(|known| known == key) {
            return Err(not_set(&layers, key));
        }
        ui::say(format!("{key} was not set."));
        return follow_up(env, project, key, false);
    };
    let was_approved = trust::is_approved(env, project, &layers);
    transaction::run(env, || {
        let without_key = |layer| Ok(edit::unset(&layer, key)?.unwrap_or(layer));
        Ok(Plan { changes: vec![edited(env, project, scope, &path, key, without_key)?], ..Plan::default() })
    })?;
    ui::good(format!("Removed {key} from {}.", env.short(&path)));

    if let Ok(Some(source)) = source_of(&Layers::read(env, project)?, key) {
        ui::note(format!("The {source} config still sets it."));
    }
    follow_up(env, project, key, was_approved)
}

/// The scope whose file gives the key its value.
fn source_of(layers: &Layers, key: &str) -> Result<Option<Scope>> {
    let setting = edit::settings(layers)?.into_iter().find(|setting| setting.key == key);
    Ok(setting.and_then(|setting| setting.source))
}

/// The change that `edit` makes to a file, in that file's encoding. It must not break a config that works.
fn edited(
    env: &Env,
    project: &Project,
    scope: Scope,
    path: &Path,
    key: &str,
    edit: impl Fn(Layer) -> Result<Layer>,
) -> Result<Change> {
    let change = Change::of(path.to_owned(), Kind::Text)?;
    let before = change.before.as_deref().unwrap_or(b"version = 1\n");
    let layer = edit(Layer { scope, path: path.to_owned(), text: text::decode(path, before)? })?;
    let after = JsonFile::decode(before).encoding.encode(&layer.text);
    let layers = Layers::read(env, project)?;
    if let (Ok(_), Err(error)) = (layers.config(), layers.with(layer).config()) {
        // The location is left out, since it points into a text that is never written.
        bail!("{key}: {}", error.downcast::<SourceError>()?.message);
    }
    Ok(change.to(Some(after)))
}

/// Renews the approval or says that one is needed, and brings the entries in line with the config.
fn follow_up(env: &Env, project: &Project, key: &str, was_approved: bool) -> Result<()> {
    let layers = Layers::read(env, project)?;
    // The user's own edit needs no new approval, unless it changes what runs.
    if was_approved && !key.starts_with("command") {
        TrustRequest::of(project, &layers)?.approve(env, project)?;
    }
    let only_user =
        Target::installed_for_any(env, project).first().is_some_and(|target| target.scope == Scope::User);
    if only_user && !trust::is_approved(env, project, &layers) {
        ui::note("The config applies here once you approve it with `stopguard trust`.");
    }
    align_task_entry(env, project)
}

/// Adds or removes the entry behind `tasks.require` in each install that serves this project.
pub fn align_task_entry(env: &Env, project: &Project) -> Result<()> {
    for target in Target::with_entries(env, project) {
        if task_entry::plan(env, &target)?.needed().next().is_none() {
            continue;
        }
        let done = transaction::run(env, || task_entry::plan(env, &target))?;
        for change in done.changes.iter().filter(|change| change.kind == Kind::Settings) {
            let verb = if change.after.as_ref().map(Vec::len) > change.before.as_ref().map(Vec::len) {
                "Added the hook for new tasks to"
            } else {
                "Removed the hook for new tasks from"
            };
            ui::good(format!("{verb} {}.", env.short(&change.path)));
        }
    }
    Ok(())
}
