//! What `init` prints.

use std::time::{Duration, Instant};

use crate::agent::claude::client::Client;
use crate::agent::{entries, hooks_file};
use crate::cli::ui::diff::Detail;
use crate::cli::ui::{self, BOLD, DIM, paint, progress};
use crate::config::Command;
use crate::config::trust::TrustRequest;
use crate::model::{AgentId, Scope};
use crate::parse::shell;
use crate::setup::detect;
use crate::setup::install::Target;
use crate::setup::transaction::{Kind, Plan};
use crate::support::git::Project;
use crate::support::lists::groups;
use crate::support::sys::{Env, platform};
use crate::support::text;

/// Where an install writes in a project.
const IN_PROJECT: [&str; 4] = [".claude", ".codex", ".github", ".stopguard.toml"];

pub fn surroundings(env: &Env, project: &Project, agents: &[AgentId], client: Option<&Client>) {
    let kind = if project.repository.is_some() { "" } else { " (not a git repository)" };
    let from_home = Env { cwd: env.home.clone(), ..env.clone() };
    ui::row("project", from_home.short(&project.root) + kind);
    if agents.contains(&AgentId::Claude) {
        match client {
            Some(client) => ui::row("client", format!("Claude Code {}", client.version)),
            None => ui::row("client", "`claude` was not found; the guard will be ready when it is"),
        }
    }
    for target in Target::of_every_agent(env, project).iter().filter(|target| agents.contains(&target.agent))
    {
        let file = target.settings_file();
        let Some(root) = hooks_file::read(&file) else { continue };
        let stops = hooks_file::handlers(&root).into_iter().filter(|handler| handler.event == "Stop");
        let others = stops.filter(|handler| entries::arguments(handler.node).is_none()).count();
        if others > 0 {
            let others = text::count(others, "other Stop hook");
            ui::row("settings", format!("{} keeps {others}", env.short(&file)));
        }
    }
}

pub fn plan(env: &Env, plan: &Plan, detail: Detail) {
    if plan.needed().any(|change| change.kind != Kind::Receipt) {
        ui::say(if detail == Detail::Names { "\nIt writes (--dry-run shows every line):" } else { "" });
    }
    ui::diff::show(env, plan, detail);
}

pub fn commands(env: &Env, project: &Project, target: &Target, commands: &[Command]) {
    let is_for_every_repository = target.scope == Scope::User;
    if !commands.is_empty() {
        list_commands(commands);
        if is_for_every_repository {
            ui::say("In any other repository, commands run only after `stopguard trust`.");
        }
    } else if is_for_every_repository && project.repository.is_some() && project.root != env.home {
        let flags = if target.agent.is_claude() {
            "--scope local".to_owned()
        } else {
            format!("--agent {} --scope project", target.agent.key())
        };
        ui::note(format!(
            "No command runs yet. To add this repository's commands, run: stopguard init {flags}"
        ));
    } else {
        ui::note("No command runs yet. To add one, run: stopguard config set command.tests.run CMD");
    }
}

/// These are about to be approved, so every line and folder is shown, however many there are.
fn list_commands(commands: &[Command]) {
    ui::say("After a turn that changes files here, it runs:");
    // A line that several packages share is shown once.
    for (line, group) in groups(commands.iter().map(|command| (&command.run, command))) {
        let folders: Vec<_> =
            group.iter().map(|command| ui::verbatim(command.cwd.as_deref().unwrap_or("."))).collect();
        let place =
            if folders == ["."] { String::new() } else { paint(DIM, format!("  in {}", folders.join(", "))) };
        ui::say(format!("  {}{place}", paint(BOLD, ui::verbatim(line))));
        for report in group.iter().filter_map(|command| command.report.as_ref()) {
            ui::say(format!("    report: {}", ui::verbatim(report)));
        }
    }
}

/// The files that the config reads or names to the agent.
pub fn files(request: &TrustRequest) {
    if !request.files.is_empty() {
        ui::say("It also reads these files, or names them to the agent:");
    }
    for (key, value) in &request.files {
        ui::say(format!("  {key}: {}", paint(BOLD, ui::verbatim(value))));
    }
}

pub fn stale_exceptions(project: &Project, commands: &[Command]) {
    let stale = progress::busy("Comparing `paths` with the project", || {
        detect::stale_exceptions(project, commands.iter())
    });
    match stale.as_deref() {
        Ok([]) => {}
        Ok([only]) => ui::note(format!("{}.", only.describe())),
        Ok([first, rest @ ..]) => {
            ui::note(format!("{}. `stopguard doctor` lists {} more.", first.describe(), rest.len()));
        }
        Err(error) => ui::note(format!("stopguard could not check the exceptions in `paths`: {error:#}.")),
    }
}

pub fn configs(env: &Env, request: &TrustRequest) {
    for path in &request.configs {
        let file = env.short(path);
        ui::say(format!("The other settings in {file} apply too, and can change without your approval."));
    }
}

pub fn written(targets: &[Target], done: &Plan) {
    let places = targets.iter().map(Target::scope_name).collect::<Vec<_>>().join(" and ");
    if done.changes.iter().all(|change| change.kind == Kind::Receipt) {
        ui::good(format!("Already installed in {places}; no file changed."));
    } else {
        ui::good(format!("Installed in {places}."));
    }
}

pub fn next_steps(env: &Env, project: &Project, target: &Target, done: &Plan) {
    let Some(git) = project.git(Instant::now() + Duration::from_secs(30)) else { return };
    let in_project =
        done.changes.iter().rev().filter_map(|change| change.path.strip_prefix(&project.root).ok());
    let files = in_project
        .filter(|path| IN_PROJECT.iter().any(|place| path.starts_with(place)))
        .map(|path| platform::shell_path(&path.to_string_lossy()));
    let (private, shared): (Vec<_>, Vec<_>) = files.partition(|file| file.contains(".local."));
    if let Some(file) = private.iter().find(|file| git.tracks(file)) {
        ui::note(format!(
            "git tracks {file}, which contains a path on this machine. Untrack it with `git rm --cached {file}`."
        ));
    } else if !shared.is_empty() && target.scope == Scope::Project {
        let force = if shared.iter().any(|file| git.ignores(file)) { " -f" } else { "" };
        let at = if env.cwd == project.root {
            String::new()
        } else {
            format!(" -C {}", shell::quote(&project.root.to_string_lossy()))
        };
        ui::say("\nCommit these, so that your team and your worktrees get the guard:");
        ui::say(continued(format!("  git{at} add{force}"), &shared));
    } else if !private.is_empty() {
        ui::say("\nThere is nothing to commit.");
    }
}

/// A shell line with these words added, broken to fit 80 columns.
fn continued(mut line: String, words: &[String]) -> String {
    for word in words {
        let used = line.lines().last().map_or(0, str::len);
        line.push_str(if used + word.len() < 78 { " " } else { " \\\n    " });
        line.push_str(word);
    }
    line
}
