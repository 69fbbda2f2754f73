//! `config show`, `get` and `set`.

use anyhow::{Context, Result, anyhow, bail};

use super::Status;
use super::args::Config;
use crate::config::edit::{self, Setting};
use crate::config::trust::{self, Asks};
use crate::config::{Layer, Layers};
use crate::diagnostic::SourceError;
use crate::git::Project;
use crate::install::Target;
use crate::model::Scope;
use crate::sys::Env;
use crate::text;
use crate::transaction::{self, Change, Kind, Plan};
use crate::ui::{self, DIM, paint};

pub fn run(env: &Env, project: &Project, command: &Config) -> Result<Status> {
    match command {
        Config::Show { scope } => show(env, project, *scope),
        Config::Get { key, scope } => get(env, project, key, *scope),
        Config::Set { key, value, scope } => set(env, project, key, value, *scope),
    }
}

fn settings(layers: &Layers, scope: Option<Scope>) -> Result<Vec<Setting>> {
    let Some(scope) = scope else { return edit::settings(layers) };
    layers.0.iter().find(|layer| layer.scope == scope).map_or(Ok(Vec::new()), edit::settings_in)
}

fn show(env: &Env, project: &Project, scope: Option<Scope>) -> Result<Status> {
    let layers = Layers::read(env, project)?;
    for Setting { key, value, source } in settings(&layers, scope)? {
        let source = source.map_or_else(|| "default".to_owned(), |scope| scope.to_string());
        ui::say(format!("{:<48} {}", format!("{key} = {value}"), paint(DIM, format!("# {source}"))));
    }
    for layer in layers.0.iter().filter(|layer| scope.is_none_or(|scope| scope == layer.scope)) {
        ui::say(paint(DIM, format!("# {}: {}", layer.scope, env.short(&layer.path))));
    }
    Ok(Status::Fine)
}

fn get(env: &Env, project: &Project, key: &str, scope: Option<Scope>) -> Result<Status> {
    let layers = Layers::read(env, project)?;
    if let Some(Setting { value, .. }) = settings(&layers, scope)?.iter().find(|setting| setting.key == key) {
        ui::say(value.as_str().map_or_else(|| value.to_string(), text::escape));
        return Ok(Status::Fine);
    }
    let known = edit::settings(&layers)?;
    let optional = |name: &str| name.strip_suffix(".run").map(|command| format!("{command}.subagents"));
    let mut names: Vec<_> =
        known.iter().flat_map(|it| [Some(it.key.clone()), optional(&it.key)]).flatten().collect();
    names.extend(edit::OPTIONAL_KEYS.map(str::to_owned));
    Err(match text::nearest(key, names.iter().map(String::as_str)) {
        Some(near) if near == key => anyhow!("`{key}` is not set"),
        Some(near) => anyhow!("unknown key `{key}`; did you mean `{near}`?"),
        None => anyhow!("unknown key `{key}`; `stopguard config show` lists them"),
    })
}

fn set(env: &Env, project: &Project, key: &str, value: &str, scope: Option<Scope>) -> Result<Status> {
    let target = match scope {
        Some(scope) => Target::new(env, scope, project),
        None => Target::installed(env, project)
            .into_iter()
            .next()
            .context("stopguard is not installed here; run `stopguard init`, or name a file with --scope")?,
    };
    let path = target.config_file(env);
    let was_approved = trust::is_approved(env, project, &Layers::read(env, project)?);
    transaction::run(env, || {
        let change = Change::of(path.clone(), Kind::Text)?;
        let text = text::decode(&path, change.before.as_deref().unwrap_or(b"version = 1\n"))?;
        let layer = edit::set_typed(&Layer { scope: target.scope, path: path.clone(), text }, key, value)?;
        let layers = Layers::read(env, project)?;
        if let (Ok(_), Err(error)) = (layers.config(), layers.with(layer.clone()).config()) {
            // Its place would be in a text that is never written.
            bail!("{key}: {}", error.downcast::<SourceError>()?.message);
        }
        let changes =
            crate::install::add::exclusion(&target)?.into_iter().chain([change.to(Some(layer.text.into()))]);
        Ok(Plan { changes: changes.collect(), ..Plan::default() })
    })?;
    ui::good(format!("Set {key} in {}.", env.short(&path)));

    let layers = Layers::read(env, project)?;
    let source = edit::settings(&layers)?.into_iter().find(|it| it.key == key).and_then(|it| it.source);
    if let Some(source) = source.filter(|source| *source > target.scope) {
        ui::note(format!("The {source} config sets it too, and wins here."));
    }
    let only_user = Target::installed(env, project).first().is_some_and(|target| target.scope == Scope::User);
    if was_approved && !key.starts_with("command") {
        Asks::of(project, &layers)?.approve(env, project)?;
    }
    if only_user && !trust::is_approved(env, project, &layers) {
        ui::note("The config holds here once you approve it: stopguard trust");
    }
    Ok(Status::Fine)
}
