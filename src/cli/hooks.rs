//! `hooks`: lists anyone's hooks, and disables, enables or tests one.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::args::{Hooks, HooksAction};
use super::{Status, doctor};
use crate::agent::claude::client::Client;
use crate::agent::claude::places::Owner;
use crate::cli::ui::{self, BOLD, DIM, RED, YELLOW, paint, progress};
use crate::doctor::inventory::{self, Item};
use crate::doctor::payload::Fields;
use crate::doctor::rules::{Level, trial};
use crate::doctor::{Focus, Hook, Report, Setup, Verdict};
use crate::parse::shell;
use crate::setup::{disabled, transaction};
use crate::support::git::Project;
use crate::support::sys::Env;
use crate::support::text;

pub fn run(env: &Env, project: &Project, args: &Hooks) -> Result<Status> {
    if args.json {
        ui::keep_stdout_for_data();
    }
    let client = Client::find(env);
    let (setup, report) = Setup::examine(env, project, client.as_ref(), Focus::Hooks);
    let items = inventory::list(&setup, &report)?;
    for source in setup.sources.iter().filter(|source| source.root.is_none()) {
        if let Some(error) = &source.error {
            let file = env.short(&source.file.path);
            ui::note(format!("{file} can't be read, so any hooks in it are left out: {}", error.message));
        }
    }
    let select = |name: &str| inventory::select(&items, name);
    match &args.action {
        None if args.json => ui::emit(json!({"hooks": items.iter().map(item_json).collect::<Vec<_>>()})),
        None => list(env, &items),
        Some(HooksAction::Disable(which)) => disable(env, select(&which.hook)?, &items)?,
        Some(HooksAction::Enable(which)) => enable(env, select(&which.hook)?)?,
        Some(HooksAction::Test { which, payload }) => {
            let given = payload.as_deref().map(|file| read_payload(env, file)).transpose()?;
            return test(env, &setup, report, &select(&which.hook)?.hook, given);
        }
    }
    Ok(Status::Fine)
}

fn list(env: &Env, items: &[Item]) {
    if items.is_empty() {
        ui::say("There are no hooks here.");
    }
    for Item { id, is_enabled, hook } in items {
        let state = match hook.verdict() {
            _ if !is_enabled => paint(YELLOW, "  disabled"),
            Verdict::NeverRuns => paint(RED, "  never runs; see `stopguard doctor`"),
            _ => String::new(),
        };
        let event = text::one_line(&format!("{} {}", hook.event_name(), hook.matcher), 50);
        ui::say(format!("{}  {event}  {}{state}", paint(BOLD, id), paint(DIM, hook.place(env))));
        ui::say(format!("    {}", text::one_line(&hook.describe(), ui::width().min(110) - 5)));
        if let Some((usual, longest)) = hook.recent.usual_and_longest() {
            let (usual, longest) = (text::duration(usual), text::duration(longest));
            let runs = text::count(hook.recent.times.len(), "recorded run");
            ui::say(paint(DIM, format!("    {runs}: usually {usual}, at most {longest}")));
        }
        if let Some(failures) = hook.recent.describe_failures() {
            ui::say(paint(RED, format!("    {}", ui::wrap(&failures, 4))));
        }
    }
}

fn item_json(Item { id, is_enabled, hook }: &Item) -> Value {
    let recent = &hook.recent;
    let (last_failed_at, last_error) = recent.last_failure.clone().unzip();
    let times = recent.usual_and_longest();
    let (median, longest) = times.map(|(usual, longest)| (usual.as_millis(), longest.as_millis())).unzip();
    json!({
        "id": id, "event": hook.event_name(), "matcher": hook.matcher, "file": hook.location.file.to_string_lossy(),
        "line": hook.location.line, "command": hook.describe(), "enabled": is_enabled,
        "recent": {
            "failures": recent.failures, "timeouts": recent.timeouts, "last_failed_at": last_failed_at,
            "last_error": last_error, "timed_runs": recent.times.len(), "median_millis": median, "longest_millis": longest,
        },
    })
}

fn disable(env: &Env, Item { id, is_enabled, hook }: &Item, all: &[Item]) -> Result<()> {
    if !is_enabled {
        ui::good(format!("The {} hook {id} is already disabled.", hook.event_name()));
        return Ok(());
    }
    let file = &hook.location.file;
    if let Some(why) = why_not_disabled(env, hook) {
        bail!(why);
    }
    transaction::run(env, || disabled::plan_disable(env, file, id, &hook.node))?;
    ui::good(format!("Took the {} hook out of {}.", hook.event_name(), env.short(file)));
    doctor::show_command(hook);
    ui::say(format!("To put it back: stopguard hooks enable {id}"));
    let is_copy = |other: &&Item| other.is_enabled && other.id != *id && other.hook.is_twin_of(hook);
    for copy in all.iter().filter(is_copy) {
        let file = env.short(&copy.hook.location.file);
        ui::note(format!("A copy of it is still enabled in {file}: {}", copy.id));
    }
    Ok(())
}

/// Why a hook can't be disabled, and what would work instead.
fn why_not_disabled(env: &Env, hook: &Hook) -> Option<String> {
    let place = hook.place(env);
    Some(match &hook.owner {
        _ if hook.is_managed() => {
            format!(
                "the hook at {place} comes from managed settings, so only your administrator can remove it"
            )
        }
        Owner::Plugin(plugin) => format!(
            "the hook belongs to a plugin, whose hooks can only be switched off together: run `claude plugin disable {}`",
            shell::quote(&plugin.id)
        ),
        Owner::FrontMatter(_) => {
            format!("the hook belongs to a skill, a command or an agent; comment it out at {place}")
        }
        _ if hook.is_ours() => {
            "this is an entry of the guard itself; use `stopguard pause` or `stopguard uninstall`".to_owned()
        }
        Owner::Scope(_) | Owner::Managed => return None,
    })
}

fn enable(env: &Env, Item { id, is_enabled, hook }: &Item) -> Result<()> {
    let file = &hook.location.file;
    if *is_enabled {
        ui::good(format!("The {} hook {id} is already enabled.", hook.event_name()));
        return Ok(());
    }
    transaction::run(env, || disabled::plan_enable(env, file, Some(id)))?;
    ui::good(format!("Put the {} hook back into {}.", hook.event_name(), env.short(file)));
    doctor::show_command(hook);
    Ok(())
}

fn read_payload(env: &Env, file: &Path) -> Result<Fields> {
    let text = text::decode(file, &fs_err::read(env.cwd.join(file))?)?;
    crate::support::json::payload(text.as_bytes())
        .with_context(|| format!("{} must hold one JSON object", file.display()))
}

fn test(env: &Env, setup: &Setup, report: Report, hook: &Hook, given: Option<Fields>) -> Result<Status> {
    if let Some(why) = trial::obstacle(&report, hook) {
        bail!(why);
    }
    if hook.event.sample.is_none() && given.is_none() {
        bail!("stopguard has no sample payload for {}; give one with --payload", hook.event_name());
    }
    ui::say(format!("Running {}\n", ui::verbatim(&hook.describe_for_approval())));
    let given = given.unwrap_or_default();
    let (hook, findings) =
        progress::busy("Running the hook", || trial::run_alone(setup, report, hook, &given))?;
    for finding in &findings {
        ui::say(doctor::render(env, finding) + "\n");
    }
    doctor::show_verdict(env, &hook);
    if let Some(run) = &hook.run {
        doctor::show_run(run, 200, 2_000);
    }
    Ok(Status::fine_if(findings.iter().all(|finding| finding.level != Level::Error)))
}
