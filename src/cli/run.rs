//! `run`: guards one scripted run of an agent, and says by its exit code whether the work is finished.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::Status;
use super::args::Run;
use crate::agent;
use crate::agent::entries;
use crate::cli::ui;
use crate::config::Layers;
use crate::guard::audience::{self, Unguarded};
use crate::guard::state::run::{self, GuardedRun, Standing};
use crate::guard::state::switches::Pause;
use crate::parse::tasks::{self, TaskList};
use crate::setup::install;
use crate::support::git::Project;
use crate::support::sys::{Env, foreground, fs, platform};
use crate::support::text;

const LINES_SHOWN: usize = 20;

pub fn run(env: &Env, project: &Project, args: &Run) -> Result<Status> {
    // Stdout is the client's.
    ui::keep_stdout_for_data();
    let (agent, at) = agent::named_in(&args.command).context(
        "the command doesn't start Claude Code, Codex or Copilot CLI; write it as `stopguard run -- claude -p \"…\"`",
    )?;
    // These are refused now, so that an overnight run is not found unguarded in the morning.
    ensure!(!audience::is_disabled(env), "the guard is {}", Unguarded::Disabled.why());
    if let Some(pause) = Pause::current(env, project) {
        bail!("the guard is {}", pause.describe());
    }
    let config = Layers::read(env, project)?.config()?;
    let lists = args.tasks.iter().map(|file| task_file(env, project, file)).collect::<Result<Vec<_>>>()?;

    let runs = env.state_dir.join("runs");
    platform::create_private_dir(&runs).with_context(|| format!("can't create {}", runs.display()))?;
    let folder = tempfile::Builder::new().prefix("run").tempdir_in(runs)?;
    let guarded =
        GuardedRun::begin(folder.path(), agent, lists.iter().map(|(file, _)| file.clone()).collect())?;
    let wanted = entries::wanted(&config.tasks.require);
    let with_hooks = agent::of(agent).line_with_hooks(&args.command, at, folder.path(), &wanted)?;
    let relies_on_install = with_hooks.is_none();
    if relies_on_install {
        install::ensure_guards_a_run(env, project, agent, &args.command)?;
    }
    let line = with_hooks.unwrap_or_else(|| args.command.clone());

    // Finds `claude.cmd` on Windows too.
    let program =
        which::which_in(&line[0], env.var("PATH"), &env.cwd).unwrap_or_else(|_| line[0].clone().into());
    let mut command = Command::new(program);
    command.args(&line[1..]).current_dir(&env.cwd).env(run::VAR, folder.path());
    if relies_on_install {
        // These tell the run's own client from the jobs that it starts.
        for name in agent::SESSION_VARS {
            command.env_remove(name);
        }
    }
    let code = foreground::run(&mut command).with_context(|| format!("can't start {}", line[0].display()))?;
    agent::of(agent).end_run(env);

    for (file, before) in &lists {
        report_dropped(project, file, before);
    }
    let standing = guarded.standing();
    let is_finished = standing.as_ref().is_some_and(Standing::is_finished);
    report(standing);
    Ok(if code == 0 { Status::fine_if(is_finished) } else { Status::OfChild(code) })
}

/// The file's name from the top of the work tree, and its list.
fn task_file(env: &Env, project: &Project, file: &Path) -> Result<(String, TaskList)> {
    let path = fs::resolve(&env.cwd.join(file));
    let name = path.strip_prefix(&project.root).unwrap_or(&path);
    let name = name.to_str().with_context(|| format!("{} is not UTF-8", name.display()))?;
    Ok((platform::shell_path(name), tasks::read(&project.root, name)?))
}

/// A list can also be emptied by deleting its items, or by calling them blocked.
fn report_dropped(project: &Project, file: &str, before: &TaskList) {
    // The guard has reported a file that can't be read.
    let Ok(after) = tasks::read(&project.root, file) else { return };
    let dropped: Vec<_> = before.dropped_in(&after).map(|item| text::one_line(&item.title, 200)).collect();
    if !dropped.is_empty() {
        ui::note(format!("stopguard: these are no longer open in {file}, and were not marked as done:"));
        list(&dropped);
    }
}

/// Tells how the run ended.
fn report(standing: Option<Standing>) {
    let Some(Standing { unjudged, unresolved, failing, notices }) = standing else {
        ui::bad(
            "stopguard checked nothing, because the client ran none of its hooks. `stopguard doctor` may say why.",
        );
        return;
    };
    let open: Vec<_> = failing.into_values().chain(unresolved).collect();
    if !notices.is_empty() {
        ui::note("stopguard noted:");
        list(&notices);
    }
    if !open.is_empty() {
        ui::bad("stopguard: the run ended with this unresolved:");
        list(&open);
    }
    if let Some(why) = &unjudged {
        ui::bad(format!("stopguard did not check the run's end: {why}."));
    }
}

fn list(lines: &[String]) {
    lines.iter().take(LINES_SHOWN).for_each(|line| ui::say(format!("  - {line}")));
    if lines.len() > LINES_SHOWN {
        ui::say(format!("  - and {} more", lines.len() - LINES_SHOWN));
    }
}
