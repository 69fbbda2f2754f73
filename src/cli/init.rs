//! `init`: detect, ask, show the diff, install, verify.

use std::time::Instant;

use anyhow::{Result, ensure};

use super::Status;
use super::args::Init;
use super::interview::{self, Answers};
use crate::claude::client::{Client, Version};
use crate::claude::entries;
use crate::claude::settings;
use crate::config::trust::Asks;
use crate::config::{Config, Layer, Layers};
use crate::git::Project;
use crate::install::{Target, add, bundle, subfolders};
use crate::model::Scope;
use crate::sys::{Env, platform};
use crate::transaction::{self, Kind, Plan};
use crate::ui::{self, BOLD, paint, prompt};
use crate::{shell, text};

pub fn run(env: &Env, project: &Project, args: &Init) -> Result<Status> {
    let asks = !args.yes && !args.dry_run;
    if asks {
        prompt::require_terminal("pass --yes to take the defaults, or --dry-run to see them")?;
    }
    let client = Client::find(env);
    if let Some(Client { version, .. }) = &client {
        let oldest =
            if platform::posix_shell().is_some() { Version::OLDEST_SUPPORTED } else { Version::EXEC_FORM };
        ensure!(
            *version >= oldest,
            "Claude Code {version} is too old: stopguard needs {oldest} or later; run `claude update`"
        );
    }
    // A config that leads out of the repository is refused before anything can quote it.
    Layers::read(env, project)?;
    show_findings(env, project, client.as_ref());

    let Answers { target, choices, trial } = interview::conduct(env, project, args, asks)?;
    let version = client.as_ref().map_or(Version::NEWEST_KNOWN, |client| client.version);
    let is_extended = target.scope == Scope::Project
        && env.cwd != project.root
        && subfolders::can_extend(env, project, version)
            .inspect_err(|why| {
                ui::note(format!("A session that starts in a subfolder is not guarded: {why:#}."));
            })
            .is_ok();
    let make_plan = || {
        let plan = add::plan(env, &target, Some(&choices))?;
        if is_extended { subfolders::extend(env, project, plan) } else { Ok(plan) }
    };
    let plan = make_plan()?;
    let layers = layers_after(env, project, &target, &plan)?;
    let (config, to_approve) = (layers.config()?, Asks::of(project, &layers)?);
    let is_approved = to_approve.are_approved(env, project);
    ui::diff::show(env, &plan, args.dry_run);
    if plan.needed().next().is_some() {
        ui::say("");
    }
    show_commands(env, project, &target, &config);
    if args.dry_run {
        ui::say("\nDry run: nothing was written.");
        return Ok(Status::Fine);
    }
    let needs_approval = plan.needed().next().is_some() || !is_approved;
    if asks && needs_approval && !prompt::confirm("Install?", true)? {
        ui::say("Nothing was written.");
        return Ok(Status::Findings);
    }

    let done = transaction::run(env, make_plan)?;
    to_approve.approve(env, project)?;
    if let Some(trial) = trial {
        trial.remember(env, project);
    }
    ui::say("");
    show_written(env, &target, &done);
    if !is_approved {
        ui::good("Approved in this repository:");
        super::trust::show(env, &to_approve);
    }
    let status = if args.no_verify {
        Status::Fine
    } else {
        let is_below = is_extended && env.cwd != project.root;
        let proved = if is_below { Target::new(env, Scope::Local, project) } else { target.clone() };
        super::verify::prove(env, project, client.as_ref(), &proved, false)?
    };
    if which::which("stopguard").is_err() {
        let copy = env.short(&bundle::binary_copy(env));
        ui::note(format!("`stopguard` is not on PATH. The guard doesn't need it there; you can run {copy}."));
    }
    show_next_steps(env, project, &target, &done);
    Ok(status)
}

fn show_findings(env: &Env, project: &Project, client: Option<&Client>) {
    let kind = if project.repository.is_some() { "" } else { " (not a git repository)" };
    ui::row(
        "project",
        format!("{}{kind}", Env { cwd: env.home.clone(), ..env.clone() }.short(&project.root)),
    );
    let version = client.map(|client| format!("Claude Code {}", client.version));
    ui::row(
        "client",
        version.as_deref().unwrap_or("`claude` was not found; the guard will be ready when it is"),
    );
    for target in Target::all(env, project) {
        let file = target.settings_file(env);
        let Some(root) = settings::read(&file) else { continue };
        let stops = settings::handlers(&root).into_iter().filter(|handler| handler.event == "Stop");
        let (ours, others): (Vec<_>, Vec<_>) =
            stops.partition(|handler| entries::arguments(handler.node).is_some());
        let guard = (!ours.is_empty()).then(|| "has the guard".to_owned());
        let others =
            (!others.is_empty()).then(|| format!("keeps {}", text::count(others.len(), "other Stop hook")));
        ui::row(
            "settings",
            [Some(env.short(&file)), guard, others].into_iter().flatten().collect::<Vec<_>>().join(", "),
        );
    }
    ui::say("");
}

/// The config that will judge here, so that a broken one is refused before anything is written.
fn layers_after(env: &Env, project: &Project, target: &Target, plan: &Plan) -> Result<Layers> {
    let mut layers = Layers::read(env, project)?;
    let path = target.config_file(env);
    if let Some(bytes) =
        plan.needed().find(|change| change.path == path).and_then(|change| change.after.as_ref())
    {
        layers = layers.with(Layer { scope: target.scope, text: text::decode(&path, bytes)?, path });
    }
    Ok(layers)
}

/// `init` approves the commands here, so it names every one.
fn show_commands(env: &Env, project: &Project, target: &Target, config: &Config) {
    for command in config.active_commands() {
        ui::say(format!(
            "After each turn that changes files here, it runs: {}",
            paint(BOLD, ui::verbatim(&command.run))
        ));
    }
    if config.active_commands().next().is_some() {
        if target.scope == Scope::User {
            ui::say("In any other repository, commands run only after `stopguard trust`.");
        }
    } else if target.scope == Scope::User && project.repository.is_some() && project.root != env.home {
        ui::note("No test command runs yet. For this repository's: stopguard init --scope local");
    } else {
        ui::note("No test command runs yet. To add one: stopguard config set command.tests.run CMD");
    }
}

fn show_written(env: &Env, target: &Target, done: &Plan) {
    let written: Vec<_> = done.changes.iter().filter(|change| change.kind != Kind::Receipt).rev().collect();
    if written.is_empty() {
        return ui::good(format!("Already installed in the {} scope; nothing changed.", target.scope));
    }
    ui::good(format!("Installed in the {} scope. Written:", target.scope));
    for change in written {
        ui::say(format!("    {}", env.short(&change.path)));
    }
}

fn show_next_steps(env: &Env, project: &Project, target: &Target, done: &Plan) {
    let git = project.git(Instant::now() + std::time::Duration::from_secs(30));
    let in_project = done
        .changes
        .iter()
        .rev()
        .filter_map(|change| change.path.strip_prefix(project.root.join(".claude")).ok());
    let mut files: Vec<_> =
        in_project.map(|path| format!(".claude/{}", platform::shell_path(&path.to_string_lossy()))).collect();
    files.retain(|file| target.scope == Scope::Local || !file.contains(".local."));
    let Some(git) = git.filter(|_| !files.is_empty()) else { return };
    if target.scope == Scope::Project {
        let force = if files.iter().any(|file| git.ignores(file)) { " -f" } else { "" };
        let at = if env.cwd == project.root {
            String::new()
        } else {
            format!(" -C {}", shell::quote(&project.root.to_string_lossy()))
        };
        ui::say(format!(
            "\nCommit these, so that your team and your worktrees get the guard:\n  git{at} add{force} {}",
            files.join(" \\\n    ")
        ));
    } else if let Some(file) = files.iter().find(|file| target.scope == Scope::Local && git.tracks(file)) {
        ui::note(format!(
            "git tracks {file}, which holds a path of this machine; untrack it with `git rm --cached {file}`."
        ));
    } else {
        ui::say("\nThere is nothing to commit.");
    }
}
