//! `status`: the guard in this project, on one screen.

use anyhow::Result;

use super::Status;
use crate::VERSION;
use crate::agent::claude::client::{Client, Version};
use crate::agent::claude::start_folder;
use crate::cli::ui::{self, BOLD, GREEN, RED, YELLOW, paint};
use crate::config::{Config, Layers, trust};
use crate::doctor::verify::reload;
use crate::guard::audience;
use crate::guard::manual::{self, Standing};
use crate::guard::state::log;
use crate::guard::state::results::is_named;
use crate::guard::state::switches::{self, Pause};
use crate::model::Scope;
use crate::parse::output;
use crate::setup::install::{Target, bundle};
use crate::support::git::Project;
use crate::support::sys::Env;
use crate::support::text;

const MOST_COMMANDS: usize = 5;

pub fn run(env: &Env, project: &Project) -> Result<Status> {
    ui::say(paint(BOLD, format!("stopguard {VERSION} in {}", project.root.display())));
    let installed = Target::with_entries(env, project);
    let others = Target::in_other_agents(env, project);
    let mut wiped = Target::of_every_agent(env, project);
    wiped.retain(|target| target.is_wiped(env));
    for target in &wiped {
        let (file, init) = (env.short(&target.settings_file()), target.repair_line(env, project));
        ui::row("removed", paint(RED, format!("the guard's entries are gone from {file}; run `{init}`")));
    }
    let Some(narrowest) = installed.first().or(others.first()) else {
        ui::row("installed", "no; `stopguard init` installs it");
        return Ok(Status::fine_if(wiped.is_empty()));
    };
    let version = client_version(env, project);
    let loaded = Target::loaded_here(env, project, version);
    let judge = loaded.first().unwrap_or(narrowest);
    for target in &installed {
        let role = match target.extends(env) {
            Some(_) => " (for subfolders)",
            None if loaded.len() > 1 && target == judge => " (this one runs the checks)",
            None => "",
        };
        ui::row("installed", format!("{} scope, {}{role}", target.scope, env.short(&target.settings_file())));
    }
    let others_fire = show_installs(env, project, &others);
    let finds_binary = installed.iter().chain(&others).any(|target| bundle::finds_binary(env, target));
    let is_loaded = installed.is_empty() || !loaded.is_empty();
    let state = match Pause::current(env, project) {
        _ if !is_loaded => paint(RED, not_loaded(project, version)),
        _ if !finds_binary => {
            paint(RED, format!("no hook can find the binary; run `{}`", judge.repair_line(env, project)))
        }
        _ if audience::is_disabled(env) => paint(YELLOW, "switched off by the environment"),
        Some(pause) => paint(YELLOW, pause.describe()),
        None if switches::has_pass(env, project) => {
            paint(YELLOW, "on, but a pass will let the next stop through")
        }
        None if !others_fire => paint(YELLOW, "on, except where it never fires"),
        None => paint(GREEN, "on"),
    };
    ui::row("guard", state);
    let config = Layers::read(env, project).and_then(|layers| Ok((layers.config()?, layers)));
    match &config {
        Ok((config, layers)) => {
            show_commands(config);
            match manual::standings(env, project, config) {
                Ok(standings) => show_failing(&standings),
                Err(error) => ui::row("failing", format!("not known: {error:#}")),
            }
            if judge.scope != Scope::User || trust::is_approved(env, project, layers) {
                show_modes(config);
            } else {
                let waiting = "the repository's config and all commands wait for `stopguard trust`";
                ui::row("", paint(YELLOW, waiting));
                show_modes(&trust::unapproved_config(layers)?);
            }
        }
        Err(error) => ui::row("config", format!("{} {error:#}", paint(RED, "broken:"))),
    }
    let decisions = log::read(env, Some(project))?;
    let last = decisions.last().map(|last| {
        let ago = text::ago(last.at);
        format!("{ago}, {}: {}", super::log::verdict(last.verdict, 0), text::clip(&last.why, 100))
    });
    ui::row("last fired", last.as_deref().unwrap_or("not yet"));
    show_week(&log::Week::of(&decisions));
    if !installed.is_empty() {
        show_sessions(env, project);
    }
    Ok(Status::fine_if(config.is_ok() && is_loaded && others_fire && finds_binary))
}

/// Only Claude Code records which of its sessions are open.
fn show_sessions(env: &Env, project: &Project) {
    let pids: Vec<_> =
        reload::open_sessions(env, project).iter().map(|session| session.pid.to_string()).collect();
    if pids.is_empty() {
        ui::row("sessions", "none open");
    } else {
        ui::row("sessions", format!("{} open (pid {})", pids.len(), text::clip(&pids.join(", "), 48)));
    }
}

/// Asking an old client takes a second. At the top of the main checkout that is not needed, since every
/// version reads the same files there.
fn client_version(env: &Env, project: &Project) -> Version {
    let client = if env.cwd == project.main_root() { None } else { Client::find(env) };
    Version::of(client.as_ref())
}

pub fn not_loaded(project: &Project, version: Version) -> String {
    let remedy = match start_folder::shared_root(project, version) {
        Ok(_) => "Run `stopguard init` here".to_owned(),
        Err(why) => format!("Since {why}, use `stopguard init --scope user`"),
    };
    format!("not loaded by a session that starts in this folder. {remedy}, or start Claude Code at the top.")
}

fn show_commands(config: &Config) {
    for command in config.commands.iter().take(MOST_COMMANDS) {
        let (name, run) = (text::one_line(&command.name, 16), text::one_line(&command.run, 40));
        ui::row("command", format!("{:<6} {name}: {run}", command.mode.name()));
    }
    match config.commands.len() {
        0 => ui::row("command", "none"),
        count if count > MOST_COMMANDS => ui::row("", format!("and {} more", count - MOST_COMMANDS)),
        _ => {}
    }
}

fn show_modes(config: &Config) {
    for (name, mode) in config.modes() {
        let files =
            if name == "tasks" { text::one_line(&config.tasks.files.join(", "), 58) } else { String::new() };
        ui::row(name, format!("{:<6} {files}", mode.name()).trim_end());
    }
}

/// True if all of them fire.
fn show_installs(env: &Env, project: &Project, targets: &[Target]) -> bool {
    let mut all_fire = true;
    for target in targets {
        ui::row("installed", format!("{}, {}", target.scope_name(), env.short(&target.settings_file())));
        for obstacle in target.obstacles(env, project) {
            ui::row("", paint(RED, format!("never fires: {}", obstacle.message)));
            all_fire = false;
        }
    }
    all_fire
}

fn show_failing(standings: &[Standing]) {
    let failing = standings.iter().filter(|standing| !standing.result.failures.is_empty());
    for Standing { command, result, is_current } in failing {
        let mut names: Vec<_> = result.failures.iter().map(|failure| failure.name.as_str()).collect();
        names.retain(|name| is_named(name));
        let first = names.first().map(|name| format!(": {}", output::shorten(name, 40))).unwrap_or_default();
        let more = if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
        let ago = text::ago(result.at);
        let since = if *is_current { "" } else { "; files have changed since" };
        let name = paint(RED, text::one_line(&command.name, 16));
        ui::row("failing", format!("{name}{first}{more} ({ago}{since})"));
    }
}

fn show_week(week: &log::Week) {
    if week.checked > 0 {
        let stops = text::count(week.checked, "stop");
        let time = text::duration(week.in_commands);
        let blocks = format!("{} sent back, {} then fixed", week.sent_back, week.fixed);
        ui::row("last 7 days", format!("{stops} checked, {blocks}; commands took {time}"));
    }
}
